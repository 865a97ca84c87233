"""`gate --since`: which lines count as changed."""

import pytest

from tests.support.gated import FILE, NEW_LINE, OLD_LINE, SINCE, new, old, on_main, source, with_new_line
from tests.support.reports import as_the_npm_tool_wrote_it, measure, mutant
from tests.support.workspace import REPORT, Workspace


def judged(done):
    return [line["replacement"] for line in done.kind("survivor")]


@pytest.mark.parametrize(
    "setting",
    [
        {"config": "color.ui=always"},
        {"config": "diff.external=true"},
        {"config": "diff.noprefix=true"},
        {"config": "diff.mnemonicPrefix=true"},
        {"config": "diff.interHunkContext=9"},
        {"config": "diff.x.textconv=true", "attributes": "*.js diff=x"},
        {"config": "filter.x.clean=head -2", "attributes": "*.js filter=x"},
        {"attributes": "*.js -diff"},
        {"index": "--assume-unchanged"},
        {"index": "--skip-worktree"},
        {"env": {"GIT_DIFF_OPTS": "-u9", "GIT_EXTERNAL_DIFF": "true", "GIT_INDEX_FILE": "none", "GIT_DIR": "none"}},
        {"env": {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "color.diff", "GIT_CONFIG_VALUE_0": "always"}},
    ],
    ids=str,
)
def test_no_git_setting_changes_the_answer(workspace, setting):
    on_main(workspace).write({FILE: source(OLD_LINE, NEW_LINE), ".gitattributes": setting.get("attributes", "")})
    measure(workspace, {FILE: [old("Survived"), new()]})
    if "config" in setting:
        workspace.git("config", *setting["config"].split("="))
    if "index" in setting:
        workspace.git("update-index", setting["index"], FILE)
    assert judged(workspace.cli(*SINCE, **setting.get("env", {})).expect(1)) == ["a >= 2"]


def test_other_kinds_of_change_in_the_same_commit(workspace):
    workspace.write({"logo.png": b"\x89PNG\0", "latin.js": b"// \xe9\n", "b.js": "1\n", "c.js": "2\n"})
    with_new_line(on_main(workspace)).write({"logo.png": b"\x89PNG\0\1", "latin.js": b"// \xe8\r\0\n"})
    workspace.git("rm", "-q", "b.js", "c.js")
    workspace.commit().cli(*SINCE).expect(1)


@pytest.mark.parametrize("file", ["src/é b.js", "src/plan b/x.js", "src/[id]/$slug,x.js", 'src/q"\tx.js'])
def test_awkward_file_names(workspace, file):
    with_new_line(on_main(workspace, file=file), file=file).commit()
    assert judged(workspace.cli(*SINCE).expect(1)) == ["a >= 2"]


def test_unstaged_staged_and_untracked_changes_count(workspace):
    with_new_line(on_main(workspace)).cli(*SINCE).expect(1)
    workspace.git("add", FILE)
    workspace.cli(*SINCE).expect(1)
    workspace.git("reset", "-q", "--hard")
    workspace.write({"src/b.js": NEW_LINE, ".git/info/exclude": "b.js\n"})
    measure(workspace, {FILE: [old()], "src/b.js": [new()]})
    workspace.cli(*SINCE).expect(1)


@pytest.mark.parametrize("from_npm_tool", [False, True])
def test_a_package_of_a_monorepo_from_there_and_from_the_root(tmp_path, from_npm_tool):
    root = Workspace(tmp_path / "repository").write({FILE: source(OLD_LINE)})
    package = with_new_line(on_main(Workspace(root.root / "packages/p", root.root)))
    if from_npm_tool:
        as_the_npm_tool_wrote_it(package)
    expected = "::error file=packages/p/src/a.js,line=3,endLine=3,title=EqualityOperator survived::a > 2 -> a >= 2\n"
    assert package.cli(*SINCE, "--format", "github").expect(1).out == expected
    assert root.cli(*SINCE, f"packages/p/{REPORT}", "--format", "github").expect(1).out == expected


