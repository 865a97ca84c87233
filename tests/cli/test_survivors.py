import json
import re
import shutil

import pytest

from tests.support.command import SAMPLES
from tests.support.reports import measure, mutant
from tests.support.workspace import REPORT, Workspace


@pytest.fixture
def awkward(workspace):
    shutil.copytree(SAMPLES / "awkward", workspace.root, dirs_exist_ok=True)
    workspace.cli("convert", "mutation.json", "--output", REPORT).expect(0)
    return workspace


def keys_in(text):
    return re.findall(r"\b[0-9a-f]{12}\b", text)


def test_groups_by_function_and_folds_an_uncovered_block(awkward):
    rows = awkward.cli("survivors", "--file", "src/cart.ts").expect(0).out.splitlines()
    assert rows[:7] == [
        "src/cart.ts (edit test/all.test.ts)",
        " Cart.add",
        "  359e8ce2f045 7: price < 0 → false # make price < 0",
        "  447cdda85533 7: price < 0 → price <= 0 # test price at exactly 0",
        "  c2d9618c9f69 7 uncovered: { throw new Error('negative price'); } → {}"
        " # make price < 0; assert that it throws Error (with 74e4ab9aa9f7)",
        " Cart.isLarge",
        "  1ed9411cbdc1 21: this.cents > LIMIT → true # make this.cents <= LIMIT",
    ]


def test_nothing_is_dropped_and_a_mutant_costs_at_most_160_bytes(awkward):
    text = awkward.cli("survivors").out
    keys = sorted(line["key"] for line in awkward.lines("survivor", "noCoverage"))
    assert sorted(keys_in(text)) == sorted(keys_in(awkward.cli("survivors", "--format", "json").out)) == keys
    assert len(text.encode()) <= 160 * len(keys)


@pytest.mark.parametrize("style", ["text", "json", "prompt"])
def test_max_tokens_cuts_at_a_whole_entry_and_says_so(awkward, style):
    out = awkward.cli("survivors", "--max-tokens", "600", "--format", style).expect(0).out
    left_out = 68 - len(keys_in(out))
    assert (len(out.encode()) <= 1800, 0 < left_out < 68) == (True, True)
    if style == "json":
        assert json.loads(out)["leftOut"] == left_out
    else:
        *rows, last = out.splitlines()
        assert last.startswith(f"{left_out} of 68 mutants left out. See them with --file")
        assert set(rows) <= set(awkward.cli("survivors", "--format", style).out.splitlines())


def test_key_gives_all_that_it_takes_to_write_the_test(awkward):
    out = awkward.cli("survivors", "--key", "c3634a").expect(0).out
    for part in (
        "+    return this.cents >= LIMIT;\n",
        "Source, src/cart.ts:20\nisLarge(): boolean {\n  return this.cents > LIMIT;\n}\n",
        "Also open here\n  1ed9411cbdc1 21",
        "import { Cart, countdown } from '../src/cart';\n",
        "test/all.test.ts:29\ntest('a cart adds up', () => {\n",
        "Then: stryker-agent-reporter verify c3634a8681e9\n",
    ):
        assert part in out


def test_source_is_shown_only_while_it_has_the_mutant(awkward, tmp_path):
    awkward.replace("src/cart.ts", "this.cents > LIMIT", "this.cents > 2 * LIMIT")
    alone = Workspace(tmp_path / "alone").write({REPORT: awkward.read(REPORT)})
    for place in (awkward, alone):
        out = place.cli("survivors", "--key", "c3634a").expect(0).out
        assert ("test this.cents at exactly LIMIT" in out, "Source," in out) == (True, False)


def test_since_narrows_and_logic_ranks_above_messages_and_fallbacks(workspace):
    code = "function a() { console.log('hi'); }\nfunction b() { return x ?? 'none'; }\nfunction c() { return 'yes'; }\n"
    workspace.write({"src/a.js": code, "test/b.spec.js": "x"}).branch().append(
        "src/a.js", "function d() { return x > 1; }\n"
    )
    strings = [mutant(text, '""', "NoCoverage", "StringLiteral") for text in ("'hi'", "'none'", "'yes'")]
    measure(workspace, {"src/a.js": [*strings, mutant("x > 1", "x >= 1", "NoCoverage")]})

    def tasks(*arguments):
        return json.loads(workspace.cli("survivors", "--format", "json", *arguments).out)["tasks"]

    assert [task["function"] for task in tasks()] == ["d", "c", "a", "b"]
    assert [(t["function"], t["testFile"], t["create"]) for t in tasks("--since", "main")] == [
        ("d", "test/a.spec.js", True)
    ]


def test_a_test_file_named_like_the_source_beats_the_one_that_covers_it(workspace):
    workspace.write({"src/cart.js": "a > 1", "test/all.test.js": "x", "test/cart.test.js": "y"})
    measure(workspace, {"src/cart.js": [mutant("a > 1", "a >= 1")]})
    assert workspace.cli("survivors").out.startswith("src/cart.js (edit test/cart.test.js)\n")


def test_key_shows_a_closure_inside_its_function_and_the_tests_set_up(workspace):
    code = "function counter() {\n  let n = 0;\n  const isHigh = () => n > 1;\n}\n"
    tests = "describe('a', () => {\nbeforeEach(() => reset());\ntestRow('b', 1);\nit('works', () => counter());\n});\n"
    measure(workspace.write({"src/a.js": code, "test/a.test.js": tests}), {"src/a.js": [mutant("n > 1", "n >= 1")]})
    out = workspace.cli("survivors", "--key", workspace.key("n >= 1")).expect(0).out
    assert out.startswith("src/a.js counter.isHigh\n")
    assert (code in out, "Set-up\nbeforeEach(() => reset());\n" in out, "testRow" in out) == (True, True, False)


def test_an_empty_list_is_given_only_for_a_measured_report(workspace):
    measure(workspace.write({"src/a.js": "a > 1"}), {"src/a.js": [mutant("a > 1", "a >= 1", "Killed")]})
    assert workspace.cli("survivors").expect(0).out == "Nothing is left to do.\n"
    assert "run --stale" in workspace.write({"src/a.js": "a > 2"}).cli("survivors").expect(3).err


def test_a_namesakes_test_file_is_not_chosen_and_a_route_has_a_name(workspace):
    sources = dict.fromkeys(("src/users/utils.js", "src/billing/utils.js"), "app.get('/x', () => a > 1);")
    workspace.write(sources | {"test/all.test.js": "x", "test/utils.test.js": "y"})
    measure(workspace, {"src/users/utils.js": [mutant("a > 1", "a >= 1")], "src/billing/utils.js": []})
    assert workspace.cli("survivors").out.startswith("src/users/utils.js (edit test/all.test.js)\n app.get('/x')\n")
    workspace.append("src/users/utils.js", "\n")
    assert "; changed since the run)" in workspace.cli("survivors").out
