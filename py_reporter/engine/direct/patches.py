"""The stage without switches: failing tests are looked at again, and some mutants get their patch."""

from collections.abc import Iterable, Sequence

from py_reporter.engine.chain import EngineContext
from py_reporter.engine.direct.channel import WorkerError
from py_reporter.engine.direct.dry_run import Suite, dry_run
from py_reporter.engine.direct.instrument import Weight
from py_reporter.engine.direct.loops.endless import Fate
from py_reporter.engine.direct.messages import OUTSIDE_TESTS, PATCHED, Ending, Failure, Request, ShownValue, TestRun
from py_reporter.engine.direct.plan import Case
from py_reporter.engine.direct.sources import BuildError, Sources
from py_reporter.engine.direct.trial import Trial
from py_reporter.engine.direct.worker import Isolation, Worker
from py_reporter.model import Mutant

_RUNS_TO_CALL_IT_BROKEN = 3


class PatchedRuns:
    """Runs of one test file with one mutant's patch in the sources, or without."""

    site = PATCHED
    weight = Weight.BARE

    def __init__(self, stage: PatchStage, suite: Suite, mutant: Mutant) -> None:
        self._stage = stage
        self._suite = suite
        self._mutant = mutant

    def run(self, request: Request, isolation: Isolation, seconds: float | None = None) -> TestRun:
        try:
            self._stage.use(self._mutant if request.mutant == PATCHED else None)
            return self._stage.worker.run(self._suite.test_file, request, isolation, seconds)
        except (BuildError, WorkerError) as error:  # The project's own test command would fail too.
            return TestRun([Failure(OUTSIDE_TESTS, "", str(error))], ending=Ending.CRASHED)

    def repeat(self, request: Request, mutants: Sequence[int], seconds: float) -> list[bool]:
        return []

    def fate_of(self, loop: str, shown: dict[str, ShownValue]) -> Fate:
        return Fate.MAY_END

    def lighten(self, weight: Weight) -> None:
        """A patch is as light as can be."""


class PatchStage:
    """One worker that has the copy to itself."""

    def __init__(self, context: EngineContext, sources: Sources, worker: Worker) -> None:
        self._context = context
        self._sources = sources
        self._mutant: Mutant | None = None
        self._is_ready = False
        self._diagnoses: dict[Suite, tuple[list[Failure], TestRun]] = {}
        self.worker = worker

    def use(self, mutant: Mutant | None) -> None:
        self._context.heartbeat()
        if not self._is_ready or mutant != self._mutant:
            self._is_ready = False
            self.worker.use_patch(mutant is not None)
            self._sources.patch(mutant)
            self._mutant, self._is_ready = mutant, True

    def put_switches_back(self) -> None:
        self._is_ready = False
        self.worker.use_patch(False)
        self._sources.put_switches_in()

    def lasting_failures(self, suite: Suite) -> list[Failure]:
        """Those of a file's failures that are neither the switches' doing nor chance."""
        if suite not in self._diagnoses:
            self.use(None)
            failures = suite.failures
            for _ in range(_RUNS_TO_CALL_IT_BROKEN if any(test.random for test in suite.seen) else 1):
                run = dry_run(self.worker, suite, Isolation.NEW_PROCESS)
                failed = {failure.test for failure in failures}
                failures = [failure for failure in run.failures if failure.test in failed or not suite.is_usable]
                if not failures:
                    break
            self._diagnoses[suite] = failures, run
        return self._diagnoses[suite][0]

    def make_usable(self, suite: Suite) -> None:
        """Take in the tests of a diagnosed file that loads only without switches."""
        _, run = self._diagnoses[suite]
        if not suite.is_usable and all(failure.test != OUTSIDE_TESTS for failure in run.failures):
            reach = suite.covering
            suite.learn(run)
            suite.covering = reach

    def test(self, case: Case, suites: Iterable[Suite]) -> None:
        config, log = self._context.project.config, self._context.log
        with log.timed(f"{case.mutant.id} with its patch"):
            for suite in suites:
                case.tried.add(suite)
                trial = Trial(PatchedRuns(self, suite, case.mutant), suite, config, log.say)
                detection = trial.detection()
                case.used |= trial.used
                if detection:
                    case.detections[suite] = detection
                    return
