"""From Stryker's description of mutants and tests to our own."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from py_reporter.errors import InputError
from py_reporter.model import LineRange, Location, Mutant, MutantResult, Status, TestedFile, TestId
from py_reporter.report.importers.producers import Producer
from py_reporter.report.importers.stryker_report import NO_END, ReportedMutant, ReportedTestFile, ReportedTestId
from py_reporter.report.lines import Invalid, Unknown
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.results import mutant_ids
from py_reporter.source.edits import MutatedFile
from py_reporter.source.text import Source, utf16_order

# Infection writes a list with gaps as an object.
_ID_LIST = msgspec.json.Decoder(list[ReportedTestId] | dict[str, ReportedTestId] | None)
_STATUS_BY_SPELLING = {status.value: status for status in Status if status.counter}
_SURVIVED = Status.SURVIVED


def in_position_order[R: ReportedMutant](reported: Iterable[R]) -> list[R]:
    def position(mutant: ReportedMutant) -> tuple[int, int, str, str]:
        start = mutant.location.start
        return start.line, start.column, mutant.mutator_name, utf16_order(mutant.replacement or "")

    return sorted(reported, key=position)


def identified(file: MutatedFile, reported: Sequence[ReportedMutant]) -> list[Mutant]:
    """All the mutants of a file, which come in position order, with their ids."""
    source = file.source
    _check_locations(source, reported)
    ids = mutant_ids(source.file, [source.key(each.location, each.mutator_name, each.replacement) for each in reported])
    shared = {mutant.key for mutant in ids if mutant.twin > 1}
    spans: dict[tuple[int, int], LineRange] = {}  # Neighbours share them, and making one is slow.
    mutants = []
    for mutant, each in zip(ids, reported, strict=True):
        location = file.true_location(each.location)
        ends = location.start.line, location.end.line
        lines = spans.get(ends) or spans.setdefault(ends, LineRange._make(ends))
        has_twin = mutant.key in shared
        mutants.append(
            Mutant(mutant, each.mutator_name, each.location, lines, each.replacement, each.description, has_twin)
        )
    return mutants


def _check_locations(source: Source, reported: Sequence[ReportedMutant]) -> None:
    """A mutant without an end is given its start for one."""
    line_count = len(source.lines)
    for mutant in reported:
        start, end = mutant.location.start, mutant.location.end
        if end is NO_END:
            mutant.location, end = Location(start, start), start
        if not (0 < start.line <= end.line <= line_count and start.column > 0 < end.column):
            raise InputError(
                f"{source.file!r} has {line_count} lines, but a mutant at"
                f" {start.line}:{start.column}-{end.line}:{end.column}. Run the mutation tool again."
            )


def numbered_tests(file: str, names_and_lines: Iterable[tuple[str, int | None]]) -> tuple[TestId, ...]:
    """The ids of the tests of one file, in their order."""
    seen: dict[str, int] = {}
    tests = []
    for name, line in names_and_lines:
        seen[name] = seen.get(name, -1) + 1
        tests.append(TestId(file, name, seen[name], line))
    return tuple(tests)


def _as_list(ids: list[ReportedTestId] | dict[str, ReportedTestId] | None) -> list[ReportedTestId]:
    return list(ids.values()) if isinstance(ids, dict) else ids or []


class ResultReader:
    """A reader of one run's results, which knows the tests behind that run's test ids."""

    def __init__(self, test_files: Mapping[str, ReportedTestFile], paths: ProjectPaths, producer: Producer) -> None:
        self._paths = paths
        self._counts_completed_tests = producer.counts_completed_tests
        self._tests: dict[ReportedTestId, TestId] = {}
        self.tested_files = []
        for file, reported in {paths.relative(name): each for name, each in test_files.items()}.items():
            tests = numbered_tests(
                file, ((t.name, t.location.start.line if t.location else None) for t in reported.tests)
            )
            self._tests.update(zip((test.id for test in reported.tests), tests, strict=True))
            self.tested_files.append(TestedFile(file, reported.source, tests))

    def results(self, mutants: Sequence[Mutant], reported: Sequence[ReportedMutant]) -> list[MutantResult]:
        # The lists are most of a report's bytes. Neighbours share them, so each is decoded once.
        lists = [bytes(each.covered_by) for each in reported]
        covering = {raw: self._covered_by(raw) for raw in set(lists)}
        return list(map(self._result, mutants, reported, map(covering.__getitem__, lists), strict=True))

    def _covered_by(self, raw: bytes) -> frozenset[TestId] | None:
        return frozenset(filter(None, map(self._tests.get, _as_list(_ID_LIST.decode(raw))))) if raw else None

    def _result(self, mutant: Mutant, reported: ReportedMutant, covering: frozenset[TestId] | None) -> MutantResult:
        status = _STATUS_BY_SPELLING.get(reported.status) or Status.UNKNOWN
        completed = reported.tests_completed
        if status is _SURVIVED and self._counts_completed_tests and completed is not None:
            status = Status.UNVERIFIED if completed < max(len(covering or ()), 1) else status
        reason = reported.status_reason
        if reason and status.kind in (Invalid.kind, Unknown.kind):
            reason = self._paths.cleaned(reason)
        killers = tuple(filter(None, map(self._tests.get, _as_list(reported.killed_by)))) if reported.killed_by else ()
        return MutantResult(mutant, status, covering, killers, reported.static, reason)
