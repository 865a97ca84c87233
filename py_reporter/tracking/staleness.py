"""Whether a result is still valid. `gate`, `run --stale`, `verify` and `survivors` all ask here."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache

from py_reporter.model import MutantId, Status
from py_reporter.project.changes import Changes
from py_reporter.project.globs import Selected
from py_reporter.project.project import Project, stays_inside
from py_reporter.report.lines import Timeout, unknown_spellings
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, TestFileVersion, results_of
from py_reporter.source.fingerprint import only_gained
from py_reporter.source.text import Source, decode_source, has_hash
from py_reporter.system.text import counted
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
        killers = killers_of(result)
        if killers and not any(map(self._is_valid_test, killers)) and self._read(result.id.file) is not None:
            return Reason.TESTS_CHANGED
        return None

    def measured_source(self, file: str) -> Source | None:
        """A source file, if it is still the one that the report's locations refer to."""
        data = self._read(file)
        is_measured = data is not None and self.of_file(file) in (None, Reason.LINES_MISSING)
        return Source(file, decode_source(data)) if data is not None and is_measured else None

    def valid_results(self, file: str) -> dict[MutantId, StoredResult]:
        """What `run --stale` need not test again."""
        if self.of_file(file) not in (None, Reason.LINES_MISSING):
            return {}
        return {result.id: result for result in results_of(self._report, file) if not self.of_result(result)}

    def has_stale(self, file: str) -> bool:
        return bool(self.of_file(file)) or any(map(self.of_result, results_of(self._report, file)))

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
        )

    def selected(self, file: str) -> Selected:
        """What the report should cover of a file."""
        return self.to_mutate.select(file)

    def kills_behind_changed_tests(self) -> dict[str, dict[MutantId, list[str]]]:
        """Of a baseline: the kills that the changes may have undone, by their file today, with those test files."""
        changes = self._changes
        if changes is None:
            return {}

        def is_changed(killer: TestFileVersion) -> bool:
            has_fingerprint = killer.file in self._fingerprints
            return changes.affects(killer.file) and not (has_fingerprint and self._is_valid_test(killer))

        found: dict[str, dict[MutantId, list[str]]] = defaultdict(dict)
        files = {
            file
            for file, scope in self._report.scopes.items()
            if any(is_changed(TestFileVersion(kills.file, kills.source_hash)) for kills in scope.killed_by or ())
        }
        if any(map(changes.affects, self._fingerprints)):
            files |= {line.file for line in self._report.mutants if isinstance(line, Timeout)}
        for file in files:
            for result in results_of(self._report, file):
                if (killers := killers_of(result)) and all(map(is_changed, killers)):
                    found[changes.renamed.get(file, file)][result.id] = [killer.file for killer in killers]
        return dict(found)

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
        data = self._project.read(self._changes.renamed.get(killer.file, killer.file) if self._changes else killer.file)
        return data is not None and any(
            has_hash(data, known) or only_gained(lines, killer.file, decode_source(data))
            for known, lines in versions.items()
        )


def killers_of(result: StoredResult) -> tuple[TestFileVersion, ...]:
    """No test kills a mutant that times out, but one of those that cover it ran into the loop."""
    if type(result.line) is Timeout:
        return tuple(TestFileVersion(entry.file, None) for entry in result.line.covering_tests.files)
    return result.killers
