"""Whether a result is still valid. `gate`, `run --stale`, `verify` and `survivors` all ask here."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import Enum
from functools import cached_property, lru_cache
from itertools import chain

from py_reporter.inputs import Basis, DryRun, Input, InputKind
from py_reporter.model import Meaning, MutantId, Status
from py_reporter.project.changes import Changes
from py_reporter.project.globs import Selected
from py_reporter.project.project import Project, stays_inside
from py_reporter.report.lines import Timeout, unknown_spellings
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, TestFileVersion, results_of
from py_reporter.source.text import Source, decode_source, has_hash
from py_reporter.system.text import counted, some_of
from py_reporter.tracking.branch import Branch
from py_reporter.tracking.inputs import Comparison
from py_reporter.tracking.selectors import Selectors
from py_reporter.tracking.to_mutate import ToMutate


class Reason(Enum):
    """A reason why a report has no valid result. It has the kind and the sentence of the gate's line about it."""

    # Of a whole file.
    SOURCE_CHANGED = "stale", "source no longer matches the report"
    NO_HASH = "stale", "the report has no hash of this source"
    FILE_MISSING = "unmeasured", "it is missing from the report, though `mutate` selects it"
    LINES_MISSING = "unmeasured", "the run left out lines that `mutate` selects"
    # Of one result.
    PENDING = "unmeasured", "{mutants} still pending"
    SKIPPED = "unmeasured", "a narrowed run left out {mutants}"
    UNKNOWN_STATUS = "unmeasured", "mutants have the unknown status {statuses}"
    UNVERIFIED = "unverified", "covering tests did not run for {mutants}"
    MARKED_STALE = "stale", "{results} from before the source changed or a run failed"
    TESTS_CHANGED = "stale", "killing tests were changed or deleted after the run: {tests}"
    INPUTS_CHANGED = "stale", "{results} depended on what has changed since: {inputs}"
    MAY_BE_REPLAYED = "unmeasured", "Stryker's incremental mode may only have replayed {results}"
    TESTS_FAIL = "unmeasured", "a test that loads it failed without any mutant, in {failing}"
    # It matters only where the verdict hangs on it: such a mutant can be no worse off than the report says.
    MAY_BE_DETECTED = "stale", "the tests may now detect {mutants}, since this has changed: {inputs}"

    def __init__(self, kind: str, sentence: str) -> None:
        self.kind = kind
        self.sentence = sentence


_REASON_OF_STATUS = {status: Reason.UNKNOWN_STATUS for status in Status if not status.is_measured} | {
    Status.PENDING: Reason.PENDING,
    Status.SKIPPED: Reason.SKIPPED,
    Status.UNVERIFIED: Reason.UNVERIFIED,
}


