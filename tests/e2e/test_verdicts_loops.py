"""A timeout is a mutant with which the tests do not end in time, and never one with which they are only slow."""

import re

import pytest

from tests.e2e.test_verdicts import TEST_FILE
from tests.e2e.test_verdicts_state import on_toolchain, statuses, with_source

LOG = "reports/mutation/.stryker-agent-reporter/run.log"
RUNNERS = [
    ("jest", "stryker9"),
    ("vitest", "stryker9"),
    ("vitest", "stryker9-vitest5"),
    pytest.param("vitest", "stryker9-vitest4", marks=pytest.mark.all_versions),
    pytest.param("jest", "jest30.0-vitest4.0", marks=pytest.mark.all_versions),
    pytest.param("vitest", "jest30.0-vitest4.0", marks=pytest.mark.all_versions),
    pytest.param("vitest", "jest29.0-vitest3.0", marks=pytest.mark.all_versions),
]
LONG_LOOPS = """\
const quick = true;
const soon = () => Date.now() + 300;
export function away(end = soon()) { let i = 1; while (i !== 0) i = quick || Date.now() > end ? 0 : i + 1; }
export function retry(end = soon()) { for (;;) { try { if (quick || Date.now() > end) return; } catch {} } }
"""
ENDED_BY_AN_ERROR = """\
const quick = true;
export function run(step) { for (;;) step(quick); }
"""
CATCHING_ONLY_ITS_OWN = """\
test('ends', () => {
  const [end, STOP] = [Date.now() + 400, {}];
  try { source.run((quick) => { if (quick || Date.now() > end) throw STOP; }); } catch (e) { if (e !== STOP) throw e; }
});
"""
ENDED_AFTER_A_WAIT = """\
const quick = true;
export async function run(step) { await null; for (;;) step(quick); }
"""
CATCHING_LATER = """\
let [running, turns] = [null, 0];
const step = (quick) => { if (quick || ++turns > 1e5) throw 'over'; };
beforeEach(() => { running = source.run(step).catch((e) => { if (e !== 'over') throw e; }); });
test('ends', () => running);
"""
SKIPPING = """\
let turns = 0;
test('skips', ({ skip }) => source.run((quick) => (quick || ++turns > 1e5) && skip()));
test('passes', () => {});
"""
ONLY_WITH_THE_MUTANT = "const quick = true;\nexport function run(step) { while (!quick) step(); }\n"
SKIPPING_LATE = "let turns = 0;\ntest('skips', (context) => source.run(() => ++turns > 1e5 && context.skip()));\n"
TIGHT_LOOP = "const quick = true;\nexport function run() { let i = 0; while (i < (quick ? 1 : 4e8)) i++; }\n"
WITHOUT_SEMICOLONS = """\
export function swap(a, b, i = 0) {
  while (i < 2) i++
  [a, b] = [b, a]
  return a
}
"""


def seconds_of_timeouts(project):
    return [float(seconds) for seconds in re.findall(r"([\d.]+) s: timeout", project.read(LOG))]


@pytest.mark.parametrize(
    ("source", "tests"),
    [
        (LONG_LOOPS, "test('ends', () => Object.values(source).forEach((loop) => loop()), 20_000);\n"),
        (ENDED_BY_AN_ERROR, CATCHING_ONLY_ITS_OWN),
        (ENDED_AFTER_A_WAIT, CATCHING_LATER),
        (ENDED_BY_AN_ERROR, SKIPPING),
        (ONLY_WITH_THE_MUTANT, SKIPPING_LATE),
        (TIGHT_LOOP, "test('ends', () => source.run(), 20_000);\n"),
    ],
    ids=[
        "by a condition",
        "by an error",
        "by a rejection",
        "by a skip",
        "by a first skip",
        "sooner than its counter allows",
    ],
)
def test_a_loop_that_is_only_long_is_no_timeout(workspace, source, tests):
    project = with_source(workspace, "vitest", source, tests, kept=["BooleanLiteral"])
    project.cli("run", "--mutators", "boolean").expect(1)
    assert [line["kind"] for line in project.lines() if line.get("original") == "true"] == ["survivor"]


