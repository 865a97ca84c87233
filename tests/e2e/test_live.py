"""The shim and the reporter under real Stryker."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from tests.support.command import COMMAND, REPOSITORY, SAMPLES, of_kind, wait_until
from tests.support.shop import SOURCE, TEST_FILE, make_shop
from tests.support.workspace import PARTIAL, PREVIOUS, REPORT

linux_only = pytest.mark.skipif(not Path("/proc/self").exists(), reason="finds processes through /proc")
MUTANT_LINES = ("survivor", "unverified", "timeout", "noCoverage", "ignored", "invalid")


def assert_live_equals_convert(project):
    final, partial = project.lines(), project.lines(file=PARTIAL)
    assert project.cli("convert").expect(0).out == project.report_without_inputs()
    assert sorted(of_kind(partial, *MUTANT_LINES), key=str) == sorted(of_kind(final, *MUTANT_LINES), key=str)
    assert (partial[0], partial[-1]) == (final[0], final[-1])


def test_the_awkward_project_streams_what_convert_gives(workspace):
    shutil.copytree(SAMPLES / "awkward", workspace.root, dirs_exist_ok=True)
    workspace.use("stryker9").configure(concurrency=2, timeoutMS=10_000).write({".venv/pyvenv.cfg": ""})
    (workspace.root / ".venv/lib64").symlink_to(".")
    workspace.cli("init").expect(0)
    inode = (workspace.root / PARTIAL).stat().st_ino
    follower = workspace.start(COMMAND, "query", "--follow", "-r", 'select(.kind == "survivor").key')
    workspace.execute(*workspace.stryker).expect(0)
    assert_live_equals_convert(workspace)
    survivors = sorted(line["key"] for line in workspace.lines("survivor"))
    assert survivors == sorted(line["key"] for line in workspace.lines("survivor", file="npm-tool.jsonl"))
    assert (sorted(follower.communicate(timeout=30)[0].decode().split()), follower.returncode) == (survivors, 0)
    assert (workspace.root / PARTIAL).stat().st_ino == inode
    [line] = [line for line in workspace.lines("survivor") if line["replacement"] == "cents < 0"]
    assert "still alive" in workspace.execute("sh", "-c", line["rerunExact"]).expect(1).out
    before = workspace.lines(*MUTANT_LINES, "summary")
    assert "2 undetected mutants" in workspace.execute("sh", "-c", line["rerun"]).expect(1).out
    assert workspace.lines(*MUTANT_LINES, "summary") == before


def slow(workspace):
    """Each mutant takes a while, so that a test can act in the middle of the run."""
    workspace.replace(
        TEST_FILE, "describe('shop', () => {", "describe('shop', () => {\nbeforeEach((d) => setTimeout(d, 250));"
    )
    workspace.cli("init").expect(0)
    return workspace


def started(project):
    run = project.start(*project.stryker)
    wait_until(lambda: '"kind":"scope"' in project.read(PARTIAL))
    return run


@pytest.mark.all_versions
def test_options_name_the_file_and_switch_the_partial_one_off_with_the_shim_as_a_package(workspace, tmp_path):
    make_shop(
        workspace, runner="mocha", reporters=["agent"], agentReporter={"fileName": "out/x.y.json", "partial": False}
    )
    workspace.configure(plugins=["@stryker-mutator/*", COMMAND])
    modules = (workspace.root / "node_modules").resolve()
    (workspace.root / "node_modules").unlink()
    tarball = workspace.execute("npm", "pack", REPOSITORY / "node_shim", "--pack-destination", tmp_path).expect(0).out
    workspace.execute("npm", "install", "--no-audit", "--no-fund", tmp_path / tarball.strip()).expect(0)
    # Stryker looks for a package from where it really is, so it cannot be a link.
    shutil.copytree(modules / "@stryker-mutator", workspace.root / "node_modules/@stryker-mutator", symlinks=True)
    (tmp_path / "node_modules").symlink_to(modules)
    workspace.execute(*workspace.stryker).expect(0)
    assert [path.name for path in (workspace.root / "out").glob("x*")] == ["x.y.json"]
    assert workspace.cli("gate").expect(1).lines[-1]["survived"] == 2
    assert "ok      plugin: node_modules/stryker-agent-reporter/index.mjs" in workspace.cli("doctor").out
    workspace.configure(agentReporter={"filename": "x"}).execute(*workspace.stryker).expect(1)


def test_the_shim_is_small_and_declares_the_published_options(workspace):
    shim = REPOSITORY / "node_shim/index.mjs"
    script = f"console.log(JSON.stringify((await import('{shim.as_uri()}')).strykerValidationSchema))"
    declared = json.loads(workspace.execute("node", "--input-type=module", "-e", script).expect(0).out)
    published = json.loads((REPOSITORY / "schemas/options.schema.json").read_text())
    assert declared["properties"]["agentReporter"] == {
        k: v for k, v in published.items() if k not in ("$schema", "title")
    }
    assert len(shim.read_text().splitlines()) <= 120


def test_failed_runs_neither_look_finished_nor_destroy_results(shop):
    finished = shop.read(REPORT)
    shop.execute(*shop.stryker, "--dryRunOnly").expect(0)
    assert (shop.read(REPORT), shop.lines(file=PARTIAL)[-1]["kind"]) == (finished, "summary")
    shop.replace(TEST_FILE, "isLarge(500), true", "isLarge(500), false")
    follower = shop.start(COMMAND, "query", "--follow", "-r", ".kind")
    shop.execute(*shop.stryker).expect(1)
    assert (follower.communicate(timeout=30)[0].split()[:2], follower.returncode) == ([b"run", b"aborted"], 3)
    assert "tells large from small" in shop.cli("run", "--engine", "stryker").expect(3).err
    assert (shop.read(PREVIOUS), (shop.root / REPORT).exists()) == (finished, False)
    assert "the last run has not finished" in shop.cli("gate").expect(3).err
    # Nor does the direct engine measure what a failing test file reaches.
    assert "tells large from small" in shop.cli("run").expect(3).err
    assert (shop.read(PREVIOUS), (shop.root / REPORT).exists()) == (finished, False)
    shop.cli("gate").expect(3)


@pytest.mark.parametrize("toolchain", ["stryker9", "stryker10"])
@pytest.mark.parametrize(
    ("script", "cure"),
    [(None, "put it on PATH"), ("echo 99", "stryker-agent-reporter init"), ("echo 1; test $1 = protocol", "doctor")],
    ids=["missing", "other protocol", "dies"],
)
def test_a_failing_executable_fails_the_run_and_in_place_files_are_restored(workspace, toolchain, script, cure):
    make_shop(workspace, toolchain, "mocha", inPlace=True).cli("init").expect(0)
    fake = workspace.root.parent / "fake"
    if script:
        fake.write_text(f"#!/bin/sh\n{script}\n")
        fake.chmod(0o755)
    done = workspace.execute(*workspace.stryker, STRYKER_AGENT_REPORTER=str(fake))
    assert (done.code != 0, cure in done.out, workspace.read("src/shop.js")) == (True, True, SOURCE)


@linux_only
@pytest.mark.parametrize("blow", ["Ctrl-C", "SIGKILL Stryker", "SIGKILL reporter"])
def test_an_interrupted_run_ends_cleanly(workspace, blow):
    project = slow(make_shop(workspace, runner="mocha", inPlace=blow != "SIGKILL Stryker"))
    follower = project.start(COMMAND, "query", "--follow", "-r", ".kind")
    run = started(project)
    if blow == "Ctrl-C":
        os.killpg(run.pid, signal.SIGINT)
    elif blow == "SIGKILL Stryker":
        run.kill()
    else:
        [reporter] = [pid for pid, command in project.processes() if command.endswith(" reporter ")]
        os.kill(reporter, signal.SIGKILL)
    run.communicate(timeout=120)
    assert run.returncode == {"Ctrl-C": 130, "SIGKILL Stryker": -9, "SIGKILL reporter": 3}[blow]
    assert (b"aborted" in follower.communicate(timeout=30)[0], follower.returncode) == (True, 3)
    wait_until(lambda: not project.processes())
    assert (project.lines(file=PARTIAL)[-1]["kind"] == "aborted") == (blow != "SIGKILL reporter")
    assert (project.read("src/shop.js"), (project.root / REPORT).exists()) == (SOURCE, False)


@linux_only
def test_a_full_disk_fails_the_run(workspace):
    project = make_shop(workspace, runner="mocha")
    project.cli("init").expect(0)
    (project.root / PARTIAL).unlink()
    (project.root / PARTIAL).symlink_to("/dev/full")
    project.configure(ignorePatterns=["reports"])
    assert "No space left on device" in project.execute(*project.stryker).expect(3).err
    assert not (project.root / REPORT).exists()


def test_in_place_lines_are_of_the_original_and_a_narrowed_run_says_so(workspace):
    project = make_shop(workspace, runner="mocha", inPlace=True).write({"src/types.js": "export {};\n"})
    project.cli("init").expect(0)
    project.branch().execute(*project.stryker, "--mutate", "src/shop.js:4-4,src/types.js").expect(0)
    assert "+  return total >= LIMIT;\n" in project.lines("survivor", file=PARTIAL)[0]["patch"]
    assert [(s["file"], s.get("ranges"), len(s["keys"])) for s in project.lines("scope")] == [
        ("src/shop.js", [[4, 4]], 4),
        ("src/types.js", None, 0),
    ]
    assert project.lines("run")[0]["projectMutate"][0].startswith("{src,lib}/**/")
    assert "left out lines" in project.cli("gate").expect(3).err
