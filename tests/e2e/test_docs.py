"""What the manual says, tried as it is written."""

import json
import os
import re
import shutil
import sys

import pytest
import yaml

from py_reporter.cli.group import COMMANDS
from tests.support.command import COMMAND, REPOSITORY, SCHEMA, cli, execute, parse_lines
from tests.support.shop import BOUNDARY, BOUNDARY_TEST, TEST_FILE

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *sorted(REPOSITORY.glob("docs/*.md"))]
ACTIONLINT = os.environ.get("ACTIONLINT") or shutil.which("actionlint")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (REPOSITORY / page).read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_in_its_help_and_a_place_in_the_docs(name, tmp_path):
    assert re.search(rf"Example:\n.*{COMMAND} {name}\b", cli(name, "--help", cwd=tmp_path).expect(0).out)
    assert any(re.search(rf"({COMMAND} |`|make ){name}\b", page.read_text()) for page in PAGES)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / target if target else page).read_text()
            headings = [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in re.findall(r"^#+ (.*)", text, re.M)
            ]
            assert not anchor or anchor in headings, (page.name, anchor)


def test_the_format_page_names_every_kind_and_field():
    page = (REPOSITORY / "docs/format.md").read_text()
    names = {name for definition in SCHEMA["$defs"].values() for name in definition.get("properties", ())}
    assert [name for name in (*names, *SCHEMA["properties"]["kind"]["enum"]) if f"`{name}`" not in page] == []
    assert parse_lines(blocks("docs/format.md", "json")[0])[0]["key"] == "1e23e2af1dd3"


def test_the_agents_page(shop):
    loop, recipes, _ = blocks("docs/agents.md", "sh")
    if shutil.which("jq"):
        out = shop.execute("bash", "-eo", "pipefail", "-c", recipes).expect(0).out
        assert '{"killed":6,"survived":2,"noCoverage":1}\n' in out
        assert f"isLarge {TEST_FILE}\n" in out
    shop.replace("src/shop.js", "return total > LIMIT;", "return total > LIMIT; // changed")
    before, after = loop.replace("KEY", "$KEY").replace("OTHER", shop.key('""')).split("# write the test, then:\n")
    run, *reading = before.splitlines()
    shop.execute("sh", "-c", run).expect(1)
    key = shop.key(BOUNDARY)
    assert "function isLarge" in shop.execute("sh", "-ec", "\n".join(reading), KEY=key).expect(0).out
    shop.append(TEST_FILE, BOUNDARY_TEST)
    assert "PASS:" in shop.execute("sh", "-ec", after, KEY=key).expect(0).out
    assert json.loads(blocks("docs/agents.md", "json")[0])["mcpServers"]["mutation"] == {
        "command": COMMAND,
        "args": ["mcp"],
    }


def test_the_stop_hook_holds_an_agent_back_until_the_gate_passes(shop):
    shop.write({".claude/mutation-gate.sh": blocks("docs/agents.md", "sh")[2]})
    [hook] = json.loads(blocks("docs/agents.md", "json")[1])["hooks"]["Stop"][0]["hooks"]

    def stop(again):
        event = json.dumps({"hook_event_name": "Stop", "stop_hook_active": again}).encode()
        env = shop.env | {"CLAUDE_PROJECT_DIR": str(shop.root)}
        return execute("sh", "-c", hook["command"], cwd=shop.root.parent, stdin=event, env=env)

    shop.replace("src/shop.js", "return total > LIMIT;", "return total > LIMIT; // changed")
    assert "+  return total >= LIMIT; // changed\n" in stop(again=True).expect(2).err
    shop.append(TEST_FILE, BOUNDARY_TEST)
    assert stop(again=True).expect(0).out == ""
    shop.git("branch", "-m", "main", "trunk")
    assert (stop(again=False).code, stop(again=True).code) == (2, 1)


def test_the_python_page(shop):
    out = shop.execute(sys.executable, "-c", blocks("docs/python.md", "python")[0]).expect(0).out
    assert out.endswith("['survived', 'survived', 'noCoverage'] 1\n")


@pytest.mark.skipif(not ACTIONLINT, reason="actionlint is not installed")
def test_the_github_workflows_pass_actionlint(workspace):
    workflows = [text for text in blocks("docs/ci.md", "yaml") if "jobs" in yaml.safe_load(text)]
    local = (text.replace("OWNER/stryker-agent-reporter@main", "./action") for text in workflows)
    workspace.write({f".github/workflows/{number}.yml": text for number, text in enumerate(local)})
    workspace.write({"action/action.yml": (REPOSITORY / "action.yml").read_text()})
    assert (len(workflows), workspace.execute(ACTIONLINT).expect(0).out) == (3, "")


