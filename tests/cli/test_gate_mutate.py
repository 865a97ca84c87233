"""The gate holds a report against what `mutate` selects, and says what no mutant speaks for."""

import json

import pytest

from tests.support.gated import BASELINE, FILE, NEW_LINE, OLD_LINE, SINCE, TEST_FILE, new, old, on_main, with_new_line
from tests.support.reports import as_the_npm_tool_wrote_it, measure, mutant
from tests.support.workspace import REPORT, Workspace

CONFIG = "stryker.config.json"
MUTATE = "src/**/*.{js,ts}"
FEE = "export const fee = (n) => n > 1;\n"


@pytest.fixture
def project(workspace):
    return on_main(workspace.write({CONFIG: {"mutate": [MUTATE]}, "package.json": {}}))


def unjudged(done):
    return [(line["why"], line["file"]) for line in done.kind("unjudged")]


@pytest.mark.parametrize("command", ["gate", "survivors"])
def test_a_source_that_was_added_or_renamed_after_the_run_is_not_measured(project, command):
    project.write({"src/types.ts": "export type A = 1;\n", "scripts/fee.js": FEE}).cli(command).expect(0)
    assert "src/deep/fee.js: it is missing" in project.write({"src/deep/fee.js": FEE}).cli(command).expect(3).err
    (project.root / "src/deep/fee.js").unlink()
    (project.root / FILE).rename(project.root / "src/b.js")
    assert "stryker-agent-reporter run --stale" in project.cli(command).expect(3).err


def test_survivors_of_a_folder_minds_a_new_file_in_it(project):
    project.write({"src/fee.js": FEE}).cli("survivors", "--file", "src").expect(3)
    project.cli("survivors", "--file", FILE).expect(0)


def test_a_deleted_files_survivors_are_stale_unless_there_is_no_checkout(project):
    measure(project.write({"src/b.js": NEW_LINE}), {FILE: [old()], "src/b.js": [new()]})
    (project.root / "src/b.js").unlink()
    assert [line["file"] for line in project.cli("gate").expect(3).kind("stale")] == ["src/b.js"]
    (project.root / FILE).unlink()
    project.cli("gate").expect(1)


@pytest.mark.parametrize("arguments", [("run",), ("run", "--since", "main"), ("run", "--stale"), ("gate",), SINCE])
def test_a_mutate_that_selects_no_file_is_an_error(project, arguments):
    assert project.configure(mutate=["scr/**/*.js"]).cli(*arguments).expect(2).err == (
        "stryker-agent-reporter: `mutate` selects no file: scr/**/*.js."
        " Mend `mutate` or `ignorePatterns` in stryker.config.json.\n"
    )


def test_code_outside_the_default_folders_needs_a_config(workspace):
    workspace.write({"package.json": {}, "app/fee.js": FEE})
    assert "selects no file: {src,lib}/**/" in workspace.cli("run").expect(2).err


@pytest.mark.parametrize("mark", [CONFIG, "package.json"])
def test_the_root_of_a_monorepo_names_its_packages(workspace, mark):
    workspace.write({"package.json": {}, f"packages/p/{mark}": {}, f"packages/q/{mark}": {}}).branch()
    measure(workspace.write({"packages/p/src/fee.js": FEE}), {})
    for arguments in (("run", "--since", "main"), SINCE):
        assert "own folder: packages/p, packages/q." in workspace.cli(*arguments).expect(2).err


def test_a_root_with_sources_but_no_config_does_not_speak_for_a_package(workspace):
    on_main(workspace.write({f"packages/p/{CONFIG}": {}})).write({"packages/p/src/fee.js": FEE})
    [line] = workspace.cli(*SINCE).expect(3).kind("unmeasured")
    assert line["cure"] == "run and gate in each package's own folder: packages/p"


@pytest.mark.parametrize("pattern", ["{root}/src/**/*.js", "../project/src/*.js", "../*/src/*.js"])
def test_a_pattern_may_start_outside_the_project(workspace, pattern):
    pattern = pattern.format(root=workspace.root)
    on_main(workspace.write({CONFIG: {"mutate": [pattern]}})).cli("gate").expect(0)
    workspace.write({"src/fee.js": FEE}).cli("gate").expect(3)
    workspace.cli(*SINCE).expect(3)


@pytest.mark.parametrize("file", [FILE, "app/a.js"])
def test_without_a_config_a_range_narrows_only_the_run(workspace, file):
    with_new_line(on_main(workspace, file=file), file=file)
    measure(workspace, {file: [old()]}, mutate=[f"{file}:2-2"])
    workspace.cli(*SINCE).expect(3)
    workspace.cli("gate").expect(3)


@pytest.mark.parametrize(
    "options",
    [{"mutate": [MUTATE, "!src/b.js"]}, {"ignorePatterns": ["b.js"]}, {"mutate": [FILE, "src/b.js:1-1"]}],
    ids=str,
)
def test_code_that_the_config_dropped_is_not_judged(project, options):
    project.write({"src/b.js": OLD_LINE + NEW_LINE})
    measure(project, {FILE: [old()], "src/b.js": [old(), new("Killed")]}, BASELINE[1])
    measure(project, {FILE: [old()], "src/b.js": [old(), new()]})
    project.cli(*SINCE).expect(1)
    assert unjudged(project.configure(**options).cli(*SINCE, *BASELINE).expect(0))[0] == ("silenced", "src/b.js")
    project.cli("gate").expect(0)
    assert project.cli("survivors").expect(0).out == "Nothing is left to do.\n"


