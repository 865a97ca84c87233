import itertools
import re

import pytest

from tests.support.shop import BOUNDARY, BOUNDARY_TEST, TEST_FILE, make_shop
from tests.support.workspace import REPORT

FILE = "src/shop.js"
CART = """\
export class Cart {
  add(price: number): void;
  add(name: string, price: number): void;
  add(a: unknown, b?: number) { this.total += 1; }
  get size() { return this.n > 1; }
  set size(n: number) { this.n = n - 1; }
}
export const add = (a: number) => a * 2;
"""


def selected(shop, *selectors):
    *rows, _ = shop.cli("run", "--dry-run", *selectors).expect(0).out.splitlines()
    return [row.partition(" → ")[2] for row in rows]


def test_since_takes_every_mutant_that_overlaps_a_changed_line_and_keeps_the_rest(shop):
    shop.replace(FILE, "total > LIMIT", "total > LIMIT && total !== 7")
    done = shop.cli("run", "--since", "main").expect(1)
    assert re.search(r"FAIL: \d undetected mutants on the changed lines", done.out)
    assert "mutants tested" in done.err
    assert "{}" in selected(shop, "--since", "main")
    [scope] = shop.lines("scope")
    assert (len(scope["stale"]), shop.key('""') in scope["stale"]) == (4, True)
    shop.cli("gate", "--since", "main").expect(1)
    shop.cli("gate").expect(3)
    assert len(selected(shop, "--stale")) == 4


def test_with_nothing_to_mutate_it_writes_a_report_without_starting_node(workspace):
    workspace.write({"package.json": {}, "stryker.config.json": {}, "src/a.js": "a > 1"}).branch()
    workspace.write({"README.md": "", "src/a.test.js": "a > 1"})
    assert "no mutable code changed" in workspace.cli("run", "--since", "main").expect(0).out
    assert workspace.cli("gate", "--since", "main").expect(0).lines[-1]["total"] == 0


@pytest.mark.parametrize("runner", ["vitest", "jest", pytest.param("mocha", marks=pytest.mark.all_versions)])
def test_code_that_no_test_imports_is_uncovered_and_init_is_not_needed(workspace, runner):
    file = "src/[id]/(a) {b,c} $d.js"
    make_shop(workspace, runner=runner).branch().write(
        {file: "export const f = (a) => a + 1;\n", ".venv/pyvenv.cfg": ""}
    )
    (workspace.root / ".venv/lib64").symlink_to(".")
    follower = workspace.start("stryker-agent-reporter", "query", "--follow", ".kind")
    workspace.cli("run", "--since", "main").expect(1)
    assert follower.wait(30) == 0
    assert [(line["kind"], line["file"]) for line in workspace.lines("survivor", "noCoverage")] == [
        ("noCoverage", file)
    ] * 2


def test_a_baseline_adds_the_code_whose_killing_tests_changed(shop):
    shop.write({"reports/base.jsonl": shop.read(REPORT)}).replace(
        TEST_FILE, "assert.equal(label('Ada'), 'Ada')", "label('Ada')"
    )
    arguments = ("--since", "main", "--baseline", "reports/base.jsonl")
    shop.cli("gate", *arguments).expect(3)
    assert f"used to be killed by {TEST_FILE}" in shop.cli("run", *arguments).expect(1).out
    assert len(shop.cli("gate", *arguments).expect(1).kind("survivor")) == 2


def test_what_a_selection_skips_is_unmeasured_until_stale_runs_it(shop):
    (shop.root / REPORT).unlink()
    shop.cli("run", "--mutators", "blocks").expect(0)
    assert (shop.lines()[-1]["total"], shop.lines("ignored")) == (2, [])
    assert "left out 7 mutants" in shop.cli("gate").expect(3).err
    shop.cli("run", "--stale").expect(1)
    assert shop.cli("gate").expect(1).lines[-1]["total"] == 9
    assert selected(shop, "--stale") == []


def test_symbols(shop):
    shop.write({"src/cart.ts": CART})
    assert selected(shop, "--symbol", "isLarge", "--mutators", "equalityoperator") == ["total <= LIMIT", BOUNDARY]
    assert selected(shop, "--symbol", "Cart", "--mutators", "arithmetic") == ["this.total -= 1", "n + 1"]
    assert selected(shop, "--symbol", "add(string,number)", "--symbol", "cart.ts:add") == [
        "{}",
        "this.total -= 1",
        "() => undefined",
        "a / 2",
    ]
    assert selected(shop, "--symbol", "Cart.size(number)") == ["{}", "n + 1"]
    assert (
        "src/cart.ts:Cart.size()\n  src/cart.ts:Cart.size(number)" in shop.cli("run", "--symbol", "size").expect(2).err
    )
    assert "nearest are:\n  src/shop.js:isLarge(any)" in shop.cli("run", "--symbol", "islarge").expect(2).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--max-mutants", "8"), "9 mutants are selected"),
        (("--file", TEST_FILE), "not selected by the project's `mutate`"),
        (("--file", "src/none.js"), "does not exist"),
        (("--mutators", "nothing"), "conditionals"),
        (("--shard", "0/2"), "I from 1 to N"),
        (("--", "--mutate", "x"), "Use --file"),
    ],
)
def test_refusals_come_before_any_test_runs(shop, arguments, message):
    before = shop.read(REPORT)
    assert message in shop.cli("run", *arguments).expect(2).err
    assert shop.read(REPORT) == before


