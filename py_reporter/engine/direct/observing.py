"""Observing the survivors. Their trials have noted what they do; here their test files run without them, to compare."""

import queue
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from py_reporter.engine.chain import Observed
from py_reporter.engine.direct.channel import WorkerError
from py_reporter.engine.direct.compare import observed, without_noise
from py_reporter.engine.direct.dry_run import Suite, time_limit
from py_reporter.engine.direct.messages import OUTSIDE_TESTS, Request, Watched
from py_reporter.engine.direct.plan import Case
from py_reporter.engine.direct.worker import Worker
from py_reporter.project.config import Config
from py_reporter.report.observations import Effect, Observation
from py_reporter.system.cancelling import POLL_SECONDS

_MAY_BE_A_TIME = re.compile(r"\d")


def observations(
    survivors: Sequence[Case], workers: Sequence[Worker], config: Config, heartbeat: Callable[[], None]
) -> Iterator[Observed]:
    """The statuses are settled by now, so nothing that happens here can change one."""
    by_suite = _by_suite(survivors)
    found: dict[tuple[Case, Suite], Observation] = {}
    free: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    warm = [worker for worker in workers if worker.last_file][: 1 if any(s.shares for s in by_suite) else None]
    for worker in warm:
        free.put(worker)

    def observe(suite: Suite) -> None:
        worker = free.get()
        try:
            with suppress(WorkerError):
                found.update(_observe(worker, suite, by_suite[suite], config))
        finally:
            free.put(worker)

    with ThreadPoolExecutor(max(1, len(warm))) as threads:
        jobs = [threads.submit(observe, suite) for suite in by_suite]
        try:
            while wait(jobs, POLL_SECONDS).not_done:
                heartbeat()
        except BaseException:
            for worker in warm:
                worker.stop()
            raise
    for job in jobs:
        job.result()
    for case in survivors:
        tried = _best_first(case.tried, case)
        seen = [found.get((case, s)) or Observation(effect=Effect.UNKNOWN, test_file=s.file) for s in tried]
        yield Observed(case.mutant.id, seen)


def _by_suite(survivors: Iterable[Case]) -> dict[Suite, list[Case]]:
    by_suite: dict[Suite, list[Case]] = defaultdict(list)
    for case in survivors:
        for suite in case.noted:
            # While a module loads it does the same for every test file.
            if suite.covering.get(case.site) != {OUTSIDE_TESTS}:
                by_suite[suite].append(case)
    return by_suite


def _best_first(suites: Iterable[Suite], case: Case) -> list[Suite]:
    """A hint sends its reader to the first test file that shows something."""
    return sorted(suites, key=lambda s: (s.file not in case.likely, -len(s.covering.get(case.site, ())), s.file))


def _observe(
    worker: Worker, suite: Suite, cases: Sequence[Case], config: Config
) -> dict[tuple[Case, Suite], Observation]:
    request = Request(bail=False, left_out=suite.left_out, watch=sorted({case.watch for case in cases}))
    runs = [worker.run(suite.test_file, request, suite.isolation, time_limit(config, suite.seconds)) for _ in range(2)]
    if not all(run.passed for run in runs):
        return {}
    plain, again = ({watch: _decoded(noted) for watch, noted in run.watched.items()} for run in runs)
    found = {}
    for case in cases:
        mutated = _decoded(case.noted[suite])
        seen = observed(suite, plain[case.watch], again[case.watch], mutated)
        outcomes = (seen.inner or seen).outcomes
        if any(_MAY_BE_A_TIME.search(each.original) and _MAY_BE_A_TIME.search(each.mutated) for each in outcomes):
            once_more = replace(request, mutant=case.site, watch=[case.watch], limits=suite.limits(config))
            run = worker.run(suite.test_file, once_more, suite.isolation, time_limit(config, suite.seconds))
            if not run.passed:
                continue
            seen = observed(
                suite, plain[case.watch], again[case.watch], without_noise(mutated, _decoded(run.watched[case.watch]))
            )
        found[case, suite] = seen
    return found


def _decoded(noted: msgspec.Raw) -> Watched:
    return msgspec.json.decode(noted, type=Watched)
