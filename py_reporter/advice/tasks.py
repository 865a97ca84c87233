"""Open mutants as tasks: one for each function, best first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from py_reporter.advice.hints import hint_for
from py_reporter.advice.placement import TestChoice
from py_reporter.advice.ranking import COSMETIC, LOGIC, VALUE, rank_of
from py_reporter.advice.site import Site
from py_reporter.model import Position
from py_reporter.project.project import Project
from py_reporter.report.lines import MutantLine, NoCoverage, Record
from py_reporter.report.report import Report
from py_reporter.source.edits import MutatedFile
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.symbols import Symbol, enclosing_symbols
from py_reporter.source.syntax import Syntax
from py_reporter.source.text import utf16_order
from py_reporter.tracking.sources import MeasuredSources

_CHANGE_WIDTH = 40


class Entry(Record):
    """A mutant, or an uncovered block with the keys of the mutants inside it."""

    key: str
    line: int
    kind: str
    change: str
    hint: str | None = None
    inner_keys: list[str] | None = None

    @property
    def size(self) -> int:
        return 1 + len(self.inner_keys or ())


class Task(Record, kw_only=True):
    """The open mutants of one function, and the test file for them."""

    file: str
    function: str | None = None
    test_file: str | None = None
    create: bool = False
    stale: bool = False  # The file changed after the run, so the lines may have moved.
    mutants: list[Entry]


class Describer:
    """A describer of mutants, which says more if the source on disk is still the one that was measured."""

    def __init__(self, report: Report, project: Project) -> None:
        self.sources = MeasuredSources(report, project)
        self._files: dict[str, MutatedFile] = {}

    def placed(self, mutant: MutantLine) -> tuple[Syntax, tuple[int, int]] | None:
        copies = self.sources.of(mutant)
        if copies is None or not mutant.file.endswith(SCRIPT_SUFFIXES):
            return None
        if mutant.file not in self._files:
            self._files[mutant.file] = MutatedFile(copies.source)
        return copies.syntax, self._files[mutant.file].span(mutant.location)

    def symbols(self, mutant: MutantLine) -> Iterator[Symbol]:
        placed = self.placed(mutant)
        return enclosing_symbols(placed[0], *placed[1]) if placed else iter(())

    def entry(self, mutant: MutantLine) -> Entry:
        site = Site.of(mutant, self.placed(mutant))
        hint = hint_for(site, mutant.mutator_name, isinstance(mutant, NoCoverage)) if site else None
        return Entry(str(mutant.id), mutant.git_lines.first, mutant.kind, mutant.change_within(_CHANGE_WIDTH), hint)


def _outermost_first(mutant: MutantLine) -> tuple[Position, int, int, str, str]:
    start, end = mutant.location.start, mutant.location.end
    return start, -end.line, -end.column, mutant.mutator_name, utf16_order(mutant.replacement or "")


def _with_blocks_folded(mutants: Sequence[MutantLine]) -> list[list[MutantLine]]:
    """Each uncovered block with all that is inside it, and every other mutant alone."""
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


class TaskList:
    """The open mutants of a report, as tasks."""

    def __init__(self, report: Report, project: Project, mutants: Sequence[MutantLine]) -> None:
        self._project = project
        self.describer = Describer(report, project)
        self.tests = TestChoice(report, project)
        self.total = len(mutants)
        self._by_file: dict[str, list[MutantLine]] = defaultdict(list)
        for mutant in mutants:
            self._by_file[mutant.file].append(mutant)
        self._tasks: dict[str, list[tuple[int, Task]]] = {}

    def __iter__(self) -> Iterator[Task]:
        return (task for _, task in self.ranked())

    def ranked(self) -> Iterator[tuple[int, Task]]:
        """Sources are read only as far as the caller goes, which a token budget keeps short."""
        for rank in (LOGIC, VALUE, COSMETIC):
            counts = {file: list(map(rank_of, mutants)).count(rank) for file, mutants in self._by_file.items()}
            for file in sorted(filter(counts.get, counts), key=lambda file: (-counts[file], file)):
                if file not in self._tasks:
                    self._tasks[file] = self.tasks_of(file)
                yield from ((best, task) for best, task in self._tasks[file] if best == rank)

    def tasks_of(self, file: str) -> list[tuple[int, Task]]:
        test_file, exists = self.tests.for_source(file, self._by_file[file])
        by_function: dict[tuple[str | None, int], list[tuple[int, Entry]]] = defaultdict(list)
        for first, *inner in _with_blocks_folded(self._by_file[file]):
            entry, symbol = self.describer.entry(first), next(self.describer.symbols(first), None)
            entry.inner_keys = [str(mutant.id) for mutant in inner] or None
            place = (symbol.name, symbol.node.start_byte) if symbol else (None, 0)
            by_function[place].append((max(map(rank_of, (first, *inner))), entry))
        ranked = []
        stale = self._project.read(file) is not None and not all(map(self.describer.sources.of, self._by_file[file]))
        for (function, _), entries in by_function.items():
            entries.sort(key=lambda pair: -pair[0])
            task = Task(
                file=file,
                function=function,
                test_file=test_file,
                create=bool(test_file) and not exists,
                stale=stale,
                mutants=[e for _, e in entries],
            )
            weights = Counter(rank for rank, _ in entries)
            ranked.append((entries[0][0], weights[entries[0][0]], task))
        return [(best, task) for best, _, task in sorted(ranked, key=lambda each: (-each[0], -each[1]))]
