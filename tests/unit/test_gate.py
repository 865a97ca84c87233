"""The gate's decisions."""

from fractions import Fraction

import pytest

from tests.support.gated import FILE, TEST_FILE, TESTS, new, old
from tests.support.measured import Measured


@pytest.fixture
def project(tmp_path):
    return Measured(tmp_path)


@pytest.mark.parametrize(
    ("status", "code", "reason"),
    [
        ("Killed", 0, "the tests detect all 2 mutants."),
        ("Timeout", 0, "the tests detect all 2 mutants; 1 detected only by a timeout."),
        ("Ignored", 0, "the tests detect the 1 mutant, beside 1 ignored, accepted or invalid."),
        ("CompileError", 0, "the tests detect the 1 mutant, beside 1 ignored, accepted or invalid."),
        ("Survived", 1, "1 undetected mutant (1 survived, 0 not covered)."),
        ("NoCoverage", 1, "1 undetected mutant (0 survived, 1 not covered)."),
        ("Pending", 3, "1 file cannot be judged."),
        ("Skipped", 3, "1 file cannot be judged."),
    ],
)
def test_each_status_has_its_verdict(project, status, code, reason):
    verdict = project.verdict(project.report(old(), new(status)))
    assert (verdict.exit_code, verdict.reason) == (code, reason)


def test_not_measured_outranks_a_gap(project):
    assert project.verdict(project.report(old("Pending"), new())).exit_code == 3


def test_runtime_errors_alone_prove_nothing(project):
    [doubt] = project.verdict(project.report(old("RuntimeError"), new("RuntimeError"))).doubts
    assert doubt.cure == "stryker-agent-reporter run --file src/a.js"


@pytest.mark.parametrize(("line", "code"), [(2, 0), (3, 1)])
def test_with_changes_only_the_changed_lines_are_judged(project, line, code):
    verdict = project.verdict(project.report(old(), new()), changes=project.changes(FILE, line))
    assert (verdict.exit_code, verdict.judged) == (code, 1)


@pytest.mark.parametrize(("minimum", "code"), [(50, 0), (51, 1)])
def test_a_score_at_the_minimum_passes(project, minimum, code):
    assert project.verdict(project.report(old(), new()), min_score=Fraction(minimum)).exit_code == code


def test_an_old_gap_passes_and_a_fixed_one_is_listed(project):
    verdict = project.verdict(project.report(old(), new()), baseline=project.report(old("Survived"), new()))
    assert (verdict.exit_code, [line.replacement for line in verdict.fixed]) == (0, ["a >= 1"])


def test_a_lost_kill_fails_whatever_the_score(project):
    baseline = project.report(old(), new("Killed"))
    verdict = project.verdict(project.report(old(), new()), baseline=baseline, min_score=Fraction(0))
    assert (verdict.exit_code, [gap.was_killed_by for gap in verdict.failing]) == (1, [[TEST_FILE]])


def test_an_old_gap_that_is_now_ignored_is_silenced_and_not_fixed(project):
    verdict = project.verdict(project.report(old(), new("Ignored")), baseline=project.report(old(), new()))
    assert ([each.how for each in verdict.silenced], verdict.fixed) == (["ignored"], [])


def test_off_the_changed_lines_a_lost_kill_fails_only_if_its_test_changed(project):
    baseline = project.report(old(), new("Killed"))
    drifted = project.verdict(project.report(old(), new()), baseline=baseline, changes=project.changes(FILE, 2))
    project.write({TEST_FILE: TESTS.replace("toBe(1)", "toBeDefined()")})
    weakened = project.verdict(project.report(old(), new()), baseline=baseline, changes=project.changes(TEST_FILE, 5))
    assert (drifted.exit_code, len(drifted.drifted), weakened.exit_code) == (0, 1, 1)