def test_main_moving_on_is_not_the_branchs_change(workspace):
    on_main(workspace, "Survived").write({"README.md": "b\n"}).commit().git("checkout", "-q", "main")
    workspace.write({FILE: source("  if (a > 1) return -1;\n")}).commit().git("checkout", "-q", "feature")
    assert "PASS: no mutable code changed." in workspace.cli(*SINCE, "--format", "text").expect(0).out


@pytest.mark.parametrize("committed", [False, True])
def test_a_rename_changes_no_line(workspace, committed):
    on_main(workspace, "Survived")
    (workspace.root / FILE).rename(workspace.root / "src/b.js")
    if committed:
        workspace.commit().git("config", "diff.renames", "false")
    workspace.cli(*SINCE).expect(0)
    workspace.write({"src/b.js": source(OLD_LINE, NEW_LINE)})
    measure(workspace, {"src/b.js": [old("Survived"), new()]})
    assert judged(workspace.cli(*SINCE).expect(1)) == ["a >= 2"]


def test_a_mutant_of_several_lines_is_judged_if_any_of_them_changed(workspace):
    with_new_line(on_main(workspace))
    measure(workspace, {FILE: [mutant(source(OLD_LINE, NEW_LINE)[21:-1], "{}", mutator="BlockStatement")]})
    assert judged(workspace.cli(*SINCE).expect(1)) == ["{}"]


def test_lines_that_stryker_counts_and_git_does_not(workspace):
    workspace.write({FILE: "/* \u2028 */\n" + OLD_LINE}).branch().append(FILE, NEW_LINE)
    places = [{"start": {"line": n, "column": 7}, "end": {"line": n, "column": 12}} for n in (3, 4)]
    measure(workspace, {FILE: [old("Survived", location=places[0]), new(location=places[1])]})
    assert (
        ",line=3,endLine=3,title=EqualityOperator survived::a > 2 " in workspace.cli(*SINCE, "--format", "github").out
    )
    assert judged(workspace.cli(*SINCE).expect(1)) == ["a >= 2"]


def test_a_checkout_with_crlf_is_neither_stale_nor_changed(workspace):
    with_new_line(on_main(workspace), "Killed")
    for file in (FILE, "test/a.test.js"):
        workspace.write({file: workspace.read(file).replace("\n", "\r\n")})
    assert "the 1 mutant on the changed lines" in workspace.cli(*SINCE).expect(0).err


def test_a_shallow_clone_says_how_to_fetch_more(workspace, tmp_path):
    with_new_line(on_main(workspace)).commit()
    workspace.git("clone", "-q", "--depth", "1", "--no-single-branch", workspace.root.as_uri(), tmp_path / "clone")
    clone = Workspace(tmp_path / "clone").write({REPORT: workspace.read(REPORT)})
    assert "fetch-depth: 0" in clone.cli("gate", "--since", "origin/main").expect(2).err


@pytest.mark.parametrize("ref", ["", "nowhere", "main...feature", "--output=x"])
def test_a_ref_that_names_no_commit(workspace, ref):
    assert on_main(workspace).cli("gate", "--since", ref).expect(2).out == ""


def test_the_number_of_git_processes_does_not_grow_with_the_files(workspace, tmp_path):
    files = [f"src/f{n}.js" for n in range(30)]
    workspace.write(dict.fromkeys(files, OLD_LINE)).branch().write(dict.fromkeys(files, OLD_LINE + NEW_LINE))
    measure(workspace, {file: [new()] for file in files})
    git = workspace.execute("sh", "-c", "command -v git").out.strip()
    workspace.write({"../bin/git": f'#!/bin/sh\necho >> {tmp_path}/calls\nexec {git} "$@"\n'})
    (tmp_path / "bin/git").chmod(0o755)
    assert len(judged(workspace.cli(*SINCE, PATH=f"{tmp_path}/bin:{workspace.env['PATH']}"))) == 30
    assert (tmp_path / "calls").read_text() == "\n" * 6
