"""What the gate found. Every output format shows this one thing."""

import posixpath
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from py_reporter.errors import ExitCode
from py_reporter.jsonl.accepted import Accepted
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.lines import Mutant, NoCoverage


class Gap(Struct, gc=False):
    """A judged mutant that the tests do not detect."""

    mutant: Mutant
    new: bool | None = None  # None without a baseline.
    was_killed_by: list[str] | None = None  # Set if the baseline detected it; empty if by no known file.
    fails: bool = True

    @property
    def state(self) -> str:
        return "not covered" if isinstance(self.mutant, NoCoverage) else "survived"

    @property
    def history(self) -> str:
        if self.was_killed_by is None:
            return ""
        return f"used to be killed by {', '.join(self.was_killed_by)}" if self.was_killed_by else "used to be killed"

    @property
    def sentence(self) -> str:
        return "; ".join(filter(None, (f"Mutant {self.mutant.id} {self.state}: {self.mutant.change}", self.history)))


@dataclass
class Doubt:
    """Why something that was to be judged is not measured, and the command that cures it."""

    kind: Literal["stale", "unmeasured", "unverified"]
    file: str
    reason: str
    cure: str


@dataclass
class Silenced:
    mutant: Mutant
    how: Literal["ignored", "accepted", "invalid"]
    reason: str


@dataclass
class Verdict:
    report: Report
    path_in_repository: str = "."
    since: str | None = None
    has_baseline: bool = False
    min_score: Fraction | None = None
    changed_mutable_code: bool = False
    judged: int = 0
    detected: int = 0
    rechecked: int = 0  # The baseline's kills that were measured again because their tests changed.
    lacks_lines: list[str] = field(default_factory=list)  # Changed files whose killed mutants have no lines.
    gaps: list[Gap] = field(default_factory=list)
    unverified: list[Mutant] = field(default_factory=list)
    timeouts: list[Mutant] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    silenced: list[Silenced] = field(default_factory=list)
    fixed: list[Mutant] = field(default_factory=list)
    out_of_scope: list[Mutant] = field(default_factory=list)
    drifted: list[Gap] = field(default_factory=list)  # No longer killed, though the change did not touch them.
    newly_accepted: list[Accepted] = field(default_factory=list)
    unused_accepted: list[Accepted] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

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

    @property
    def exit_code(self) -> ExitCode:
        if self.doubts:
            return ExitCode.NOT_MEASURED
        return ExitCode.GAP if self.failing or self.is_below_score else ExitCode.OK

    @property
    def outcome(self) -> str:
        return {ExitCode.OK: "pass", ExitCode.GAP: "fail", ExitCode.NOT_MEASURED: "not measured"}[self.exit_code]

    @property
    def reason(self) -> str:
        """One sentence, with none of the users' text in it."""
        where = " on the changed lines" if self.since else ""
        if self.doubts:
            return f"{counted(len({doubt.file for doubt in self.doubts}), 'file')} cannot be judged."
        weakened = sum(gap.was_killed_by is not None for gap in self.failing)
        regression = (
            f"{counted(weakened, 'mutant')} that the baseline killed now {'lives' if weakened == 1 else 'live'}"
        )
        if self.min_score is not None and self.score is not None:
            # Rounded down, so that a failing score never reads as the minimum.
            percent, scored = int(self.score * 100) / 100, self.detected + len(self.gaps)
            score = f"the score{where} is {percent:g}% ({self.detected} of {scored})"
            relation = "below" if self.is_below_score else "not below"
            return f"{score}, {relation} {float(self.min_score):g}%{f'; {regression}' if weakened else ''}."
        if self.failing:
            uncovered = sum(isinstance(gap.mutant, NoCoverage) for gap in self.failing)
            amount = counted(len(self.failing), "new undetected mutant" if self.has_baseline else "undetected mutant")
            kinds = f"{len(self.failing) - uncovered} survived, {uncovered} not covered"
            return f"{amount}{'' if weakened else where} ({kinds}){f'; {regression}' if weakened else ''}."
        if self.gaps:
            return f"nothing new{where}; {counted(len(self.gaps), 'undetected mutant')} from the baseline remain."
        if self.lacks_lines:
            return f"there is no undetected mutant{where}."
        if self.detected:
            unscored = self.judged - self.detected
            others = f", beside {unscored} ignored, accepted or invalid" if unscored > 0 else ""
            return f"the tests detect all {counted(self.detected, 'mutant')}{where}{others}."
        if self.judged:
            return f"every mutant{where} is ignored, accepted or invalid."
        if self.rechecked:
            return f"the changed tests still detect their {counted(self.rechecked, 'mutant')}."
        if self.since:
            return "the changed lines hold no mutants." if self.changed_mutable_code else "no mutable code changed."
        return "there are no mutants to judge."


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
