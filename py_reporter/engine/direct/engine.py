"""The direct engine, from its first stage to its last."""

import sys
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from py_reporter.engine.chain import EngineContext, Finding
from py_reporter.engine.direct.bases import Bases
from py_reporter.engine.direct.channel import WorkerError
from py_reporter.engine.direct.checker import compile_errors
from py_reporter.engine.direct.classify import may_reach, reaching_files, result_of
from py_reporter.engine.direct.crew import Crew
from py_reporter.engine.direct.dry_run import Suite
from py_reporter.engine.direct.likely import LikelyTests
from py_reporter.engine.direct.messages import OUTSIDE_TESTS, Failure
from py_reporter.engine.direct.observing import observations
from py_reporter.engine.direct.patches import PatchStage
from py_reporter.engine.direct.plan import MUTANTS_FOR_ONE_WORKER, Case, Plan
from py_reporter.engine.direct.pool import Pool
from py_reporter.engine.direct.reuse import Reuse
from py_reporter.engine.direct.sources import BuildError, Sources
from py_reporter.engine.direct.trial import CannotTellError
from py_reporter.engine.direct.worker import Worker
from py_reporter.errors import InputError
from py_reporter.model import Mutant, MutantResult, TestedFile, Undecided
from py_reporter.project.globs import MutatePatterns
from py_reporter.project.runners import why_not_direct
from py_reporter.report.paths import ProjectPaths
from py_reporter.source.markup import MARKUP_SUFFIXES
from py_reporter.source.text import decode_source
from py_reporter.system import node
from py_reporter.system.text import one_line
from py_reporter.tracking.inputs import Comparison


class DirectEngine:
    """The engine that tests mutants in the project's own Vitest or Jest, kept warm."""

    name = "the direct engine"

    def __init__(self, context: EngineContext, refusal: str | None = None, crew: Crew | None = None) -> None:
        self._crew = crew
        self._context = context
        self._refusal = refusal or why_not_direct(context.project.config)

    def test(self, mutants: Sequence[Mutant]) -> Generator[Finding]:
        if self._refusal:
            yield from (Undecided(mutant, self._refusal) for mutant in mutants)
            return
        errors = compile_errors(self._context, mutants)
        yield from errors.values()
        waiting = {mutant.id: mutant for mutant in mutants if mutant.id not in errors}
        if not waiting and not self._context.selection.renews_tests:
            return
        launched = sys.maxsize if len(waiting) > MUTANTS_FOR_ONE_WORKER else 1
        with self._crew or Crew(self._context.project, self._context.log, launched) as crew:
            crew.launch(launched)
            stages = Stages(self._context, crew)
            try:
                with closing(stages.findings(list(waiting.values()))) as findings:
                    for finding in findings:
                        if isinstance(finding, MutantResult | Undecided):
                            waiting.pop(finding.mutant.id, None)
                        yield finding
            except (WorkerError, BuildError) as error:
                reason = stages.paths.cleaned(str(error))
                yield from (Undecided(mutant, reason) for mutant in waiting.values())


