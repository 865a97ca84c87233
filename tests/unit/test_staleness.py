"""Whether a result is still valid, and that the gate's cure selects what it finds wanting."""

import pytest

from py_reporter.project.project import Project
from py_reporter.report.results import results_of
from py_reporter.tracking.staleness import Reason, Staleness
from tests.support.gated import FILE, NEW_LINE, OLD_LINE, TEST_FILE, TESTS, new, old, source
from tests.support.measured import Measured

WEAKENED = {TEST_FILE: TESTS.replace("toBe(1)", "toBeDefined()")}
CASES = {
    "nothing changed": (new("Killed"), {}, None, None),
    "other line ends": (new("Killed"), {FILE: source(OLD_LINE, NEW_LINE).replace("\n", "\r\n")}, None, None),
    "a test was added": (new("Killed"), {TEST_FILE: TESTS + "test('more', () => {});\n"}, None, None),
    "a survivor's test changed": (new(), WEAKENED, None, None),
    "the source changed": (new("Killed"), {FILE: source(NEW_LINE)}, Reason.SOURCE_CHANGED, None),
    "the killing test changed": (new("Killed"), WEAKENED, None, Reason.TESTS_CHANGED),
    "the test behind a timeout changed": (new("Timeout"), WEAKENED, None, Reason.TESTS_CHANGED),
    "pending": (new("Pending"), {}, None, Reason.PENDING),
    "no test ran": (new(testsCompleted=0), {}, None, Reason.UNVERIFIED),
    "an unknown status": (new("Odd"), {}, None, Reason.UNKNOWN_STATUS),
}


@pytest.mark.parametrize(("mutant", "edits", "of_file", "of_result"), CASES.values(), ids=CASES.keys())
def test_what_the_gate_doubts_in_a_saved_report(tmp_path, mutant, edits, of_file, of_result):
    project = Measured(tmp_path)
    report = project.report(mutant)
    project.write(edits)
    staleness, [result] = Staleness(report, Project(tmp_path)), results_of(report, FILE)
    assert (staleness.of_file(FILE), staleness.of_result(result)) == (of_file, of_result)
    is_stale = bool(of_file or of_result)
    assert (result.id in staleness.valid_results(FILE)) != is_stale
    assert staleness.has_stale(FILE)  # A saved report does not say what its results depended on.
    assert [doubt.cure for doubt in project.verdict(report).doubts] == ["stryker-agent-reporter run --stale"] * is_stale


def test_a_file_that_mutate_selects_must_be_in_the_report(tmp_path):
    project = Measured(tmp_path)
    report = project.report(old())
    project.write({"src/b.js": "export const b = (n) => n > 1;\n"})
    staleness = Staleness(report, Project(tmp_path))
    assert (staleness.of_file("src/b.js"), staleness.selected("src/b.js")) == (Reason.FILE_MISSING, True)
    [doubt] = project.verdict(report, changes=project.changes("src/b.js", 1)).doubts
    assert doubt.cure == "stryker-agent-reporter run --stale --since main"


def test_without_a_checkout_nothing_can_be_stale(tmp_path):
    report = Measured(tmp_path / "there").report(old())
    assert len(Staleness(report, Project(tmp_path / "elsewhere")).valid_results(FILE)) == 1


def test_a_baselines_kills_are_stale_only_behind_a_weakened_test(tmp_path):
    project = Measured(tmp_path)
    baseline = project.report(old(), new())

    def stale_kills(tests):
        project.write({TEST_FILE: tests})
        return Staleness(baseline, Project(tmp_path), project.changes(TEST_FILE, 5)).kills_in_doubt()

    assert stale_kills(TESTS + "test('more', () => {});\n") == {}
    assert stale_kills(WEAKENED[TEST_FILE]) == {FILE: {results_of(baseline, FILE)[0].id: [TEST_FILE]}}
