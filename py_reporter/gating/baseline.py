"""A report beside an earlier one: what is new, what got worse, and what became of the old gaps."""

from py_reporter.gating.verdict import Gap, Verdict
from py_reporter.model import MutantId, Status
from py_reporter.project.changes import Changes
from py_reporter.project.project import Project
from py_reporter.project.test_names import looks_like_test
from py_reporter.report.lines import OPEN, UNDETECTED, MutantLine, Timeout
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, results_of
from py_reporter.report.update import FileResults
from py_reporter.source.edits import MutatedFile
from py_reporter.tracking.casts import UnmeasuredCasts
from py_reporter.tracking.lineage import Lineage
from py_reporter.tracking.matching import Matcher, Presence
from py_reporter.tracking.moving import line_now, may_be_among
from py_reporter.tracking.staleness import Staleness, killers_of


class ResultsById:
    """A report's results, looked up by id."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._files: dict[str, dict[MutantId, StoredResult]] = {}

    def of(self, file: str) -> dict[MutantId, StoredResult]:
        if file not in self._files:
            self._files[file] = {result.id: result for result in results_of(self._report, file)}
        return self._files[file]

    def get(self, mutant: MutantId) -> StoredResult | None:
        return self.of(mutant.file).get(mutant)


class Comparison:
    """A report, matched with its baseline."""

    def __init__(self, report: Report, baseline: Report, project: Project, changes: Changes | None) -> None:
        self._baseline = baseline
        self._changes = changes
        self._project = project
        self._sources: dict[str, MutatedFile | None] = {}
        self._matcher = Matcher(report, project, changes)
        self._then, self._now = ResultsById(baseline), ResultsById(report)
        # Timeouts take no part, so that an old gap that is now one counts as fixed.
        current = [mutant for mutant in report.mutants if not isinstance(mutant, Timeout)]
        earlier = [mutant for mutant in baseline.mutants if not isinstance(mutant, Timeout)]
        self._report = report
        self._lineage = Lineage(changes) if changes else None
        self._pairs = self._matcher.pair(
            current, earlier, former=self._former, surroundings=lambda mutant: mutant.surroundings, through_edits=True
        )
        self.stale_kills = Staleness(baseline, project, changes).kills_in_doubt()
        self._casts = UnmeasuredCasts(report, baseline, project)

    def _former(self, mutant: MutantLine) -> MutantId | None:
        if self._lineage and self._changes and mutant.file in self._changes.files:
            then, now = (report.scopes.get(mutant.file) for report in (self._baseline, self._report))
            if not (then and now and then.source_hash == now.source_hash):  # The baseline is from before the change.
                return self._lineage.former(mutant)
        return mutant.id

    def earlier(self, mutant: MutantLine) -> MutantLine | None:
        return self._pairs.of(mutant)

    def gap(self, mutant: MutantLine) -> Gap:
        if isinstance(self.earlier(mutant), OPEN):
            return Gap(mutant, new=False, fails=False)
        then = self._former_result(mutant)
        if then is None and self._casts.is_old(mutant):
            return Gap(mutant, new=False, fails=False)
        # In a file without its summary, a key with no line may just not have been tested yet.
        if then and then.status.is_detected and self._baseline.summary:
            changed = self.stale_kills.get(mutant.file, {}).get(then.id, [])
            killers = [killer.file for killer in killers_of(then)]
            return Gap(mutant, new=True, was_killed_by=killers, changed_inputs=changed)
        return Gap(mutant, new=True)

    def _former_result(self, mutant: MutantLine) -> StoredResult | None:
        if (former := self._former(mutant)) is None:
            return None
        then = self._then.get(former)
        if then is None and self._lineage and self._changes and mutant.file in self._changes.files:
            for old in self._lineage.lookalikes(mutant):
                is_gone = self._matcher.presence_of(self._matcher.file_now(old.file), old.key) is Presence.GONE
                if is_gone and (then := self._then.get(old)):
                    break
        return then

    def is_undone_by_branch(self, gap: Gap) -> bool:
        """Whether the branch changed an input of the lost kill or, if none is known, a test that may be one."""
        if self._changes is None:
            return False
        if gap.changed_inputs or ((then := self._former_result(gap.mutant)) and then.basis):
            return bool(gap.changed_inputs)
        if gap.was_killed_by:
            return any(map(self._changes.affects, gap.was_killed_by))
        return any(map(looks_like_test, (*self._changes.files, *self._changes.deleted)))

    def retested_kills(self, file: str) -> list[StoredResult]:
        """The results of the mutants that may be a file's stale kills."""
        now = FileResults.of(self._report, file)
        is_changed = self._changes is not None and file in self._changes.files
        may_be = may_be_among(self.stale_kills[file], self._baseline, file, now, is_changed)
        return [result for result in now.results if result.id in may_be]

    def unmeasured_kills(self, file: str) -> set[str]:
        """The changed files that make kills in a file stale, if some of those mutants have no result now."""
        kills = self.stale_kills[file]
        unknown = any(self._matcher.presence_of(file, mutant.key) is Presence.UNKNOWN for mutant in kills)
        untested = any(
            result.status in (Status.SKIPPED, Status.PENDING) or result.stale for result in self.retested_kills(file)
        )
        return {test for tests in kills.values() for test in tests} if unknown or untested else set()

    def account_for_old_gaps(self, verdict: Verdict) -> None:
        for old in self._pairs.leftover:
            if not isinstance(old, UNDETECTED):
                continue
            line = self._as_it_is_now(old)
            is_listed = self._matcher.presence_of(line.file, line.key) is Presence.LISTED
            now = self._now.get(line.id) if is_listed else None
            if now is None or now.status is Status.SKIPPED:
                verdict.out_of_scope.append(old)
            elif now.status.is_detected:
                verdict.fixed.append(line)

    def _as_it_is_now(self, old: MutantLine) -> MutantLine:
        file = self._matcher.file_now(old.file)
        scope = self._report.scopes.get(file)
        if scope is None or (file == old.file and scope.source_hash == old.source_hash):
            return old
        if file not in self._sources:
            source = self._project.source(file)
            self._sources[file] = MutatedFile(source) if source else None
        current = self._sources[file]
        return (current and line_now(old, current)) or old
