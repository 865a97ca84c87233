"""Testing mutants again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from py_reporter.api.reports import Opened, PathName, opened, report_path
from py_reporter.errors import InputError, ReporterError
from py_reporter.files import STANDARD_STREAM
from py_reporter.jsonl.accepted import open_mutants
from py_reporter.jsonl.lookup import find_mutant, no_such_key
from py_reporter.jsonl.results import results_of
from py_reporter.jsonl.update import update_file
from py_reporter.project import Project, partial_path, previous_path
from py_reporter.report.load import holds_json_lines
from py_reporter.report.producers import VERIFIABLE_TOOLS
from py_reporter.stryker.options import load_options, with_runner
from py_reporter.stryker.outcome import Outcome
from py_reporter.stryker.verify import Request, Verification


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _reports(path: Path, here: Project, named: bool) -> Iterator[Opened]:
    """Wherever a key may have come from: the report, the run in progress, or Stryker's own saved report."""
    if path.exists() or path == STANDARD_STREAM:
        yield opened(path, here.root, finished=False)
    partial, previous = partial_path(path.absolute()), previous_path(path.absolute())
    saved = None if named else here.newest_saved_report
    others = [partial, previous, saved] if previous.exists() else [saved, partial]
    for other in filter(_has_content, filter(None, others)):
        with suppress(ReporterError):
            yield opened(other, here.root, finished=False)


def _requests(keys: Sequence[str], path: Path, here: Project, named: bool) -> tuple[Opened, list[Request]]:
    reports = _reports(path, here, named)
    first = next(reports, None) or opened(path, here.root)
    if not keys:
        if first.report.summary is None or first.path == previous_path(path.absolute()):
            opened(path, here.root)  # Says that the run has not finished.
        wanted = {id(mutant): mutant.file for mutant in open_mutants(first.report, first.project)}
        results = ((file, result) for file in sorted(set(wanted.values())) for result in results_of(first.report, file))
        return first, [Request(first.report, file, result) for file, result in results if id(result.mutant) in wanted]
    known = [first]
    requests = {}
    for key in keys:
        while not (hits := [(each, hit) for each in known if (hit := find_mutant(each.report, key))]):
            if (another := next(reports, None)) is None:
                raise no_such_key(key)
            known.append(another)
        source, (file, result) = hits[0]
        requests[file, result.id] = Request(source.report, file, result)
    return first, list(requests.values())


def verify(
    keys: Sequence[str] = (),
    *,
    report: PathName | None = None,
    tests: Sequence[str] = (),
    folder: PathName | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> list[Outcome]:
    """Test these mutants (all open ones if none is named) against the tests as they are now, and update the report."""
    here = Project(folder)
    path = report_path(here, report)
    first, requests = _requests(keys, path, here, bool(report))
    if first.report.run.tool not in VERIFIABLE_TOOLS:
        raise InputError(f"the report is from {first.report.run.tool}, whose mutants only that tool can test.")
    if not requests:
        return []
    project = first.project
    verification = Verification(
        project, with_runner(load_options(project), project, first.report.run), path, requests, say
    )
    outcomes = verification.run([project.file_named(str(here.root / test)) for test in tests])
    if holds_json_lines(path) and first.report.summary:
        update_file(path, verification.update, project, None)
    elif not report and first.path in here.saved_reports and not previous_path(path).exists():
        update_file(path, verification.update, project, first.report)
    else:
        say("no finished agent.jsonl was given, so the result is not recorded")
    return outcomes
