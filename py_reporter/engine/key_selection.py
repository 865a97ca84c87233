"""The selection of `verify`: mutants that a report knows, found again in the sources as they are now."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from py_reporter.engine.discovery import SelectedFile, discover
from py_reporter.engine.selection import Selection
from py_reporter.inputs import InputKind
from py_reporter.model import Meaning
from py_reporter.project.config import Config
from py_reporter.project.project import Project
from py_reporter.project.test_names import looks_like_test
from py_reporter.report.importers.producers import STRYKER_JS, producer_named
from py_reporter.report.lines import Ignored, MutantLine
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, results_of
from py_reporter.report.update import FileResults
from py_reporter.tracking.accepted import match_accepted
from py_reporter.tracking.moving import found_by_key
from py_reporter.tracking.staleness import Reason, Staleness

_GAPS_RENEWED = 5
_OF_TESTS = (Reason.TESTS_CHANGED, Reason.INPUTS_CHANGED, Reason.MAY_BE_DETECTED)
_NAMES_OF_TESTS = (InputKind.SCRIPT_NAMES, InputKind.TEST_NAMES, InputKind.DATA_NAMES, InputKind.MODULE_NAMES)


class KnownMutant(NamedTuple):
    """A stored result, and the report that it is from."""

    report: Report
    result: StoredResult


def select_known(project: Project, report: Report, wanted: Sequence[KnownMutant]) -> Selection:
    """A mutant that the source no longer has is left out. `report` is the one that is to be updated."""
    by_file = defaultdict(list)
    for known in wanted:
        by_file[known.result.id.file].append(known)
    files = {file: _from_lines(project, file, known) for file, known in by_file.items()}
    discovered = discover(project, [file for file, selected in files.items() if selected is None])
    selection = Selection(earlier=report)
    for file, known_here in by_file.items():
        if selected := files[file] or discovered.get(file):
            ids = {known.result.id for known in known_here}
            selection.files[file] = selected
            selection.mutants += [mutant for mutant in selected.mutants if mutant.id in ids]
    return selection


def _from_lines(project: Project, file: str, wanted: Sequence[KnownMutant]) -> SelectedFile | None:
    """While the source is the same, the report's lines are enough. None if the instrumenter must look."""
    report = wanted[0].report
    lines = [known.result.line for known in wanted if known.result.line]
    source = project.source(file)
    if source is None or len(lines) < len(wanted):
        return None
    producer, stored = producer_named(report.run.tool), FileResults.of(report, file)
    mutated = producer.mutated_file(source)
    ignored = {line.id: line.reason for line in lines if isinstance(line, Ignored)}
    reports = [each for number, (each, _) in enumerate(wanted) if number == 0 or each is not wanted[number - 1].report]
    unchanged = all(Staleness(each, project).measured_source(file) for each in reports)
    may_be_ignored = producer is STRYKER_JS and (
        ignored or any(_config_may_ignore(project.config, line) for line in lines)
    )
    if unchanged and not may_be_ignored and not any(known.result.stale for known in wanted):
        return SelectedFile(mutated, [line.as_mutant() for line in lines], ignored, stored)
    if producer is STRYKER_JS:
        return None
    # Stryker's instrumenter does not know another tool's mutants, so they are looked for by their code.
    stored.source_hash = source.hash
    return SelectedFile(mutated, [mutant for line in lines if (mutant := found_by_key(line, source))], ignored, stored)


def _config_may_ignore(config: Config, line: MutantLine) -> bool:
    excluded = config.mutator.get("excludedMutations", ()) if isinstance(config.mutator, dict) else ()
    return bool(config.ignorers or config.ignore_calls) or line.mutator_name in excluded


def doubted_for_tests(project: Project, report: Report, wanted: Sequence[KnownMutant]) -> list[KnownMutant]:
    """Beside the wanted mutants, those that the gate would doubt only because tests were edited.

    That is every such kill, and the nearest few gaps, since one gap that is sure is enough for a verdict.
    """
    staleness = Staleness(report, project)

    def is_of_tests(result: StoredResult) -> bool:
        changed = staleness.changed_inputs(result.basis)
        return all(looks_like_test(e.file) or e.file.endswith(".snap") or e.kind in _NAMES_OF_TESTS for e in changed)

    kills: list[StoredResult] = []
    gaps: list[StoredResult] = []
    ids = {known.result.id for known in wanted}
    for file in report.scopes:
        for result in results_of(report, file):
            reason = None if result.id in ids else staleness.of_result(result)
            if reason in _OF_TESTS and is_of_tests(result) and staleness.measured_source(file):
                is_gap = result.status.meaning is Meaning.UNDETECTED
                (gaps if is_gap else kills).append(result)
    accepted = match_accepted(report, project, None) if gaps else None
    gaps = [gap for gap in gaps if wanted and gap.line and accepted is not None and not accepted.of(gap.line)]
    gaps.sort(key=lambda gap: _distance(gap, wanted[0].result))
    return [KnownMutant(report, result) for result in (*kills, *gaps[:_GAPS_RENEWED])]


def _distance(one: StoredResult, other: StoredResult) -> tuple[bool, int]:
    return one.id.file != other.id.file, abs(one.lines.first - other.lines.first) if one.lines and other.lines else 0
