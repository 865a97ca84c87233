"""`verify` in one project."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from py_reporter.advice.folding import with_blocks_folded
from py_reporter.advice.tasks import Describer
from py_reporter.commands.opening import Opened, opened, report_path
from py_reporter.engine.key_selection import KnownMutant, doubted_for_tests, select_known
from py_reporter.engine.log import Log
from py_reporter.engine.recorder import Destination, Recorder, Saving
from py_reporter.engine.testing import Session
from py_reporter.errors import InputError, ReporterError
from py_reporter.model import MutantId, MutantResult, Status, Undecided
from py_reporter.project.config import partial_path, previous_path
from py_reporter.project.loading import load_project
from py_reporter.project.project import Project
from py_reporter.project.runners import why_not_direct
from py_reporter.report.importers.producers import STRYKER_JS, producer_named
from py_reporter.report.lines import Invalid, NoCoverage, Outcome
from py_reporter.report.lookup import find_mutant, no_such_key
from py_reporter.report.opening import holds_json_lines
from py_reporter.report.report import Report
from py_reporter.report.results import results_of
from py_reporter.system.files import PathName
from py_reporter.system.json_input import STANDARD_STREAM
from py_reporter.system.resources import COMMAND
from py_reporter.tracking.accepted import can_be_accepted, open_mutants
from py_reporter.tracking.selectors import Selectors


class Asked(NamedTuple):
    """What `verify` is to do."""

    keys: Sequence[str]
    tests: Sequence[str]  # By their full paths.
    say: Callable[[str], None]
    users: Sequence[Project] = ()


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


def _open_ones(found: Opened) -> list[KnownMutant]:
    wanted = {line.id for line in open_mutants(found.report, found.project)}
    files = sorted({mutant.file for mutant in wanted})
    results = (result for file in files for result in results_of(found.report, file))
    return [KnownMutant(found.report, result) for result in results if result.id in wanted]


def _folded_into(known: KnownMutant, project: Project) -> list[KnownMutant]:
    """The mutants that `survivors` lists under this one's key."""
    report, mutant = known.report, known.result.id
    if not isinstance(known.result.line, NoCoverage):
        return []
    groups = with_blocks_folded(line for line in open_mutants(report, project) if line.file == mutant.file)
    inner = {line.id for first, *rest in groups if first.id == mutant for line in rest}
    return [KnownMutant(report, result) for result in results_of(report, mutant.file) if result.id in inner]


def _with_keys(keys: Sequence[str], first: Opened, others: Iterator[Opened]) -> list[KnownMutant]:
    """A further report is opened only for a key that those before it lack."""
    reports = [first.report]
    found: dict[MutantId, KnownMutant] = {}
    for key in keys:
        while not (hits := [KnownMutant(report, hit) for report in reports if (hit := find_mutant(report, key))]):
            if (another := next(others, None)) is None:
                raise no_such_key(key)
            reports.append(another.report)
        found |= {known.result.id: known for known in (hits[0], *_folded_into(hits[0], first.project))}
    return list(found.values())


def _saving(path: Path, first: Opened, named: bool) -> Saving:
    if holds_json_lines(path) and first.report.summary:
        return Saving.UPDATE
    is_first_report = not named and first.path in first.here.config.saved_reports and not previous_path(path).exists()
    return Saving.UPDATE if is_first_report else Saving.NONE


def _outcome(mutant: MutantId, recorder: Recorder, named_tests: bool) -> Outcome:
    finding = recorder.results.get(mutant) or recorder.undecided.get(mutant)
    if finding is None:
        message = f"the source changed; `{shlex.join([COMMAND, *Selectors(stale=True).arguments()])}` finds its mutants"
        return Outcome(str(mutant), mutant.file, None, Outcome.GONE, message=message)
    outcome = Outcome(
        str(mutant), mutant.file, finding.mutant.lines.first, Status.PENDING.verdict, message=finding.reason
    )
    if isinstance(finding, Undecided):
        test = finding.broken_test
        outcome.verdict = Outcome.BROKEN if test else outcome.verdict
    elif named_tests and finding.status is Status.NO_COVERAGE:
        test, outcome.message = None, "no test reaches it; leave out --test"
    else:
        test = next(iter(finding.killed_by), None)
        outcome.verdict, outcome.through_stryker = finding.status.verdict, finding.through_stryker
        outcome.message = _explanation(finding)
    if test:
        outcome.test, outcome.test_file = test.name or None, test.file or None
    return outcome


def _explanation(result: MutantResult) -> str | None:
    if result.status is Status.UNVERIFIED:
        return "Stryker ran none or only some of the tests that reach it"
    if result.status.kind == Invalid.kind:
        return f"{result.status}: {result.reason or ''}"
    return result.reason if result.status is Status.IGNORED or not result.through_stryker else None


def verify_project(here: Project, report: PathName | None, asked: Asked) -> list[Outcome]:
    keys, tests, say, users = asked
    path = report_path(here, report)
    reports = _reports(path, here, bool(report))
    first = next(reports, None) or opened(path, here.root)
    if not keys and (first.report.summary is None or first.path == previous_path(path.absolute())):
        opened(path, here.root)  # Says that the run has not finished.
    if first.report.run.workspace:
        raise InputError("a joined report cannot be updated by name. Leave out --report, at the root of the workspace.")
    wanted = _with_keys(keys, first, reports) if keys else _open_ones(first)
    if not producer_named(first.report.run.tool).can_be_verified:
        raise InputError(f"the report is from {first.report.run.tool}, whose mutants only that tool can test.")
    saving = _saving(path, first, bool(report))
    renews = saving is Saving.UPDATE and first.report.run.tool == STRYKER_JS.tool
    doubted = doubted_for_tests(first.project, first.report, wanted) if renews else []
    if not wanted and not doubted:
        return []
    project = load_project(first.project, first.report.run.test_runner)
    if tests and (reason := why_not_direct(project.config)):
        raise InputError(f"--test cannot be used, as {reason}. Leave it out.")
    destination = Destination(path, saving, first.report.run)
    with closing(Log(project.config.report, "verify", say)) as log:
        selection = select_known(project, first.report, [*wanted, *doubted])
        selection.renewing = {known.result.id for known in doubted}
        selection.tests = [project.file_named(test) for test in tests]
        recorder = Session(project, log, stryker_in_copy=True, users=users).test(selection, destination)
    if destination.saving is Saving.NONE:
        say("no finished agent.jsonl was given, so the result is not recorded")
    for known in doubted:
        now = recorder.results.get(known.result.id)
        if now and not tests and now.status.is_detected != known.result.status.is_detected:
            change = "detected now, too" if now.status.is_detected else "no longer detected"
            say(f"{now.mutant.id} at {now.mutant.id.file}:{now.mutant.lines.first} is {change}")
    outcomes = {known.result.id: _outcome(known.result.id, recorder, bool(tests)) for known in wanted}
    if recorder.report and not tests and any(recorder.observations_of(mutant) for mutant in outcomes):
        _add_hints(outcomes, recorder.report, project)
    return list(outcomes.values())


def _add_hints(outcomes: Mapping[MutantId, Outcome], report: Report, project: Project) -> None:
    """So that a second try knows what the first one missed."""
    describer, still_open = Describer(report, project), {line.id for line in open_mutants(report, project)}
    for line in (line for line in report.mutants if line.id in outcomes):
        if can_be_accepted(line) and line.id not in still_open:
            outcomes[line.id].hint = "it is accepted, so the gate lets it pass"
        elif (entry := describer.entry(line)).observed or entry.likely:
            outcomes[line.id].hint = entry.hint