class Staleness:
    """A report, held against the project's files as they are now."""

    def __init__(self, report: Report, project: Project, changes: Changes | None = None) -> None:
        self._report = report
        self._project = project
        self._changes = changes
        self.to_mutate = ToMutate(report.run, project)
        self._fingerprints: dict[str, dict[str, bytes]] = defaultdict(dict)
        for test in report.test_files:
            self._fingerprints[test.file][test.source_hash] = test.fingerprint
        self.users: Collection[str] = ()  # The ways to the packages whose tests are to have had their turn too.
        self.comparison = Comparison(project)
        self._changed_inputs: dict[Basis, list[Input]] = {}
        self._changed_in_dry_runs: dict[tuple[DryRun, ...], set[Input]] = {}
        self._branch: Branch | None = None
        self._valid_tests: dict[TestFileVersion, bool] = {}
        self._read = lru_cache(maxsize=1)(project.read)

    def of_file(self, file: str) -> Reason | None:
        """Why the report's list of a file's mutants is not to be trusted. A file that is not here has no reason."""
        scope, data = self._report.scopes.get(file), self._read(file)
        if data is None:
            return None
        if scope is None:
            return Reason.NO_HASH if file in self._report.mutants_by_file else Reason.FILE_MISSING
        if not scope.source_hash:
            return Reason.NO_HASH
        if not has_hash(data, scope.source_hash):
            return Reason.SOURCE_CHANGED
        return None if scope.ranges is None else Reason.LINES_MISSING

    def of_result(self, result: StoredResult) -> Reason | None:
        """Why a result is not valid, though its source file is unchanged."""
        if result.status in _REASON_OF_STATUS:
            return _REASON_OF_STATUS[result.status]
        if result.stale:
            return Reason.MARKED_STALE
        if result.basis is None and self._report.run.incremental and result.status.is_detected:
            return Reason.MAY_BE_REPLAYED
        reason = self._of_inputs(result, result.basis) if result.basis else self._of_killers(result)
        return reason if reason and self._is_here(result.id.file) else None

    def _of_inputs(self, result: StoredResult, basis: Basis) -> Reason | None:
        changed = self.changed_inputs(basis)
        if changed and result.status.meaning is not Meaning.UNDETECTED:
            return Reason.INPUTS_CHANGED
        if result.status is not Status.IGNORED and result.id.file in self._failing_tests:
            return Reason.TESTS_FAIL
        return Reason.MAY_BE_DETECTED if changed else None

    def _of_killers(self, result: StoredResult) -> Reason | None:
        """A saved report, like one of an earlier version, tells only which test files killed a mutant."""
        killers = killers_of(result)
        return Reason.TESTS_CHANGED if killers and not any(map(self._is_valid_test, killers)) else None

    def _is_here(self, file: str) -> bool:
        """Without a checkout, a report is judged from its lines."""
        return self._read(file) is not None or (self._changes is not None and self._changes.affects(file))

    def changed_inputs(self, basis: Basis | None) -> list[Input]:
        if basis and basis not in self._changed_inputs:
            self._changed_inputs[basis] = list(
                {*self.comparison.changed(basis.sets), *self._changed_in(basis.dry_runs)}
            )
        return self._changed_inputs[basis] if basis else []

    def _changed_in(self, dry_runs: tuple[DryRun, ...]) -> set[Input]:
        if dry_runs not in self._changed_in_dry_runs:
            self._changed_in_dry_runs[dry_runs] = {*self.comparison.changed(s for run in dry_runs for s in run.sets)}
        return self._changed_in_dry_runs[dry_runs]

    @cached_property
    def _failing_tests(self) -> dict[str, set[str]]:
        """By the files that they use, the test files that failed, and for which nothing has changed since."""
        found, tests = defaultdict(set), self._report.tests
        for run in tests.dry_runs if tests else ():
            if run.fails and not any(self.comparison.changed(run.sets)):
                for each in chain.from_iterable(run.sets):
                    found[each.file].add(run.file)
        return dict(found)

    @property
    def knows_every_test(self) -> bool:
        """Whether each test file has passed as it is now."""
        tests = self._report.tests
        if tests is None or any(run.fails for run in tests.dry_runs) or self.changed_inputs(tests):
            return False
        return any(each.kind is InputKind.SCRIPT_NAMES for each in chain.from_iterable(tests.sets))

    def is_due(self, result: StoredResult) -> bool:
        """Whether `run --stale` tests it again. It leaves nothing of which it cannot tell."""
        is_gap = bool(self.users) and result.status.meaning is Meaning.UNDETECTED
        if is_gap and result.basis and not {run.file for run in result.basis.dry_runs}.issuperset(self.users):
            return True
        return (result.basis is None and self.to_mutate.is_known) or bool(self.of_result(result))

    def measured_source(self, file: str) -> Source | None:
        """A source file, if it is still the one that the report's locations refer to."""
        data = self._read(file)
        is_measured = data is not None and self.of_file(file) in (None, Reason.LINES_MISSING)
        return Source(file, decode_source(data)) if data is not None and is_measured else None

    def valid_results(self, file: str) -> dict[MutantId, StoredResult]:
        """With the gaps that may have been closed since."""
        if self.of_file(file) not in (None, Reason.LINES_MISSING):
            return {}
        results = results_of(self._report, file)
        return {result.id: result for result in results if self.of_result(result) in (None, Reason.MAY_BE_DETECTED)}

    def has_stale(self, file: str) -> bool:
        return bool(self.of_file(file)) or any(map(self.is_due, results_of(self._report, file)))

    def cure(self, reason: Reason) -> Selectors:
        """The run that selects what is not valid for this reason."""
        # The gate minds a pending mutant anywhere in a changed file.
        since = self._changes.ref if self._changes and reason is not Reason.PENDING else None
        return Selectors(since=since, stale=True)

    def sentence(self, reason: Reason, results: Sequence[StoredResult] = ()) -> str:
        return reason.sentence.format(
            mutants=counted(len(results), "mutant"),
            results=counted(len(results), "result"),
            statuses=", ".join(sorted(set(unknown_spellings(result.line for result in results if result.line)))),
            tests=", ".join(sorted({killer.file for result in results for killer in killers_of(result)})),
            inputs=some_of(self.comparison.name_of(each) for r in results for each in self.changed_inputs(r.basis)),
            failing=some_of(test for r in results[:1] if r.basis for test in self._failing_tests.get(r.id.file, ())),
        )

    def selected(self, file: str) -> Selected:
        """What the report should cover of a file."""
        return self.to_mutate.select(file)

    def kills_in_doubt(self) -> dict[str, dict[MutantId, list[str]]]:
        """Of a baseline: the kills that the branch may have undone, by their file today, with the files it changed."""
        changes = self._changes
        if changes is None:
            return {}
        files = {
            file
            for file, scope in self._report.scopes.items()
            if scope.bases or any(changes.affects(kills.file) for kills in scope.killed_by or ())
        }
        if any(map(changes.affects, self._fingerprints)):
            files |= {line.file for line in self._report.mutants if isinstance(line, Timeout)}
        found: dict[str, dict[MutantId, list[str]]] = defaultdict(dict)
        for file in files - changes.deleted:
            for result in results_of(self._report, file):
                if result.status.is_detected and (changed := self._changed_by_branch(result, changes)):
                    found[changes.renamed.get(file, file)][result.id] = changed
        return dict(found)

    def _changed_by_branch(self, result: StoredResult, changes: Changes) -> list[str]:
        if result.basis:
            self._branch = branch = self._branch or Branch(self.comparison.files, changes)
            return sorted({file for each in self.changed_inputs(result.basis) for file in branch.files_behind(each)})

        def is_changed(killer: TestFileVersion) -> bool:
            has_fingerprint = killer.file in self._fingerprints
            return changes.affects(killer.file) and not (has_fingerprint and self._is_valid_test(killer))

        killers = killers_of(result)
        return [killer.file for killer in killers] if all(map(is_changed, killers)) else []

    def _is_valid_test(self, killer: TestFileVersion) -> bool:
        """Whether a test file has at most gained tests since it had this hash, or any hash on record."""
        if killer not in self._valid_tests:
            self._valid_tests[killer] = self._has_only_gained(killer)
        return self._valid_tests[killer]

    def _has_only_gained(self, killer: TestFileVersion) -> bool:
        on_record = self._fingerprints.get(killer.file, {})
        versions = {known: lines for known, lines in on_record.items() if killer.source_hash in (known, None)}
        if not versions or not stays_inside(killer.file):
            return True
        file = self._changes.renamed.get(killer.file, killer.file) if self._changes else killer.file
        data = self.comparison.files.content(file)
        return isinstance(data, bytes) and any(
            has_hash(data, known) or self.comparison.has_only_gained(file, lines) for known, lines in versions.items()
        )


def killers_of(result: StoredResult) -> tuple[TestFileVersion, ...]:
    """No test kills a mutant that times out, but one of those that cover it ran into the loop."""
    if type(result.line) is Timeout:
        return tuple(TestFileVersion(entry.file, None) for entry in result.line.covering_tests.files)
    return result.killers
