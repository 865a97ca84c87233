"""From a report, and what it is to be held against, to a verdict."""

import posixpath
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction

from py_reporter.files import as_utf8
from py_reporter.gating.baseline import Comparison
from py_reporter.gating.measurement import Measurement
from py_reporter.gating.verdict import Doubt, Gap, Silenced, Verdict, counted
from py_reporter.git import Changes, changes_since
from py_reporter.jsonl.accepted import ACCEPTED_FILE, Accepted, load_accepted, match_accepted, parse_accepted
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.lines import DETECTED, UNDETECTED, Ignored, Invalid, Mutant, Timeout, Unverified
from py_reporter.jsonl.matching import Matcher, Presence
from py_reporter.jsonl.results import Result, results_of
from py_reporter.project import Project
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.text import Source, utf16_order


@dataclass
class Criteria:
    changes: Changes | None = None
    baseline: Report | None = None
    min_score: Fraction | None = None
    baseline_name: str = ""
    only: Mapping[str, Collection[str]] | None = None  # By file, the ids of the mutants that a run selected.


def changes_for(report: Report | None, project: Project, since: str | None) -> Changes | None:
    if since is None:
        return None
    files = report.scopes if report else {}
    suffixes = {posixpath.splitext(file)[1] or file for file in files}
    return changes_since(project, since, (*SCRIPT_SUFFIXES, *suffixes, ACCEPTED_FILE), files)


def on_changed_lines(changes: Changes, source: Source) -> Callable[[tuple[int, int]], bool]:
    change = changes.files.get(source.file)
    return lambda lines: bool(change and change.touches(*map(source.git_line, lines)))


