"""What the gate found. Every output format shows this one thing."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from py_reporter.errors import ExitCode
from py_reporter.report.lines import MutantLine, NoCoverage
from py_reporter.report.report import Report
from py_reporter.report.scores import ScoreRow
from py_reporter.system.text import counted, some_of
from py_reporter.tracking.accepted import Accepted

IGNORES_CALLS = "the change adds to `agentReporter.ignoreCalls`"


class Gap(Struct, gc=False):
    """A judged mutant that the tests do not detect."""

    mutant: MutantLine
    new: bool | None = None  # None without a baseline.
    was_killed_by: list[str] | None = None  # Set if the baseline detected it; empty if by no known file.
    fails: bool = True
    changed_inputs: list[str] = []  # The files that the baseline's kill depended on, and that the branch changed.

    @property
    def state(self) -> str:
        return "not covered" if isinstance(self.mutant, NoCoverage) else "survived"

    @property
    def history(self) -> str:
        if self.was_killed_by is None:
            return ""
        killers = f" by {', '.join(self.was_killed_by)}" if self.was_killed_by else ""
        others = [file for file in self.changed_inputs if file not in self.was_killed_by]
        return f"used to be killed{killers}" + (f", before {some_of(others)} changed" if others else "")

    @property
    def sentence(self) -> str:
        return "; ".join(filter(None, (f"Mutant {self.mutant.id} {self.state}: {self.mutant.change}", self.history)))


@dataclass
class Doubt:
    """A reason why something that was to be judged is not measured, and the command that cures it."""

    kind: str  # The kind of its line: "stale", "unmeasured" or "unverified".
    file: str
    reason: str
    cure: str


class Silenced(Struct):
    """A gap that was closed without a test."""

    mutant: MutantLine
    how: Literal["ignored", "accepted", "invalid"]
    reason: str


class Unjudged(Struct, tag="unjudged", tag_field="kind", omit_defaults=True):
    """A part of the change that no mutant speaks for. It neither passes nor fails the gate."""

    why: Literal["silenced", "configChanged", "outsideMutate", "noMutants"]
    file: str
    reason: str
    line: int | None = None
    function: str | None = None

    @property
    def sentence(self) -> str:
        return f"{self.function}: {self.reason}" if self.function else self.reason

    @property
    def title(self) -> str:
        return "silenced, not fixed" if self.why == "silenced" else "not judged"


class Verdict(Struct):
    """The gate's pass, fail or not measured, with all that led to it."""

    report: Report
    path_in_repository: str = "."
    since: str | None = None
    has_baseline: bool = False
    min_score: Fraction | None = None
    changed_mutable_code: bool = False
    judged: int = 0
    detected: int = 0
    rechecked: int = 0  # The baseline's kills that were measured again because their inputs changed.
    lacks_lines: list[str] = []  # Changed files whose killed mutants have no lines.
    gaps: list[Gap] = []
    unverified: list[MutantLine] = []
    timeouts: list[MutantLine] = []
    doubts: list[Doubt] = []
    silenced: list[Silenced] = []
    unjudged: list[Unjudged] = []
    fixed: list[MutantLine] = []
    out_of_scope: list[MutantLine] = []
    drifted: list[Gap] = []  # No longer killed, though the change did not touch them.
    newly_accepted: list[Accepted] = []
    unused_accepted: list[Accepted] = []
    notes: list[str] = []
    packages: dict[str, Verdict] = {}  # At the root of a workspace, that of each package, by its path.
    total_score: Callable[[], ScoreRow | None] = lambda: None  # It looks at every file, which few formats need.

    def path(self, file: str) -> str:
        """A file's path from the root of the repository."""
        return posixpath.normpath(posixpath.join(self.path_in_repository, file)) if file else self.path_in_repository

    @property
    def failing(self) -> list[Gap]:
        return [gap for gap in self.gaps if gap.fails]

    @property
    def score(self) -> Fraction | None:
        scored = self.detected + len(self.gaps)
        return Fraction(100 * self.detected, scored) if scored else None

    @property
    def is_below_score(self) -> bool:
        return self.min_score is not None and self.score is not None and self.score < self.min_score

    def fail_by_score(self) -> None:
        """Under a minimum score, a gap fails only with the score, or as a lost kill."""
        is_below_score = self.is_below_score
        for gap in self.gaps:
            gap.fails = gap.was_killed_by is not None or is_below_score

    @property
    def exit_code(self) -> ExitCode:
        if self.doubts:
            return ExitCode.NOT_MEASURED
        return ExitCode.GAP if self.failing or self.is_below_score else ExitCode.OK

    @property
    def label(self) -> str:
        return {ExitCode.OK: "pass", ExitCode.GAP: "fail", ExitCode.NOT_MEASURED: "not measured"}[self.exit_code]

    @property
    def reason(self) -> str:
        """One sentence, with none of the users' text in it."""
        if self.doubts:
            return f"{counted(len({doubt.file for doubt in self.doubts}), 'file')} cannot be judged."
        if self.min_score is not None and self.score is not None:
            clauses = [self._score_clause(self.score, self.min_score), self._lost_kills_clause()]
        elif self.failing:
            clauses = [self._failure_clause(), self._lost_kills_clause()]
        else:
            clauses = [self._pass_clause()]
        if self.timeouts:
            clauses.append(f"{len(self.timeouts)} detected only by a timeout")
        ignoring = sum(each.reason.startswith(IGNORES_CALLS) for each in self.unjudged)
        if taken_out := sum(each.why == "silenced" for each in self.unjudged) - ignoring:
            clauses.append(f"the change takes code of {counted(taken_out, 'file')} out of `mutate`")
        if ignoring:
            clauses.append(IGNORES_CALLS)
        return "; ".join(filter(None, clauses)) + "."

    @property
    def _where(self) -> str:
        return " on the changed lines" if self.since else ""

    def _lost_kills_clause(self) -> str:
        lost = sum(gap.was_killed_by is not None for gap in self.failing)
        verb = "lives" if lost == 1 else "live"
        return f"{counted(lost, 'mutant')} that the baseline killed now {verb}" if lost else ""

    def _score_clause(self, score: Fraction, minimum: Fraction) -> str:
        percent = int(score * 100) / 100  # Rounded down, so that a failing score never reads as the minimum.
        share = f"{self.detected} of {self.detected + len(self.gaps)}"
        relation = "below" if self.is_below_score else "not below"
        return f"the score{self._where} is {percent:g}% ({share}), {relation} {float(minimum):g}%"

    def _failure_clause(self) -> str:
        failing = self.failing
        uncovered = sum(isinstance(gap.mutant, NoCoverage) for gap in failing)
        amount = counted(len(failing), "new undetected mutant" if self.has_baseline else "undetected mutant")
        where = "" if self._lost_kills_clause() else self._where  # A lost kill can be on any line.
        return f"{amount}{where} ({len(failing) - uncovered} survived, {uncovered} not covered)"

    def _pass_clause(self) -> str:
        where = self._where
        if self.gaps:
            return f"nothing new{where}; {counted(len(self.gaps), 'undetected mutant')} from the baseline remain"
        if self.lacks_lines:
            return f"there is no undetected mutant{where}"
        if self.detected:
            unscored = self.judged - self.detected
            others = f", beside {unscored} ignored, accepted or invalid" if unscored > 0 else ""
            which = "the 1 mutant" if self.detected == 1 else f"all {counted(self.detected, 'mutant')}"
            return f"the tests detect {which}{where}{others}"
        if self.judged:
            return f"every mutant{where} is ignored, accepted or invalid"
        if self.rechecked:
            return f"the tests still detect the {counted(self.rechecked, 'mutant')} that the change could affect"
        if self.since:
            return "the changed lines hold no mutants" if self.changed_mutable_code else "no mutable code changed"
        return "there are no mutants to judge"
