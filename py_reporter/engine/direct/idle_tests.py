"""Finding the tests that run mutated code and kill none of it.

A run stops at a mutant's first killer, so it cannot tell. Here each test is tried until it has killed one.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import closing
from typing import NamedTuple

from py_reporter.engine.chain import EngineContext
from py_reporter.engine.direct.crew import Crew
from py_reporter.engine.direct.dry_run import Suite
from py_reporter.engine.direct.engine import Stages
from py_reporter.engine.direct.messages import OUTSIDE_TESTS, TestRun
from py_reporter.engine.direct.plan import Case, DryRunJob, Plan, TrialJob
from py_reporter.engine.direct.trial import Detection
from py_reporter.model import MutantId, TestId
from py_reporter.project.config import Config


class IdleTest(NamedTuple):
    """A test that passed with each of the mutants that it reaches."""

    test: TestId
    mutants: int


class _IdlePlan(Plan):
    """A plan that tries a mutant only for the sake of tests that have killed nothing yet."""

    def __init__(
        self, cases: Sequence[Case], suites: Sequence[Suite], config: Config, alive: Collection[MutantId]
    ) -> None:
        super().__init__(cases, suites, config, suites)
        self._alive = alive
        self.reached: dict[Suite, Counter[int]] = {}  # Of each test that is still in question, how many mutants.

    def end_dry_run(self, job: DryRunJob, run: TestRun) -> list[Case]:
        if run.passed or job.is_retry:
            sites = {(reach.test, site) for reach in (*run.reach, *run.traces.reach) for site in reach.sites}
            left_out = {OUTSIDE_TESTS, *(failure.test for failure in run.failures)}
            self.reached[job.suite] = Counter(t for t, site in sites if site in self._by_site and t not in left_out)
        return super().end_dry_run(job, run)

    def is_worth_trying(self, case: Case, suite: Suite) -> bool:
        tests, covering = self.reached[suite].keys(), suite.covering.get(case.site, set())
        # What runs while its module loads can make any test fail.
        return (
            case.mutant.id not in self._alive and bool(tests) and (OUTSIDE_TESTS in covering or bool(tests & covering))
        )

    def end_trial(self, job: TrialJob, detection: Detection | None) -> list[Case]:
        if detection:
            failed = {failure.test for failure in detection.failures}
            # After a hang or a crash, nothing is known of the tests that were still to come.
            self._drop(job, failed if detection.ran_to_the_end else None)
        return super().end_trial(job, detection)

    def give_up(self, job: TrialJob) -> list[Case]:
        self._drop(job, None)
        return super().give_up(job)

    def _drop(self, job: TrialJob, tests: Collection[int] | None) -> None:
        for test in job.suite.covering.get(job.case.site, ()) if tests is None else tests:
            self.reached[job.suite].pop(test, None)


def idle_tests(context: EngineContext, alive: Collection[MutantId]) -> list[IdleTest]:
    """`alive` are the mutants that no test is known to detect. The config must have `disableBail`."""
    with Crew(context.project, context.log, launched=1) as crew:
        stages = Stages(context, crew)
        cases, suites = stages.prepared(context.selection.to_test)
        plan = _IdlePlan(cases, suites, context.project.config, alive)
        with closing(stages.pool_for(plan).news(context.heartbeat)) as news:
            for _ in news:
                context.heartbeat()
    return [
        IdleTest(suite.tests[test], count)
        for suite, tests in plan.reached.items()
        for test, count in tests.items()
        if suite.is_usable and all(failure.test != test for failure in suite.left_out)
    ]
