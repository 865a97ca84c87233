"""Asking the project's own checkers which mutants compile."""

from collections.abc import Sequence

from msgspec.structs import replace

from py_reporter.engine.chain import EngineContext
from py_reporter.engine.discovery import driver_job
from py_reporter.engine.surroundings import Surroundings
from py_reporter.inputs import Basis
from py_reporter.model import Mutant, MutantId, MutantResult, Status
from py_reporter.project.listing import Listing
from py_reporter.project.test_names import is_named_as_test
from py_reporter.report.importers.events import as_planned
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.results import StoredResult
from py_reporter.system import node
from py_reporter.system.text import counted
from py_reporter.tracking.inputs import Files
from py_reporter.tracking.staleness import Staleness


def compile_errors(context: EngineContext, mutants: Sequence[Mutant]) -> dict[MutantId, MutantResult]:
    """A mutant that an earlier run tested in the same source is known to compile."""
    project, selection = context.project, context.selection
    if not project.config.checkers:
        return {}
    surroundings = Surroundings(Files(project))
    # Any file but a test may hold a type that matters.
    tests = set(filter(is_named_as_test, Listing(project).files))
    basis = Basis((surroundings.shared, surroundings.everything(tests)))
    known: dict[MutantId, StoredResult] = {}
    if selection.earlier:
        staleness = Staleness(selection.earlier, project)
        for file in (name for name, selected in selection.files.items() if selected.stored):
            known |= staleness.valid_results(file)
    paths = ProjectPaths(str(project.root), ())
    errors = {
        mutant.id: MutantResult(mutant, Status.COMPILE_ERROR, reason=result.reason)
        for mutant in mutants
        if (result := known.get(mutant.id)) and result.status is Status.COMPILE_ERROR
    }
    unchecked = [mutant for mutant in mutants if mutant.id not in known]
    if unchecked:
        job = driver_job(project) | {"mutants": list(map(as_planned, unchecked))}
        with context.log.timed(f"the checkers on {counted(len(unchecked), 'mutant')}"):
            reasons = node.ask(project.root, "check-mutants.mjs", job, dict[str, str], "a checker failed")
        for mutant in unchecked:
            if (reason := reasons.get(str(mutant.id))) is not None:
                errors[mutant.id] = MutantResult(mutant, Status.COMPILE_ERROR, reason=paths.cleaned(reason))
    return {mutant: replace(result, basis=basis) for mutant, result in errors.items()}
