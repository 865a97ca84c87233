"""The test files that a mutant can be spared, since an earlier report shows what they would do."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from py_reporter.engine.direct.dry_run import Suite
from py_reporter.engine.direct.plan import Case
from py_reporter.engine.selection import Selection
from py_reporter.inputs import Basis, DryRun, InputKind, InputSet
from py_reporter.model import Meaning
from py_reporter.tracking.inputs import Comparison

_WHOLE_FILE = ""


class Reuse:
    """An earlier report's dry runs, as far as their inputs are unchanged."""

    def __init__(self, selection: Selection, comparison: Comparison, suites: Sequence[Suite]) -> None:
        self._selection = selection
        self._comparison = comparison
        self._suites = {(suite.file, suite.test_file.project): suite for suite in suites}
        self._parts: dict[InputSet, dict[str, set[str]]] = {}
        self._valid: dict[tuple[DryRun, ...], dict[Suite, DryRun]] = {}
        self._out_of_reach: dict[tuple[str, str], dict[Suite, DryRun]] = {}
        earlier = selection.earlier and not selection.is_whole and selection.earlier.tests
        self.dry_runs = self._still_true(earlier) if earlier else {}

    def _still_true(self, basis: Basis) -> dict[Suite, DryRun]:
        # The runner has just listed the test files, so a new script no longer leaves a doubt.
        if any(each.kind is not InputKind.SCRIPT_NAMES for each in self._comparison.changed(basis.sets)):
            return {}
        if basis.dry_runs not in self._valid:
            self._valid[basis.dry_runs] = {
                suite: run
                for run in basis.dry_runs
                if (suite := self._suites.get((run.file, run.project)))
                if not run.fails and not any(self._comparison.changed(run.sets))
            }
        return self._valid[basis.dry_runs]

    def spare(self, cases: Iterable[Case]) -> None:
        for case in cases:
            mutant = case.mutant.id
            if self.dry_runs and (part := self._selection.files[mutant.file].part_of(case.mutant)):
                case.spared = self._not_reaching(mutant.file, part)
            earlier = self._selection.earlier_result(mutant) if mutant in self._selection.renewing else None
            if earlier and earlier.basis and not earlier.stale and earlier.status.meaning is Meaning.UNDETECTED:
                self._keep_passes(case, earlier.basis)

    def _keep_passes(self, case: Case, basis: Basis) -> None:
        if passed := self._still_true(basis):
            files = {suite.file for suite in passed}
            case.spared = {**case.spared, **passed}
            case.kept_sets = [s for s in basis.sets if all(each.kind is not InputKind.SCRIPT_NAMES for each in s)]
            case.kept_reaching = [each for each in basis.reaching if each.file in files]

    def _not_reaching(self, file: str, part: str) -> dict[Suite, DryRun]:
        """A test file that never entered a function cannot reach a mutant in it."""
        if (file, part) not in self._out_of_reach:
            self._out_of_reach[file, part] = {
                suite: run
                for suite, run in self.dry_runs.items()
                if run.sees_all and all(self._parts_in(each)[file].isdisjoint((part, _WHOLE_FILE)) for each in run.sets)
            }
        return self._out_of_reach[file, part]

    def _parts_in(self, inputs: InputSet) -> dict[str, set[str]]:
        if inputs not in self._parts:
            parts = self._parts[inputs] = defaultdict(set)
            for each in inputs:
                parts[each.file].add(each.hash if each.kind in (InputKind.OUTLINE, InputKind.FUNCTION) else _WHOLE_FILE)
        return self._parts[inputs]
