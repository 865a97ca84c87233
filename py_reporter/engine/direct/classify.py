"""From what was tried on a mutant to its result."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from py_reporter.engine.direct.dry_run import Suite
from py_reporter.engine.direct.messages import OUTSIDE_TESTS
from py_reporter.engine.direct.plan import Case
from py_reporter.inputs import Reaching
from py_reporter.model import MutantResult, Status, TestId

_STATIC_REASON = 'Static mutant (and "ignoreStatic" was enabled)'


def result_of(case: Case, reaching: Sequence[Suite], is_ignored: bool = False) -> MutantResult:
    """`reaching` are the test files whose dry run reached the mutant."""
    covered_by = frozenset(test for suite in reaching for test in suite.covered_by(case.site))
    static = case.runs_in_set_up or any(OUTSIDE_TESTS in suite.covering.get(case.site, ()) for suite in reaching)
    result = MutantResult(case.mutant, Status.SURVIVED, covered_by, static=static)
    killers = [suite.test_id(failure) for suite, found in case.detections.items() for failure in found.failures]
    if killers:
        return replace(result, status=Status.KILLED, killed_by=tuple(dict.fromkeys(killers)))
    if case.detections:
        return replace(result, status=Status.TIMEOUT)
    if is_ignored:
        return replace(result, status=Status.IGNORED, reason=_STATIC_REASON)
    return result if case.tried or reaching or case.kept_reaching else replace(result, status=Status.NO_COVERAGE)


def reaching_files(case: Case, reaching: Sequence[Suite]) -> list[Reaching]:
    tests: dict[str, set[TestId]] = defaultdict(set)
    for suite in reaching:
        tests[suite.file].update(suite.covered_by(case.site))
    kept = [each for each in case.kept_reaching if each.file not in tests]
    return sorted([*kept, *(Reaching(file, len(covering)) for file, covering in tests.items())])


def may_reach(suite: Suite, case: Case, text: str) -> bool:
    """Whether a failing test file, with this text, could have got to a mutant if it had passed."""
    if case.load_site in suite.covering or case.site in suite.covering:
        return True
    stem = posixpath.splitext(posixpath.basename(case.mutant.id.file))[0]
    # A file that does not load shows nothing of what it would import.
    return not suite.seen and bool(re.search(rf"""["'/]{re.escape(stem)}(\.\w+)?["']""", text))
