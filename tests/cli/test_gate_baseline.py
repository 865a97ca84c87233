import pytest

from tests.support.gated import BASELINE, FILE, NEW_LINE, OLD_LINE, SINCE, TEST_FILE, new, old, on_main, source
from tests.support.reports import as_the_npm_tool_wrote_it, measure, mutant

BOTH_WAYS = pytest.mark.parametrize("gate", [("gate", *BASELINE), (*SINCE, *BASELINE)], ids=["whole", "since"])


@BOTH_WAYS
@pytest.mark.parametrize("status", ["Survived", "NoCoverage"])
def test_an_old_gap_passes_after_a_rename_and_one_that_appears_fails(workspace, gate, status):
    on_main(workspace, status).git("mv", FILE, "src/b.js")
    measure(workspace, {"src/b.js": [old(status)]})
    workspace.cli(*gate).expect(0)
    measure(workspace.write({"src/b.js": source(OLD_LINE, NEW_LINE)}), {"src/b.js": [old(status), new(status)]})
    done = workspace.cli(*gate).expect(1)
    assert [line["replacement"] for line in done.kind("survivor", "noCoverage") if line["new"]] == ["a >= 2"]


@BOTH_WAYS
def test_one_fixed_and_one_new(workspace, gate):
    measure(on_main(workspace, "Survived").write({FILE: source(OLD_LINE, NEW_LINE)}), {FILE: [old(), new()]})
    summary = workspace.cli(*gate).expect(1).lines[-1]
    assert (summary["newSurvivors"], summary["fixedSurvivors"], summary["outOfScope"]) == (1, 1, 0)


@BOTH_WAYS
@pytest.mark.parametrize("between", ["", "  g();\n"])
def test_a_line_copied_above_itself_is_new(workspace, gate, between):
    on_main(workspace, "Survived").write({FILE: source(OLD_LINE, between, OLD_LINE)})
    measure(workspace, {FILE: [old("Survived"), old("Survived", nth=1)]})
    assert workspace.cli(*gate).expect(1).lines[-1]["newSurvivors"] == 1


def test_a_copy_in_another_file_is_new_though_the_run_left_the_original_out(workspace):
    measure(on_main(workspace, "Survived").write({"src/b.js": source(OLD_LINE)}), {"src/b.js": [old("Survived")]})
    done = workspace.cli("gate", *BASELINE).expect(3)
    assert [line["new"] for line in done.kind("survivor")] == [True]
    assert [line["file"] for line in done.kind("outOfScope")] == [FILE]


def test_a_small_mutant_elsewhere_does_not_pass_for_an_old_one(workspace):
    flag = mutant("true", "false", mutator="BooleanLiteral")
    measure(workspace.write({FILE: "const verbose = true;\n"}), {FILE: [flag]}, BASELINE[1])
    measure(workspace.write({FILE: "const isAdmin = true;\n"}), {FILE: [flag]})
    workspace.cli("gate", *BASELINE).expect(1)


@BOTH_WAYS
@pytest.mark.parametrize("edit", [("// one", "// two"), ("g(a);", "g(a);\n  h(a);")])
def test_an_edit_inside_a_block_leaves_its_mutant_old(workspace, gate, edit):
    block = "{\n  // one\n  g(a);\n}"
    measure(
        workspace.write({FILE: f"function f(a) {block}"}).branch(),
        {FILE: [mutant(block, "{}", mutator="BlockStatement")]},
        BASELINE[1],
    )
    workspace.replace(FILE, *edit)
    measure(workspace, {FILE: [mutant(block.replace(*edit), "{}", mutator="BlockStatement")]})
    workspace.cli(*gate).expect(0)


def gutted(workspace):
    on_main(workspace).replace(TEST_FILE, "  expect(f(1)).toBe(0);\n", "")
    return workspace


@BOTH_WAYS
@pytest.mark.parametrize("status", ["Survived", "NoCoverage"])
def test_a_weakened_test_fails_and_is_named(workspace, gate, status):
    measure(gutted(workspace), {FILE: [old(status)]})
    assert [line["wasKilledBy"] for line in workspace.cli(*gate).expect(1).kind("survivor", "noCoverage")] == [
        [TEST_FILE]
    ]
    assert (
        f"used to be killed by {TEST_FILE}"
        in workspace.cli(*gate, "--format", "text", "--min-score", "0").expect(1).out
    )


def test_a_weakened_test_is_seen_through_a_rename_of_the_source(workspace):
    gutted(workspace).git("mv", FILE, "src/b.js")
    measure(workspace, {"src/b.js": [old("Survived")]})
    assert workspace.cli(*SINCE, *BASELINE).expect(1).kind("survivor")[0]["wasKilledBy"] == [TEST_FILE]