class Judge:
    def __init__(self, report: Report, project: Project, criteria: Criteria, here: Project) -> None:
        self._report = report
        self._project = project
        self._criteria = criteria
        self._changes = changes = criteria.changes
        self._measurement = Measurement(report, project, changes, here)
        self._accepted = match_accepted(report, project, changes)
        self._comparison = criteria.baseline and Comparison(report, criteria.baseline, project, changes)
        self._judged: set[int] = set()
        self._errors: list[Mutant] = []
        self._lacks_lines: list[str] = []
        self._verdict = Verdict(
            report,
            project.path_in_repository or (report.run.project_path or "."),
            changes.ref if changes else None,
            criteria.baseline is not None,
            criteria.min_score,
        )

    def verdict(self) -> Verdict:
        report, verdict, only = self._report, self._verdict, self._criteria.only
        files = {*self._changes.files} if self._changes else {*report.scopes, *report.mutants_by_file}
        for file in sorted(files if only is None else files & only.keys(), key=utf16_order):
            self._judge_file(file)
        if self._comparison:
            self._compare(self._comparison)
        self._list_silenced()
        self._list_accepted()
        self._doubt_the_whole()
        self._add_notes()
        if verdict.min_score is not None:
            for gap in verdict.gaps:
                gap.fails = gap.was_killed_by is not None or verdict.is_below_score
        return verdict

    def _judge_file(self, file: str) -> None:
        verdict, only = self._verdict, self._criteria.only
        results = judged = results_of(self._report, file)
        if self._changes:
            verdict.changed_mutable_code |= file in self._report.scopes or bool(self._measurement.selected(file))
            changed = on_changed_lines(self._changes, self._project.source(file) or Source(file, ""))
            judged = [result for result in results if result.lines and changed(result.lines)]
            if self._changes.files[file].spans and any(result.lines is None for result in results):
                self._lacks_lines.append(file)
        if only is not None:
            judged = [result for result in judged if result.id in only[file]]
        verdict.judged += len(judged)
        judged = [result for result in judged if not (result.mutant and self._accepted.of(result.mutant))]
        doubts = list(self._measurement.doubts(file, results, judged, whole=only is None))
        verdict.doubts += doubts
        # Where the source has moved on, the report's lines are not the changed lines.
        if not (self._changes and any(doubt.reason.startswith("source") for doubt in doubts)):
            for result in judged:
                self._count(result)

    def _count(self, result: Result) -> None:
        verdict, mutant = self._verdict, result.mutant
        verdict.detected += result.status in DETECTED
        if mutant is None:
            return
        self._judged.add(id(mutant))
        if isinstance(mutant, UNDETECTED):
            verdict.gaps.append(self._comparison.gap(mutant) if self._comparison else Gap(mutant))
        elif isinstance(mutant, Unverified):
            verdict.unverified.append(mutant)
        elif isinstance(mutant, Timeout):
            verdict.timeouts.append(mutant)
        elif result.status == "RuntimeError":
            self._errors.append(mutant)

    def _compare(self, comparison: Comparison) -> None:
        verdict = self._verdict
        comparison.account_for_old_gaps(verdict)
        if not self._changes:
            return
        for mutant in self._report.mutants:
            if isinstance(mutant, UNDETECTED) and id(mutant) not in self._judged and not self._accepted.of(mutant):
                gap = comparison.gap(mutant)
                if gap.was_killed_by is not None:
                    gap.fails = comparison.test_changed(gap)
                    (verdict.gaps if gap.fails else verdict.drifted).append(gap)
        cure = self._measurement.command(
            "run", "--since", self._changes.ref, "--baseline", self._criteria.baseline_name
        )
        for file, doubted in sorted(comparison.kills_in_doubt.items()):
            if self._criteria.only is not None and file not in self._criteria.only:
                continue
            results = [r for r in results_of(self._report, file) if r.id in doubted and r.measured]
            results = [r for r in results if not (r.mutant and self._accepted.of(r.mutant))]
            verdict.judged += len(results)
            verdict.detected += sum(r.status in DETECTED for r in results if file not in self._changes.files) * (
                verdict.min_score is None
            )
            verdict.unverified += [
                r.mutant for r in results if isinstance(r.mutant, Unverified) and id(r.mutant) not in self._judged
            ]
            doubts = list(self._measurement.doubts(file, results, results, whole=False))
            if tests := sorted(set(comparison.unmeasured_kills(file))):
                reason = f"the run left out mutants whose killing tests changed: {', '.join(tests)}"
                doubts.append(Doubt("unmeasured", file, reason, cure))
            known = {(doubt.file, doubt.reason) for doubt in verdict.doubts}
            verdict.doubts += [Doubt(d.kind, file, d.reason, cure) for d in doubts if (file, d.reason) not in known]

    def _list_silenced(self) -> None:
        comparison, added = self._comparison, {(entry.file, entry.id) for entry in self._newly_accepted()}
        for mutant in self._report.mutants if comparison or self._changes else ():
            entry = self._accepted.of(mutant)
            if entry is None and not isinstance(mutant, Ignored | Invalid):
                continue
            was_a_gap = bool(comparison and isinstance(comparison.earlier(mutant), UNDETECTED))
            if entry:
                if was_a_gap and (not self._changes or (entry.file, entry.id) in added):
                    self._verdict.silenced.append(Silenced(mutant, "accepted", entry.reason))
            elif isinstance(mutant, Invalid):
                if was_a_gap:
                    self._verdict.silenced.append(Silenced(mutant, "invalid", mutant.status or ""))
            elif was_a_gap or (self._is_newly_ignored(mutant) and not (comparison and comparison.was_silenced(mutant))):
                self._verdict.silenced.append(Silenced(mutant, "ignored", mutant.reason or ""))

    def _is_newly_ignored(self, mutant: Mutant) -> bool:
        change = self._changes.files.get(mutant.file) if self._changes else None
        if change is None or id(mutant) in self._judged:
            return change is not None
        # A disable comment is a line of its own, above the code that it silences.
        line = mutant.location.start.line
        return any(at == line - 1 or (at < line and not next_only) for at, next_only in change.added_disable_comments)

    def _newly_accepted(self) -> list[Accepted]:
        change = self._changes.files.get(ACCEPTED_FILE) if self._changes else None
        if change is None:
            return []
        known = {(entry.file, entry.id, entry.reason) for entry in parse_accepted(as_utf8(change.old))}
        return [entry for entry in load_accepted(self._project) if (entry.file, entry.id, entry.reason) not in known]

    def _list_accepted(self) -> None:
        self._verdict.newly_accepted = self._newly_accepted()
        matcher = Matcher(self._report, self._project, self._changes)
        for entry in self._accepted.leftover:
            scope = self._report.scopes.get(matcher.file_now(entry.file))
            untested = scope and entry.key in (*(scope.pending or ()), *(each.key for each in scope.skipped or ()))
            if matcher.presence(entry) is not Presence.UNKNOWN and not untested:
                self._verdict.unused_accepted.append(entry)

    def _doubt_the_whole(self) -> None:
        verdict, report, command = self._verdict, self._report, self._measurement.command
        if self._errors and not (verdict.detected or verdict.gaps or self._lacks_lines):
            for file in dict.fromkeys(mutant.file for mutant in self._errors):
                reason = "every judged mutant is a runtime error; mend what its statusReason says, or accept it"
                verdict.doubts.append(Doubt("unmeasured", file, reason, command("run", "--file", file)))
        if verdict.min_score is not None and verdict.is_below_score:
            for file in self._lacks_lines:
                reason = "the report does not say where its killed mutants are, so the score is unknown"
                verdict.doubts.append(Doubt("unmeasured", file, reason, command("run", "--file", file)))
        if self._criteria.only is not None:
            return
        if (shard := report.run.shard) and shard.total > 1:
            reason = f"this is only shard {shard.index}/{shard.total}"
            verdict.doubts.insert(0, Doubt("unmeasured", "", reason, command("merge", "SHARD...", "--output", "FILE")))
        if (
            self._changes
            and self._changes.files
            and report.scopes
            and not any(self._changes.affects(file) or self._project.read(file) is not None for file in report.scopes)
        ):
            reason = "none of the report's files is here, so its lines cannot be matched with the changes"
            verdict.doubts.insert(0, Doubt("unmeasured", "", reason, "run the gate in the project's folder"))

    def _add_notes(self) -> None:
        report, baseline, notes = self._report, self._criteria.baseline, self._verdict.notes
        if static := sum(mutant.static is True for mutant in self._verdict.timeouts):
            notes.append(f"{counted(static, 'static mutant')} timed out; a slow start can cause that too")
        if report.summary and report.summary.killed and not report.test_files:
            notes.append("the report has no fingerprints of its tests, so changes to them since the run go unseen")
        if (
            baseline
            and baseline.summary
            and baseline.summary.killed
            and not any(s.killed_by for s in baseline.scopes.values())
        ):
            notes.append("the baseline does not say which tests killed what, so not every weakened test is seen")
        if self._changes and report.run.tool != "stryker":
            notes.append(f"changed files that {report.run.tool} left out of its report go unseen")
        if not self._changes and self._criteria.only is None and report.run.project_mutate is not None:
            notes.append("the run was narrowed, and only its files are judged; --since also checks for others")
