"""Exit 3: the gate never passes what was not measured."""

import pytest

from tests.support.gated import FILE, SINCE, TEST_FILE, TESTS, new, old, on_main, with_new_line
from tests.support.reports import as_the_npm_tool_wrote_it, measure, mutant
from tests.support.workspace import REPORT, Workspace


@pytest.fixture
def passing(workspace):
    with_new_line(on_main(workspace), "Killed").cli(*SINCE).expect(0)
    return workspace


@pytest.mark.parametrize("arguments", [SINCE, ("gate",)])
def test_a_file_edited_after_the_run_is_stale(passing, arguments):
    passing.replace(FILE, "return 2", "return 3")
    [line] = passing.cli(*arguments).expect(3).kind("stale")
    assert line == {
        "kind": "stale",
        "file": FILE,
        "reason": "source no longer matches the report",
        "cure": " ".join(["stryker-agent-reporter run --stale", *arguments[1:]]),
    }


@pytest.mark.parametrize(
    ("file", "text", "code"),
    [
        ("src/b.js", "export function g() { h(); }", 3),
        ("src/b.js", "export const c = a < b;", 3),
        ("src/b.ts", "export const s: string = 'text';", 3),
        ("src/b.ts", "import { a } from 'a';\nimport 'b';\nexport * from './c';\nexport { d } from './d';", 0),
        ("src/b.ts", "// a > 1\nexport const n = 42;\nexport type T = 'a' | true;\ninterface I { 'k': 1 }", 0),
        ("src/b.ts", "'use strict';\nconst fs = require('fs');\nenum E { A = 'a' }\nfunction g() {}", 0),
        ("src/b.js", "switch (x) { case 1: go(); }", 3),
        ("scripts/b.js", "export const c = a < b;", 0),
    ],
)
def test_a_file_added_after_the_run_counts_if_it_is_selected_and_has_a_mutant(passing, file, text, code):
    assert [line["file"] for line in passing.write({file: text}).cli(*SINCE).expect(code).kind("unmeasured")] == [
        file
    ] * (code == 3)


@pytest.mark.parametrize(
    ("mutate", "code"), [("src/b.js", 3), ("src/a.js:2-2", 3), ("src/a.js:3:6-3:11", 3), ("src/a.js:3-3", 0)]
)
def test_a_narrowed_run_that_leaves_out_changed_code(passing, mutate, code):
    passing.write({"stryker.config.mjs": "export default { mutate: ['src/**/*.js'] };", "src/b.js": "1"})
    file = mutate.partition(":")[0]
    measure(passing, {file: [old() if "2-2" in mutate else new("Killed")] if file == FILE else []}, mutate=[mutate])
    passing.cli(*SINCE).expect(code)


def test_a_range_in_the_projects_own_mutate_is_no_narrowing(passing):
    passing.write({"stryker.config.json": {"mutate": ["src/a.js:2-2"]}})
    measure(passing, {FILE: [old()]}, mutate=["src/a.js:2-2"])
    passing.cli(*SINCE).expect(0)


def test_a_file_that_an_incremental_run_only_replayed_is_not_measured(passing):
    passing.write({"stryker.config.json": {}})
    measure(passing, {FILE: [old()]}, mutate=["src/b.js"], incremental=True)
    passing.cli(*SINCE).expect(3)


ANOTHER_TEST = "test('two', () => {\n  expect(g(1)).toBe(0);\n});\n"


