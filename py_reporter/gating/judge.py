"""From a report, and what it is to be held against, to a verdict."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from msgspec import Struct

from py_reporter.gating import checkout
from py_reporter.gating.baseline import Comparison
from py_reporter.gating.measurement import Measurement
from py_reporter.gating.review import Review, notes
from py_reporter.gating.unjudged import UnjudgedParts, without_mutants
from py_reporter.gating.verdict import Doubt, Gap, Verdict
from py_reporter.model import MutantId, Status
from py_reporter.project.changes import Changes, changes_since
from py_reporter.project.project import Project
from py_reporter.report.lines import UNDETECTED, MutantLine, Timeout, Unverified
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, results_of
from py_reporter.source.text import Source, utf16_order
from py_reporter.system.text import some_of
from py_reporter.tracking.accepted import match_accepted
from py_reporter.tracking.selectors import Selectors
from py_reporter.tracking.staleness import Reason


class Criteria(Struct):
    """What a report is held against."""

    changes: Changes | None = None
    baseline: Report | None = None
    min_score: Fraction | None = None
    baseline_name: str = ""
    selection: Mapping[str, Collection[MutantId]] | None = None  # By file, the only mutants to judge.
    package: str | None = (
        None  # Its path, if it is judged from the root of its workspace, where the cures are to be run.
    )


def changes_for(report: Report | None, project: Project, since: str | None) -> Changes | None:
    return None if since is None else changes_since(project, since, report.scopes if report else ())


class Judge:
    """The maker of one verdict."""

    def __init__(self, report: Report, project: Project, criteria: Criteria, here: Project) -> None:
        self._report = report
        self._project = project
        self._criteria = criteria
        self._changes = changes = criteria.changes
        self._measurement = Measurement(report, project, changes, here, criteria.package)
        self.command = self._measurement.command
        self._to_mutate = self._measurement.staleness.to_mutate
        self._accepted = match_accepted(report, project, changes)
        self._comparison = Comparison(report, criteria.baseline, project, changes) if criteria.baseline else None
        self._judged: set[MutantId] = set()
        self._errors: list[MutantLine] = []
        self._verdict = Verdict(
            report,
            project.path_in_repository or (report.run.project_path or "."),
            changes.ref if changes else None,
            criteria.baseline is not None,
            criteria.min_score,
        )

    def verdict(self) -> Verdict:
        report, verdict, selection = self._report, self._verdict, self._criteria.selection
        files = {*self._changes.files} if self._changes else {*report.scopes, *report.mutants_by_file}
        if selection is None:
            checkout.require_files(report, self._project, self._to_mutate)
            files.update(() if self._changes else self._to_mutate.files)
        for file in sorted(files if selection is None else files & selection.keys(), key=utf16_order):
            self._judge_file(file)
        if self._comparison:
            self._compare(self._comparison)
        self._doubt_the_whole()
        if selection is None:
            self._look_beyond_the_report()
        review = Review(report, self._project, self._changes, self._comparison, self._accepted)
        verdict.silenced = list(review.silenced())
        verdict.newly_accepted = review.as_they_are_now(review.newly_accepted)
        verdict.unused_accepted = list(review.unused_accepted())
        verdict.notes = list(notes(verdict, self._criteria.baseline, self._project, self._to_mutate))
        if verdict.min_score is not None:
            verdict.fail_by_score()
        self._doubt_failing_gaps()
        return verdict

    def _doubt_failing_gaps(self) -> None:
        verdict = self._verdict
        failing = [gap.mutant for gap in verdict.failing]
        doubts = (
            [] if verdict.doubts else list(self._measurement.doubts_about_gaps(failing, not verdict.is_below_score))
        )
        if self._comparison and self._changes:  # A lost kill can lie off the changed lines.
            selectors = Selectors(since=self._changes.ref, baseline=self._criteria.baseline_name, stale=True)
            doubts = [replace(doubt, cure=self._measurement.command(selectors.arguments())) for doubt in doubts]
        verdict.doubts += doubts

    def _compare(self, comparison: Comparison) -> None:
        comparison.account_for_old_gaps(self._verdict)
        if self._changes is None:
            return
        self._find_weakened(comparison)
        selection = self._criteria.selection
        for file in sorted(comparison.stale_kills):
            if not self._to_mutate.has_dropped(file) and (selection is None or file in selection):
                self._require_measured(file, comparison, self._changes.ref)

    def _judge_file(self, file: str) -> None:
        verdict, selection = self._verdict, self._criteria.selection
        results = results_of(self._report, file)
        if selection is None and self._to_mutate.select(file) is not True:
            if self._to_mutate.has_dropped(file):
                return
            results = [result for result in results if not self._to_mutate.has_dropped(file, result.lines)]
        judged = results
        if self._changes:
            verdict.changed_mutable_code |= file in self._report.scopes or bool(
                self._measurement.staleness.selected(file)
            )
            change, source = self._changes.files[file], self._project.source(file) or Source(file, "")
            judged = [r for r in results if r.lines and change.touches(*map(source.git_line, r.lines))]
            if change.spans and any(result.lines is None for result in results):
                self._verdict.lacks_lines.append(file)
        if selection is not None:
            judged = [result for result in judged if result.id in selection[file]]
        verdict.judged += len(judged)
        judged = self._not_accepted(judged)
        verdict.doubts += self._measurement.doubts(file, judged, whole=selection is None)
        # Where the source has moved on, the report's lines are not the changed lines.
        if not (self._changes and self._measurement.staleness.of_file(file) is Reason.SOURCE_CHANGED):
            for result in judged:
                self._count(result)

    def _count(self, result: StoredResult) -> None:
        verdict, mutant = self._verdict, result.line
        verdict.detected += result.status.is_detected
        if mutant is None:
            return
        self._judged.add(result.id)
        if isinstance(mutant, UNDETECTED):
            verdict.gaps.append(self._comparison.gap(mutant) if self._comparison else Gap(mutant))
        elif isinstance(mutant, Unverified):
            verdict.unverified.append(mutant)
        elif isinstance(mutant, Timeout):
            verdict.timeouts.append(mutant)
        elif result.status is Status.RUNTIME_ERROR:
            self._errors.append(mutant)

    def _find_weakened(self, comparison: Comparison) -> None:
        """Off the changed lines, a lost kill fails only if the branch changed something that it depended on."""
        for mutant in self._report.mutants:
            if isinstance(mutant, UNDETECTED) and mutant.id not in self._judged and not self._accepted.of(mutant):
                gap = comparison.gap(mutant)
                if gap.was_killed_by is not None and not self._to_mutate.has_dropped(mutant.file, mutant.lines):
                    gap.fails = comparison.is_undone_by_branch(gap)
                    (self._verdict.gaps if gap.fails else self._verdict.drifted).append(gap)

    def _require_measured(self, file: str, comparison: Comparison, ref: str) -> None:
        """The baseline's kills need fresh results where the branch changed what they depended on."""
        verdict = self._verdict
        results = self._not_accepted(
            r for r in comparison.retested_kills(file) if r.status not in (Status.SKIPPED, Status.PENDING)
        )
        verdict.rechecked += sum(result.status.is_detected for result in results)
        self._errors += [r.line for r in results if r.line and r.status is Status.RUNTIME_ERROR]
        verdict.unverified += [r.line for r in results if isinstance(r.line, Unverified) and r.id not in self._judged]
        cure = self._measurement.command(Selectors(since=ref, baseline=self._criteria.baseline_name).arguments())
        doubts = [replace(doubt, cure=cure) for doubt in self._measurement.doubts(file, results, whole=False)]
        if changed := comparison.unmeasured_kills(file):
            reason = f"the run left out mutants whose kills depended on what the branch changed: {some_of(changed)}"
            doubts.append(Doubt("unmeasured", file, reason, cure))
        # This cure also does what `run --stale` would for the same doubt.
        reasons = {doubt.reason for doubt in doubts}
        verdict.doubts = [d for d in verdict.doubts if d.file != file or d.reason not in reasons] + doubts

    def _not_accepted(self, results: Iterable[StoredResult]) -> list[StoredResult]:
        return [result for result in results if not (result.line and self._accepted.of(result.line))]

    def _has_checkout(self, changes: Changes) -> bool:
        return any(changes.affects(file) or self._project.read(file) is not None for file in self._report.scopes)

    def _look_beyond_the_report(self) -> None:
        verdict, project, changes, command = self._verdict, self._project, self._changes, self._measurement.command
        verdict.doubts[:0] = checkout.wrong_commit(project)
        if changes is None:
            cure = command(Selectors(stale=True).arguments())
            absent = list(checkout.absent_sources(project, self._to_mutate))
            verdict.doubts += absent
            for file in [] if absent else checkout.gone_files(self._report, project, self._to_mutate):
                verdict.doubts.append(Doubt("stale", file, "it is in the report, but no longer here", cure))
            return
        parts = UnjudgedParts(self._report, project, changes, self._to_mutate)
        verdict.doubts += checkout.absent_changes(project, changes, self._to_mutate)
        verdict.unjudged = list(parts.files())
        if self._to_mutate.is_known:
            verdict.doubts += checkout.other_projects(project, parts.outside_mutate)
        for file, function in parts.functions({doubt.file for doubt in verdict.doubts}):
            if function.hidden_by_cast and self._to_mutate.select(file) is True:
                reason = f"`stryker run` makes no mutants in the cast at line {function.lines.first}"
                cure = command(Selectors(since=changes.ref).arguments())
                verdict.doubts.append(Doubt("unmeasured", file, reason, cure))
            else:
                verdict.unjudged.append(without_mutants(file, function))

    def _doubt_the_whole(self) -> None:
        verdict, report, command = self._verdict, self._report, self._measurement.command
        if self._errors and not (verdict.detected or verdict.rechecked or verdict.gaps or verdict.lacks_lines):
            for file in dict.fromkeys(mutant.file for mutant in self._errors):
                reason = "every judged mutant is a runtime error; mend what its statusReason says, or accept it"
                verdict.doubts.append(Doubt("unmeasured", file, reason, command(Selectors(files=[file]).arguments())))
        if verdict.min_score is not None and verdict.is_below_score:
            for file in verdict.lacks_lines:
                reason = "the report does not say where its killed mutants are, so the score is unknown"
                verdict.doubts.append(Doubt("unmeasured", file, reason, command(Selectors(files=[file]).arguments())))
        if self._criteria.selection is not None:
            return
        if (shard := report.run.shard) and shard.total > 1 and verdict.doubts:
            reason = f"this is only shard {shard.index}/{shard.total}"
            verdict.doubts.insert(
                0, Doubt("unmeasured", "", reason, command(["merge", "SHARD...", "--output", "FILE"]))
            )
        if self._changes and self._changes.files and report.scopes and not self._has_checkout(self._changes):
            reason = "none of the report's files is here, so its lines cannot be matched with the changes"
            verdict.doubts.insert(0, Doubt("unmeasured", "", reason, "run the gate in the project's folder"))
