"""What one test file does without any mutant."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from py_reporter.engine.direct.messages import (
    OUTSIDE_TESTS,
    Failure,
    Limits,
    Request,
    SeenTest,
    TestFile,
    TestRun,
    Used,
)
from py_reporter.engine.direct.worker import Isolation, Worker
from py_reporter.model import TestId
from py_reporter.project.config import Config
from py_reporter.report.importers.results import numbered_tests

_GRACE_SHARE = 20
_SECONDS_TO_SPARE = 1  # So that the runner's own limit for a test comes first.


@dataclass(eq=False)
class Suite:
    """A test file with all that is known of it."""

    test_file: TestFile
    file: str  # As a report spells it.
    tests: tuple[TestId, ...] = ()
    seen: Sequence[SeenTest] = ()
    covering: dict[int, set[int]] = field(default_factory=dict)  # By site, the tests that reach it.
    first_hits: dict[int, int] = field(default_factory=dict)  # By site, where it first runs in the test process.
    used: Used | None = None  # None until its dry run.
    seconds: float = 0
    ticks: int = 0
    unused_snapshots: int = 0
    shares: bool = False
    may_load_natively: bool = False  # Node itself may load the sources for it, as in a child process.
    isolation: Isolation = Isolation.WARM  # The least with which its runs can be trusted.
    failures: list[Failure] = field(default_factory=list)  # Without any mutant, and more than once.
    flaky: list[Failure] = field(default_factory=list)
    suspects: set[int] = field(default_factory=set)  # Tests that once failed in a way that did not repeat.
    controls: Counter[int] = field(default_factory=Counter)  # How often each test has passed as a control.
    warm_failures: int = 0  # How often a control failed only for want of a new process.
    recovered: Sequence[Failure] = ()  # They failed in the first dry run only.
    _entered: Sequence[int] = ()
    _failed_first: Sequence[Failure] = ()
    _failed_alone: bool = False  # Otherwise an earlier run in its process may be to blame.

    def note_first_failure(self, run: TestRun) -> None:
        self.suspects.update(failure.test for failure in run.failures)
        self._failed_first = [failure for failure in run.failures if failure.test != OUTSIDE_TESTS]
        self._failed_alone = run.was_first

    def learn(self, run: TestRun) -> None:
        passed_now = {test for test, seen in enumerate(run.tests) if seen.ms is not None} - {
            f.test for f in run.failures
        }
        self.recovered = [failure for failure in self._failed_first if failure.test in passed_now]
        if self._failed_alone and not run.traces.shares:  # A file that ran beside it may be to blame too.
            self.flaky += self.recovered
        self.seen, self.failures, self._entered = run.tests, run.failures, run.entered
        self.used, self.unused_snapshots = run.used, run.unused_snapshots
        self.tests = numbered_tests(self.file, ((test.name, None) for test in run.tests))
        self.seconds, self.ticks, self.shares = run.seconds, run.ticks, run.traces.shares
        self.may_load_natively = bool(run.traces.reach) or run.spent
        self.covering, self.first_hits = {}, {}
        for reach in (*run.reach, *run.traces.reach):
            for site in reach.sites:
                self.covering.setdefault(site, set()).add(reach.test)
        for reach in reversed(run.reach):
            self.first_hits.update(dict.fromkeys(reach.sites, reach.test))
        if any(Path(file).is_relative_to(path) for path in run.traces.written for file in run.loaded):
            self.isolation = Isolation.NEW_RUNNER  # It loads code that it wrote, and a runner transforms a file once.

    def used_until(self, test: int | None) -> Used:
        """What its dry run had used by the end of a test, or a little more."""
        used = self.used or Used()
        count = self.seen[test].entered if test is not None and test < len(self.seen) else 0
        return replace(used, marks=frozenset(self._entered[:count])) if count else used

    @property
    def left_out(self) -> list[Failure]:
        return [*self.failures, *self.flaky]

    @property
    def is_usable(self) -> bool:
        """Whether a failure in it can mean anything."""
        return all(failure.test != OUTSIDE_TESTS for failure in self.left_out)

    def test_id(self, failure: Failure) -> TestId:
        """A mutant can change which tests a file has."""
        known = self.tests[failure.test] if 0 <= failure.test < len(self.tests) else None
        return known if known and known.name == failure.name else TestId(self.file, failure.name)

    def flaky_message(self, failure: Failure) -> str:
        what = "is flaky, and kills nothing" if failure in self.flaky else "may be flaky"
        return f"{self.test_id(failure)} {what}: without any mutant it both passed and failed"

    def covered_by(self, site: int) -> list[TestId]:
        left_out = {failure.test for failure in self.left_out}
        numbers = self.covering.get(site, set()) - left_out
        return [self.tests[number] for number in numbers if 0 <= number < len(self.tests)]

    def limits(self, config: Config) -> Limits:
        grace_ms = config.timeout_ms / _GRACE_SHARE
        slowest_ms = max((test.ms or 0 for test in self.seen), default=0)
        return Limits(_allowed_seconds(config, self.seconds) * 1000, grace_ms + slowest_ms * config.timeout_factor)


def _allowed_seconds(config: Config, usual_seconds: float) -> float:
    return usual_seconds * config.timeout_factor + config.timeout_ms / 1000


def time_limit(config: Config, usual_seconds: float) -> float:
    return _allowed_seconds(config, usual_seconds) + _SECONDS_TO_SPARE


def dry_run(worker: Worker, suite: Suite, isolation: Isolation) -> TestRun:
    return worker.run(suite.test_file, Request(record=True, bail=False), isolation)
