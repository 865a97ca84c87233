"""The proof that a run can start: one test file, run the way a run would."""

from collections.abc import Sequence
from typing import NamedTuple

from py_reporter.engine.chain import EngineContext
from py_reporter.engine.direct.channel import WorkerError
from py_reporter.engine.direct.crew import Crew
from py_reporter.engine.direct.dry_run import Suite, dry_run
from py_reporter.engine.direct.sources import BuildError, Sources
from py_reporter.engine.direct.worker import Isolation
from py_reporter.engine.stryker.engine import StrykerEngine
from py_reporter.model import Mutant, TestedFile, Undecided
from py_reporter.project.globs import MutatePatterns
from py_reporter.project.runners import why_not_direct
from py_reporter.project.test_names import TestsByName, looks_like_test
from py_reporter.project.tree import Tree
from py_reporter.report.paths import ProjectPaths
from py_reporter.system.text import counted, some_of

_FILES_TO_TRY = 3
_NO_TESTS = "the test runner finds no test to run"


class Proof(NamedTuple):
    """What was run, if anything passed, and what failed."""

    passed: str | None = None
    failure: str | None = None


def probe(context: EngineContext) -> Proof:
    """As in a run, Stryker gets what the direct engine cannot start."""
    if why_not_direct(context.project.config):
        return _through_stryker(context)
    with Crew(context.project, context.log, launched=1) as crew:
        paths = ProjectPaths(str(crew.shop.box.root), ())
        try:
            return _with_all_files(context, crew, paths)
        except (WorkerError, BuildError) as error:
            reason = paths.cleaned(str(error))
    proof = _through_stryker(context)
    return proof._replace(passed=f"{proof.passed}, as {reason}") if proof.passed else Proof(failure=reason)


def _with_all_files(context: EngineContext, crew: Crew, paths: ProjectPaths) -> Proof:
    """The copy lacks large files at first, which may be why it fails."""
    Sources(context, crew.shop.box, crew.shop.disk, crew.marks).patch(None)  # This runs the `buildCommand`.
    try:
        proof = _directly(context, crew, paths)
        if not proof.failure or not crew.shop.box.fetch_all():
            return proof
    except WorkerError:
        if not crew.shop.box.fetch_all():
            raise
    crew.shop.disk.publish()
    crew.workers[0].end_runner()
    return _directly(context, crew, paths)


def _directly(context: EngineContext, crew: Crew, paths: ProjectPaths) -> Proof:
    config, worker = context.project.config, crew.workers[0]
    listing = worker.listing()
    if listing.refusal:
        raise WorkerError(f"the direct engine cannot honour {listing.refusal}")
    suites = [Suite(file, paths.relative(file.path)) for file in listing.files]
    if config.test_files:
        patterns = MutatePatterns(config.test_files, config.root)
        suites = [suite for suite in suites if patterns.select(suite.file)]
    by_name = TestsByName(suite.file for suite in suites)
    of_sources = {test for source in context.selection.files for test in by_name.of(source)}
    failure = None
    # A file that is named after a source loads some of the project's code, which proves the most.
    for suite in sorted(suites, key=lambda each: (each.file not in of_sources, each.file))[:_FILES_TO_TRY]:
        run = dry_run(worker, suite, Isolation.NEW_PROCESS)
        if run.failures:
            failure = failure or f"{suite.file} fails without any mutant: {paths.cleaned(run.failures[0].message)}"
        elif count := sum(test.ms is not None for test in run.tests):
            return Proof(f"the direct engine ran {suite.file}: {counted(count, 'test')} passed", failure)
    return Proof(failure=failure or _NO_TESTS)


def _through_stryker(context: EngineContext) -> Proof:
    """Stryker chooses its tests by the mutated file."""
    engine = StrykerEngine(context, ["--dryRunOnly"], in_copy=False)
    findings = list(engine.test([_likely_tested(context, context.selection.to_test)]))
    if files := [finding.file or "the test command" for finding in findings if isinstance(finding, TestedFile)]:
        return Proof(f"Stryker ran {some_of(files, 1)}")
    return Proof(failure=next((finding.reason for finding in findings if isinstance(finding, Undecided)), _NO_TESTS))


def _likely_tested(context: EngineContext, mutants: Sequence[Mutant]) -> Mutant:
    others = set(Tree(context.project.config).files) - set(context.selection.files)
    by_name = TestsByName(filter(looks_like_test, others))
    return next((mutant for mutant in mutants if by_name.of(mutant.id.file)), mutants[0])
