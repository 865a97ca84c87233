"""A result is stale just when something that it depended on has changed, and `run --stale` tests just that."""

import re
import shutil

import pytest

from tests.support import cart
from tests.support.cart import FIXTURE, FORMAT, FORMAT_TESTS, HELPER, PRICE, PRICE_TESTS, RATE, SET_UP, SNAPSHOT
from tests.support.shop import make_shop
from tests.support.walk import walk
from tests.support.workspace import REPORT, Workspace

LOG = "reports/mutation/.stryker-agent-reporter/run.log"
BASELINE = "reports/baseline.jsonl"
WITH_BASELINE = ("--since", "main", "--baseline", BASELINE)
NEW_TEST = "\ntest('adds again', () => {\n  expect(total(1, 1)).toBe(2);\n});\n"
EMPTY_HELPER = (HELPER, "expect(actual).toBe(expected);", "")


@pytest.fixture(scope="module")
def _measured(tmp_path_factory):
    made = {}

    def measured(runner):
        if runner not in made:
            made[runner] = cart.make_cart(Workspace(tmp_path_factory.mktemp("cart") / "project"), runner).branch()
            made[runner].cli("run").expect(0)
            made[runner].write({BASELINE: made[runner].read(REPORT)})
        return made[runner]

    return measured


@pytest.fixture(params=["vitest", "jest"])
def runner(request):
    return request.param


@pytest.fixture
def measured(_measured, tmp_path):
    """A copy of the cart after a whole run, on a branch, and in another folder than that run's."""

    def copy(runner="vitest"):
        shutil.copytree(_measured(runner).root, tmp_path / "project", symlinks=True)
        return Workspace(tmp_path / "project")

    return copy


def files_run(project):
    return set(re.findall(r"(?:dry run of|with) (test/[\w.]+),", project.read(LOG)))


MATTERS = {
    "a helper": (*EMPTY_HELPER, HELPER),
    "a fixture": (FIXTURE, "3, 6", "0, 0", FIXTURE),
    "a snapshot": (SNAPSHOT, "`4`", "`0`", SNAPSHOT),
    "a set-up file": (SET_UP, "4", "0", SET_UP),
    "a source outside mutate": (RATE, "2", "1", RATE),
    "the lock file": ("package-lock.json", "{}", "[]", "package-lock.json"),
    "an option": ("stryker.config.json", '"reporters"', '"timeoutMS": 1, "reporters"', "stryker.config.json"),
    "an option of a test": (PRICE_TESTS, "'adds', ", "'adds', { skip: true }, ", PRICE_TESTS),
    "a line in a test": (PRICE_TESTS, "  same(", "  same = () => {};\n  same(", PRICE_TESTS),
    "a test before the old ones": (PRICE_TESTS, "\ntest('adds'", NEW_TEST + "test('adds'", PRICE_TESTS),
    "a directive": (PRICE_TESTS, "import", "// @vitest-environment jsdom\nimport", PRICE_TESTS),
}


def test_the_gate_names_each_kind_of_changed_input(measured, runner):
    project = measured(runner)
    for what, (file, old, new, named) in MATTERS.items():
        project.replace(file, old, new)
        reasons = [line["reason"] for line in project.cli("gate").expect(3).kind("stale")]
        assert reasons and all(reason.endswith(f"changed since: {named}") for reason in reasons), what
        project.git("checkout", "-q", ".")
    for files in [
        cart.runner_config(runner, [FORMAT_TESTS]),
        {"src/rate.ts": "export const rate = () => 1;"},
        {"__mocks__/fs.js": ""},
        {"test/hook.js": "beforeEach(() => {});", PRICE_TESTS: "import './hook.js';\n" + project.read(PRICE_TESTS)},
    ]:
        project.write(files).cli("gate").expect(3)
        project.git("stash", "-qu")
    project.cli("gate").expect(0)


def test_what_cannot_matter_is_free(measured, runner):
    project = measured(runner).write({"README.md": "More.\n", "notes/todo.txt": "", "tools/unused.js": "go();\n"})
    project.replace(HELPER, "export", "/** Compares. */\nexport")
    project.replace(RATE, "return 2;", "return (2)")
    project.replace(PRICE, "'./rate.js';", '"./rate.js"\n// Prices.')
    project.replace(PRICE, "a + b", "a +\n    b")
    project.replace(FORMAT_TESTS, "'halves'", '"halves"')
    project.replace(PRICE_TESTS, "import { rate }", "import { half } from '../src/format.js';\nimport { rate }")
    project.append(PRICE_TESTS, NEW_TEST.replace("total(1, 1)", "half(4)"))
    project.append(SNAPSHOT, "\nexports[`more 1`] = `1`;\n")
    project.replace("package.json", "\n  ", " ")
    project.configure(reporters=["dots"], concurrency=2).cli("gate").expect(0)
    gate = project.cli("gate", "--since", "main").expect(0)
    assert gate.lines[-1]["reason"] == "the tests detect all 2 mutants on the changed lines."


