"""An uncovered block stands for the mutants inside it, since one test has to reach them all."""

from collections.abc import Iterable

from py_reporter.model import Position
from py_reporter.report.lines import MutantLine, NoCoverage
from py_reporter.source.text import utf16_order


def _outermost_first(mutant: MutantLine) -> tuple[Position, int, int, str, str]:
    start, end = mutant.location.start, mutant.location.end
    return start, -end.line, -end.column, mutant.mutator_name, utf16_order(mutant.replacement or "")


def with_blocks_folded(mutants: Iterable[MutantLine]) -> list[list[MutantLine]]:
    """Of one file, each uncovered block with all that is inside it, and every other mutant alone."""
    groups: list[list[MutantLine]] = []
    block: list[MutantLine] = []
    for mutant in sorted(mutants, key=_outermost_first):
        if not isinstance(mutant, NoCoverage):
            groups.append([mutant])
        elif block and mutant.location.end <= block[0].location.end and mutant.location != block[0].location:
            block.append(mutant)
        else:
            groups.append([mutant])
            is_block = mutant.original.startswith(("{", "case ", "default")) or mutant.mutator_name == "ArrowFunction"
            block = groups[-1] if is_block else []
    return groups
