"""Reports of other producers and older versions, and reports that mean harm."""

import json

import pytest

from tests.support.command import cli
from tests.support.reports import mutant, saved_report

SOURCE = "if (a > 1) f();\n"


def report_of(file, *mutants, source=SOURCE, **top):
    report = saved_report({file: source}, {file: mutants or [mutant("a > 1", "a >= 1")]}, {"t.js": "x"})
    return {name: value for name, value in (report | top).items() if value is not None}


def convert(tmp_path, report):
    return cli("convert", "-", stdin=json.dumps(report).encode(), cwd=tmp_path).expect(0)


@pytest.mark.parametrize(
    ("file", "root"),
    [
        ("/home/u/app/src/a.js", "/home/u/app"),
        ("c:\\work\\app\\src\\a.js", "C:\\work\\app\\"),
        ("src\\a.js", "C:\\work\\app"),
        ("/home/u/app/src/a.js", None),
    ],
)
def test_paths_are_relative_so_keys_match_across_machines(tmp_path, file, root):
    [expected] = convert(tmp_path, report_of("src/a.js")).kind("survivor")
    assert convert(tmp_path, report_of(file, projectRoot=root)).kind("survivor") == [expected]


@pytest.mark.parametrize("version", ["1", "1.0.0", "2.0", 1, 1.7, None])
def test_schema_version_in_any_spelling(tmp_path, version):
    assert convert(tmp_path, report_of("a.js", schemaVersion=version)).lines[-1]["survived"] == 1


@pytest.mark.parametrize(
    ("file", "framework", "tool", "fields"),
    [
        ("a.js", None, "stryker", {"patch", "rerun", "rerunExact"}),
        ("a.ts", "oxmutate", "oxmutate", {"patch", "rerun", "rerunExact"}),
        ("a.ts", "tzap", "tzap", {"patch", "rerun", "rerunExact"}),
        ("A.cs", None, "stryker.net", {"patch"}),
        ("A.scala", "Stryker4s", "stryker4s", {"patch"}),
        ("A.php", "Infection", "infection", set()),
        ("A.java", None, "pit", set()),
        ("a.cpp", "Mull", "mull", set()),
    ],
)
def test_a_field_that_would_be_untrue_for_the_producer_is_left_out(tmp_path, file, framework, tool, fields):
    survivor = mutant("a > 1", "a >= 1", testsCompleted=1 if tool == "stryker" else 0)
    done = convert(tmp_path, report_of(file, survivor, framework=framework and {"name": framework}))
    assert done.lines[0]["tool"] == tool
    assert done.kind("survivor")[0].keys() & {"patch", "rerun", "rerunExact"} == fields


def test_without_a_grammar_a_patch_that_could_regroup_is_left_out(tmp_path):
    mutants = mutant("a && b", "a || b"), mutant("d && e", "d || e")
    lines = convert(tmp_path, report_of("A.cs", *mutants, source="x = a && b && c;\ny = d && e;", framework=None))
    assert ["patch" in line for line in lines.kind("survivor")] == [False, True]


def test_ordinary_oddities(tmp_path):
    past_the_end = {"start": {"line": 1, "column": 5}, "end": {"line": 1, "column": 99}}
    odd = mutant("a > 1", "x", id=7, coveredBy={"0": 3, "2": "unknown"}, location=past_the_end)
    tests = {"t.js": {"tests": [{"id": 3, "name": "half \ud83d of 😀, and \\ud83d as text"}]}}
    (tmp_path / "r.json").write_text(json.dumps(report_of("a.js", odd, testFiles=tests)))
    [line] = cli("convert", "r.json", cwd=tmp_path).kind("survivor")
    assert line["tests"]["files"][0]["names"] == ["half \ufffd of 😀, and \\ud83d as text"]
    assert (line["original"], "patch" in line) == ("a > 1) f();", False)


def test_a_mutant_without_an_end_is_counted_and_gets_no_patch(tmp_path):
    open_ended = mutant("a > 1", "x", location={"start": {"line": 1, "column": 5}})
    [line] = convert(tmp_path, report_of("a.js", open_ended)).kind("survivor")
    assert (line["location"]["end"], "patch" in line) == ({"line": 1, "column": 5}, False)


def test_a_placeholder_is_not_taken_for_the_source(tmp_path):
    report = report_of("A.cs", mutant("a > 1", "x", "Ignored"), source="\n\n" + SOURCE, framework=None)
    report["files"]["A.cs"] |= {"language": "none", "source": "File ignored by mutate filter"}
    done = convert(tmp_path, report)
    assert ("sourceHash" in done.kind("scope")[0], done.kind("ignored")[0]["original"]) == (False, "")