def action_script(name):
    steps = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"]
    return next(step["run"] for step in steps if step.get("id") == name)


def test_the_action_tells_its_python_where_its_library_is(workspace):
    python = """#!/bin/sh
    [ "$LD_LIBRARY_PATH" = "$TEST_WORKSPACE/tool \\$cache/lib:/own" ] || exit 127
    [ "$2" = venv ] || exec echo "$@"
    mkdir -p "$3/bin" && cp "$0" "$3/bin/python" && cp "$0" "$3/bin/stryker-agent-reporter"
    """
    path = workspace.write({"tool $cache/bin/python": python}).root / "tool $cache/bin/python"
    path.chmod(0o755)
    job = {
        "PYTHON": str(path),
        "RUNNER_TEMP": f"{workspace.root}/a b",
        "GITHUB_PATH": "path",
        "LD_LIBRARY_PATH": "/own",
    }
    workspace.execute("bash", "-eo", "pipefail", "-c", action_script("install"), GITHUB_ACTION_PATH=".", **job).expect(
        0
    )
    installed = f"{workspace.read('path').strip()}/{COMMAND}"
    assert workspace.execute(installed, "gate", "x", LD_LIBRARY_PATH="/own").expect(0).out == "gate x\n"


def test_mains_job_keeps_the_report_that_a_request_takes_as_its_baseline(shop):
    _, github, _, gitlab, _ = map(yaml.safe_load, blocks("docs/ci.md", "yaml"))
    _, _, on_main, on_request = (step["run"] for step in github["jobs"]["mutants"]["steps"] if "run" in step)
    assert gitlab["mutants-main"]["script"][-1] == on_main
    assert on_request in gitlab["mutants"]["script"][1]

    def job(name, code):
        script = "\n".join(gitlab[name]["script"])
        shop.execute("bash", "-eo", "pipefail", "-c", script, CI_MERGE_REQUEST_DIFF_BASE_SHA="main").expect(code)
        findings = [(each["check_name"], each["severity"]) for each in json.loads(shop.read("quality.json"))]
        (shop.root / "quality.json").unlink()
        return findings

    assert job("mutants-main", 0) == []
    shop.replace("src/shop.js", "return total > LIMIT;", "return total > LIMIT; // changed")
    assert job("mutants", 0) == [("EqualityOperator", "info")]


@pytest.mark.parametrize(("since", "min_score", "code"), [("main", "", 1), ("main", "50", 0), ("nowhere", "", 2)])
def test_the_actions_script_runs_gates_and_annotates(shop, since, min_score, code):
    shop.replace("src/shop.js", "return total > LIMIT;", "return total > LIMIT; // changed")
    variables = {"SINCE": since, "BASELINE": "", "MIN_SCORE": min_score, "GITHUB_OUTPUT": "output"}
    out = shop.execute("bash", "-eo", "pipefail", "-c", action_script("gate"), **variables).expect(0).out
    assert (shop.read("output"), "::error file=src/shop.js,line=4" in out) == (f"exit-code={code}\n", code == 1)


def test_the_package_installs_outside_the_checkout_and_its_demo_runs(tmp_path):
    execute(sys.executable, "-m", "venv", "environment", cwd=tmp_path).expect(0)
    scripts = tmp_path / "environment" / "bin"
    execute(scripts / "pip", "install", "--quiet", REPOSITORY, cwd=tmp_path).expect(0)
    out = execute(scripts / COMMAND, "demo", cwd=tmp_path).expect(0).out
    assert [block in out for block in re.findall(r"```\n(src/shipping.js.*?)```", PAGES[0].read_text(), re.S)] == [
        True
    ] * 2
    for part in ("+  if (cents > FREE_FROM) {\n", "killed by test/", "PASS:"):
        assert part in out
    assert "asking Stryker" not in out
    execute(scripts / COMMAND, "validate", REPOSITORY / "tests/samples/awkward/npm-tool.jsonl", cwd=tmp_path).expect(0)
    assert "[mcp]" in execute(scripts / COMMAND, "mcp", cwd=tmp_path).expect(2).err
