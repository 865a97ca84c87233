"""`gate`: the verdict on a report."""

from fractions import Fraction

from msgspec.structs import replace

from py_reporter.commands.opening import Opened, baseline_of, path_in, read_baseline
from py_reporter.commands.packages import Packages, packages_or_report
from py_reporter.commands.score import total_score
from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.gating.checkout import wrong_commit
from py_reporter.gating.judge import Criteria, Judge, changes_for
from py_reporter.gating.packages import combined
from py_reporter.gating.verdict import Doubt, Verdict
from py_reporter.project.project import Project
from py_reporter.report.packages import without_results
from py_reporter.system.files import PathName
from py_reporter.system.resources import COMMAND
from py_reporter.system.text import one_line
from py_reporter.tracking.moving import follow_layout


def exact_score(min_score: float | str | None) -> Fraction | None:
    """By way of its digits, so that 58 is not missed by the 57.99999999999999 of floating point."""
    if min_score is None:
        return None
    try:
        if 0 <= float(min_score) <= 100:
            return Fraction(str(float(min_score)))
    except ValueError:
        pass
    raise InputError(f"--min-score takes a number from 0 to 100, not {min_score!r}.")


def gate(
    report: PathName | None = None,
    *,
    since: str | None = None,
    baseline: PathName | None = None,
    min_score: float | str | None = None,
    folder: PathName | None = None,
) -> Verdict:
    """Judge a report. `Verdict.exit_code` is 0 for pass, 1 for fail and 3 for not measured."""
    score = exact_score(min_score)
    here = Project(folder)
    found = packages_or_report(here, report)
    criteria = Criteria(baseline=read_baseline(baseline, here), min_score=score)
    if isinstance(found, Packages):
        criteria.baseline_name = found.root.shown(path_in(here, baseline)) if baseline else ""
        verdict = _of_packages(found, criteria, since)
    else:
        criteria.baseline_name = found.project.shown(path_in(here, baseline)) if baseline else ""
        verdict = _of_project(found, criteria, since)
    verdict.total_score = lambda: total_score(found, criteria.baseline)
    return verdict


def _of_project(found: Opened, criteria: Criteria, since: str | None) -> Verdict:
    follow_layout(found.report, found.project)
    changes = changes_for(found.report, found.project, since)
    baseline = baseline_of(found.project, criteria.baseline, criteria.package is not None)
    return Judge(
        found.report, found.project, replace(criteria, changes=changes, baseline=baseline), found.here
    ).verdict()


def _of_packages(packages: Packages, criteria: Criteria, since: str | None) -> Verdict:
    criteria.changes = changes_for(None, packages.root, since)
    verdicts = unchanged_packages(packages, criteria)
    for path, project in packages.projects.items():
        try:
            if path not in verdicts:
                empty = Opened(without_results(project.path_in_repository), project.config.report, project, project)
                verdicts[path] = _of_project(packages.opened(path) or empty, replace(criteria, package=path), since)
        except NotMeasuredError as error:
            verdicts[path] = unmeasured_package(criteria, str(error), f"{COMMAND} run --stale")
    verdict = combined(dict(sorted(verdicts.items())), packages.workspace, criteria)
    if not verdict.doubts:
        verdict.doubts += wrong_commit(packages.root)
    return verdict


def unchanged_packages(packages: Packages, criteria: Criteria) -> dict[str, Verdict]:
    """The verdicts that need no report. With a baseline, a change in one package can undo a kill in another."""
    changes = criteria.changes
    if changes is None or criteria.baseline_name:
        return {}
    changed = [*changes.files, *changes.deleted, *changes.renamed, *changes.absent_files, *changes.absent_submodules]
    return {
        path: Verdict(without_results(None), since=changes.ref)
        for path in packages.projects
        if not any(f"{file}/".startswith(f"{path}/") or path.startswith(f"{file}/") for file in changed)
    }


def unmeasured_package(criteria: Criteria, reason: str, cure: str) -> Verdict:
    doubt = Doubt("unmeasured", "", one_line(reason, 600), cure)
    return Verdict(without_results(None), since=criteria.changes.ref if criteria.changes else None, doubts=[doubt])
