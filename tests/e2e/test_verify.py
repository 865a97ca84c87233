import os
import signal

import pytest

from tests.support.command import COMMAND, wait_until
from tests.support.shop import BOUNDARY, BOUNDARY_TEST, SOURCE, TEST_FILE, make_shop
from tests.support.workspace import REPORT, Workspace

FILE = "src/shop.js"
GUEST_TEST = "\nit('has a guest', () => assert.equal(label(), 'guest'));\n"


def outcomes(done):
    assert not any(line.get("throughStryker") for line in done.lines), done.err
    return [line["verdict"] for line in done.lines]


def test_says_which_test_killed_it_and_keeps_all_other_results(shop):
    key, others = shop.key(BOUNDARY), shop.lines("noCoverage")
    assert shop.cli("verify", key[:5]).expect(1).out == f"{key} src/shop.js:4 still alive # total was 500, 0; try 100\n"
    shop.append(TEST_FILE, BOUNDARY_TEST)
    killed = f"{key} src/shop.js:4 killed by {TEST_FILE} > is not large at the limit\n"
    assert shop.cli("verify", key).expect(0).out == killed
    assert (shop.lines("survivor", "noCoverage"), shop.lines()[-1]["killed"]) == (others, 8)
    assert shop.cli("verify", key).expect(0).out == killed
    shop.replace(TEST_FILE, BOUNDARY_TEST, "")
    shop.cli("gate").expect(3)


def test_an_uncovered_mutant_becomes_a_survivor_and_then_is_killed_by_a_new_file(shop):
    key = shop.key('""')
    assert outcomes(shop.cli("verify", key, "--json").expect(1)) == ["noCoverage"]
    header = "import { expect, it } from 'vitest';\nimport { label } from '../src/shop.js';\n"
    shop.write({"test/other.test.js": header + "it('runs', () => { label(); });\n"})
    assert outcomes(shop.cli("verify", key, "--json").expect(1)) == ["survived"]
    [line] = [line for line in shop.lines("survivor") if line["key"] == key]
    assert line["tests"]["files"] == [{"file": "test/other.test.js", "count": 1, "names": ["runs"]}]
    shop.write({"test/third.test.js": header + "it('checks', () => expect(label()).toBe('guest'));\n"})
    shop.write({"test/unrelated.test.js": "import { it } from 'vitest';\nit('is newest', () => {});\n"})
    assert outcomes(shop.cli("verify", key, "--json").expect(0)) == ["killed"]


def test_an_unchanged_test_can_kill_through_a_changed_fixture(shop):
    shop.write({"test/sizes.json": "[0]"})
    shop.append(TEST_FILE, "import sizes from './sizes.json';\nit('small', () => assert(!sizes.some(isLarge)));\n")
    shop.cli("run").expect(1)
    shop.write({"test/sizes.json": "[0, 100]"}).cli("verify", shop.key(BOUNDARY)).expect(0)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("it('is wrong', () => assert.equal(isLarge(100), true, 'my own words'));", "is wrong: my own words"),
        ("it('has a typo', () => {", "syntax"),
        ("import { expect } from 'vitest';\nit('pins', () => expect(isLarge(100)).toMatchSnapshot());", "Snapshot"),
    ],
    ids=["fails", "does not parse", "has no snapshot"],
)
def test_a_test_that_fails_without_the_mutant_is_broken_and_no_kill(shop, test, message):
    shop.append(TEST_FILE, test)
    before, report = shop.snapshot(), shop.lines("survivor")
    done = shop.cli("verify", shop.key(BOUNDARY)).expect(3)
    assert ("broken test" in done.out, message in done.out, done.err.count(TEST_FILE)) == (True, True, 1)
    assert (shop.snapshot(), shop.lines("survivor")) == (before, report)


def test_named_tests_can_prove_a_kill_but_not_a_survival(shop):
    shop.write({"test/idle.test.js": "import { it } from 'vitest';\nit('idles', () => {});\n"})
    assert outcomes(shop.cli("verify", shop.key(BOUNDARY), "--test", "test/idle.test.js", "--json").expect(3)) == [
        "unmeasured"
    ]
    assert "--test" in shop.cli("verify", "--test", "test/none.js").expect(2).err
    shop.append(TEST_FILE, BOUNDARY_TEST)
    shop.cli("verify", shop.key(BOUNDARY), "--test", TEST_FILE).expect(0)


def test_after_a_source_edit_the_key_is_looked_for_again_and_nothing_old_looks_fresh(shop):
    keys = shop.key(BOUNDARY), shop.key('""'), shop.key("2 / 50")
    edited = SOURCE.replace("2 * 50", "100").replace(
        "  return name", "  // Stryker disable next-line all: later\n  return name"
    )
    shop.write({FILE: "// moved\n" + edited}).append(TEST_FILE, BOUNDARY_TEST)
    done = shop.cli("verify", *keys, "--json").expect(3)
    assert (outcomes(done), done.lines[0]["line"]) == (["killed", "silenced", "gone"], 5)
    shop.cli("gate").expect(3)
    shop.cli("run", "--stale").expect(0)
    shop.cli("gate").expect(0)


