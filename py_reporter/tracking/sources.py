"""The source files on disk, as far as they are still those that a report measured."""

import re

from py_reporter.project.project import Project
from py_reporter.report.lines import MutantLine
from py_reporter.report.report import Report
from py_reporter.source.copies import Copies
from py_reporter.source.tokens import BRACKETS, tokens
from py_reporter.tracking.staleness import Staleness


class MeasuredSources:
    """The source files of a report's mutants, read and parsed when they are first needed."""

    def __init__(self, report: Report, project: Project) -> None:
        self._report = report
        self._staleness = Staleness(report, project)
        self._files: dict[str, Copies | None] = {}

    def of(self, mutant: MutantLine) -> Copies | None:
        """The file that a mutant's location is true of."""
        scope = self._report.scopes.get(mutant.file)
        if scope is None or mutant.source_hash not in (None, scope.source_hash):
            return None
        if mutant.file not in self._files:
            source = self._staleness.measured_source(mutant.file)
            self._files[mutant.file] = Copies(source) if source else None
        copies, location = self._files[mutant.file], mutant.location
        return copies if copies and 0 < location.start.line <= location.end.line <= len(copies.source.lines) else None

    def function(self, mutant: MutantLine) -> str | None:
        copies = self.of(mutant)
        return copies.function_at(mutant.location.start.line) if copies else None

    def places(self, mutant: MutantLine) -> list[int]:
        """Wherever the mutant's lines stand in its file."""
        copies = self.of(mutant)
        return copies.places(copies.rows(mutant.location)) if copies else []

    def is_alone_in_its_function(self, mutant: MutantLine) -> bool:
        copies = self.of(mutant)
        if copies is None:
            return False
        return len(copies.places_by_function(copies.rows(mutant.location))[self.function(mutant) or ""]) == 1

    def surroundings(self, mutant: MutantLine) -> tuple[str, str]:
        """Where a mutant starts or ends a wrapped line, what stands beside it is on the next."""
        before, after = mutant.surroundings
        if copies := self.of(mutant):
            rows, first, last = copies.source.trimmed, mutant.location.start.line, mutant.location.end.line
            if not tokens(before):
                above = tokens("\n".join(rows[max(0, first - 4) : first - 1]), BRACKETS)
                before = above[-1] if above and above[-1][0] != '"' else ""
            if not tokens(after) and (below := re.match(r"[&|?+*.-]+", "".join(rows[last : last + 1]))):
                after = below[0]
        return before, after
