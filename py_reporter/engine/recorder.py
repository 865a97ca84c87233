"""The one place where findings become progress, the partial file and the report."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from py_reporter.engine.chain import Finding, Observed
from py_reporter.engine.selection import Selection
from py_reporter.inputs import Basis, InputKind
from py_reporter.model import Meaning, MutantId, MutantResult, Status, TestedFile, Undecided
from py_reporter.project.config import partial_path
from py_reporter.project.project import Project
from py_reporter.report.builder import LineBuilder, LineContext, report_argument
from py_reporter.report.lines import MutantLine, Run, Scope, encode
from py_reporter.report.observations import Effect, Observation, Observations
from py_reporter.report.partial import PartialFile, planned_scope, writing_partial
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult
from py_reporter.report.saving import save, set_aside, update_file
from py_reporter.report.test_index import Tally, TestIndex
from py_reporter.report.update import Update, assembled, updated
from py_reporter.tracking.inputs import Files


class Progress(NamedTuple):
    """The news that one more mutant is done."""

    done: int
    total: int
    result: MutantResult
    line: MutantLine | None


# Called for each finished mutant, and with None while there is none. Raising from it stops the run.
Listener = Callable[[Progress | None], None]


class Saving(Enum):
    """What becomes of the report on disk."""

    REPLACE = auto()
    UPDATE = auto()
    NONE = auto()


@dataclass(frozen=True)
class Destination:
    """Where the results of one command go."""

    report: Path
    saving: Saving
    run: Run  # The first line of the partial file, and of a new report.
    streams: bool = False  # Whether to write the partial file.
    removed: Collection[str] = ()  # Files to drop from an updated report.


class Recorder:
    """The findings of one command so far."""

    def __init__(self, project: Project, selection: Selection, destination: Destination, listener: Listener) -> None:
        self._project = project
        self._selection = selection
        self._destination = destination
        self._listener = listener
        self._partial: PartialFile | None = None
        self._argument = report_argument(project, None, destination.report)
        self._builders: dict[str, LineBuilder] = {}
        self._index: TestIndex | None = None
        self.tested_files: dict[str, TestedFile] = {}
        self.results: dict[MutantId, MutantResult] = {}
        self.undecided: dict[MutantId, Undecided] = {}
        self.report: Report | None = None
        self._observed: dict[MutantId, list[Observation]] = defaultdict(list)
        self._cache = Observations(project.config.report)
        self._dry_runs: Basis | None = None

    @contextmanager
    def recording(self) -> Iterator[None]:
        """What is recorded inside is saved, however the block ends."""
        with ExitStack() as cleanup:
            if self._destination.streams:
                self._partial = cleanup.enter_context(writing_partial(partial_path(self._destination.report)))
                self._partial.write([self._destination.run, *self._planned_scopes()])
            if self._selection.is_whole:
                set_aside(self._destination.report)
            try:
                yield
            finally:
                self._save()

    def record(self, finding: Finding) -> None:
        if isinstance(finding, TestedFile):
            self._record_tests(finding)
        elif isinstance(finding, Observed):
            self._observed[finding.mutant] += finding.observations
        elif isinstance(finding, Basis):
            self._dry_runs = finding
        elif isinstance(finding, Undecided):
            self.results.pop(finding.mutant.id, None)
            self.undecided[finding.mutant.id] = finding
        else:
            self.results[finding.mutant.id] = finding
            line = self._store(finding).line if finding.status.kind else None
            if self._partial and line:
                self._partial.write([line])
            self._listener(Progress(len(self.results), len(self._selection.mutants), finding, line))

    def _record_tests(self, tested: TestedFile) -> None:
        """Two engines, or two projects of one runner, can both run a file. A test is known by its name."""
        if known := self.tested_files.get(tested.file):
            tested = replace(tested, tests=tuple(dict.fromkeys([*known.tests, *tested.tests])))
        self.tested_files[tested.file] = tested
        self._index = None

    def _planned_scopes(self) -> Iterator[Scope]:
        by_file = defaultdict(list)
        for mutant in self._selection.mutants:
            by_file[mutant.id.file].append(mutant)
        return (planned_scope(selected.file.source, by_file[file]) for file, selected in self._selection.files.items())

    def _tests(self) -> TestIndex:
        if self._index is None:
            self._index, self._builders = TestIndex(self.tested_files.values()), {}
        return self._index

    def _builder(self, file: str) -> LineBuilder:
        tests = self._tests()
        if file not in self._builders:
            context = LineContext(tests, self._argument)
            self._builders[file] = LineBuilder(self._selection.files[file].file, context)
        return self._builders[file]

    def _store(self, result: MutantResult) -> StoredResult:
        mutant = result.mutant.id
        if result.status is Status.IGNORED and result.basis is None:
            result = replace(result, basis=self._basis_of_ignored)
        earlier = self._selection.earlier_result(mutant) if mutant in self._selection.renewing else None
        return self._builder(mutant.file).store(result, earlier.line if earlier else None)

    @cached_property
    def _basis_of_ignored(self) -> Basis:
        return Basis((frozenset([Files(self._project).input(self._project.named_config or "", InputKind.OPTIONS)]),))

    def _moved(self) -> Iterator[StoredResult]:
        """The earlier results in files that have changed, of the mutants whose own function has not."""
        for file, selected in self._selection.files.items():
            for mutant in selected.mutants if self._selection.has_changed(file) else ():
                if earlier := self._selection.earlier_result(mutant.id):
                    yield self._builder(file).moved(earlier, mutant)

    def observations_of(self, mutant: MutantId) -> list[Observation]:
        """Of a survivor, with those of the test files that did not have to run again."""
        result = self.results.get(mutant)
        if result is None or result.status is not Status.SURVIVED or result.basis is None:
            return []
        earlier = self._selection.earlier_result(mutant) if mutant in self._selection.renewing else None
        kept = self._cache.of(earlier.id, earlier.basis) if earlier else []
        known = {each.test_file: each for each in (*kept, *self._observed[mutant])}
        files = [each.file for each in result.basis.reaching]
        return [known.get(file) or Observation(effect=Effect.UNKNOWN, test_file=file) for file in files]

    def _keep_observations(self) -> None:
        seen = {m: (r.basis, found) for m, r in self.results.items() if r.basis and (found := self.observations_of(m))}
        self._cache.keep(seen, None if self._selection.is_whole else self.results.keys())

    @property
    def is_complete(self) -> bool:
        return len(self.results) == len(self._selection.mutants)

    def _update(self) -> Update:
        # Some of the tests can prove that a mutant is detected, but not that none detects it.
        proven = [
            r for r in self.results.values() if not self._selection.tests or r.status.meaning is not Meaning.UNDETECTED
        ]
        stored = {m.id: StoredResult(m.id, m.lines, Status.PENDING) for m in self._selection.mutants}
        stored |= {result.id: result for result in self._moved()}
        stored |= {result.mutant.id: self._store(result) for result in proven}
        files = {file: selected.untested() for file, selected in self._selection.files.items()}
        for file in files.values():
            file.results = [stored.get(result.id, result) for result in file.results]
        tally, tests = Tally(), self._tests()
        tally.add(proven)
        without_kills = tests.without_kills(not self._project.config.disable_bail, [tally])
        without_kills = [test for test in without_kills if not test.file.startswith("../")]  # Another package's.
        # After Stryker has run the tests, what the direct engine once saw of them is no longer the latest.
        dry_runs = self._dry_runs or (Basis(()) if any(result.through_stryker for result in proven) else None)
        removed = set(self._destination.removed)
        return Update(files, tests.file_lines(), without_kills, removed, dry_runs, self._selection.renewed)

    def _save(self) -> None:
        if not self.is_complete and all(result.status is Status.IGNORED for result in self.results.values()):
            return  # Nothing was measured, so nothing may look as if it was.
        update, destination, earlier = self._update(), self._destination, self._selection.earlier
        own = assembled(destination.run, update)
        if destination.saving is Saving.UPDATE:
            self.report = update_file(destination.report, update, self._project, earlier or own)
        elif destination.saving is Saving.REPLACE:
            self.report = own if self.is_complete or earlier is None else _with_the_rest_stale(earlier, update, own.run)
            set_aside(destination.report)
            save(destination.report, [encode(self.report.lines())])
        if self.report and not self._selection.tests:
            self._keep_observations()
        if self._partial and own.summary and self.is_complete:
            self._partial.write([own.summary])


def _with_the_rest_stale(earlier: Report, update: Update, run: Run) -> Report:
    """An unfinished run loses no earlier result, and counts on none."""
    update.removed = earlier.scopes.keys() - update.files.keys()
    report = updated(earlier, update, unchanged=())
    report.run = run
    return report