def test_it_says_which_kills_a_gutted_test_has_lost(shop):
    shop.replace(TEST_FILE, "    assert.equal(isLarge(0), false);\n", "")
    shop.append(TEST_FILE, GUEST_TEST)
    assert "at src/shop.js:4 is no longer detected" in shop.cli("verify", shop.key('""')).expect(0).err
    assert "true" in [line["replacement"] for line in shop.cli("gate").expect(1).kind("survivor")]


def test_several_at_once_lose_no_result(shop):
    shop.append(TEST_FILE, BOUNDARY_TEST + GUEST_TEST)
    running = [shop.start(COMMAND, "verify", line["key"]) for line in shop.lines("survivor", "noCoverage")]
    assert [process.wait(200) for process in running] == [0, 0, 0]
    assert shop.cli("gate").expect(0).lines[-1]["killed"] == 9


def test_reads_a_saved_report_when_there_is_no_agent_jsonl(shop):
    key = shop.key(BOUNDARY)
    (shop.root / REPORT).unlink()
    shop.append(TEST_FILE, BOUNDARY_TEST)
    saved = shop.read("reports/mutation/mutation.json")
    shop.cli("verify", key, "--report", "reports/mutation/mutation.json").expect(0)
    assert (shop.read("reports/mutation/mutation.json"), (shop.root / REPORT).exists()) == (saved, False)
    shop.cli("verify", key).expect(0)
    assert shop.lines()[-1]["killed"] == 7
    assert "no mutant has the key" in shop.cli("verify", "nothing").expect(2).err


RISKY = """\
import { rmSync } from 'node:fs';

export const clean = () => rmSync(process.cwd() + '/' + 'tmp', { recursive: true, force: true });
export const pattern = new RegExp('(' + ')');
export function countdown(n) {
  while (n > 0) n--;
  return n;
}
"""
RISKY_TESTS = """\
import { expect, it } from 'vitest';
import { clean, countdown } from '../src/risky.js';

it('cleans', () => clean());
it('counts', () => expect(countdown(3)).toBe(0));
"""


def risky(shop):
    """Adds mutants as uncovered ones, without Stryker running them, and then the tests that reach them."""
    shop.write({"src/risky.js": RISKY}).cli("run", "--file", "src/risky.js").expect(1)
    return shop.write({"test/risky.test.js": RISKY_TESTS})


def test_wrong_code_harms_neither_the_project_nor_the_next_mutant(shop):
    before = risky(shop).snapshot()
    keys = shop.key('""', "'tmp'"), shop.key("n++"), shop.key('""', "')'"), shop.key(BOUNDARY), shop.key("n >= 0")
    assert outcomes(shop.cli("verify", *keys, "--json").expect(1)) == [
        "survived",
        "timeout",
        "killed",
        "survived",
        "killed",
    ]
    assert shop.snapshot() == before


@pytest.mark.parametrize("runner", ["vitest", "mocha"])
def test_sigkill_leaves_no_process_and_no_file(shop, runner):
    risky(shop).configure(timeoutMS=600_000, testRunner=runner)
    shop.write({"test/risky.test.js": RISKY_TESTS + "it('waits', () => new Promise((r) => setTimeout(r, 1500)));\n"})
    if runner == "mocha":
        for file in ("test/risky.test.js", TEST_FILE):
            shop.write(
                {
                    file: "\n".join(
                        row for row in shop.read(file).split("\n") if "'vitest'" not in row and "expect" not in row
                    )
                }
            )
    before, report = shop.commit().snapshot(), shop.read(REPORT)
    verifying = shop.start(COMMAND, "verify", shop.key("n++"))
    log = shop.root / "reports/mutation/.stryker-agent-reporter/verify.log"
    if runner == "vitest":  # The endless mutant comes next.
        wait_until(lambda: log.exists() and "dry run of" in log.read_text())
    else:
        wait_until(lambda: len(shop.processes()) >= 4)
    os.kill(verifying.pid, signal.SIGKILL)
    verifying.wait()
    wait_until(lambda: not shop.processes(), 30)
    assert (shop.snapshot(), shop.read(REPORT), shop.git("status", "--porcelain")) == (before, report, "")


