"""`score`: how well each part of the code is tested."""

from collections.abc import Callable, Iterator

from py_reporter.advice.scoring import GROUPINGS, Part, Scorer, row_of, rows_of
from py_reporter.commands.opening import Opened, baseline_of, read_baseline
from py_reporter.commands.packages import Packages, packages_or_report
from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.gating import checkout
from py_reporter.gating.measurement import Measurement
from py_reporter.project.project import Project
from py_reporter.report.no_kills import no_kills_warning
from py_reporter.report.packages import without_results
from py_reporter.report.report import Report
from py_reporter.report.scores import IdleTests, ScoreRow, Scores
from py_reporter.system.files import PathName
from py_reporter.tracking.moving import follow_layout
lazy from py_reporter.commands.idle_tests import tests_without_kills

_TOTAL = "total"


def score(
    report: PathName | None = None,
    *,
    by: str = "file",
    baseline: PathName | None = None,
    folder: PathName | None = None,
) -> Scores:
    """The score of each package, folder, file or function, worst first."""
    if by not in GROUPINGS:
        raise InputError(f"a score cannot be given by {by!r}. Choose from: {', '.join(GROUPINGS)}.")
    here = Project(folder)
    projects = _projects(packages_or_report(here, report))
    earlier = read_baseline(baseline, here)
    parts = list(_parts(projects, earlier, by_function=False))
    rows = rows_of(_parts(projects, earlier, by_function=True) if by == "function" else parts, by)
    scores = Scores(by=by, rows=rows, total=row_of(_TOTAL, None, parts), notes=[])
    for path, own in projects.items():
        if warning := no_kills_warning(own.report):
            scores.notes.append(warning if path == "." else f"{path}: {warning}")
    return scores


def score_tests(
    report: PathName | None = None, *, folder: PathName | None = None, say: Callable[[str], None] = lambda _: None
) -> IdleTests:
    """The tests that run mutated code and kill none of it. It runs them to make sure."""
    return tests_without_kills(_projects(packages_or_report(Project(folder), report)), say)


def total_score(found: Packages | Opened, baseline: Report | None) -> ScoreRow | None:
    """For the gate, whose verdict must not fail on a package that it had no need to open."""
    try:
        return row_of(_TOTAL, None, list(_parts(_projects(found), baseline, by_function=False)))
    except InputError:
        return None


def _projects(found: Packages | Opened) -> dict[str, Opened]:
    """By their paths. A package without a finished report has one without results."""
    if isinstance(found, Opened):
        return {".": found}
    projects = {}
    for path, project in found.projects.items():
        try:
            own = found.opened(path)
        except NotMeasuredError:
            own = None
        empty = without_results(project.path_in_repository)
        projects[path] = own or Opened(empty, project.config.report, project, project)
    return projects


def _parts(projects: dict[str, Opened], baseline: Report | None, by_function: bool) -> Iterator[Part]:
    for path, found in projects.items():
        report, project = found.report, found.project
        follow_layout(report, project)
        measurement = Measurement(report, project, None, found.here, None)
        scorer = Scorer(report, project, baseline_of(project, baseline, path != "."), measurement.staleness)
        yield from scorer.parts(path, _incomplete_files(found, measurement), by_function)


def _incomplete_files(found: Opened, measurement: Measurement) -> set[str]:
    """Those that the gate doubts as a whole."""
    report, project, staleness = found.report, found.project, measurement.staleness
    to_mutate = staleness.to_mutate
    checkout.require_files(report, project, to_mutate)
    files = (file for file in {*report.scopes, *to_mutate.files} if not to_mutate.has_dropped(file))
    return {
        *(file for file in files if staleness.of_file(file) and any(measurement.doubts(file, (), whole=True))),
        *(doubt.file for doubt in checkout.absent_sources(project, to_mutate)),
        *checkout.gone_files(report, project, to_mutate),
    }
