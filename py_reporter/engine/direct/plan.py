"""What to run next, and when a mutant's status is settled. Nothing here starts a process."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Raw

from py_reporter.engine.direct.dry_run import Suite
from py_reporter.engine.direct.messages import OUTSIDE_TESTS, TestFile, TestRun, Used
from py_reporter.engine.direct.trial import Detection
from py_reporter.inputs import DryRun, InputSet, Reaching
from py_reporter.model import Mutant
from py_reporter.project.config import Config

# The best files for a mutant are tried one by one. One that gets past these is likely to need them all, in any order.
_TRIES_IN_ORDER = 2
MUTANTS_FOR_ONE_WORKER = 10
_SECONDS_FOR_ONE_WORKER = 1


@dataclass(eq=False)
class Case:
    """A mutant on its way to a status."""

    mutant: Mutant
    site: int
    load_site: int  # The site that is reached when its file loads.
    likely: Sequence[str] = ()  # The test files that are most likely to kill it, best first.
    # The test files that an earlier report shows not to reach it or not to detect it, and what is kept of its result.
    spared: Mapping[Suite, DryRun] = field(default_factory=dict)
    kept_sets: Sequence[InputSet] = ()
    kept_reaching: Sequence[Reaching] = ()
    used: Used = field(default_factory=Used)  # By the runs that passed with it, beyond their dry runs.
    was_detected: bool = False  # Then its likeliest test file is expected to be the only one that it needs.
    has_switch: bool = True
    watch: int = 0  # The number under which it is observed.
    noted: dict[Suite, Raw] = field(default_factory=dict)  # In the runs that passed with it.
    runs_in_set_up: bool = False  # It runs in the build or in the runner itself, before any switch is turned.
    hides_when_warm: bool = False
    tried: set[Suite] = field(default_factory=set)
    detections: dict[Suite, Detection] = field(default_factory=dict)
    is_busy: bool = False
    is_settled: bool = False

    def note_set_up(self, sites: Collection[int]) -> None:
        self.runs_in_set_up |= (self.site if self.has_switch else self.load_site) in sites

    @property
    def needs_patch(self) -> bool:
        return self.runs_in_set_up or not self.has_switch


class DryRunJob(NamedTuple):
    """A test file to run unmutated. One that failed is run once more, alone and in a new process."""

    suite: Suite
    is_retry: bool = False


class TrialJob(NamedTuple):
    """A mutant to try against a test file."""

    suite: Suite
    case: Case


Job = DryRunJob | TrialJob


class Plan:
    """The state of all mutants and test files. Each method that ends a job returns the cases that it settles."""

    def __init__(self, cases: Sequence[Case], suites: Sequence[Suite], config: Config, due: Collection[Suite]) -> None:
        """The `due` test files get their dry run even if no mutant needs it."""
        self.cases = cases
        self.known: list[Suite] = []  # Their dry run is done.
        self._config = config
        self._due = set(due)
        self._runs_all_tests = len(self._due) == len(suites)
        self._by_site = {case.site: case for case in cases}
        self._reaching: dict[int, list[Suite]] = defaultdict(list)
        self._weights: dict[Suite, Counter[int]] = {}
        self._open = dict.fromkeys(cases)
        self._queues: dict[Suite, deque[Case]] = defaultdict(deque)
        self._running: list[Job] = []
        self._is_past_dry_runs = False
        self._may_pause = False
        self._files_to_come = {suite.file for suite in suites}
        ranks = {file: rank for case in reversed(cases) for rank, file in reversed(list(enumerate(case.likely)))}
        self._dry_runs = deque(
            DryRunJob(suite) for suite in sorted(suites, key=lambda s: ranks.get(s.file, len(ranks)))
        )

    @property
    def is_done(self) -> bool:
        is_idle = not self._running and not any(job.suite in self._due for job in self._dry_runs)
        return is_idle and (not self._open or self.is_paused)

    def pause_at_failures(self) -> None:
        """Many trials would be in vain if a test file that fails in its dry run turns out to be broken."""
        self._may_pause = self._runs_all_tests and len(self.cases) > MUTANTS_FOR_ONE_WORKER

    @property
    def is_paused(self) -> bool:
        return self._may_pause and any(suite.failures for suite in self.known)

    def resume(self, without: Iterable[Case]) -> None:
        self._may_pause = False
        for case in without:
            self._settle(case)

    @property
    def has_work_for_many(self) -> bool:
        """A few mutants usually die by their likeliest test file, sooner than a second worker could start."""
        if max(len(self._due), len(self.cases)) > MUTANTS_FOR_ONE_WORKER:
            return True
        known = {suite.file for suite in self.known}
        is_past_the_likely = any(
            known.issuperset(case.likely) and not case.is_busy and not self._candidates(case) for case in self._open
        )
        are_slow = sum(suite.seconds for suite in self.known) > _SECONDS_FOR_ONE_WORKER
        return (is_past_the_likely or are_slow) and len(self._dry_runs) + len(self._queues) > 2

    def next_job(self, last_file: TestFile | None) -> Job | None:
        """None if there is nothing to start right now. A worker is best kept on its last file."""
        job = self._next_trial(last_file) or self._next_dry_run()
        if job:
            self._running.append(job)
        return job

    def _can_start(self, suite: Suite, is_alone: bool) -> bool:
        """Files that may share something never run side by side, and a first dry run does not know yet if it does."""
        alone_now = any(job.suite.shares or (isinstance(job, DryRunJob) and job.is_retry) for job in self._running)
        if is_alone or suite.shares:
            return not alone_now and not any(isinstance(job, DryRunJob) for job in self._running)
        return suite in self._weights or not alone_now

    def _next_dry_run(self) -> DryRunJob | None:
        self._drop_needless_dry_runs()
        job = next((job for job in self._dry_runs if job.is_retry or self._is_needed_now(job.suite)), None)
        if job and self._can_start(*job):
            self._dry_runs.remove(job)
            return job
        return None

    def _is_needed_now(self, suite: Suite) -> bool:
        return suite in self._due or any(
            case.needs_patch or (suite not in case.spared and self._awaited(case) in (None, suite.file))
            for case in self._open
        )

    def _awaited(self, case: Case) -> str | None:
        """The test file that is expected to detect a mutant again, until it is seen not to."""
        if not (case.was_detected and case.likely) or any(suite.file == case.likely[0] for suite in case.spared):
            return None
        file = case.likely[0]
        if file in self._files_to_come:
            return file
        is_untried = any(suite.file == file for suite in self._candidates(case))
        return file if is_untried else None

    def _drop_needless_dry_runs(self) -> None:
        while self._dry_runs and self._dry_runs[0].suite not in self._due and not self._dry_runs[0].is_retry:
            if any(self._dry_runs[0].suite not in case.spared or case.needs_patch for case in self._open):
                return
            self._files_to_come.discard(self._dry_runs.popleft().suite.file)

    def _next_trial(self, last_file: TestFile | None) -> TrialJob | None:
        in_use = {job.suite for job in self._running}

        def preference(suite: Suite) -> tuple[bool, bool, int]:
            return suite.test_file != last_file, suite in in_use, -len(self._queues[suite])

        has_passed_over = False
        for suite in sorted(self._queues, key=preference):
            queue = self._queues[suite]
            while queue and self._can_start(suite, is_alone=False):
                case = queue.popleft()
                if case.is_busy or case.is_settled or case.needs_patch or suite in case.tried:
                    continue
                if self.is_worth_trying(case, suite):
                    case.is_busy = True
                    return TrialJob(suite, case)
                has_passed_over = True
                self._step(case)
            if not queue:
                del self._queues[suite]
        # A mutant that was passed over may be waiting for another file now.
        return self._next_trial(last_file) if has_passed_over else None

    def is_worth_trying(self, case: Case, suite: Suite) -> bool:
        return suite not in case.spared

    def put_back(self, job: Job) -> list[Case]:
        """The job is to be done again."""
        self._running.remove(job)
        if isinstance(job, DryRunJob):
            self._dry_runs.appendleft(job)
            return []
        job.case.is_busy = False
        return self._advance([job.case])

    def end_dry_run(self, job: DryRunJob, run: TestRun) -> list[Case]:
        self._running.remove(job)
        suite = job.suite
        self.note_set_up(run.reach_in_set_up)
        if not run.passed and not job.is_retry:
            suite.note_first_failure(run)
            self._dry_runs.appendleft(DryRunJob(suite, is_retry=True))
            return []
        suite.learn(run)
        self.known.append(suite)
        self._files_to_come.discard(suite.file)
        reached = [self._by_site[site] for site in suite.covering if site in self._by_site]
        self._weights[suite] = Counter(
            case.load_site for case in reached if suite.covering[case.site] != {OUTSIDE_TESTS}
        )
        for site in suite.covering:
            self._reaching[site].append(suite)
        return self._advance(reached)

    def note_set_up(self, sites: Iterable[int]) -> None:
        reached = set(sites)
        for case in self.cases if reached else ():
            case.note_set_up(reached)

    def end_trial(self, job: TrialJob, detection: Detection | None) -> list[Case]:
        self._running.remove(job)
        case, suite = job.case, job.suite
        case.is_busy = False
        case.tried.add(suite)
        if detection:
            case.detections[suite] = detection
        reopened = self._reopen_flaky_kills(suite) if suite.flaky else []
        return self._advance([case, *reopened])

    def give_up(self, job: TrialJob) -> list[Case]:
        self._running.remove(job)
        self._settle(job.case)
        return self._advance([])

    def _settle(self, case: Case) -> None:
        case.is_settled = True
        del self._open[case]

    def _reopen_flaky_kills(self, suite: Suite) -> list[Case]:
        flaky = {failure.test for failure in suite.flaky}
        reopened = []
        for case in self.cases:
            detection = case.detections.get(suite)
            if detection and any(failure.test in flaky for failure in detection.failures):
                del case.detections[suite]
                case.tried.remove(suite)
                case.is_settled = False
                self._open[case] = None
                reopened.append(case)
        return reopened

    def _advance(self, cases: Iterable[Case]) -> list[Case]:
        """Queue each of the cases for its next test file, or settle it."""
        settled = [case for case in cases if self._step(case)]
        if not self._is_past_dry_runs and not self.is_paused:
            self._drop_needless_dry_runs()
            if not self._dry_runs and not any(isinstance(job, DryRunJob) for job in self._running):
                self._is_past_dry_runs = True
                settled += [case for case in list(self._open) if self._step(case)]
        return settled

    def begin(self) -> list[Case]:
        return self._advance([])

    def _step(self, case: Case) -> bool:
        if case.is_busy or case.is_settled:
            return False
        is_detected = bool(case.detections) and not self._config.disable_bail
        waiting = [] if is_detected or case.needs_patch else self._candidates(case)
        for suite in waiting if len(case.tried) >= _TRIES_IN_ORDER else waiting[:1]:
            self._queues[suite].append(case)
        if is_detected or (self._is_past_dry_runs and not waiting):
            self._settle(case)
        return case.is_settled

    def _candidates(self, case: Case) -> list[Suite]:
        """The test files still to try, best first."""
        if self.is_ignored_as_static(case) or (self._runs_all_tests and not self._is_past_dry_runs):
            return []
        reaching = self.reaching(case)
        if case.hides_when_warm:
            reaching = [suite for suite in self.known if suite in reaching or self._weights[suite][case.load_site]]
        waiting = [suite for suite in reaching if suite.is_usable and suite not in case.tried]
        waiting = [suite for suite in waiting if self.is_worth_trying(case, suite)]
        if not self._is_past_dry_runs:
            waiting = [suite for suite in waiting if suite.file in case.likely]

        def rank(suite: Suite) -> tuple[int, int, int, str]:
            likeliness = case.likely.index(suite.file) if suite.file in case.likely else len(case.likely)
            tests = suite.covering.get(case.site, set()) - {OUTSIDE_TESTS}
            return likeliness, -len(tests), -self._weights[suite][case.load_site], suite.file

        return sorted(waiting, key=rank) if len(case.tried) < _TRIES_IN_ORDER else waiting

    def reaching(self, case: Case) -> list[Suite]:
        return self._reaching.get(case.site, [])

    def is_ignored_as_static(self, case: Case) -> bool:
        reaching = self.reaching(case) if self._config.ignore_static else []
        return bool(reaching) and all(suite.covering[case.site] == {OUTSIDE_TESTS} for suite in reaching)
