"""A report beside an earlier one: what is new, what got worse, and what became of the old gaps."""

from py_reporter.gating.lineage import Lineage
from py_reporter.gating.verdict import Gap, Verdict
from py_reporter.git import Changes
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.freshness import kills_in_doubt, witnesses_of
from py_reporter.jsonl.lines import DETECTED, UNDETECTED, Mutant, Timeout, Unverified
from py_reporter.jsonl.matching import Matcher, Presence
from py_reporter.jsonl.results import SKIPPED, Result, results_of
from py_reporter.project import Project
from py_reporter.testfiles import looks_like_test


class ResultsById:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._files: dict[str, dict[str, Result]] = {}

    def of(self, file: str) -> dict[str, Result]:
        if file not in self._files:
            self._files[file] = {result.id: result for result in results_of(self._report, file)}
        return self._files[file]


class Comparison:
    def __init__(self, report: Report, baseline: Report, project: Project, changes: Changes | None) -> None:
        self._baseline = baseline
        self._changes = changes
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
        self.kills_in_doubt = kills_in_doubt(baseline, project, changes) if changes else {}

    def _former(self, mutant: Mutant) -> tuple[str, str] | None:
        if self._lineage and self._changes and mutant.file in self._changes.files:
            then, now = (report.scopes.get(mutant.file) for report in (self._baseline, self._report))
            if not (then and now and then.source_hash == now.source_hash):  # The baseline is from before the change.
                return self._lineage.former(mutant)
        return mutant.file, mutant.id

    def earlier(self, mutant: Mutant) -> Mutant | None:
        return self._pairs.of(mutant)

    def gap(self, mutant: Mutant) -> Gap:
        if isinstance(self.earlier(mutant), (*UNDETECTED, Unverified)):
            return Gap(mutant, new=False, fails=False)
        return Gap(mutant, new=True, was_killed_by=self._former_killers(mutant))

    def _former_killers(self, mutant: Mutant) -> list[str] | None:
        # In a file without its summary, a key with no line may just not have been tested yet.
        if self._baseline.summary is None or (former := self._former(mutant)) is None:
            return None
        then = self._then.of(former[0]).get(former[1])
        if then is None and self._lineage and self._changes and mutant.file in self._changes.files:
            lookalikes = self._lineage.lookalikes(mutant)
            lost = (
                (f, key)
                for f, key in lookalikes
                if self._matcher.presence_of(self._matcher.file_now(f), key) is Presence.GONE
            )
            then = next(filter(None, (self._then.of(file).get(key) for file, key in lost)), None)
        return [test for test, _ in witnesses_of(then)] if then and then.status in DETECTED else None

    def test_changed(self, gap: Gap) -> bool:
        """Whether the change touched a test that killed this mutant or, if that is unknown, one that may have."""
        if self._changes is None:
            return False
        if gap.was_killed_by:
            return any(map(self._changes.affects, gap.was_killed_by))
        return any(map(looks_like_test, (*self._changes.files, *self._changes.deleted)))

    def in_doubt_now(self, file: str) -> list[Result]:
        """The results of a file's doubted kills. In a changed file their keys may have shifted, so there, all."""
        changed = self._changes is not None and file in self._changes.files
        return [result for result in self._now.of(file).values() if changed or result.id in self.kills_in_doubt[file]]

    def unmeasured_kills(self, file: str) -> set[str]:
        """The tests whose kills in a file are in doubt, if some of those have no result now."""
        doubted = self.kills_in_doubt[file]
        unknown = any(self._matcher.presence_of(file, key.partition(".")[0]) is Presence.UNKNOWN for key in doubted)
        incomplete = unknown or any(not result.measured or result.stale for result in self.in_doubt_now(file))
        return {test for tests in doubted.values() for test in tests} if incomplete else set()

    def account_for_old_gaps(self, verdict: Verdict) -> None:
        for old in self._pairs.leftover:
            if not isinstance(old, UNDETECTED):
                continue
            file = self._matcher.file_now(old.file)
            now = self._now.of(file).get(old.id) if self._matcher.presence(old) is Presence.LISTED else None
            if now is None or now.status == SKIPPED:
                verdict.out_of_scope.append(old)
            elif now.status in DETECTED:
                verdict.fixed.append(old)