def test_an_unknown_status_is_counted_and_named_and_never_passes(workspace):
    workspace.write({"r.json": report_of("a.js", mutant("a > 1", "x", "BuildError"), mutant("a > 1", "y", "Killed"))})
    done = workspace.cli("convert", "r.json").expect(0)
    assert [line["status"] for line in done.kind("unknown")] == ["BuildError"]
    assert (done.lines[-1]["total"], done.lines[-1]["unknown"]) == (1, {"BuildError": 1})
    assert "unknown status BuildError" in workspace.cli("gate", "r.json").expect(3).err


@pytest.mark.parametrize("split", ['<"+"', '<" + "'])
def test_the_html_report_is_found_unasked(workspace, split):
    report = report_of("a.js", source="if (a > 1) f('</script>');\n")
    literal = json.dumps(report).replace("<", split)
    page = f"<!DOCTYPE html><script>x.report = y;</script><script>\napp.report = {literal};\nfunction f() {{}}</script>"
    workspace.write({"reports/mutation/mutation.html": page})
    assert workspace.cli("convert").expect(0).kind("survivor") == convert(workspace.root, report).kind("survivor")


def test_commands_that_read_lines_take_a_saved_report_too(workspace):
    workspace.write({"r.json": report_of("a.js")})
    workspace.cli("gate", "r.json", "--baseline", "r.json").expect(0)
    workspace.cli("validate", "r.json").expect(0)
    assert "test a at exactly 1" in workspace.cli("survivors", "r.json").expect(0).out
    assert workspace.cli("query", "-r", ".original // empty", "r.json").out == "a > 1\n"


def test_mutants_that_share_a_key_are_never_confused(workspace):
    def twins(first, second):
        mutants = (
            mutant("a > 1", None, first, description="negated"),
            mutant("a > 1", None, second, description="boundary"),
        )
        return report_of("A.java", *mutants, framework=None)

    workspace.write({"old.json": twins("Survived", "Killed"), "new.json": twins("Killed", "Survived")})
    workspace.write({"both.json": twins("Survived", "Survived")})
    done = workspace.cli("gate", "new.json", "--baseline", "old.json").expect(1)
    assert [(line["twin"], line["new"]) for line in done.kind("survivor")] == [(2, True)]
    assert [line["twin"] for line in done.kind("fixedSurvivor")] == [1]
    key = done.kind("survivor")[0]["key"]
    workspace.cli("accept", f"{key}.2", "--reason", "equivalent", "--report", "both.json").expect(0)
    assert [line["description"] for line in workspace.cli("gate", "both.json").expect(1).kind("survivor")] == [
        "negated"
    ]
    workspace.cli("gate", "old.json").expect(1)


def test_secrets_in_the_config_never_reach_the_output(tmp_path):
    report = report_of("a.js")
    report["config"] |= {"token": "s3cret", "commandRunner": {"command": "KEY=s3cret npm test"}}
    report["config"] |= {"mutate": ["/project/src/*.js"], "configFile": "/home/s3cret/stryker.conf.js"}
    assert convert(tmp_path, report).lines[0] == {
        "kind": "run",
        "schemaVersion": "3",
        "tool": "stryker",
        "strykerVersion": "9.6.1",
        "disableBail": False,
        "mutate": ["src/*.js"],
        "testRunner": "vitest",
    }


@pytest.mark.parametrize("file", ["../outside.js", "link.js", "src/../../outside.js"])
def test_a_path_never_leads_outside_the_project(workspace, file):
    source = "function f(a) {\n  if (a > 1) g();\n  secret();\n}\n"
    workspace.write({"../outside.js": source, "r.json": report_of(file, source=source)})
    (workspace.root / "link.js").symlink_to("../outside.js")
    [line] = workspace.cli("convert", "r.json").kind("survivor")
    assert "secret" not in workspace.cli("survivors", "r.json", "--key", line["key"]).expect(0).out
    assert "gone" in workspace.cli("verify", line["key"], "--report", "r.json").expect(3).out


def test_a_path_stays_text_in_the_rerun_command(workspace):
    file = "a';touch hit;'$(touch hit)\n.js"
    [line] = convert(workspace.root, report_of(file)).kind("survivor")
    echoed = workspace.execute("sh", "-c", line["rerun"].replace("stryker-agent-reporter run --file", "printf %s", 1))
    assert (echoed.out, (workspace.root / "hit").exists()) == (file, False)


def test_a_report_cannot_have_any_script_run_as_its_config(workspace):
    report = report_of("a.js")
    report["config"]["configFile"] = "deploy.js"
    workspace.write({"r.json": report, "a.js": SOURCE, "deploy.js": "require('fs').writeFileSync('hit', '')"})
    workspace.cli("verify", "--report", "r.json").expect(3)
    assert not (workspace.root / "hit").exists()


def test_half_an_emoji_in_a_mutants_reason(workspace):
    workspace.write({"r.json": report_of("a.js", mutant("a > 1", "x", "RuntimeError", statusReason="got \ud83d"))})
    assert workspace.cli("convert", "r.json").expect(0).kind("invalid")[0]["statusReason"] == "got \ufffd"