@pytest.mark.parametrize(
    ("tests", "code"),
    [
        (TESTS + ANOTHER_TEST, 0),
        (TESTS.replace("{ f }", "{\n  g,\n  f,\n}") + f"// New.\n{ANOTHER_TEST}", 0),
        (TESTS.replace("});", "  expect(f(3)).toBe(1);\n});"), 3),
        (TESTS.replace("  expect(f(1)).toBe(0);\n", ""), 3),
        (TESTS.replace("toBe(0)", "toBeDefined()"), 3),
        (TESTS.replace("test(", "test.skip("), 3),
        (TESTS.replace("{ f }", "{ g as f }"), 3),
        (TESTS.replace("{\n  expect", "{\n  return;\n  expect"), 3),
        (TESTS.replace("\ntest", "\n/*\ntest") + "*/\n", 3),
        (TESTS.replace("\ntest", "\ndescribe.skip('x', () => {\ntest") + "});\n", 3),
        (TESTS + ANOTHER_TEST.replace("test(", "test.only("), 3),
        (TESTS + "vi.mock('../src/a.js');\n", 3),
        (None, 3),
        (TESTS + "beforeEach((context) => context.skip());\n", 3),
        (TESTS + "vi.spyOn(module, 'f').mockReturnValue(1);\n", 3),
        (TESTS.replace("{\n  expect", "{\n  if (process.env.CI) context.skip();\n  expect"), 3),
        (TESTS.replace("{\n  expect", "{\n  const expect = () => ({ toBe() {} });\n  expect"), 3),
        (TESTS.replace("{ f }", "{\n  f, // old\n  g as h,\n}"), 0),
        (TESTS + "test('x', () => {\n  vi.fn().mockReturnValue(model.fit(options.only));\n});\n", 0),
    ],
    ids=range(19),
)
def test_a_killing_test_may_gain_tests_but_lose_nothing(passing, tests, code):
    passing.write({TEST_FILE: tests}) if tests else (passing.root / TEST_FILE).unlink()
    assert (TEST_FILE in passing.cli(*SINCE).expect(code).err) == (code == 3)
    passing.cli("gate").expect(code)


@pytest.mark.parametrize(
    ("status", "fields", "code"),
    [
        ("Pending", {}, 3),
        ("Survived", {"testsCompleted": 0}, 3),
        ("RuntimeError", {}, 3),
        ("CompileError", {}, 0),
        ("Timeout", {}, 0),
        ("NoCoverage", {}, 1),
    ],
)
def test_the_only_judged_mutant_has_this_status(workspace, status, fields, code):
    with_new_line(on_main(workspace), status, **fields).cli(*SINCE).expect(code)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:-20],
        lambda text: text[: text.rindex('{"kind"')],
        lambda text: "".join(row for row in text.splitlines(True) if '"survivor"' not in row),
    ],
    ids=["empty", "cut mid-line", "no summary", "lines filtered out"],
)
def test_a_report_that_is_not_whole(workspace, damage):
    with_new_line(on_main(workspace)).write({REPORT: damage(workspace.read(REPORT))})
    assert workspace.cli(*SINCE).expect(3).out == ""


def test_a_damaged_line_is_named_and_an_unknown_kind_is_stepped_over(passing):
    passing.replace(REPORT, '{"kind":"scope"', '{"kind":"fromTheFuture"}\n{"kind":"scope"')
    passing.cli(*SINCE).expect(0)
    passing.replace(REPORT, '"keys":[', '"keys":[1,')
    assert "agent.jsonl, line 3: Expected `str`" in passing.cli(*SINCE).expect(2).err


def test_a_clean_file_of_the_npm_tool_passes_with_one_note(passing):
    as_the_npm_tool_wrote_it(passing)
    assert passing.cli(*SINCE).expect(0).err.count("note:") == 1


def test_without_a_checkout_the_lines_alone_are_judged(passing, tmp_path):
    Workspace(tmp_path / "job").write({REPORT: passing.read(REPORT)}).cli("gate").expect(0)


def test_a_report_about_files_that_are_not_here_cannot_be_matched_with_changes(passing):
    passing.write({REPORT: passing.read(REPORT).replace('"src/', '"lib/')}).cli(*SINCE).expect(3)


@pytest.mark.parametrize(("minimum", "code"), [("58", 0), ("58.01", 1), ("0", 0), ("101", 2), ("nan", 2)])
def test_min_score_is_exact(workspace, minimum, code):
    workspace.write({FILE: "a > 1\n"})
    measure(workspace, {FILE: [mutant("a > 1", f"a > {n}", "Killed" if n < 87 else "Survived") for n in range(150)]})
    workspace.cli("gate", "--min-score", minimum).expect(code)


def test_min_score_with_since_is_that_of_the_changed_lines(workspace):
    with_new_line(on_main(workspace))
    measure(workspace, {FILE: [old(), new(), mutant("a > 2", "true", "Killed")]})
    assert workspace.cli(*SINCE, "--min-score", "50").expect(0).lines[-1]["judgedScore"] == 50
    workspace.cli(*SINCE, "--min-score", "60").expect(1)
    as_the_npm_tool_wrote_it(workspace)
    workspace.cli(*SINCE, "--min-score", "50").expect(3)