@pytest.mark.parametrize(
    ("runner", "edit"), [("vitest", "a helper"), ("jest", "a fixture"), ("vitest", "a source outside mutate")]
)
def test_a_lost_kill_fails_after_the_cure_and_in_a_fresh_checkout(measured, runner, edit):
    project = measured(runner)
    project.replace(*MATTERS[edit][:3])
    project.cli("gate", *WITH_BASELINE).expect(3)
    project.cli("run", "--stale").expect(1)
    assert files_run(project) == {PRICE_TESTS}
    (project.root / REPORT).unlink()
    said = project.cli("run", *WITH_BASELINE).expect(1).out
    assert f"used to be killed by {PRICE_TESTS}, before {MATTERS[edit][0]} changed" in said


def test_only_the_test_files_that_ran_an_edited_function_run_again(measured, runner):
    project = measured(runner)
    project.replace(PRICE, "export function total", "// Adds.\nexport function total")
    project.replace(FORMAT, "amount / 2", "(amount / 2)")
    project.cli("run", "--stale").expect(0)
    assert files_run(project) == set()
    project.replace(PRICE, "amount * 2", "amount > 0 ? amount * 2 : 0")
    project.cli("run", "--stale").expect(1)
    assert files_run(project) == {PRICE_TESTS}
    assert len(re.findall(r" with test/", project.read(LOG))) == 6
    project.write(
        {"test/new.test.js": "import { twice } from '../src/index.js';\ntest('', () => expect(twice(-1)).toBe(0));"}
    )
    assert "may now detect" in project.cli("gate").expect(3).err
    project.cli("run", "--stale").expect(1)
    assert files_run(project) == {"test/new.test.js"}
    renewed = project.lines("survivor", "summary")
    project.cli("run").expect(1)
    assert renewed == project.lines("survivor", "summary")


def test_verify_also_renews_the_kills_that_an_edited_test_puts_in_doubt(measured):
    project = measured()
    project.append(PRICE, "export const less = (a) => a - 1;\n")
    project.cli("run", "--stale").expect(1)
    project.replace(PRICE_TESTS, "fee, ", "fee, less, ")
    project.replace(PRICE_TESTS, "  same(", "  same(less(3), 2);\n  same(")
    project.cli("gate").expect(3)
    assert "is detected now, too" in project.cli("verify", project.key("a + 1")).expect(0).err
    project.cli("gate").expect(0)


def test_a_failing_test_keeps_the_old_pass_from_coming_back(measured):
    project = measured()
    project.append(PRICE_TESTS, NEW_TEST.replace("toBe(2)", "toBe(3)"))
    project.cli("run", "--stale").expect(3)
    assert f"failed without any mutant, in {PRICE_TESTS}" in project.cli("gate").expect(3).err
    project.cli("run").expect(3)
    project.cli("run", "--stale").expect(3)


def test_a_kill_depends_on_the_code_that_only_its_mutant_enters(workspace):
    source = "import { rate } from './rate.js';\nexport const fee = (free) => (free ? 0 : rate());\n"
    tests = "import { fee } from '../src/price.js';\ntest('is free', () => expect(fee(!0)).toBe(0));\n"
    project = cart.make_cart(workspace, mutate=[PRICE]).write({PRICE: source.replace("free ?", "free > 0 ?")})
    project.write({PRICE_TESTS: tests}).cli("run", "--mutators", "conditionals")
    project.replace(RATE, "2", "0")
    assert f"changed since: {RATE}" in project.cli("gate").expect(3).err


def test_a_test_that_starts_a_process_depends_on_all_that_could_matter(workspace):
    project = cart.make_cart(workspace).write({"data/limit.txt": "1"})
    project.replace(
        FORMAT_TESTS, "  expect(", "  require('node:child_process').execSync('cat data/limit.txt');\n  expect("
    )
    project.cli("run").expect(0)
    project.write({"README.md": "More."}).cli("gate").expect(0)
    stale = project.write({"data/limit.txt": "2"}).cli("gate").expect(3).kind("stale")
    assert [line["file"] for line in stale] == [FORMAT]


def test_a_file_that_is_edited_during_the_run_is_stale(workspace):
    project = cart.make_cart(workspace, disableTypeChecks=False)
    edit = f"require('node:fs').writeFileSync(process.env.TEST_WORKSPACE + '/{HELPER}', 'export const same = () => 0');"
    project.write({SET_UP: project.read(SET_UP) + edit}).cli("run").expect(3)


