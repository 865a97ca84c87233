"""Whether one test file detects one mutant.

The evidence is always a run of the file from its start, on fresh modules, with the mutant on from the first line.
A failure counts only if a control passes and the failure then repeats.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from py_reporter.engine.direct.dry_run import Suite, time_limit
from py_reporter.engine.direct.instrument import Weight
from py_reporter.engine.direct.loops.endless import Fate
from py_reporter.engine.direct.messages import (
    NO_MUTANT,
    OUTSIDE_TESTS,
    Cut,
    Ending,
    Failure,
    Request,
    ShownValue,
    TestRun,
    Used,
)
from py_reporter.engine.direct.worker import Isolation
from py_reporter.model import Status
from py_reporter.project.config import Config

_ROUNDS_FOR_THE_SUSPECT = 12  # A test that fails one time in three gets through these once in 100 million.
_ROUNDS_FOR_THE_QUICK = 3
_QUICK_MS = 10
_WARM_FAILURES_ALLOWED = 3
_ATTEMPTS = 8
_LOOP_FACTOR = 10
_LOOP_ALLOWANCE = 2000
_IDLE_SHARE = 5
_MOMENT_MS = 100
_STEPS_THAT_TAKE_TIME = 50_000  # Among switches, these take several milliseconds.
_SECONDS_FOR_A_TICK = 5e-9
_SHARE_FOR_TICKS = 0.2


class Runs(Protocol):
    """A way to run one test file, with and without one mutant."""

    @property
    def site(self) -> int: ...

    @property
    def weight(self) -> Weight: ...

    def run(self, request: Request, isolation: Isolation, seconds: float | None = None) -> TestRun: ...

    def repeat(self, request: Request, mutants: Sequence[int], seconds: float) -> list[bool]: ...

    def fate_of(self, loop: str, shown: dict[str, ShownValue]) -> Fate: ...

    def lighten(self, weight: Weight) -> None: ...


class Detection(NamedTuple):
    """A confirmed failure under a mutant."""

    status: Status
    failures: Sequence[Failure]
    used: Used = Used()
    ending: Ending = Ending.FINISHED

    @property
    def ran_to_the_end(self) -> bool:
        return self.status is Status.KILLED and self.ending is Ending.FINISHED


class CannotTellError(Exception):
    """A trial whose control did not even end."""


class NeedsPatchError(Exception):
    """A trial that only the mutant's real patch can decide, since a switch or a counter takes too much time."""


