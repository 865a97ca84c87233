"""Whether the report really measured what the gate is asked to judge."""

import os
import shlex
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from py_reporter.gating.verdict import Doubt, counted
from py_reporter.git import Changes
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.freshness import TestVersions
from py_reporter.jsonl.lines import KIND_OF_STATUS, UNVERIFIED
from py_reporter.jsonl.results import SKIPPED, Result
from py_reporter.mutate import DEFAULT_MUTATE, MutatePatterns, Selected
from py_reporter.project import Project
from py_reporter.resources import COMMAND
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.text import decode_source, has_hash
from py_reporter.walk import IgnoreRules


class Measurement:
    def __init__(self, report: Report, project: Project, changes: Changes | None, here: Project) -> None:
        self._report = report
        self._project = project
        self._changes = changes
        self._tests = TestVersions(report, project, changes)
        self._folder = os.path.relpath(project.root, here.root)

    def command(self, *arguments: str) -> str:
        if self._report.run.tool != "stryker":
            return f"run {self._report.run.tool} again"
        words = shlex.join([COMMAND, *arguments])
        return words if self._folder == "." else f"cd {shlex.quote(self._folder)} && {words}"

    @cached_property
    def _renew(self) -> str:
        return self.command("run", "--stale", *(("--since", self._changes.ref) if self._changes else ()))

    @cached_property
    def _selections(self) -> list[MutatePatterns]:
        """What the run selected, and what the project selects when no command line narrows it."""
        run = self._report.run
        if run.tool != "stryker":
            return []
        lists = [self._project.written_mutate, run.project_mutate, run.mutate]
        return [MutatePatterns(patterns) for patterns in {tuple(p) for p in lists if p is not None} or [DEFAULT_MUTATE]]

    def selected(self, file: str) -> Selected:
        if not file.endswith(SCRIPT_SUFFIXES) or IgnoreRules.of(self._project.written_options or {}).ignores(file):
            return False
        selections = [patterns.select(file) for patterns in self._selections]
        return True in selections or [span for spans in selections if isinstance(spans, list) for span in spans]

    def source_changed(self, file: str) -> bool:
        scope, data = self._report.scopes.get(file), self._project.read(file)
        return bool(data is not None and scope and scope.source_hash and not has_hash(data, scope.source_hash))

    def doubts(self, file: str, results: Sequence[Result], judged: Sequence[Result], whole: bool) -> Iterator[Doubt]:
        """`whole` is false where only some chosen mutants are judged, whatever else the file holds."""
        scope, data = self._report.scopes.get(file), self._project.read(file)
        if self.source_changed(file):
            yield Doubt("stale", file, "source no longer matches the report", self._renew)
            return
        if data is not None and self._changes and results and not (scope and scope.source_hash):
            yield Doubt("stale", file, "the report has no hash of this source", self._renew)
            return
        if whole and data is not None and self._leaves_out_code(file, data):
            reason = "the run left out lines that" if scope else "it is missing from the report, though"
            yield Doubt("unmeasured", file, f"{reason} `mutate` selects{'' if scope else ' it'}", self._renew)
        if pending := sum(result.status == "Pending" for result in (results if whole else judged)):
            yield Doubt(
                "unmeasured", file, f"{counted(pending, 'mutant')} still pending", self.command("run", "--stale")
            )
        if skipped := sum(result.status == SKIPPED for result in judged):
            yield Doubt("unmeasured", file, f"a narrowed run left out {counted(skipped, 'mutant')}", self._renew)
        if unknown := sorted({r.status for r in judged if r.status not in KIND_OF_STATUS and r.status != SKIPPED}):
            yield Doubt("unmeasured", file, f"mutants have the unknown status {', '.join(unknown)}", self._renew)
        if unverified := sum(result.status == UNVERIFIED for result in judged):
            yield Doubt(
                "unverified", file, f"covering tests did not run for {counted(unverified, 'mutant')}", self._renew
            )
        if outdated := sum(result.stale for result in judged):
            yield Doubt("stale", file, f"{counted(outdated, 'result')} from before the source changed", self._renew)
        if data is not None and (tests := sorted({test for r in judged for test in self._tests.weakened(r)})):
            reason = f"killing tests were changed or deleted after the run: {', '.join(tests)}"
            yield Doubt("stale", file, reason, self._renew)

    def _leaves_out_code(self, file: str, data: bytes) -> bool:
        scope = self._report.scopes.get(file)
        if scope and scope.ranges is None:
            return False
        change = self._changes.files.get(file) if self._changes else None
        selected = self.selected(file)
        if not selected or (self._changes and not (change and change.spans)):
            return False
        from py_reporter.source.mutable import surely_has_mutant

        left_out = set(range(1, data.count(b"\n") + 2))
        if isinstance(selected, list):
            if scope:  # The project itself asks for no more than ranges, and a run of it gives those.
                selected = [span for span in selected if not self._ran_range(file, span)]
            left_out = {n for n in left_out if any(s.start.line <= n <= s.end.line for s in selected)}
        for first, last in (scope.ranges if scope else None) or ():
            left_out.difference_update(range(first, min(last, len(data)) + 1))
        lines = sorted(n for n in left_out if not change or change.touches(n, n))
        return bool(lines) and surely_has_mutant(file, decode_source(data), _overlaps(lines))

    def _ran_range(self, file: str, span: object) -> bool:
        ran = MutatePatterns(self._report.run.mutate or ()).select(file)
        return isinstance(ran, list) and span in ran


def _overlaps(lines: Sequence[int]) -> Callable[[int, int], bool]:
    return lambda first, last: bisect_left(lines, first) < bisect_right(lines, last)