def test_strykers_own_results_depend_on_all_that_could_matter_and_a_replay_is_none(workspace):
    project = cart.make_cart(workspace, "jest", incremental=True)
    namesake = "import '../src/format.js';\ntest('halves', () => {});\n"
    project.write({"test/namesake.test.js": namesake, "test/other.test.js": "test('other', () => {});\n"})
    project.cli("init").expect(0)
    project.execute(*project.stryker).expect(0)
    project.branch().append(PRICE_TESTS, NEW_TEST)
    project.write({"README.md": "More.", "test/other.test.js": "test('else', () => {});\n"}).cli("gate").expect(0)
    for file in (FORMAT_TESTS, "test/namesake.test.js"):
        (project.root / file).unlink()
        project.cli("gate").expect(3)
        project.git("checkout", "-q", ".")
    project.replace(*EMPTY_HELPER)
    assert f"changed since: {HELPER}" in project.cli("gate").expect(3).err
    project.execute(*project.stryker).expect(0)
    assert "may only have replayed" in project.cli("gate").expect(3).err
    project.cli("run", "--stale").expect(1)


def test_the_gate_needs_neither_the_packages_nor_the_line_ends_of_the_run(measured):
    project = measured()
    (project.root / "node_modules").unlink()
    project.write({file: data.replace(b"\n", b"\r\n") for file, data in project.snapshot().items() if file[0] != "."})
    project.cli("gate").expect(0)
    project.write({"node_modules/vitest/package.json": {"version": "1.0.0"}})
    assert "node_modules/vitest/package.json" in project.cli("gate").expect(3).err


def test_inputs_that_no_plain_import_shows(workspace):
    project = cart.make_cart(workspace).write({"test/strict.js": "", "test/lax.js": "", "test/text.js": "// 1\n"})
    project.write({"docs/a.md": "", "test/a.env": "A=1", "made/b.js": "", ".gitignore": "reports\nnode_modules\nmade"})
    (project.root / "test/link.js").symlink_to("strict.js")
    uses = "import './link.js';\nimport '../made/b.js';\nimport text from './text.js?raw';\n"
    project.append(FORMAT_TESTS, uses + "import.meta.glob('../docs/*.md');\nprocess.loadEnvFile('test/a.env');\n")
    project.branch().cli("run").expect(0)
    project.write({BASELINE: project.read(REPORT)})

    def is_doubted_for(name):
        assert name in project.cli("gate").expect(3).err
        project.cli("gate", *WITH_BASELINE).expect(3)
        project.git("stash", "-qu")

    for file, named in {"test/text.js": "", "test/a.env": "", "docs/b.md": "the list of modules"}.items():
        project.write({file: "// 2\n"})
        is_doubted_for(named or file)
    (project.root / "test/link.js").unlink()
    (project.root / "test/link.js").symlink_to("lax.js")
    is_doubted_for("test/link.js")
    (project.root / "made/b.js").unlink()
    is_doubted_for("made/b.js")


def test_a_compiler_plugin_that_has_changed_is_not_served_from_the_cache(workspace):
    plugin = (
        "module.exports = () => ({ visitor: { NumericLiteral({ node }) { if (node.value === 3) node.value = 3; } } });"
    )
    project = cart.make_cart(workspace, "jest").write({"plugin.js": plugin})
    project.write({"babel.config.json": {"plugins": ["./plugin.js", "@babel/plugin-transform-modules-commonjs"]}})
    project.replace(PRICE_TESTS, "same(total(2, 3), 5)", "same(total(2, 3), 2 + 3)")
    project.cli("run").expect(0)
    project.replace("plugin.js", "value = 3", "value = 0")
    project.cli("run", "--stale").expect(1)


def test_under_a_runner_that_shares_one_process_a_kill_depends_on_every_test_file(workspace):
    project = make_shop(workspace, "stryker10", "mocha", mutate=["src/shop.js:8-8"])
    project.write({"test/other.js": "it('other', () => {});\n", "cases.jsonl": "1", "test/data.js": "'cases.jsonl';"})
    project.append("test/shop.test.js", "it('has a default', () => assert.equal(label(), 'guest'));\n")
    project.branch().cli("run").expect(0)
    for files in ({"test/other.js": "it.only('other', () => {});"}, {"test/hook.js": ""}, {"cases.jsonl": "2"}):
        project.write(files).cli("gate").expect(3)
        project.git("stash", "-qu")


def test_a_short_random_walk(tmp_path):
    assert sum(walk(tmp_path, "vitest", seed=1, steps=8).values()) == 8


@pytest.mark.all_versions
def test_a_long_random_walk(tmp_path, runner):
    assert sum(walk(tmp_path, runner, seed=2, steps=100).values()) == 100
