"""The gate in checkouts that are not plain: submodules, sparse ones, filters, links, and those that CI makes."""

import os
import re

import pytest

from tests.support.command import REPOSITORY
from tests.support.gated import FILE, NEW_LINE, OLD_LINE, SINCE, new, old, on_main, source, with_new_line
from tests.support.reports import measure
from tests.support.workspace import Workspace

VENDORED = "src/vendor/b.js"


def judged(done):
    return [line["replacement"] for line in done.kind("survivor", "noCoverage")]


def add_submodule(workspace, tmp_path):
    library = Workspace(tmp_path / "library").write({"b.js": OLD_LINE}).commit()
    workspace.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.root, "src/vendor")
    return Workspace(workspace.root / "src/vendor")


def test_a_new_submodule_is_wholly_changed(workspace, tmp_path):
    add_submodule(on_main(workspace), tmp_path)
    assert [line["file"] for line in workspace.commit().cli(*SINCE).expect(3).kind("unmeasured")] == [VENDORED]
    measure(workspace, {VENDORED: [old("NoCoverage")]})
    workspace.cli(*SINCE).expect(1)


def test_of_a_moved_submodule_the_changed_lines_are_judged(workspace, tmp_path):
    submodule = add_submodule(workspace, tmp_path)
    measure(on_main(workspace), {FILE: [old()], VENDORED: [old("NoCoverage")]})
    workspace.cli(*SINCE).expect(0)
    submodule.write({"b.js": OLD_LINE + NEW_LINE}).commit()
    measure(workspace.commit(), {FILE: [old()], VENDORED: [old("NoCoverage"), new("NoCoverage")]})
    assert judged(workspace.cli(*SINCE).expect(1)) == ["a >= 2"]
    submodule.git("checkout", "-q", "HEAD^")
    assert "git submodule update" in workspace.cli(*SINCE).expect(3).err
    workspace.git("submodule", "-q", "deinit", "-f", "src/vendor")
    assert "git submodule update" in workspace.cli(*SINCE).expect(3).err


@pytest.mark.parametrize("file", [FILE, "src/added.js"])
def test_a_sparse_checkout_that_lacks_a_changed_file(workspace, file):
    measure(on_main(workspace.write({"lib/b.js": OLD_LINE})), {"lib/b.js": [old()]})
    workspace.git("sparse-checkout", "set", "lib", "test")
    workspace.cli(*SINCE).expect(0)
    assert "src/a.js: this sparse checkout lacks it" in workspace.cli("gate").expect(3).err
    workspace.git("sparse-checkout", "disable")
    workspace.write({file: source(NEW_LINE)}).commit().git("sparse-checkout", "set", "--sparse-index", "lib", "test")
    [line] = workspace.cli(*SINCE).expect(3).kind("unmeasured")
    assert (line["file"], line["cure"]) == (file, "git sparse-checkout disable")


def test_a_filter_changes_no_line(workspace):
    workspace.git("config", "filter.x.clean", "sed s/return/RETURN/")
    workspace.git("config", "filter.x.smudge", "sed s/RETURN/return/")
    on_main(workspace.write({".gitattributes": "*.js filter=x\n"}), "Survived")
    assert "no mutable code changed" in workspace.cli(*SINCE).expect(0).err
    measure(workspace.write({FILE: source(OLD_LINE, NEW_LINE)}), {FILE: [old("Survived"), new()]})
    assert judged(workspace.cli(*SINCE).expect(1)) == ["a >= 2"]


@pytest.mark.parametrize(("target", "code"), [("shared/b.js", 1), ("reports/b.js", 0)], ids=["tracked", "ignored"])
def test_a_link_changes_with_its_target(workspace, target, code):
    (workspace.write({target: OLD_LINE, FILE: ""}).root / "src/b.js").symlink_to(f"../{target}")
    measure(on_main(workspace), {"src/b.js": [old("Survived")]})
    workspace.cli(*SINCE).expect(0)
    measure(workspace.write({target: OLD_LINE + NEW_LINE}), {"src/b.js": [old("Survived"), new()]})
    assert judged(workspace.cli(*SINCE).expect(code)) == ["a >= 2"] * code


@pytest.mark.parametrize("arguments", [SINCE, ("gate",)])
def test_a_job_for_a_pull_request_must_have_its_head(workspace, arguments):
    head = with_new_line(on_main(workspace), "Killed").commit().git("rev-parse", "HEAD").strip()
    workspace.write({"reports/event.json": {"pull_request": {"number": 7, "head": {"sha": head}}}})
    job = {"GITHUB_EVENT_NAME": "pull_request_target", "GITHUB_EVENT_PATH": "reports/event.json"}
    workspace.cli(*arguments, **job).expect(0)
    workspace.git("checkout", "-q", "main")
    measure(workspace, {FILE: [old()]})
    assert f"{head}, is not in this checkout" in workspace.cli(*arguments, **job).expect(3).err


def test_a_shallow_checkout_of_the_merge_has_the_head(workspace, tmp_path):
    head = with_new_line(on_main(workspace), "Killed").commit().git("rev-parse", "HEAD").strip()
    workspace.git("checkout", "-q", "main")
    workspace.git("merge", "-q", "--no-ff", "--no-edit", "feature")
    workspace.git("clone", "-q", "--depth", "1", workspace.root.as_uri(), tmp_path / "clone")
    clone = with_new_line(Workspace(tmp_path / "clone"), "Killed")
    clone.write({"reports/event.json": {"pull_request": {"number": 7, "head": {"sha": head}}}})
    clone.cli("gate", GITHUB_EVENT_NAME="pull_request", GITHUB_EVENT_PATH="reports/event.json").expect(0)


def test_the_manuals_pipelines_judge_only_the_requests_lines_of_a_merge(workspace):
    fork = on_main(workspace).git("rev-parse", "HEAD").strip()
    with_new_line(workspace, "Killed").commit().git("checkout", "-q", "-b", "release", "main")
    target = workspace.write({"src/b.js": NEW_LINE}).commit().git("rev-parse", "HEAD").strip()
    workspace.git("merge", "-q", "--no-edit", "feature")
    measure(workspace, {FILE: [old(), new("Killed")], "src/b.js": [new()]})
    [since] = set(re.findall(r'--since "\$\{?CI_[^"]*"', (REPOSITORY / "docs/ci.md").read_text()))
    for tip, code in ((target, 0), ("", 1)):
        job = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": fork, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": tip}
        workspace.execute("sh", "-c", f"stryker-agent-reporter gate {since}", **job).expect(code)
    assert "default: ${{ github.event.merge_group.base_sha || " in (REPOSITORY / "action.yml").read_text()


def test_a_head_without_a_commit(workspace):
    assert "Commit first" in with_new_line(workspace).cli(*SINCE).expect(2).err


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_a_repository_of_another_user(workspace):
    os.chown(with_new_line(on_main(workspace)).root, 12345, 12345)
    workspace.env |= {"GIT_CONFIG_GLOBAL": str(workspace.root.parent / "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1"}
    cure = workspace.cli(*SINCE).expect(2).err.split("`")[1]
    assert cure == f"git config --global --add safe.directory {workspace.root}"
    workspace.execute("sh", "-c", cure).expect(0)
    workspace.cli(*SINCE).expect(1)
