"""A report's mutants, counted by file or function, and those counts as the rows of a table."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from py_reporter.model import LineRange, Status
from py_reporter.project.project import Project
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, results_of
from py_reporter.report.scores import ScoreRow, Tally
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.text import Source
from py_reporter.tracking.accepted import Accepted, match_accepted
from py_reporter.tracking.matching import Pairs
from py_reporter.tracking.staleness import Reason, Staleness
lazy from py_reporter.source.symbols import symbols
lazy from py_reporter.source.syntax import Syntax

TOP_LEVEL = "(top level)"


class Part(NamedTuple):
    """A file or a function, as it is now and in the baseline."""

    package: str
    file: str  # From the root of the workspace.
    function: str | None
    now: Tally
    then: Tally | None


# What the parts that share a row have in common.
GROUPINGS: dict[str, Callable[[Part], str]] = {
    "package": lambda part: part.package,
    "folder": lambda part: posixpath.dirname(part.file) or ".",
    "file": lambda part: part.file,
    "function": lambda part: part.file,
}


def _tally(
    results: Iterable[StoredResult], accepted: Pairs[Accepted], is_stale: Callable[[StoredResult], object]
) -> Tally:
    tally = Tally()
    for result in results:
        if result.line and accepted.of(result.line):
            tally.accepted += 1
        elif not result.status.is_measured or is_stale(result):
            tally.unmeasured += 1
        else:
            tally.detected += result.status.is_detected
            tally.survived += result.status is Status.SURVIVED
            tally.no_coverage += result.status is Status.NO_COVERAGE
    return tally


def _function_finder(source: Source) -> Callable[[LineRange], str]:
    """A report has only the lines of a killed mutant, so every mutant goes by its lines."""
    spans = [
        (source.position(each.node.start_byte).line, source.position(each.node.end_byte).line, each.name)
        for each in symbols(Syntax.of_file(source.file, source.text))
    ]
    return cache(
        lambda lines: next((name for a, b, name in reversed(spans) if a <= lines.first and lines.last <= b), TOP_LEVEL)
    )


class Scorer:
    """A counter of one project's mutants."""

    def __init__(self, report: Report, project: Project, baseline: Report | None, staleness: Staleness) -> None:
        self._report = report
        self._project = project
        self._baseline = baseline
        self._staleness = staleness
        self._accepted = match_accepted(report, project)

    def parts(self, package: str, incomplete: Collection[str], by_function: bool) -> Iterator[Part]:
        """`incomplete` are the files of which the report does not list today's mutants."""
        reports = filter(None, (self._report, self._baseline))
        for file in {*incomplete, *(file for each in reports for file in (*each.scopes, *each.mutants_by_file))}:
            path = posixpath.normpath(f"{package}/{file}")
            functions = self._functions(file) if by_function and file not in incomplete else None
            for name, results in (functions or {}).items():
                yield Part(package, path, name, self._now(results), self._function_then(file, results))
            if not functions:
                now = self._file_now(file, file in incomplete)
                yield Part(package, path, None, now, self._file_then(file, now))

    def _results(self, file: str) -> list[StoredResult]:
        to_mutate, results = self._staleness.to_mutate, results_of(self._report, file)
        if to_mutate.select(file) is True:
            return results
        return [result for result in results if not to_mutate.has_dropped(file, result.lines)]

    def _now(self, results: Iterable[StoredResult]) -> Tally:
        return _tally(results, self._accepted, self._staleness.of_result)

    def _file_now(self, file: str, is_incomplete: bool) -> Tally:
        if not is_incomplete or self._staleness.of_file(file) is Reason.LINES_MISSING:
            tally = self._now(self._results(file))
        else:
            tally = _tally(self._results(file), self._accepted, lambda _: True)
        tally.incomplete = is_incomplete
        return tally

    def _functions(self, file: str) -> dict[str, list[StoredResult]] | None:
        source = self._staleness.measured_source(file) if file.endswith(SCRIPT_SUFFIXES) else None
        if source is None:
            return None
        function_at, grouped = _function_finder(source), defaultdict(list)
        for result in self._results(file):
            if result.lines is None:
                return None
            grouped[function_at(result.lines)].append(result)
        return grouped

    @cached_property
    def _accepted_then(self) -> Pairs[Accepted]:
        """Today's entries count for the baseline too, so that accepting a mutant is no gain."""
        return match_accepted(self._baseline, self._project) if self._baseline else Pairs()

    def _then(self, results: Iterable[StoredResult]) -> Tally:
        return _tally(results, self._accepted_then, lambda result: result.stale)

    def _file_then(self, file: str, now: Tally) -> Tally | None:
        if self._baseline is None:
            return None
        run, scope = self._baseline.run, self._baseline.scopes.get(file)
        tally = self._then(results_of(self._baseline, file))
        if self._baseline.summary is None:  # A key with no line may just not have been tested yet.
            tally.incomplete = True
        elif run.project_mutate is not None:
            tally.incomplete = scope.ranges is not None if scope else now != Tally()
        return tally

    def _function_then(self, file: str, results: Sequence[StoredResult]) -> Tally | None:
        """The baseline names no functions, so only one that still has the same mutants can be found in it."""
        if self._baseline is None or self._baseline.summary is None:
            return None
        earlier = {result.id: result for result in results_of(self._baseline, file)}
        return self._then(earlier[r.id] for r in results) if all(r.id in earlier for r in results) else None


def row_of(name: str, function: str | None, parts: Sequence[Part]) -> ScoreRow:
    earlier = [part.then for part in parts if part.then]
    return ScoreRow.of(name, function, Tally.sum(part.now for part in parts), Tally.sum(earlier))


def rows_of(parts: Iterable[Part], by: str) -> list[ScoreRow]:
    """Worst first. What cannot be told may be the worst of all."""

    def badness(row: ScoreRow) -> tuple[float, int, str, str]:
        known = row.score if row.measured else row.at_least
        rank = known if known is not None else 101 if row.measured else -1
        return rank, -row.survived - row.no_coverage, row.name, row.function or ""

    grouped = defaultdict(list)
    for part in parts:
        grouped[GROUPINGS[by](part), part.function].append(part)
    rows = (row_of(*place, own) for place, own in grouped.items() if any(part.now != Tally() for part in own))
    return sorted(rows, key=badness)