class Trial:
    """One mutant against one test file."""

    def __init__(self, runs: Runs, suite: Suite, config: Config, say: Callable[[str], None]) -> None:
        self._runs = runs
        self._suite = suite
        self._config = config
        self._say = say
        self._usual_seconds = suite.seconds
        limits = suite.limits(config)
        self._sure_limits = replace(limits, sees_all_work=True)
        self._limits = replace(limits, idle_ms=limits.idle_ms / _IDLE_SHARE)  # A wrong guess costs only a run.
        self._late_ticks = suite.ticks * _LOOP_FACTOR + _LOOP_ALLOWANCE
        self._is_worth_cutting = True
        self._discounted: list[Failure] = []  # They failed with this mutant, but not every time.
        self.used = Used()  # By the runs with the mutant, beyond what the dry run used.
        self.needed_new_process = False  # A warm process hid the mutant, so the dry runs may have missed it too.

    def detection(self) -> Detection | None:
        """None if the tests pass with the mutant."""
        isolation = self._suite.isolation
        if self._runs.site not in self._suite.covering:
            isolation = max(isolation, Isolation.NEW_PROCESS)
        for _ in range(_ATTEMPTS):
            first = self._fair_run(isolation)
            self.used |= first.used - (self._suite.used or Used())
            if first.passed and (isolation > Isolation.WARM or self._ran_as_in_the_dry_run(first)):
                return None
            self.needed_new_process |= first.passed
            if not first.passed and (self._repeats_in_place(first) or self._repeats_afresh(first, isolation)):
                status, failures = (Status.TIMEOUT, []) if first.did_not_end else (Status.KILLED, first.failures)
                return Detection(status, failures, first.used, first.ending)
            if not self._suite.is_usable:
                return None
            isolation = max(isolation, Isolation.NEW_PROCESS)
        raise CannotTellError(f"{self._suite.file} does not give the same result twice")

    def _request(self, **settings: Any) -> Request:
        left_out = [*self._suite.left_out, *self._discounted]
        unused = self._suite.unused_snapshots
        return Request(bail=not self._config.disable_bail, left_out=left_out, unused_snapshots=unused, **settings)

    def _fair_run(self, isolation: Isolation) -> TestRun:
        """A run with the mutant that, if it fails, does not do so for the time that our own code takes."""
        run = self._mutated(isolation)
        if self._may_want_time(run) and self._runs.weight is Weight.FULL:
            self._runs.lighten(Weight.LEAN)
            run = self._mutated(isolation)
        if self._may_fail_for_the_counters(run) and self._runs.weight is Weight.LEAN:
            self._runs.lighten(Weight.BARE)
            run = self._limited(isolation)
        if self._may_fail_for_the_counters(run):
            raise NeedsPatchError
        return run

    def _may_fail_for_the_counters(self, run: TestRun) -> bool:
        took_much_time = run.ticks * _SECONDS_FOR_A_TICK > run.seconds * _SHARE_FOR_TICKS
        return run.was_given_up or (self._may_want_time(run) and took_much_time and not run.had_added_time)

    def _may_want_time(self, run: TestRun) -> bool:
        """Whether a run did not end, or failed after much more work than in the dry run."""
        if run.did_not_end:
            return run.cut is None
        usual = [test.steps for test in self._suite.seen]
        more = (each.steps - (usual[each.test] if 0 <= each.test < len(usual) else 0) for each in run.failures)
        return max(more, default=0) > _STEPS_THAT_TAKE_TIME

    def _mutated(self, isolation: Isolation) -> TestRun:
        """A run with the mutant. A loop gets all its time, unless it is proved not to end."""
        if self._is_worth_cutting:
            run = self._limited(isolation, ticks=self._late_ticks)
            if run.cut is None or self._is_endless(run.cut, isolation):
                return run
            self._is_worth_cutting = False
            # Most loops that are only long end in a moment, which is sooner than the sources are made lean.
            run = self._limited(isolation, loop_ms=run.seconds * 1000 + _MOMENT_MS)
            if not run.looped:
                return run
            self._runs.lighten(min(self._runs.weight, Weight.LEAN))
        return self._limited(isolation, tick_ms=_SECONDS_FOR_A_TICK * 1000 if self._runs.weight is Weight.LEAN else 0)

    def _is_endless(self, cut: Cut, isolation: Isolation) -> bool:
        """If only an error could end a loop, and any error from it fails a test, the mutant is detected either way."""
        loops = {self._runs.fate_of(loop, shown): loop for loop, shown in cut.loops.items()}
        if Fate.ENDLESS in loops or Fate.MAY_THROW not in loops:
            return Fate.ENDLESS in loops
        loop = loops[Fate.MAY_THROW]
        again = self._limited(isolation, ticks=self._late_ticks, loop=loop).cut
        return bool(again and again.is_uncaught and self._runs.fate_of(loop, again.loops[loop]) is not Fate.MAY_END)

    def _limited(self, isolation: Isolation, **limits: Any) -> TestRun:
        own = replace(self._limits, **limits)
        seconds = time_limit(self._config, self._usual_seconds) + (own.loop_ms / 1000 if own.tick_ms else 0)
        run = self._runs.run(self._request(mutant=self._runs.site, limits=own), isolation, seconds)
        if run.seemed_idle:
            self._limits = self._sure_limits
            return self._limited(isolation, **limits)
        return run

    def _ran_as_in_the_dry_run(self, run: TestRun) -> bool:
        """Up to the mutant the two runs are the same, unless the process kept something from an earlier one."""
        return run.first_hit == self._suite.first_hits.get(self._runs.site)

    def _rounds(self, tests: Sequence[int], quick_rounds: int) -> int:
        """A test that may be flaky has to pass and fail more often, but only until it has earned trust."""
        suite, rounds = self._suite, 1
        for test in tests:
            seen = suite.seen[test] if 0 <= test < len(suite.seen) else None
            if test in suite.suspects or (seen and seen.random):
                rounds = max(rounds, _ROUNDS_FOR_THE_SUSPECT - suite.controls[test])
            elif seen and (seen.ms or 0) < _QUICK_MS:
                rounds = max(rounds, quick_rounds - suite.controls[test])
        return rounds

    def _repeats_in_place(self, first: TestRun) -> bool:
        """The quick confirmation: only the failed tests, on the modules that are loaded."""
        suite, site = self._suite, self._runs.site
        tests = [failure.test for failure in first.failures]
        is_loaded_with_it = first.first_hit in (None, OUTSIDE_TESTS)
        if first.ending is not Ending.FINISHED or not tests or OUTSIDE_TESTS in tests or is_loaded_with_it:
            return False
        if not self._ran_as_in_the_dry_run(first) or first.traces.written:
            return False
        rounds = self._rounds(tests, _ROUNDS_FOR_THE_QUICK)
        limits = replace(self._limits, idle_ms=self._sure_limits.idle_ms / _IDLE_SHARE)
        if first.looped:  # The loop is known not to end in time, so it need only be seen to run away again.
            limits = replace(limits, ticks=self._late_ticks)
        seconds = time_limit(self._config, self._usual_seconds) * rounds + first.seconds
        detected = self._runs.repeat(self._request(only=tests, limits=limits), [NO_MUTANT, site] * rounds, seconds)
        if detected != [False, True] * rounds:
            if len(detected) > 1:  # Its control passed at first, so it does not just need the tests before it.
                suite.suspects.update(tests)
            return False
        suite.controls.update(dict.fromkeys(tests, rounds))
        return True

    def _repeats_afresh(self, first: TestRun, isolation: Isolation) -> bool:
        tests = [failure.test for failure in first.failures]
        is_as_listed = all(self._suite.test_id(failure) in self._suite.tests for failure in first.failures)
        for _ in range(self._rounds(tests, 1)):
            control = self._runs.run(self._request(until=max(tests) if tests and is_as_listed else None), isolation)
            if not control.passed:
                self._note_failed_control(control, isolation)
                return False
            self._usual_seconds = max(self._usual_seconds, control.seconds)  # The machine may have slowed down.
            self._suite.controls.update(tests)
            again = self._limited(isolation, ticks=self._late_ticks) if first.looped else self._fair_run(isolation)
            if not _is_same_failure(first, again):
                self._note_no_repeat(first, isolation)
                return False
        return True

    def _note_failed_control(self, control: TestRun, isolation: Isolation) -> None:
        suite = self._suite
        if isolation is Isolation.WARM:
            suite.warm_failures += 1
            # Mutants spoil a process now and then. A file whose controls mostly fail does so itself.
            if suite.warm_failures >= max(_WARM_FAILURES_ALLOWED, suite.controls.total() // 2):
                suite.isolation = Isolation.NEW_PROCESS
        elif control.ending is not Ending.FINISHED:
            raise CannotTellError(f"{suite.file} {control.ending.value} without any mutant")
        else:
            suite.flaky += control.failures
            for failure in control.failures:
                self._say(suite.flaky_message(failure))

    def _note_no_repeat(self, first: TestRun, isolation: Isolation) -> None:
        for failure in first.failures if first.ending is Ending.FINISHED else ():
            self._suite.suspects.add(failure.test)
            self._say(f"{self._suite.test_id(failure)} may be flaky: it failed with a mutant, but not each time")
            if isolation > Isolation.WARM and failure.test != OUTSIDE_TESTS:
                self._discounted.append(failure)


def _is_same_failure(one: TestRun, other: TestRun) -> bool:
    if one.did_not_end or other.did_not_end:
        return one.did_not_end == other.did_not_end
    return not other.passed and {failure.test for failure in one.failures} <= {
        failure.test for failure in other.failures
    }
