"""Open mutants as tasks: one for each function, best first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from py_reporter.advice.equivalents import why_equivalent
from py_reporter.advice.evidence import Evidence, Evidences
from py_reporter.advice.folding import with_blocks_folded
from py_reporter.advice.hints import hint_for
from py_reporter.advice.observed import advice_from
from py_reporter.advice.placement import TestChoice, is_named_like
from py_reporter.advice.places import Places
from py_reporter.advice.ranking import ASSERTION, RANK_IF_LIKELY, RANKS, VALUE, rank_of
from py_reporter.advice.reach import is_run
from py_reporter.advice.site import Site
from py_reporter.model import MutantId
from py_reporter.project.project import Project, stays_inside
from py_reporter.report.lines import MutantLine, NoCoverage, Record
from py_reporter.report.no_kills import no_kills_warning
from py_reporter.report.observations import Effect
from py_reporter.report.report import Report
from py_reporter.source.symbols import Symbol, enclosing_symbols
from py_reporter.source.syntax import Syntax

_CHANGE_WIDTH = 40


class Entry(Record):
    """A mutant, or an uncovered block with the keys of the mutants inside it."""

    key: str
    line: int
    kind: str
    change: str
    hint: str | None = None
    inner_keys: list[str] | None = None
    likely: str | None = None  # "equivalent" or "unreachable", if so; the hint then says why.
    observed: Evidence | None = None

    @property
    def size(self) -> int:
        return 1 + len(self.inner_keys or ())


class Task(Record, kw_only=True):
    """The open mutants of one function, and the test file for them."""

    file: str
    function: str | None = None
    test_file: str | None = None
    create: bool = False
    stale: bool = False  # The file changed after the run, so some of its mutants may be gone.
    mutants: list[Entry]


class Describer:
    """A describer of mutants, which says more of those that it finds in the sources on disk."""

    def __init__(self, report: Report, project: Project) -> None:
        self.places = Places(report, project)
        self._evidences = Evidences(report, project)
        self._observed_ranks: dict[MutantId, int] = {}

    def placed(self, mutant: MutantLine) -> tuple[Syntax, tuple[int, int]] | None:
        now, file = self.places.of(mutant)
        return (file.syntax, file.mutated.span(now.location)) if file and file.syntax else None

    def symbols(self, mutant: MutantLine) -> Iterator[Symbol]:
        placed = self.placed(mutant)
        return enclosing_symbols(placed[0], *placed[1]) if placed else iter(())

    def rank(self, mutant: MutantLine) -> int:
        """Asked of every open mutant, so it reads no source. Once its entry is made, the rank may be lower."""
        if mutant.id in self._observed_ranks:
            return self._observed_ranks[mutant.id]
        may_lack_assertion = any(
            seen.outcomes or seen.mocks or seen.inner for seen in self._evidences.observations(mutant)
        )
        return ASSERTION if may_lack_assertion else rank_of(mutant)

    def entry(self, mutant: MutantLine) -> Entry:
        line = self.places.of(mutant).mutant.git_lines.first
        entry = Entry(str(mutant.id), line, mutant.kind, mutant.change_within(_CHANGE_WIDTH))
        observations = self._evidences.observations(mutant)
        if site := Site.of(mutant, self.placed(mutant)):
            may_be_equivalent = not any(seen.outcomes or seen.compares_objects for seen in observations)
            entry.hint, entry.likely = self._advice(mutant, site, may_be_equivalent)
        advice = advice_from(observations, site, entry.hint) if site and site.in_file and not entry.likely else None
        if advice:
            entry.hint, entry.observed = advice.hint, self._evidences.of(advice.observation)
        if observations:
            is_hidden = advice is not None and advice.observation.effect is Effect.HIDDEN
            usual = min(rank_of(mutant), VALUE if is_hidden else ASSERTION)
            self._observed_ranks[mutant.id] = ASSERTION if advice and advice.is_assertion else usual
        return entry

    def _advice(self, mutant: MutantLine, site: Site, may_be_equivalent: bool) -> tuple[str | None, str | None]:
        file, uncovered = self.places.of(mutant).file, isinstance(mutant, NoCoverage)
        site.is_run = is_run(mutant)
        if file and site.in_file:
            site.runs = file.reach.runs if file.reach else site.runs
            if not site.is_run and file.unreachable and (why := file.unreachable.why(site.node)):
                return f"dead code, as {why}; delete it", "unreachable"
            if may_be_equivalent and not uncovered and (why := why_equivalent(site)):
                return f"likely equivalent: {why}", "equivalent"
        return hint_for(site, mutant.mutator_name, uncovered), None


def test_file_for(
    source: str, usual: tuple[str | None, bool], ranked: Iterable[tuple[int, Entry]]
) -> tuple[str | None, bool]:
    """The test file to write in, and whether it exists.

    One that was observed is taken if it only lacks an assertion, or if the source has no test file of its own.
    """
    test_file, exists = usual
    has_own = exists and is_named_like(test_file, source)
    observed = (e.observed.test_file for rank, e in ranked if e.observed and (rank == ASSERTION or not has_own))
    return next(((file, True) for file in observed if stays_inside(file)), usual)


class TaskList:
    """The open mutants of a report, as tasks."""

    def __init__(self, report: Report, project: Project, mutants: Sequence[MutantLine]) -> None:
        self._project = project
        self.describer = Describer(report, project)
        self.tests = TestChoice(report, project)
        self.total = len(mutants)
        self.notes = list(filter(None, [no_kills_warning(report)]))
        self._by_file: dict[str, list[MutantLine]] = defaultdict(list)
        for mutant in mutants:
            self._by_file[mutant.file].append(mutant)

    def __iter__(self) -> Iterator[Task]:
        return (task for _, task in self.ranked())

    def ranked(self) -> Iterator[tuple[int, Task]]:
        """Sources are read only as far as the caller goes, which a token budget keeps short."""
        counts = {file: Counter(map(self.describer.rank, mutants)) for file, mutants in self._by_file.items()}
        unlisted: dict[str, list[tuple[int, Task]]] = {}  # Of the files that have been read.
        for rank in RANKS:
            # By the last ranks, which only a source shows, every file has been read.
            files = [file for file in counts if counts[file][rank] or file in unlisted]
            for file in sorted(files, key=lambda file: (-counts[file][rank], file)):
                if file not in unlisted:
                    unlisted[file] = self.tasks_of(file)
                while unlisted[file] and unlisted[file][0][0] >= rank:
                    yield unlisted[file].pop(0)

    def is_stale(self, mutant: MutantLine) -> bool:
        """Whether its file was edited or renamed after the run."""
        places = self.describer.places
        return not places.measured.of(mutant) and bool(places.of(mutant).file or self._project.read(mutant.file))

    def tasks_of(self, file: str) -> list[tuple[int, Task]]:
        usual = self.tests.for_source(file, self._by_file[file])
        by_function: dict[tuple[str | None, int, str | None], list[tuple[int, Entry]]] = defaultdict(list)
        for first, *inner in with_blocks_folded(self._by_file[file]):
            entry, symbol = self.describer.entry(first), next(self.describer.symbols(first), None)
            entry.inner_keys = [str(mutant.id) for mutant in inner] or None
            function, start = (symbol.name, symbol.node.start_byte) if symbol else (None, 0)
            rank = RANK_IF_LIKELY[entry.likely] if entry.likely else max(map(self.describer.rank, (first, *inner)))
            by_function[function, start, entry.likely].append((rank, entry))
        ranked = []
        files_now = (self.describer.places.of(mutant).mutant.file for mutant in self._by_file[file])
        file_now = next((name for name in files_now if name != file), file)
        stale = any(map(self.is_stale, self._by_file[file]))
        for (function, *_), entries in by_function.items():
            entries.sort(key=lambda pair: -pair[0])
            test_file, exists = test_file_for(file, usual, entries)
            task = Task(
                file=file_now,
                function=function,
                test_file=test_file,
                create=bool(test_file) and not exists,
                stale=stale,
                mutants=[e for _, e in entries],
            )
            weights = Counter(rank for rank, _ in entries)
            ranked.append((entries[0][0], weights[entries[0][0]], task))
        return [(best, task) for best, _, task in sorted(ranked, key=lambda each: (-each[0], -each[1]))]
