"""Features of the runners that change what passes. Each value is that of the runner's own command with the patch."""

import pytest

from tests.e2e.test_verdicts_state import on_toolchain, statuses, with_source

ADD = "export const add = (a, b) => a + b;\n"
TWICE = "export const twice = (n) => n * 2;\n"
SNAPSHOTS = "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\n"
SIZES = "export const SIZES = [1];\n"


@pytest.mark.parametrize(
    ("script", "status"), [("vitest", "Killed"), ("vitest --passWithNoTests", "Survived"), ("tool test", "Survived")]
)
def test_a_suite_that_a_mutant_empties_fails_unless_the_test_script_may_allow_that(workspace, script, status):
    tests = "describe('all', () => describe('sizes', () => test.each(source.SIZES)('has %i', () => {})));\n"
    project = with_source(workspace, "vitest", SIZES, tests, kept=["ArrayDeclaration"])
    project.write({"package.json": {"type": "module", "scripts": {"test": script}}})
    assert statuses(project) == {(1, "[]"): status}


def test_a_test_that_skips_itself_reaches_a_mutant(workspace):
    tests = "test('skips', (context) => { source.add(2, 3); context.skip(); });\ntest('runs', () => {});\n"
    assert statuses(with_source(workspace, "vitest", ADD, tests)) == {(1, "a - b"): "Survived"}


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_what_a_concurrent_test_runs_is_not_static(workspace, runner):
    tests = """test.concurrent('is slow', async () => {
  const early = source.add(2, 3);
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect([early, source.twice(3)]).toEqual([5, 6]);
});
test.concurrent('is quick', async () => {});
"""
    project = with_source(workspace, runner, ADD + TWICE, tests)
    assert statuses(project.configure(ignoreStatic=True)) == {(1, "a - b"): "Killed", (2, "n / 2"): "Killed"}


def test_the_configs_function_decides_which_uncaught_errors_count(workspace):
    tests = """const reject = (name) => void Promise.reject(Object.assign(new Error('late'), { name }));
test('rejects', () => {
  if (source.add(2, 3) !== 5) reject('TypeError');
  if (source.twice(3) !== 6) reject('AbortError');
});
"""
    config = "export default { test: { globals: true, onUnhandledError: (error) => error.name !== 'AbortError' } };"
    project = with_source(workspace, "vitest", ADD + TWICE, tests)
    on_toolchain(project, "stryker9-vitest4").write({"vitest.config.mjs": config})
    assert statuses(project) == {(1, "a - b"): "Killed", (2, "n / 2"): "Survived"}


def test_jest_retries_a_test_but_not_a_hook_before_all(workspace):
    tests = """jest.retryTimes(2);
let tries = 0;
beforeAll(() => expect(source.add(2, 3)).toBe(5));
test('passes in the end', () => expect(source.twice(3) === 6 || ++tries > 1).toBe(true));
"""
    project = with_source(workspace, "jest", ADD + TWICE, tests)
    assert statuses(project) == {(1, "a - b"): "Killed", (2, "n / 2"): "Survived"}


def test_jest_fails_for_a_snapshot_that_a_mutant_leaves_unused(workspace):
    tests = "test('pins', () => source.SIZES.forEach((size) => expect(size).toMatchSnapshot()));\n"
    snapshot = SNAPSHOTS + "exports[`pins 1`] = `1`;\n"
    project = with_source(workspace, "jest", SIZES, tests, kept=["ArrayDeclaration"])
    assert statuses(project.write({"test/__snapshots__/total.test.js.snap": snapshot})) == {(1, "[]"): "Killed"}


def test_the_snapshot_of_a_test_that_a_control_skips_is_not_taken_for_unused(workspace):
    tests = """const sum = source.add(2, 3);
test('adds', () => expect(sum).toBe(5));
test('pins', () => expect(1).toMatchSnapshot('one'));
"""
    snapshot = {"test/__snapshots__/total.test.js.snap": SNAPSHOTS + "exports[`pins: one 1`] = `1`;\n"}
    assert statuses(with_source(workspace, "jest", ADD, tests).write(snapshot)) == {(1, "a - b"): "Killed"}


def test_one_test_file_does_not_switch_automock_on_for_the_next(workspace):
    project = with_source(workspace, "jest", ADD, "test('adds', () => expect(source.add(2, 3)).toBe(5));\n")
    project.write({"test/total.spec.js": "test('mocks', () => void jest.enableAutomock());\n"})
    assert statuses(project) == {(1, "a - b"): "Killed"}
