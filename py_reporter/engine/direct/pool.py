"""The workers of one command, each on a thread of its own, taking jobs from the plan."""

import os
import queue
import re
import threading
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Raw
from msgspec.structs import replace

from py_reporter.engine.direct.dry_run import Suite, dry_run
from py_reporter.engine.direct.instrument import Weight
from py_reporter.engine.direct.loops.endless import Fate
from py_reporter.engine.direct.messages import Request, ShownValue, TestRun, Used
from py_reporter.engine.direct.plan import Case, DryRunJob, Job, Plan, TrialJob
from py_reporter.engine.direct.sources import Sources
from py_reporter.engine.direct.trial import CannotTellError, NeedsPatchError, Trial
from py_reporter.engine.direct.worker import Isolation, Worker, Workshop
from py_reporter.model import Undecided
from py_reporter.project.config import Config
from py_reporter.system.text import one_line

_HEARTBEAT_SECONDS = 0.05


def worker_count(config: Config) -> int:
    """As Stryker reads `concurrency`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if isinstance(config.concurrency, str) and (percent := re.fullmatch(r"(\d+)%", config.concurrency)):
        return max(1, round(cores * int(percent[1]) / 100))
    if isinstance(config.concurrency, int | float):
        return max(1, int(config.concurrency))
    return cores - 1 if cores > 4 else cores


@dataclass
class SwitchedRuns:
    """Runs of one test file in which one mutant's switch is on or off."""

    worker: Worker
    sources: Sources
    suite: Suite
    case: Case
    noted: Raw | None = None  # In the last run that passed with the mutant on.
    needed: set[str] = field(default_factory=set)
    is_observed: bool = True  # Only until a run fails, since the time that observing takes must not confirm that.
    weight: Weight = Weight.FULL

    @property
    def site(self) -> int:
        return self.case.site

    def run(self, request: Request, isolation: Isolation, seconds: float | None = None) -> TestRun:
        if request.mutant == self.site and self.is_observed and self.weight is Weight.FULL:
            request = replace(request, watch=[self.case.watch])
        result = self.worker.run(self.suite.test_file, request, isolation, seconds)
        self.is_observed &= result.passed or result.cut is not None
        if result.passed:
            self.noted = result.watched.get(self.case.watch, self.noted)
        self.needed |= result.traces.needed
        return result

    def repeat(self, request: Request, mutants: Sequence[int], seconds: float) -> list[bool]:
        return [] if self.weight is Weight.BARE else self.worker.repeat(request, mutants, seconds)

    def fate_of(self, loop: str, shown: dict[str, ShownValue]) -> Fate:
        fate = self.sources.fate_of_loop(self.case.mutant, loop, shown)
        return Fate.MAY_END if fate is Fate.MAY_THROW and self._may_skip_itself() else fate

    def _may_skip_itself(self) -> bool:
        """A test does so with an error that fails nothing, and a mutant may lead it there for the first time."""
        return any(test.skipped for test in self.suite.seen) or self.sources.may_call_skip(self.suite.used or Used())

    def lighten(self, weight: Weight) -> None:
        if self.sources.are_built or self.suite.may_load_natively:  # A swapped source would not be what runs.
            raise NeedsPatchError
        self.worker.swap_sources(self.sources.lighter(self.case, self.suite.covering, weight))
        self.weight = weight


