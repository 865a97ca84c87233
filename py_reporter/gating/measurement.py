"""Whether the report really measured what the gate is asked to judge."""

import os
import shlex
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from py_reporter.gating.verdict import Doubt
from py_reporter.model import Location, Status
from py_reporter.project.changes import Changes
from py_reporter.project.globs import MutatePatterns
from py_reporter.project.project import Project
from py_reporter.report.importers.producers import STRYKER_JS
from py_reporter.report.lines import MutantLine
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, results_of
from py_reporter.source.text import decode_source
from py_reporter.system.resources import COMMAND
from py_reporter.tracking.staleness import Reason, Staleness
lazy from py_reporter.source.mutable import surely_has_mutant


class Measurement:
    """The reasons for "not measured" in one report, each with the command that cures it."""

    def __init__(
        self, report: Report, project: Project, changes: Changes | None, here: Project, package: str | None
    ) -> None:
        self._package = package
        self._report = report
        self._project = project
        self._changes = changes
        self._folder = os.path.relpath(project.root, here.root)
        self.staleness = Staleness(report, project, changes)

    def command(self, arguments: Sequence[str]) -> str:
        if self._report.run.tool != STRYKER_JS.tool:
            return f"run {self._report.run.tool} again"
        if self._package:
            after = ["", *arguments]
            arguments = [
                f"{self._package}/{w}" if flag == "--file" else w for flag, w in zip(after, arguments, strict=False)
            ]
        words = shlex.join([COMMAND, *arguments])
        return words if self._folder == "." else f"cd {shlex.quote(self._folder)} && {words}"

    def doubts(self, file: str, judged: Sequence[StoredResult], whole: bool) -> Iterator[Doubt]:
        """`whole` is false where only some selected mutants are judged, whatever else the file holds."""
        of_file = self.staleness.of_file(file)
        # Without a hash, only the match with changed lines is in question.
        if of_file is Reason.SOURCE_CHANGED or (
            of_file is Reason.NO_HASH and self._changes and self._has_mutants(file)
        ):
            yield self._doubt(file, of_file)
            return
        if whole and of_file in (Reason.FILE_MISSING, Reason.LINES_MISSING) and self._leaves_out_code(file):
            yield self._doubt(file, of_file)
        by_reason: dict[Reason, list[StoredResult]] = defaultdict(list)
        for result in judged:
            if (reason := self.staleness.of_result(result)) and reason is not Reason.MAY_BE_DETECTED:
                by_reason[reason].append(result)
        if whole and (scope := self._report.scopes.get(file)) and scope.pending:
            by_reason[Reason.PENDING] = [r for r in results_of(self._report, file) if r.status is Status.PENDING]
        if by_reason:
            yield from (self._doubt(file, reason, by_reason[reason]) for reason in Reason if by_reason.get(reason))

    def doubts_about_gaps(self, gaps: Sequence[MutantLine], one_is_enough: bool) -> Iterator[Doubt]:
        """The tests may have closed some of the gaps that fail. With `one_is_enough`, any sure one settles it."""
        wanted = {gap.id for gap in gaps}
        by_file: dict[str, list[StoredResult]] = defaultdict(list)
        for file in dict.fromkeys(gap.file for gap in gaps) if self._report.inputs else ():
            for result in (result for result in results_of(self._report, file) if result.id in wanted):
                if self.staleness.of_result(result) is Reason.MAY_BE_DETECTED:
                    by_file[file].append(result)
                elif one_is_enough:
                    return
        yield from (self._doubt(file, Reason.MAY_BE_DETECTED, results) for file, results in by_file.items())

    def _doubt(self, file: str, reason: Reason, results: Sequence[StoredResult] = ()) -> Doubt:
        cure = self.command(self.staleness.cure(reason).arguments())
        return Doubt(reason.kind, file, self.staleness.sentence(reason, results), cure)

    def _has_mutants(self, file: str) -> bool:
        return bool(results_of(self._report, file))

    def _leaves_out_code(self, file: str) -> bool:
        """Whether the judged lines that the report lacks hold a mutant for sure."""
        change = self._changes.files.get(file) if self._changes else None
        selected = self.staleness.selected(file)
        if not selected or (self._changes and not (change and change.spans)):
            return False
        scope, data = self._report.scopes.get(file), self._project.read(file) or b""
        left_out = set(range(1, data.count(b"\n") + 2))
        if isinstance(selected, list):
            if scope:  # The project itself asks for no more than ranges, and a run of it gives those.
                selected = [span for span in selected if not self._ran_range(file, span)]
            left_out = {n for n in left_out if any(s.start.line <= n <= s.end.line for s in selected)}
        for first, last in (scope.ranges if scope else None) or ():
            left_out.difference_update(range(first, min(last, len(data)) + 1))
        lines = sorted(n for n in left_out if not change or change.touches(n, n))
        return bool(lines) and surely_has_mutant(file, decode_source(data), _overlaps(lines))

    def _ran_range(self, file: str, span: Location) -> bool:
        ran = MutatePatterns(self._report.run.mutate or (), self._project.root).select(file)
        return isinstance(ran, list) and span in ran


def _overlaps(lines: Sequence[int]) -> Callable[[int, int], bool]:
    return lambda first, last: bisect_left(lines, first) < bisect_right(lines, last)
