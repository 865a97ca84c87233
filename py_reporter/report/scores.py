"""Counts of mutants, and the score that follows from them."""

from collections.abc import Iterable

from msgspec import Struct

from py_reporter.report.lines import Line


class Tally(Struct):
    """The mutants of some code. Ignored and invalid ones are in no count."""

    detected: int = 0
    survived: int = 0
    no_coverage: int = 0
    accepted: int = 0
    unmeasured: int = 0
    incomplete: bool = False  # The code may have mutants that the report does not list.

    @classmethod
    def sum(cls, tallies: Iterable[Tally]) -> Tally:
        whole = cls()
        for each in tallies:
            whole.detected += each.detected
            whole.survived += each.survived
            whole.no_coverage += each.no_coverage
            whole.accepted += each.accepted
            whole.unmeasured += each.unmeasured
            whole.incomplete |= each.incomplete
        return whole

    @property
    def is_measured(self) -> bool:
        return not (self.unmeasured or self.incomplete)

    @property
    def at_least(self) -> float | None:
        """The score if no unmeasured mutant is detected."""
        scored = self.detected + self.survived + self.no_coverage + self.unmeasured
        return 100 * self.detected / scored if scored and not self.incomplete else None

    @property
    def score(self) -> float | None:
        return self.at_least if self.is_measured else None


class ScoreRow(Struct, rename="camel", omit_defaults=True, kw_only=True):
    """The score of one package, folder, file or function, or of all."""

    name: str
    function: str | None = None
    detected: int
    survived: int
    no_coverage: int
    accepted: int
    unmeasured: int
    measured: bool
    score: float | None
    at_least: float | None = None
    baseline_score: float | None = None
    change: float | None = None

    @classmethod
    def of(cls, name: str, function: str | None, now: Tally, then: Tally | None) -> ScoreRow:
        score, earlier = now.score, then.score if then else None
        return cls(
            name=name,
            function=function,
            detected=now.detected,
            survived=now.survived,
            no_coverage=now.no_coverage,
            accepted=now.accepted,
            unmeasured=now.unmeasured,
            measured=now.is_measured,
            score=score,
            at_least=None if now.is_measured else now.at_least,
            baseline_score=earlier,
            change=None if score is None or earlier is None else score - earlier,
        )


class Scores(Line, tag="score", kw_only=True):
    """The table of `score`."""

    by: str
    rows: list[ScoreRow]
    total: ScoreRow
    notes: list[str]


class IdleTestRow(Struct):
    """A test that reaches some mutants, and passed with each of them."""

    file: str
    name: str
    mutants: int


class IdleTests(Line, tag="idleTests"):
    """The table of `score --by test`."""

    tests: list[IdleTestRow]
