"""What a reviewer should see, though it neither passes nor fails the gate."""

import os
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from py_reporter.gating.baseline import Comparison
from py_reporter.gating.verdict import Silenced, Verdict
from py_reporter.project.changes import Changes
from py_reporter.project.project import ACCEPTED_FILE, Project
from py_reporter.report.importers.producers import STRYKER_JS
from py_reporter.report.lines import UNDETECTED, Ignored, Invalid, MutantLine
from py_reporter.report.no_kills import no_kills_warning
from py_reporter.report.report import Report
from py_reporter.system.json_input import as_utf8
from py_reporter.system.text import counted
from py_reporter.tracking.accepted import Accepted, load_accepted, parse_accepted
from py_reporter.tracking.matching import Matcher, Pairs, Presence
from py_reporter.tracking.to_mutate import ToMutate

_UNSEEN = "changes to helpers, fixtures, configs and other sources go unseen"


class Review(Struct, dict=True):
    """The silenced and accepted mutants of one report."""

    report: Report
    project: Project
    changes: Changes | None
    comparison: Comparison | None
    accepted: Pairs[Accepted]

    def silenced(self) -> Iterator[Silenced]:
        added = {entry.id for entry in self.newly_accepted}
        for mutant in self.report.mutants if self.comparison or self.changes else ():
            entry = self.accepted.of(mutant)
            if entry is None and not isinstance(mutant, Ignored | Invalid):
                continue
            earlier = self.comparison.earlier(mutant) if self.comparison else None
            was_a_gap = isinstance(earlier, UNDETECTED)
            if entry:
                if was_a_gap and (not self.changes or entry.id in added):
                    yield Silenced(mutant, "accepted", entry.reason)
            elif isinstance(mutant, Invalid):
                if was_a_gap:
                    yield Silenced(mutant, "invalid", mutant.status or "")
            elif was_a_gap or (self._is_ignored_by_the_change(mutant) and not isinstance(earlier, Ignored)):
                yield Silenced(mutant, "ignored", mutant.reason or "")

    def _is_ignored_by_the_change(self, mutant: MutantLine) -> bool:
        change = self.changes.files.get(mutant.file) if self.changes else None
        if change is None:
            return False
        first, last = mutant.git_lines
        # A disable comment is a line of its own, above the code that it silences.
        comments = change.added_disable_comments
        return change.touches(first, last) or any(at == first - 1 or (at < first and not once) for at, once in comments)

    @cached_property
    def newly_accepted(self) -> list[Accepted]:
        if self.changes is None or ACCEPTED_FILE not in self.changes.files:
            return []
        known = {
            (entry.id, entry.reason)
            for entry in parse_accepted(as_utf8(self.changes.old_contents.get(ACCEPTED_FILE, b"")))
        }
        return [entry for entry in load_accepted(self.project) if (entry.id, entry.reason) not in known]

    def as_they_are_now(self, entries: list[Accepted]) -> list[Accepted]:
        """An entry keeps the file and the key that its mutant had when it was accepted."""
        now = {entry.id: m for m in (self.report.mutants if entries else ()) if (entry := self.accepted.of(m))}
        return [replace(e, file=m.file, key=m.key, twin=m.twin) if (m := now.get(e.id)) else e for e in entries]

    def unused_accepted(self) -> Iterator[Accepted]:
        matcher = Matcher(self.report, self.project, self.changes)
        for entry in self.accepted.leftover:
            scope = self.report.scopes.get(matcher.file_now(entry.file))
            untested = scope and entry.key in (*(scope.pending or ()), *(each.key for each in scope.skipped or ()))
            if matcher.presence(entry) is not Presence.UNKNOWN and not untested:
                yield entry


def _lacks_inputs(report: Report) -> bool:
    if not (report.summary and report.summary.killed):
        return False
    scopes = report.scopes.values()
    return report.inputs is None or any(
        scope.bases is None or scope.bases[at] is None
        for scope in scopes
        for kills in scope.killed_by or ()
        for at in kills.mutants
    )


def notes(verdict: Verdict, baseline: Report | None, project: Project, to_mutate: ToMutate) -> Iterator[str]:
    """Mostly the checks that had to be skipped."""
    report = verdict.report
    if warning := no_kills_warning(report):
        yield warning
    if static := sum(mutant.static is True for mutant in verdict.timeouts):
        yield f"{counted(static, 'static mutant')} timed out; a slow start can cause that too"
    yield from _skipped_checks(report, baseline)
    if verdict.since and report.run.tool != STRYKER_JS.tool:
        yield f"changed files that {report.run.tool} left out of its report go unseen"
    if verdict.since:
        return
    if dropped := list(filter(to_mutate.has_dropped, report.scopes)):
        yield f"`mutate` no longer selects {counted(len(dropped), 'file')} of the report, such as {dropped[0]}"
    if report.run.project_mutate is not None and not to_mutate.files:
        yield "the run was narrowed, and without a checkout only its files are judged"
    missing = [] if to_mutate.is_known else [file for file in report.scopes if not os.path.exists(project.root / file)]
    if 0 < len(missing) < len(report.scopes):
        yield f"{counted(len(missing), 'file')} of the report, such as {missing[0]}, cannot be found and checked"


def _skipped_checks(report: Report, baseline: Report | None) -> Iterator[str]:
    if _lacks_inputs(report) and not report.test_files:
        yield "the report has no fingerprints of its tests, so changes to them since the run go unseen"
    elif _lacks_inputs(report):
        yield f"the report does not say what each kill depended on, so {_UNSEEN}; `run --stale` adds that"
    if baseline and _lacks_inputs(baseline) and not any(scope.killed_by for scope in baseline.scopes.values()):
        yield "the baseline does not say which tests killed what, so not every weakened test is seen"
    elif baseline and _lacks_inputs(baseline):
        yield f"the baseline does not say what each kill depended on, so {_UNSEEN}; make it with `run`"