@pytest.mark.parametrize("measured_again", [False, True])
def test_mutants_of_a_changed_test_must_be_measured(workspace, measured_again):
    gutted(workspace)
    if measured_again:
        measure(workspace, {}, mutate=[])
    assert "run --since main --baseline reports/base.jsonl" in workspace.cli(*SINCE, *BASELINE).expect(3).err


def test_a_test_file_that_only_gained_tests_needs_no_measuring(workspace):
    on_main(workspace).append(TEST_FILE, "test('two', () => {});\n")
    measure(workspace, {}, mutate=[])
    workspace.cli(*SINCE, *BASELINE).expect(0)


def test_an_old_kill_that_the_change_did_not_touch_is_only_listed(workspace):
    measure(on_main(workspace), {FILE: [old("Survived")]})
    assert [line["replacement"] for line in workspace.cli(*SINCE, *BASELINE).expect(0).kind("drifted")] == ["a >= 1"]


@pytest.mark.parametrize("status", ["Survived", "NoCoverage"])
def test_a_baseline_of_the_npm_tool(workspace, status):
    as_the_npm_tool_wrote_it(gutted(workspace), BASELINE[1])
    measure(workspace, {FILE: [old(status)]})
    assert "does not say which tests killed" in workspace.cli(*SINCE, *BASELINE).expect(1).err


@BOTH_WAYS
@pytest.mark.parametrize(
    ("status", "how"), [("Ignored", "ignored"), ("RuntimeError", "invalid"), ("Survived", "accepted")]
)
def test_a_silenced_survivor_is_never_shown_as_fixed(workspace, gate, status, how):
    measure(on_main(workspace, "Survived"), {FILE: [old(status), mutant("a > 1", "true", "Killed")]})
    if how == "accepted":
        workspace.cli("accept", workspace.key("a >= 1"), "--reason", "equivalent").expect(0)
    assert [line["how"] for line in workspace.cli(*gate).expect(0).kind("silenced", "fixedSurvivor")] == [how]


def test_mutants_under_a_new_disable_comment_are_shown(workspace):
    on_main(workspace).write({FILE: source("  // Stryker disable next-line all\n", OLD_LINE)})
    measure(workspace, {FILE: [old("Ignored", statusReason="too hard")]})
    assert "src/a.js:3 " in workspace.cli(*SINCE, "--format", "text").expect(0).out
    assert workspace.cli(*SINCE).kind("silenced")[0]["reason"] == "too hard"


def functions(*names):
    return "".join(source(OLD_LINE).replace(" f(", f" {name}(") for name in names)


@pytest.mark.parametrize(
    ("names", "statuses", "code"),
    [
        ("g", ["Survived"], 1),
        ("g", ["Killed"], 0),
        ("gf", ["Killed", "Survived"], 0),
        ("hfg", ["Killed", "Survived", "Killed"], 0),
    ],
    ids=["weakened, under the other's key", "survivor deleted", "swapped", "tested copy above"],
)
def test_identical_lines_are_told_apart_by_their_function(workspace, names, statuses, code):
    on_main(workspace).write({FILE: functions("f", "g")}).commit().git("branch", "-f", "main")
    measure(workspace, {FILE: [old("Survived"), old(nth=1)]}, BASELINE[1])
    workspace.write({FILE: functions(*names)}).replace(TEST_FILE, "  expect(f(1)).toBe(0);\n", "")
    measure(workspace, {FILE: [old(status, nth=nth) for nth, status in enumerate(statuses)]})
    assert (
        f"used to be killed by {TEST_FILE}" in workspace.cli(*SINCE, *BASELINE, "--format", "text").expect(code).out
    ) == bool(code)


@pytest.mark.parametrize("file", [FILE, "src/moved.js"])
def test_a_weakened_test_fails_under_min_score_though_the_line_was_restyled_or_moved(workspace, file):
    gutted(workspace).write({FILE: source()}).write({file: "g()\nif (a > 1) h()\n"})
    measure(workspace, {FILE: [], file: [old("Survived")]})
    assert workspace.cli(*SINCE, *BASELINE, "--min-score", "0").expect(1).kind("survivor")[0]["wasKilledBy"] == [
        TEST_FILE
    ]


def test_the_same_expression_in_other_code_is_new(workspace):
    measure(on_main(workspace, "Survived").write({FILE: "while (ok() && a > 1) launch();"}), {FILE: [old("Survived")]})
    workspace.cli("gate", *BASELINE).expect(1)


def test_kills_that_all_became_runtime_errors_are_not_measured(workspace):
    measure(gutted(workspace), {FILE: [old("RuntimeError")]})
    workspace.cli(*SINCE, *BASELINE).expect(3)


def test_a_timeout_is_in_doubt_when_its_covering_test_changes(workspace):
    on_main(workspace, "Timeout").replace(TEST_FILE, "  expect(f(1)).toBe(0);\n", "")
    measure(workspace, {}, mutate=[])
    workspace.cli(*SINCE, *BASELINE).expect(3)