class Stages:
    """One pass of some mutants through the engine, in one copy of the project."""

    def __init__(self, context: EngineContext, crew: Crew) -> None:
        self._context = context
        self._config = context.project.config
        self._crew = crew
        self._shop, self._box, self._workers = crew.shop, crew.shop.box, crew.workers
        self._sources = Sources(context, self._box, self._shop.disk, crew.marks)
        self._runs_all_tests = context.selection.is_whole or context.selection.shard is not None
        self._texts: dict[str, str] = {}
        self._cleared: set[Suite] = set()  # Test files that load, and pass on the project's own code.
        self.paths = ProjectPaths(str(self._box.root), ())

    def prepared(self, mutants: Sequence[Mutant]) -> tuple[list[Case], list[Suite]]:
        if has_fetched := self._box.fetch(self._box.root / file for file in {mutant.id.file for mutant in mutants}):
            self._shop.disk.publish()
        with self._context.log.timed("the instrumenting"):
            cases = self._sources.instrument(mutants, self._crew.files)
        self._crew.settle_runners({*self._context.selection.files}, has_fetched)
        return cases, self._suites()

    def pool_for(self, plan: Plan) -> Pool:
        return Pool(self._shop, self._sources, plan, self._workers_to_use(plan))

    def findings(self, mutants: Sequence[Mutant]) -> Generator[Finding]:
        cases, suites = self.prepared(mutants)
        self._bases = Bases(self._crew.files, self._crew.marks, self._shop.uses, suites)
        reuse = Reuse(self._context.selection, Comparison(self._context.project, node.version()), suites)
        reuse.spare(cases)
        self._advise(cases, suites)
        is_renewing = self._runs_all_tests or self._context.selection.renews_tests
        plan = Plan(cases, suites, self._config, [s for s in suites if is_renewing and s not in reuse.dry_runs])
        held: list[Case] = []
        pool, stage = self.pool_for(plan), PatchStage(self._context, self._sources, self._workers[0])
        plan.pause_at_failures()
        yield from self._carry_out(pool, plan, held)
        if plan.is_paused:
            held += self._near_broken_files(plan, stage)
            plan.resume(without=held)
            if not plan.is_done:
                stage.put_switches_back()
                yield from self._carry_out(pool, plan, held)
        with self._context.log.timed("the observing"):
            survivors = [case for case in cases if case.tried and not case.detections]
            yield from observations(survivors, pool.workers, self._config, self._context.heartbeat)
        broken: dict[Suite, Failure] = {}
        yield from self._without_switches(held, plan, stage, broken)
        if not self._context.selection.tests:
            fresh = {suite: replace(self._bases.dry_run(suite), fails=suite in broken) for suite in plan.known}
            yield self._bases.of_tests([run for s in suites if (run := fresh.get(s) or reuse.dry_runs.get(s))])

    def _carry_out(self, pool: Pool, plan: Plan, held: list[Case]) -> Iterator[Finding]:
        """Adds to `held` the cases that cannot be judged with switches alone."""
        with closing(pool.news(self._context.heartbeat)) as news:
            for item in news:
                if isinstance(item, Suite):
                    yield self._tested_file(item)
                elif isinstance(item, Undecided):
                    yield item
                elif item.needs_patch or self._failing_near(item, (s for s in plan.known if s not in self._cleared)):
                    held.append(item)
                else:
                    yield self._result(item, plan)

    def _near_broken_files(self, plan: Plan, stage: PatchStage) -> list[Case]:
        self._end_other_runners()
        broken = [suite for suite in plan.known if suite.failures and stage.lasting_failures(suite)]
        self._cleared = {suite for suite in plan.known if suite.is_usable and suite not in broken}
        return [case for case in plan.cases if self._failing_near(case, broken)]

    def _end_other_runners(self) -> None:
        for worker in self._workers[1:]:
            worker.end_runner()

    def _result(self, case: Case, plan: Plan) -> MutantResult:
        reaching = plan.reaching(case)
        result = result_of(case, reaching, plan.is_ignored_as_static(case) and not case.needs_patch)
        if case.detections:
            return replace(result, basis=self._bases.of_detection(*next(iter(case.detections.items()))))
        return replace(result, basis=self._bases.of_undetected(case, reaching_files(case, reaching)))

    def _suites(self) -> list[Suite]:
        try:
            listing = self._workers[0].listing()
        except WorkerError:
            if not self._box.fetch_all():
                raise
            self._shop.disk.publish()
            listing = self._workers[0].listing()
        if listing.refusal:
            raise WorkerError(f"the direct engine cannot honour {listing.refusal}")
        suites = sorted((Suite(file, self.paths.relative(file.path)) for file in listing.files), key=lambda s: s.file)
        if outside := [suite for suite in suites if not Path(suite.test_file.path).is_relative_to(self._box.top)]:
            raise WorkerError(f"the runner looks for tests outside the repository, such as {outside[0].test_file.path}")
        if self._config.test_files:
            patterns = MutatePatterns(self._config.test_files, self._config.root)
            suites = [suite for suite in suites if patterns.select(suite.file)]
        named = self._context.selection.tests
        if unknown := set(named) - {suite.file for suite in suites}:
            raise InputError(f"the test runner does not take {min(unknown)} for a test file. Check --test.")
        return [suite for suite in suites if not named or suite.file in named]

    def _advise(self, cases: Sequence[Case], suites: Sequence[Suite]) -> None:
        # A whole run owes nothing to earlier ones, so that it gives the same report on every machine.
        selection = None if self._runs_all_tests else self._context.selection
        likely = LikelyTests(self._context.project, {suite.file for suite in suites}, selection)
        for case in cases:
            case.likely = likely.of(case.mutant.id)
            earlier = selection and selection.earlier_result(case.mutant.id)
            case.was_detected = bool(earlier and earlier.status.is_detected)

    def _workers_to_use(self, plan: Plan) -> Sequence[Worker]:
        first = self._workers[0]
        traces = first.set_up()
        plan.note_set_up(site for reach in traces.reach for site in reach.sites)
        if self._box.fetch(map(Path, traces.needed)):
            self._shop.disk.publish()
            first.end_runner()
            return self._workers_to_use(plan)
        if traces.shares and len(self._workers) > 1:
            self._context.log.note("only one worker runs, since the global set-up uses files, ports or other programs")
            return [first]
        return self._workers

    def _tested_file(self, suite: Suite) -> TestedFile:
        data = self._box.original(suite.file)
        self._texts[suite.file] = decode_source(data or b"")
        ran = tuple(test for test, seen in zip(suite.tests, suite.seen, strict=True) if seen.ms is not None)
        return TestedFile(suite.file, self._texts[suite.file], ran)

    def _failing_near(self, case: Case, suites: Iterable[Suite]) -> list[Suite]:
        return [suite for suite in suites if suite.failures and may_reach(suite, case, self._texts.get(suite.file, ""))]

    def _without_switches(
        self, held: Sequence[Case], plan: Plan, stage: PatchStage, broken: dict[Suite, Failure]
    ) -> Iterator[Finding]:
        """Adds to `broken` the test files that fail on the project's own code."""
        failing = [suite for suite in plan.known if suite.failures]
        near = {case: self._failing_near(case, failing) for case in held}
        unloadable = {suite for suite in failing if not suite.is_usable}
        self._end_other_runners()
        broken |= {suite: failure for suite in failing if (failure := self._diagnose(suite, stage))}
        yield from (self._tested_file(suite) for suite in unloadable if suite.is_usable)
        for case in dict.fromkeys(held):
            if suite := next((suite for suite in near[case] if suite in broken), None):
                message = self.paths.cleaned(broken[suite].message)
                yield Undecided(case.mutant, message, suite.test_id(broken[suite]), final=True)
                continue
            try:
                stage.test(case, [] if case.detections else self._for_patch(case, plan, unloadable))
            except CannotTellError as error:
                yield Undecided(case.mutant, str(error), final=True)
            else:
                yield self._result(case, plan)

    def _diagnose(self, suite: Suite, stage: PatchStage) -> Failure | None:
        """Name a file's failing tests. The first that fails on the project's own code is returned."""
        failures = suite.failures
        lasting = stage.lasting_failures(suite)
        stage.make_usable(suite)
        for failure in failures:
            if failure.test != OUTSIDE_TESTS and all(failure.test != each.test for each in lasting):
                self._context.log.say(
                    f"{suite.test_id(failure)} is left out: it fails on instrumented code, or at random"
                )
        if lasting:
            more = f", as do {len(lasting) - 1} more" if len(lasting) > 1 else ""
            cause = one_line(self.paths.cleaned(lasting[0].message), 200)
            self._context.log.say(f"{suite.test_id(lasting[0])} fails without any mutant{more}: {cause}")
        return next(iter(lasting), None)

    def _for_patch(self, case: Case, plan: Plan, unloadable: Collection[Suite]) -> list[Suite]:
        """Without a switch, nothing shows which tests reach a mutant. And some files load only without switches."""
        # A component's file can be used without its script being run.
        is_anywhere = case.runs_in_set_up or (case.needs_patch and case.mutant.id.file.endswith(MARKUP_SUFFIXES))
        suites = [
            suite
            for suite in plan.known
            if suite.is_usable
            and (is_anywhere or suite in unloadable or (case.needs_patch and case.load_site in suite.covering))
        ]
        return sorted(
            suites,
            key=lambda s: (case.site not in s.covering, s.file not in case.likely, case.load_site not in s.covering),
        )