def test_vitest_projects_and_a_config_above_the_package(tmp_path):
    root = Workspace(tmp_path / "repository").use("stryker9").write({"tsconfig.base.json": {}})
    root.write({"configs/shared.json": {"extends": "../tsconfig.base"}})
    package = make_shop(Workspace(root.root / "packages/shop", root.root))
    (package.root / "node_modules").unlink()
    package.write(
        {
            "tsconfig.json": {"extends": "../../configs/shared.json"},
            "test/typed.test.ts": "import { it } from 'vitest';\nit('has types', () => {});",
            "vitest.config.js": "export default { test: { projects: [{ test: { name: 'unit' } }] } };",
        }
    )
    package.cli("run").expect(1)
    package.append("test/typed.test.ts", "\n")
    assert outcomes(package.cli("verify", package.key(BOUNDARY), "--json")) == ["survived"]
    package.append(TEST_FILE, BOUNDARY_TEST)
    assert outcomes(root.cli("verify", package.key(BOUNDARY), "--report", f"packages/shop/{REPORT}", "--json")) == [
        "killed"
    ]


def test_a_build_command_runs_outside_the_project(shop):
    shop.write({"build.cjs": "require('fs').writeFileSync('built', '')"})
    shop.configure(buildCommand="node build.cjs").append(TEST_FILE, BOUNDARY_TEST)
    before = shop.snapshot()
    assert (outcomes(shop.cli("verify", shop.key(BOUNDARY), "--json")), shop.snapshot()) == (["killed"], before)


def test_files_that_unmutated_code_writes_never_make_a_false_kill(shop):
    setup = "import fs from 'node:fs';\nexport default () => fs.writeFileSync('made.txt', '');"
    shop.write({"setup.js": setup, "vitest.config.js": "export default { test: { globalSetup: 'setup.js' } };"})
    shop.append(TEST_FILE, "import fs from 'node:fs';\nit('reads', () => fs.readFileSync('made.txt'));\n")
    assert outcomes(shop.cli("verify", shop.key(BOUNDARY), shop.key("2 / 50"), "--json")) == ["survived"] * 2
    shop.append(TEST_FILE, "it('passes only once', () => fs.mkdirSync('once'));\n")
    assert outcomes(shop.cli("verify", shop.key(BOUNDARY), "--json")) == ["survived"]


def test_code_that_only_a_computed_path_loads_is_not_called_uncovered(workspace):
    shop = make_shop(workspace, runner="jest").write({"src/plugin.js": "module.exports = (a) => a + 1;"})
    shop.write({"test/loader.test.js": "it('loads', () => { require('../src/' + 'plugin')(1); });"})
    shop.cli("run", "--file", "src/plugin.js").expect(1)
    assert len(shop.lines("survivor")) == 2
    shop.replace(
        "test/loader.test.js", "require('../src/' + 'plugin')(1)", "expect(require('../src/' + 'plugin')(1)).toBe(2)"
    )
    shop.write({"src/plugin.js": "// moved\n" + shop.read("src/plugin.js")}).append(TEST_FILE, "\n")
    assert outcomes(shop.cli("verify", "--json")) == ["killed", "killed"]


@pytest.mark.parametrize("command", ["verify", "run --stale"])
def test_an_unchanged_test_can_kill_through_a_changed_source_file(shop, command):
    header = "import { expect, it } from 'vitest';\nimport { greet } from '../src/greet.js';\n"
    shop.write({"src/greet.js": "export const greet = () => 'guest';"})
    shop.write({"test/greet.test.js": header + "it('greets', () => expect(greet()).toBe('guest'));"}).cli("run").expect(
        1
    )
    shop.write({"src/greet.js": "import { label } from './shop.js';\nexport const greet = () => label();"})
    shop.cli(*command.split()).expect(1)
    assert shop.lines("noCoverage") == []
    assert '""' not in [line["replacement"] for line in shop.lines("survivor")]


def test_spies_on_fs_neither_hide_the_probes_nor_see_them(shop):
    shop.append(
        TEST_FILE,
        """
import fs from 'node:fs';
import { vi } from 'vitest';
it('spies', () => {
  const spies = ['appendFileSync', 'writeFileSync', 'openSync'].map((name) => vi.spyOn(fs, name).mockReturnValue(1));
  assert.equal(label(), 'guest');
  assert(spies.every((spy) => spy.mock.calls.length === 0));
  assert.equal(process.env.STRYKER_MUTATOR_WORKER, '0');
  vi.restoreAllMocks();
});
""",
    )
    assert outcomes(shop.cli("verify", shop.key('""'), "--json")) == ["killed"]


def test_with_a_checker_a_changed_source_is_checked_again(shop):
    checker = (
        "const check = (all) => Object.fromEntries(all.map((m) => [m.id, { status: 'compileError', reason: 'no' }]));"
        "export const strykerPlugins = [{ kind: 'Checker', name: 'no', factory: () => ({ init() {}, check }) }];"
    )
    shop.write({"checker.mjs": checker})
    shop.configure(checkers=["no"], appendPlugins=["./checker.mjs"]).append(FILE, "// changed\n")
    assert "could not tell: CompileError" in shop.cli("verify", shop.key(BOUNDARY)).expect(3).out
