"""A report beside an earlier one: what is new, what got worse, and what became of the old gaps."""

from collections.abc import Iterator

from py_reporter.gating.verdict import Gap, Verdict
from py_reporter.git import Changes
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.freshness import kills_in_doubt, witnesses_of
from py_reporter.jsonl.lines import DETECTED, UNDETECTED, Ignored, Invalid, Mutant, Timeout, Unverified
from py_reporter.jsonl.matching import Matcher, Presence
from py_reporter.jsonl.results import SKIPPED, Result, results_of
from py_reporter.project import Project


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
        self._pairs = self._matcher.pair(current, earlier, through_edits=True)
        self.kills_in_doubt = kills_in_doubt(baseline, project, changes) if changes else {}

    def earlier(self, mutant: Mutant) -> Mutant | None:
        return self._pairs.of(mutant)

    def gap(self, mutant: Mutant) -> Gap:
        if isinstance(self.earlier(mutant), (*UNDETECTED, Unverified)):
            return Gap(mutant, new=False, fails=False)
        return Gap(mutant, new=True, was_killed_by=self._former_killers(mutant))

    def _former_killers(self, mutant: Mutant) -> list[str] | None:
        then = self._then.of(mutant.file).get(mutant.id)
        if then:
            # In a file without its summary, a key with no line may just not have been tested yet.
            known = then.status in DETECTED and self._baseline.summary is not None
            return [test for test, _ in witnesses_of(then)] if known else None
        # A rename or a new copy gave it another key, so it stands in for the doubted kills that lost theirs.
        change = self._changes.files.get(mutant.file) if self._changes else None
        if change is None or change.touches(*mutant.git_lines):
            return None
        doubted = self.kills_in_doubt.get(mutant.file, {})
        return (
            sorted({t for key, tests in doubted.items() if key not in self._now.of(mutant.file) for t in tests}) or None
        )

    def test_changed(self, gap: Gap) -> bool:
        """Whether the change touched a test that killed this mutant or, if that is unknown, covers it."""
        tests = gap.was_killed_by or [entry.file for entry in gap.mutant.covering_tests.files]
        return self._changes is not None and any(map(self._changes.affects, tests))

    def unmeasured_kills(self, file: str) -> Iterator[str]:
        """The tests whose kills in a file are in doubt, and have no result now."""
        now = self._now.of(file)
        renamed = self._changes is not None and file in self._changes.renamed.values()
        incomplete = any(not result.measured or result.stale for result in now.values())
        for key, tests in self.kills_in_doubt[file].items():
            result = now.get(key)
            unknown = self._matcher.presence_of(file, key.partition(".")[0]) is Presence.UNKNOWN
            if (not result.measured or result.stale) if result else (unknown or (renamed and incomplete)):
                yield from tests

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

    def was_silenced(self, mutant: Mutant) -> bool:
        return isinstance(self.earlier(mutant), Ignored | Invalid)