def test_vue_mutants_are_selected_by_their_lines_in_the_file(shop):
    shop.write({"src/a.vue": "<template>\n<b/>\n</template>\n<script>\nx = a + b\ny = c * d\n</script>\n"}).commit()
    shop.replace("src/a.vue", "c * d", "c * e")
    assert selected(shop, "--since", "HEAD") == ["c / e"]


def test_a_named_javascript_config_and_the_users_reporters_are_kept(shop):
    config = "export default { testRunner: ['vit', 'est'].join(''), reporters: ['html'], concurrency: 1 };"
    (shop.root / "stryker.config.json").unlink()
    shop.write({"ci/stryker.mjs": config}).cli("run", "--", "ci/stryker.mjs", "--disableBail").expect(1)
    run = shop.lines()[0]
    assert (run["configFile"], run["disableBail"]) == ("ci/stryker.mjs", True)
    assert shop.cli("convert", "reports/mutation/mutation.html").kind("summary") == shop.lines("summary")
    shop.append(TEST_FILE, BOUNDARY_TEST)
    shop.cli("run", "--symbol", "isLarge").expect(0)
    assert "9 mutants" in shop.cli("run", "--dry-run").out


def test_a_stryker_that_does_not_keep_to_the_selection_is_not_measured(shop):
    # A plugin is the one piece of the project that runs inside Stryker. This one makes the plan lose a mutant.
    meddler = (
        "const { filter } = Array.prototype;"
        "Array.prototype.filter = function (...rest) { return filter.apply(this, rest).slice(this[0]?.plan ? 1 : 0); };"
        "export const strykerPlugins = [];"
    )
    shop.write({"meddler.mjs": meddler}).configure(appendPlugins=["./meddler.mjs"])
    before = shop.lines("survivor", "summary")
    done = shop.cli("run", "--symbol", "isLarge", "--engine", "stryker").expect(3)
    assert "did not keep to the selection" in done.out
    assert shop.lines("survivor", "summary") == before


def test_on_a_terminal_survivors_appear_above_a_bar(shop):
    script = "import pty; pty.spawn(['stryker-agent-reporter', 'run', '--symbol', 'isLarge'])"
    out = shop.execute("python", "-c", script).out
    assert (f"survived {shop.key(BOUNDARY)} src/shop.js:4" in out, "###]  5/5" in out) == (True, True)


def test_shards_merge_in_any_order_into_the_full_run(shop):
    shop.cli("run").expect(1)
    full = shop.read(REPORT)
    shards = [f"reports/{index}.jsonl" for index in (1, 2, 3)]
    for index, name in enumerate(shards, 1):
        shop.cli("run", "--shard", f"{index}/3")
        assert shop.lines()[-1]["total"] == 3
        shop.write({name: shop.read(REPORT)})
    assert "only shard 3/3" in shop.cli("gate").expect(3).err
    for order in itertools.permutations(shards):
        assert shop.cli("merge", *order, "--output", "-").expect(0).out == full
    shop.write({"reports/other.jsonl": re.sub('"plan":"\\w+"', f'"plan":"{"0" * 16}"', shop.read(shards[2]))})
    faults = {"3/3 is missing": [], "given twice": [shards[0], shards[2]], "different runs": ["reports/other.jsonl"]}
    for message, more in faults.items():
        assert message in shop.cli("merge", *shards[:2], *more, "--output", "merged.jsonl").expect(3).err
    assert not (shop.root / "merged.jsonl").exists()


@pytest.mark.all_versions
def test_vitest_5_under_stryker_9_gives_no_false_survivors_and_doctor_names_the_pair(workspace):
    shop = make_shop(workspace, "stryker9-vitest5")
    shop.cli("run", "--engine", "stryker").expect(3)
    shop.cli("run", "--stale").expect(1)
    summary = shop.lines()[-1]
    assert (summary["killed"], summary["survived"], summary["unverified"]) == (6, 2, 0)
    assert "reports false survivors" in shop.cli("doctor").expect(3).out


def test_doctor_gives_a_cure_for_each_finding(shop):
    assert {line["status"] for line in shop.cli("doctor", "--json").expect(0).lines} == {"ok"}
    shop.write({"env/pyvenv.cfg": ""}).replace("stryker-agent-reporter.mjs", "PROTOCOL = '1'", "PROTOCOL = '0'")
    shop.configure(testRunner="karma")
    checks = shop.cli("doctor", "--json", STRYKER_AGENT_REPORTER="nowhere").expect(3).lines
    assert {check["name"]: check["cure"].split()[0] for check in checks if check["status"] != "ok"} == {
        "executable": "Put",
        "stryker": "npm",
        "plugin": "Run",
        "sandbox": "Run",
    }


def test_stale_also_covers_what_an_earlier_command_line_selected(shop):
    shop.write({"app/a.js": "export const f = () => 1;"})
    shop.replace(REPORT, '"mutate":[', '"projectMutate":["src/*.js"],"mutate":["app/*.js",')
    assert "run --stale --since main" in shop.cli("gate", "--since", "main").expect(3).err
    assert selected(shop, "--stale", "--since", "main") == ["() => undefined"]