class Pool:
    """Threads that carry a plan out. What they find comes back on the caller's own thread."""

    def __init__(self, shop: Workshop, sources: Sources, plan: Plan, workers: Sequence[Worker]) -> None:
        self._sources = sources
        self._shop = shop
        self._plan = plan
        self.workers = workers
        self._changed = threading.Condition()
        self._news: queue.SimpleQueue[Suite | Case | Undecided | Exception | None] = queue.SimpleQueue()
        self._is_stopped = False
        self._copy_version = 0

    def news(self, heartbeat: Callable[[], None]) -> Generator[Suite | Case | Undecided]:
        """Each test file after its dry run, and each mutant once it is settled or given up."""
        yield from self._plan.begin()
        threads = [threading.Thread(target=self._work, args=(worker,), daemon=True) for worker in self.workers]
        for thread in threads:
            thread.start()
        working = len(threads)
        try:
            while working:
                heartbeat()
                try:
                    item = self._news.get(timeout=_HEARTBEAT_SECONDS)
                except queue.Empty:
                    continue
                if isinstance(item, Exception):
                    raise item
                if item is None:
                    working -= 1
                else:
                    yield item
        finally:
            if working:
                self._stop()
            for thread in threads:
                thread.join()

    def _stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()
        for worker in self.workers:
            worker.stop()

    def _work(self, worker: Worker) -> None:
        version = self._copy_version
        try:
            while job := self._next_job(worker):
                if version != self._copy_version:  # A runner remembers which files were missing.
                    version = self._copy_version
                    worker.end_runner()
                if isinstance(job, DryRunJob):
                    self._dry_run(worker, job, version)
                else:
                    self._trial(worker, job, version)
        except Exception as error:
            self._news.put(error)
        finally:
            self._news.put(None)

    def _next_job(self, worker: Worker) -> Job | None:
        with self._changed:
            while not self._is_stopped and not self._plan.is_done:
                is_wanted = worker is self.workers[0] or worker.last_file or self._plan.has_work_for_many
                if is_wanted and (job := self._plan.next_job(worker.last_file)):
                    return job
                if not self._plan.is_done:
                    self._changed.wait()
            self._changed.notify_all()
            return None

    def _dry_run(self, worker: Worker, job: DryRunJob, version: int) -> None:
        run = dry_run(worker, job.suite, Isolation.NEW_PROCESS if job.is_retry else Isolation.WARM)
        outcome = "passed" if run.passed else f"failed: {one_line(run.failures[0].message, 200)}"
        self._shop.log.note(f"dry run of {job.suite.file}, {run.seconds:.2f} s: {outcome}")
        with self._changed:
            # What a failing test missed may have been looked for by a program that we cannot watch.
            if self._copy_was_short(run.traces.needed, version, everything=job.is_retry and not run.passed):
                self._announce(self._plan.put_back(job))
                return
            settled = self._plan.end_dry_run(job, run)
            for failure in job.suite.recovered:
                self._shop.log.say(job.suite.flaky_message(failure))
            if run.passed or job.is_retry:
                self._news.put(job.suite)
            self._announce(settled)

    def _trial(self, worker: Worker, job: TrialJob, version: int) -> None:
        runs, mutant = SwitchedRuns(worker, self._sources, job.suite, job.case), job.case.mutant
        trial = Trial(runs, job.suite, self._shop.project.config, self._shop.log.say)
        started = time.monotonic()
        try:
            detection = trial.detection()
        except CannotTellError as error:
            with self._changed:
                self._news.put(Undecided(mutant, str(error), final=True))
                self._announce(self._plan.give_up(job))
            return
        except NeedsPatchError:
            with self._changed:
                job.case.has_switch = False
                self._announce(self._plan.put_back(job))
            return
        finally:
            worker.swap_sources({})
        outcome = detection.status.verdict if detection else "passed"
        self._shop.log.note(f"{mutant.id} with {job.suite.file}, {time.monotonic() - started:.3f} s: {outcome}")
        with self._changed:
            if runs.noted and not detection:
                job.case.noted[job.suite] = runs.noted.copy()
            job.case.used |= trial.used
            job.case.hides_when_warm |= trial.needed_new_process
            if self._copy_was_short(runs.needed, version):
                self._announce(self._plan.put_back(job))
            else:
                self._announce(self._plan.end_trial(job, detection))

    def _copy_was_short(self, needed: set[str], version: int, everything: bool = False) -> bool:
        """Fetch what a run looked for. True if it ran without that, and so has to be done again."""
        box = self._shop.box
        # A test may also fail for the marks alone, if it looks at a source's text or size.
        had_marks = everything and self._sources.remove_marks()
        if (box.fetch_all() if everything else box.fetch(map(Path, needed))) or had_marks:
            self._shop.log.note(f"copied {', '.join(sorted(needed)) or 'all that was left'}")
            self._shop.disk.publish()
            self._copy_version += 1
        return version != self._copy_version and bool(needed or everything)

    def _announce(self, settled: Iterable[Case]) -> None:
        for case in settled:
            self._news.put(case)
        self._changed.notify_all()