@pytest.mark.parametrize(("runner", "toolchain"), RUNNERS)
def test_the_switches_of_other_mutants_do_not_make_a_timeout_and_an_endless_loop_is_not_waited_for(
    workspace, runner, toolchain
):
    """The first line's mutant takes under a second by itself, and minutes among the second line's switches."""
    source = f"""const quick = true;
export function hot() {{ for (let i = 0, n = quick ? 1 : 3e7; i < n; i++) void ({"1 * " * 60}1); }}
export function fill(list) {{ for (let i = 0; i < 2; i++) list[0] = i; return list; }}
"""
    tests = """test('ends', () => source.hot(), 90_000);
test('fills', () => expect(source.fill([])).toEqual([1]), 90_000);
"""
    project = on_toolchain(with_source(workspace, runner, source, tests, kept=["BooleanLiteral"]), toolchain)
    found = statuses(project.configure(timeoutMS=20_000))
    expected = {(1, "false"): "Survived", (2, "i--"): "Timeout", (3, "i--"): "Timeout", (3, "false"): "Killed"}
    assert {mutant: found[mutant] for mutant in expected} == expected
    assert max(seconds_of_timeouts(project)) < 20


def test_a_loop_that_cannot_be_proved_endless_gets_all_its_time(workspace):
    source = "export function drain(list) {\n  while (JSON.stringify(list) !== '[]')\n    { list.pop(); }\n}\n"
    project = with_source(workspace, "jest", source, "test('ends', () => source.drain([1]));\n")
    project.configure(timeoutMS=1000).cli("run", "--mutators", "block").expect(1)
    assert [seconds > 1 for seconds in seconds_of_timeouts(project)] == [True]


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_tight_loop_is_judged_without_its_counter_and_beside_other_trials(workspace, runner):
    """Both mutants make more turns than a counter may count. Only the second never ends."""
    source = """const quick = true;
const ends = true;
export function spin() { for (let i = 0, n = quick ? 1 : 2e8; i < n; i++); }
export function wait(isOver = () => ends) { while (!isOver()); }
"""
    tests = "test('spins', () => source.spin());\ntest('waits', () => source.wait());\n"
    project = with_source(workspace, runner, source, tests, ["BooleanLiteral"]).configure(timeoutMS=2000)
    found = statuses(project)
    assert (found[1, "false"], found[2, "false"]) == ("Survived", "Timeout")
    assert "with its patch" not in project.read(LOG)


def test_a_test_with_a_stopwatch_does_not_kill_by_the_time_that_the_switches_take(workspace):
    source = f"""const quick = true;
const deep = (n) => n ? (void ({"1 * " * 40}1), deep(n >> 1), deep(n >> 1)) : 0;
export const run = () => deep(quick ? 1 : 4e5);
"""
    tests = "test('is quick', () => { const end = Date.now() + 250; source.run(); assert(Date.now() < end); });\n"
    assert statuses(with_source(workspace, "vitest", source, tests, ["BooleanLiteral"]))[1, "false"] == "Survived"


@pytest.mark.all_versions
def test_the_switches_make_no_timeout_in_a_child_process_either(workspace):
    source = f"""const quick = true;
for (let i = 0, n = quick ? 1 : 5e7; i < n; i++) void ({"1 * " * 20}1);
"""
    tests = """import { execFileSync } from 'node:child_process';
test('ends', () => execFileSync('node', ['src/total.js']), 90_000);
"""
    project = with_source(workspace, "vitest", source, tests, ["BooleanLiteral"]).write({TEST_FILE: tests})
    project.configure(timeoutMS=1000).cli("run", "--mutators", "boolean,arithmetic").expect(1)
    assert [line["kind"] for line in project.lines() if line.get("original") == "true"] == ["survivor"]


def test_the_counter_leaves_the_line_after_a_loop_outside_it(workspace):
    tests = "test('swaps', () => expect(source.swap(1, 2)).toBe(2));\n"
    project = with_source(workspace, "vitest", WITHOUT_SEMICOLONS, tests)
    project.cli("run", "--mutators", "block").expect(0)


def test_a_long_chain_of_conditions_is_instrumented(workspace):
    chain = " else ".join(f"if (n === {number}) n = 0;" for number in range(600))
    source = f"export function run(n) {{ {chain} for (let i = 0; i < 2; i++) n++; return n; }}\n"
    project = with_source(workspace, "vitest", source, "test('runs', () => expect(source.run(5)).toBe(2));\n")
    project.cli("run", "--mutators", "block").expect(0)