def test_a_dropped_files_kills_need_no_rerun_when_their_test_changes(project):
    measure(project.write({"src/b.js": NEW_LINE}), {"src/b.js": [new("Killed")]}, BASELINE[1])
    project.configure(mutate=[FILE]).replace(TEST_FILE, "toBe(1)", "toBeDefined()")
    measure(project, {FILE: [old()]}, mutate=[FILE])
    project.cli(*SINCE, *BASELINE).expect(0)


@pytest.mark.parametrize("from_npm_tool", [False, True])
def test_a_file_that_only_the_command_line_named_is_judged(project, from_npm_tool):
    measure(project.write({"scripts/b.js": NEW_LINE}), {"scripts/b.js": [new()]}, mutate=["scripts/b.js"])
    if from_npm_tool:
        as_the_npm_tool_wrote_it(project)
    project.cli(*SINCE).expect(1)


@pytest.fixture(scope="module")
def silencing(tmp_path_factory):
    """A branch that hides an untested file, and changes other things that no mutant speaks for."""
    project = Workspace(tmp_path_factory.mktemp("silencing") / "project")
    on_main(project.write({CONFIG: {"mutate": [MUTATE]}})).configure(mutate=[MUTATE, "!**/fee.ts"])
    project.write({"src/fee.ts": FEE, "bin/##[x]`@a\x1b.js": FEE, "vitest.config.ts": "", "src/a.d.ts": ""})
    project.write({"test/b.test.js": FEE, "eslint.config.js": FEE}).append(FILE, "export function later() {}\n")
    measure(project, {FILE: [old()]}, mutate=[MUTATE, "!**/fee.ts"])
    return project


def test_the_reviewer_is_told_what_no_mutant_speaks_for(silencing):
    assert silencing.cli(*SINCE, "--format", "text").expect(0).out == (
        "Silenced, not fixed (1)\n"
        "  src/fee.ts (the change takes it out of `mutate`)\n\n"
        "Not judged (4)\n"
        "  stryker.config.json (Stryker's config changed)\n"
        "  vitest.config.ts (the test runner's config changed)\n"
        "  bin/##\\[x]`@a\\x1b.js (it changed, but `mutate` does not select it)\n"
        "  src/a.js:5 later (this changed function has no mutant of its own)\n\n"
        "PASS: the changed lines hold no mutants; the change takes code of 1 file out of `mutate`.\n"
    )
    assert silencing.cli(*SINCE).kind("unjudged")[-1] == {
        "kind": "unjudged",
        "why": "noMutants",
        "file": FILE,
        "reason": "this changed function has no mutant of its own",
        "line": 5,
        "function": "later",
    }


@pytest.mark.parametrize("style", ["jsonl", "github", "markdown", "sarif", "gitlab"])
def test_every_format_tells_it_and_names_stay_text(silencing, style):
    out = silencing.cli(*SINCE, "--format", style).expect(0).out
    expected = ("src/fee.ts", "ilenced", CONFIG, "vitest.config.ts", "bin/", "later")
    assert ([part for part in expected if part not in out], "##[" in out, "\x1b" in out) == ([], False, False)
    if style == "markdown":
        assert "- `` bin/##\\[x]`@a\\x1b.js `` " in out
    if style == "gitlab":
        assert [issue["severity"] for issue in json.loads(out)] == ["minor", "info", "info", "info", "info"]


def test_a_file_moved_out_of_mutate_is_silenced(project):
    measure(project.write({"src/b.js": "1\n"}), {"src/b.js": []})
    project.git("mv", FILE, "a.js")
    assert unjudged(project.cli(*SINCE).expect(0)) == [("silenced", "a.js")]


def test_deleting_the_config_silences_what_only_it_selected(workspace):
    on_main(workspace.write({CONFIG: {"mutate": [MUTATE, "app/*.js"]}, "app/fee.js": FEE})).git("rm", "-q", CONFIG)
    assert unjudged(workspace.cli(*SINCE).expect(0)) == [("silenced", "app/fee.js"), ("configChanged", CONFIG)]


@pytest.mark.parametrize(("manifest", "told"), [({"version": "2"}, 0), ({"jest": {"roots": ["none"]}}, 1)])
def test_package_json_counts_as_a_config_only_for_the_runners_key(project, manifest, told):
    done = project.write({"package.json": manifest}).cli(*SINCE).expect(0)
    assert unjudged(done) == [("configChanged", "package.json")] * told


def test_a_mutant_of_an_inner_function_is_not_the_outer_ones(project):
    text = "class A extends B {\n  constructor(private n) {\n    super(\n      () => a > 2,\n    );\n  }\n}\n"
    measure(project.write({"src/b.ts": text}), {"src/b.ts": [new("Killed")]})
    assert [line["function"] for line in project.cli(*SINCE).expect(0).kind("unjudged")] == ["A.constructor"]


def test_a_changed_function_in_a_cast_that_stryker_skipped_is_not_measured(project):
    project.write({"src/b.ts": "export const on = true;\nexport const f = ((a) => {\n  return a > 2;\n}) as F;\n"})
    measure(project, {"src/b.ts": [mutant("true", "false", "Killed", "BooleanLiteral")]})
    [line] = project.cli(*SINCE).expect(3).kind("unmeasured")
    assert line["cure"] == "stryker-agent-reporter run --since main"


def test_the_report_of_a_narrowed_run_does_not_stand_for_the_project(project):
    measure(project.write({"src/b.js": NEW_LINE}), {FILE: [old()]}, mutate=[FILE])
    assert [line["file"] for line in project.cli("gate", REPORT).expect(3).kind("unmeasured")] == ["src/b.js"]
