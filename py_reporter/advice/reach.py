"""Which branches of a file the tests are known to take, from the results of the mutants in them."""

from functools import cached_property

from tree_sitter import Node

from py_reporter.model import LineRange
from py_reporter.report.lines import UNDETECTED, MutantLine, NoCoverage
from py_reporter.report.report import Report
from py_reporter.report.results import results_of
from py_reporter.source.edits import MutatedFile


def is_run(mutant: MutantLine) -> bool:
    """Without coverage data, a survivor may never have run."""
    return not isinstance(mutant, NoCoverage) and bool(mutant.static or mutant.covering_tests.total)


class Reach:
    """The code of one measured file that tests run."""

    def __init__(self, report: Report, file: MutatedFile) -> None:
        self._report = report
        self._file = file

    @cached_property
    def _detected(self) -> set[LineRange]:
        results = results_of(self._report, self._file.source.file)
        return {result.lines for result in results if result.lines and result.status.is_detected}

    @cached_property
    def _open(self) -> list[tuple[int, int, bool]]:
        """The span of each undetected mutant, and whether it ran."""
        mutants = self._report.mutants_by_file.get(self._file.source.file, ())
        last = len(self._file.source.lines)
        return [
            (*self._file.span(mutant.location), is_run(mutant))
            for mutant in mutants
            if isinstance(mutant, UNDETECTED) and 0 < mutant.lines.first <= mutant.lines.last <= last
        ]

    def runs(self, code: Node) -> bool:
        """False also where the report cannot tell."""
        source, start, end = self._file.source, code.start_byte, code.end_byte
        if any(not ran and first <= start and end <= last for first, last, ran in self._open):
            return False
        if any(ran and start <= first and last <= end for first, last, ran in self._open):
            return True
        first, last = source.position(start).line, source.position(end).line
        if code.type in ("statement_block", "switch_case", "switch_default"):  # Each has a mutant of its own.
            return LineRange(first, last) in self._detected
        # Of a kill only the lines are known, so those must hold nothing else.
        starts_its_line = source.line_start(first) + source.indent(first) == start
        return starts_its_line and any(first <= lines.first and lines.last <= last for lines in self._detected)
