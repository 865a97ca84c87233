"""Open mutants as tasks: one for each function, best first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from py_reporter.advice.hints import hint_for
from py_reporter.advice.placement import TestChoice
from py_reporter.advice.ranking import COSMETIC, LOGIC, VALUE, rank_of
from py_reporter.advice.site import Site
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.lines import Mutant, NoCoverage, Record
from py_reporter.project import Project
from py_reporter.report.builder import MutatedFile, position_order
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.symbols import Symbol, enclosing_symbols
from py_reporter.source.syntax import Syntax
from py_reporter.source.text import Source, decode_source, has_hash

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
    file: str
    function: str | None = None
    test_file: str | None = None
    create: bool = False
    mutants: list[Entry]


class SourceFile:
    """A file of the report, with its syntax only if the text on disk is still the one that was measured."""

    def __init__(self, report: Report, project: Project, file: str) -> None:
        data, scope = project.read(file), report.scopes.get(file)
        self._hash = scope.source_hash if scope else None
        fresh = data is not None and has_hash(data, self._hash or "")
        self.mutated = MutatedFile(Source(file, decode_source(data))) if data is not None and fresh else None
        self.syntax = (
            Syntax.of_file(file, self.mutated.source.text) if self.mutated and file.endswith(SCRIPT_SUFFIXES) else None
        )

    def span(self, mutant: Mutant) -> tuple[int, int] | None:
        lines = range(1, len(self.mutated.source.lines) + 1 if self.mutated else 0)
        placed = mutant.location.start.line in lines and mutant.location.end.line in lines
        return (
            self.mutated.span(mutant.location)
            if self.mutated and placed and mutant.source_hash in (self._hash, None)
            else None
        )

    def symbols(self, mutant: Mutant) -> Iterator[Symbol]:
        span = self.span(mutant)
        return enclosing_symbols(self.syntax, *span) if self.syntax and span else iter(())

    def entry(self, mutant: Mutant) -> Entry:
        span = self.span(mutant)
        site = Site.of(mutant, self.syntax if span else None, span or (0, 0))
        hint = hint_for(site, mutant.mutator_name, isinstance(mutant, NoCoverage)) if site else None
        return Entry(mutant.id, mutant.git_lines[0], mutant.kind, mutant.change_within(_CHANGE_WIDTH), hint)


def _with_blocks_folded(mutants: Sequence[Mutant]) -> list[list[Mutant]]:
    """Each uncovered block with all that is inside it, and every other mutant alone."""
    groups: list[list[Mutant]] = []
    block: list[Mutant] = []
    for mutant in sorted(
        mutants, key=lambda m: (m.location.start, -m.location.end.line, -m.location.end.column, position_order(m))
    ):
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
    def __init__(self, report: Report, project: Project, mutants: Sequence[Mutant]) -> None:
        self._report = report
        self._project = project
        self.tests = TestChoice(report, project)
        self.total = len(mutants)
        self._by_file: dict[str, list[Mutant]] = defaultdict(list)
        for mutant in mutants:
            self._by_file[mutant.file].append(mutant)
        self._tasks: dict[str, list[tuple[int, Task]]] = {}

    def __iter__(self) -> Iterator[Task]:
        """Sources are read only as far as the caller goes, which a token budget keeps short."""
        for rank in (LOGIC, VALUE, COSMETIC):
            counts = {file: list(map(rank_of, mutants)).count(rank) for file, mutants in self._by_file.items()}
            for file in sorted(filter(counts.get, counts), key=lambda file: (-counts[file], file)):
                if file not in self._tasks:
                    self._tasks[file] = self.tasks_of(file, SourceFile(self._report, self._project, file))
                yield from (task for best, task in self._tasks[file] if best == rank)

    def tasks_of(self, file: str, source: SourceFile) -> list[tuple[int, Task]]:
        test_file, exists = self.tests.for_source(file, self._by_file[file])
        by_function: dict[str | None, list[tuple[int, Entry]]] = defaultdict(list)
        for first, *inner in _with_blocks_folded(self._by_file[file]):
            entry, symbol = source.entry(first), next(source.symbols(first), None)
            entry.inner_keys = [mutant.id for mutant in inner] or None
            by_function[symbol.name if symbol else None].append((max(map(rank_of, (first, *inner))), entry))
        ranked = []
        for function, entries in by_function.items():
            entries.sort(key=lambda pair: -pair[0])
            task = Task(
                file=file,
                function=function,
                test_file=test_file,
                create=bool(test_file) and not exists,
                mutants=[e for _, e in entries],
            )
            weights = Counter(rank for rank, _ in entries)
            ranked.append((entries[0][0], weights[entries[0][0]], task))
        return [(best, task) for best, _, task in sorted(ranked, key=lambda each: (-each[0], -each[1]))]
