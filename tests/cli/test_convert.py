import json
import shutil
import subprocess

import pytest

import py_reporter
from tests.support.command import COMMAND, SAMPLES, cli, environment, of_kind, parse_lines
from tests.support.reports import mutant, saved_report

AWKWARD = SAMPLES / "awkward"
SOURCE = "if (a > 1) f();\n"


def convert(tmp_path, report, *arguments):
    return cli("convert", "-", *arguments, stdin=json.dumps(report).encode(), cwd=tmp_path)


def one_mutant(**fields):
    return saved_report({"src/a.js": SOURCE}, {"src/a.js": [mutant("a > 1", "a >= 1", **fields)]}, {"t.js": "x"})


def test_every_field_that_is_not_overruled_equals_the_npm_tools(tmp_path):
    ours = cli("convert", AWKWARD / "mutation.json", cwd=tmp_path).expect(0).lines
    ours = [line for line in ours if line["kind"] != "testFile"]
    theirs = parse_lines((AWKWARD / "npm-tool.jsonl").read_bytes())
    mended = []
    for mine, other in zip(ours, theirs, strict=True):
        shared = [name for name in other if name not in ("rerun", "rerunExact", "patch")]
        assert [(name, value) for name, value in mine.items() if name in shared] == [(n, other[n]) for n in shared]
        if "patch" in other and mine["patch"] != other["patch"]:
            mended.append((mine["file"], mine["replacement"]))
    assert mended == [
        ("src/precedence.ts", "a || b"),
        ("src/precedence.ts", "a && b"),
        ("src/precedence.ts", "+b"),
        ("src/separator.ts", "false"),
        ("src/separator.ts", "s.length < 0"),
    ]


def test_a_survivor_in_full(tmp_path):
    assert convert(tmp_path, one_mutant(static=False)).expect(0).out.split("\n")[2] == (
        '{"kind":"survivor","key":"1cd9bae4887c","file":"src/a.js",'
        '"location":{"start":{"line":1,"column":5},"end":{"line":1,"column":10}},'
        '"mutatorName":"EqualityOperator","replacement":"a >= 1","original":"a > 1","static":false,'
        '"tests":{"total":1,"truncated":false,"files":[{"file":"t.js","count":1,"names":["test 0"]}]},'
        '"rerun":"stryker-agent-reporter run --file src/a.js",'
        '"rerunExact":"stryker-agent-reporter verify 1cd9bae4887c","sourceHash":"1842570c06a5a8d3",'
        '"patch":"--- a/src/a.js\\n+++ b/src/a.js\\n@@ -1,1 +1,1 @@\\n-if (a > 1) f();\\n+if (a >= 1) f();\\n"}'
    )


def test_covering_tests_are_grouped_ordered_and_cut(tmp_path):
    report = one_mutant(coveredBy=[*map(str, range(16)), "3", "unknown"], testsCompleted=16)
    report["testFiles"] = {f"t{n:02}.js": {"tests": [{"id": str(n), "name": "one"}]} for n in range(11)}
    names = ["\uff5e", "😀", "b", "a", "a"]
    report["testFiles"]["z.js"] = {"tests": [{"id": str(11 + n), "name": name} for n, name in enumerate(names)]}
    done = convert(tmp_path, report).expect(0)
    tests = done.kind("survivor")[0]["tests"]
    assert (tests["total"], tests["truncated"]) == (16, True)
    assert tests["files"][0] == {"file": "z.js", "count": 5, "names": ["a", "a", "b"]}
    assert [entry["file"] for entry in tests["files"][1:]] == [f"t{n:02}.js" for n in range(9)]
    assert [line["name"] for line in done.kind("testWithoutKills")][-2:] == ["😀", "\uff5e"]


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"testsCompleted": 0}, "unverified"),
        ({"testsCompleted": 0, "coveredBy": [], "static": True}, "unverified"),
        ({"testsCompleted": 1, "coveredBy": ["0", "1"]}, "unverified"),
        ({"testsCompleted": 1, "coveredBy": ["0", "0"]}, "survivor"),
        ({"testsCompleted": 2, "coveredBy": [], "static": True}, "survivor"),
        ({"testsCompleted": None}, "survivor"),
    ],
)
def test_a_survivor_whose_tests_did_not_all_run_is_unverified(tmp_path, fields, kind):
    report = one_mutant(**fields)
    report["testFiles"]["t.js"]["tests"].append({"id": "1", "name": "other"})
    assert convert(tmp_path, report).lines[2]["kind"] == kind


def test_reasons_lose_sandbox_paths_and_colours_but_not_the_users_words(tmp_path):
    noisy = "\x1b[31mboom\x1b[0m at file:///project/.stryker-tmp/sandbox-aB1/src/a.js?t=12:3 for /find?page=2"
    [line] = convert(tmp_path, one_mutant(status="RuntimeError", statusReason=noisy + "x" * 5000)).kind("invalid")
    assert line["statusReason"].startswith("boom at src/a.js:3 for /find?page=2xxx")
    assert len(line["statusReason"]) == 1000
    [line] = convert(tmp_path, one_mutant(status="Ignored", statusReason="see a.js?id=7")).kind("ignored")
    assert line["reason"] == "see a.js?id=7"


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        ((), ""),
        (("--output", "elsewhere.jsonl"), ""),
        (("my report.json",), " --report 'my report.json'"),
        (("my report.json", "--output", "reports/mutation/agent.jsonl"), ""),
        (("my report.json", "--output", "new/folder/out.jsonl"), " --report new/folder/out.jsonl"),
    ],
)
def test_rerun_exact_names_the_report_where_verify_would_not_find_it(workspace, arguments, option):
    workspace.write({"my report.json": one_mutant(), "reports/mutation/mutation.json": one_mutant()})
    done = workspace.cli("convert", *arguments).expect(0)
    [line] = workspace.lines("survivor", file=arguments[-1]) if "--output" in arguments else done.kind("survivor")
    assert line["rerunExact"] == f"{COMMAND} verify {line['key']}{option}"


def damaged(change):
    report = one_mutant()
    change(report, report["files"]["src/a.js"]["mutants"][0])
    return json.dumps(report)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "cut short after 0 bytes"),
        ("hello", "not JSON at line 1"),
        ('{\n"files": {,}}', "not JSON at line 2"),
        (json.dumps(one_mutant())[:200], "cut short after 200 bytes"),
        ('{"name": "a package"}', "missing required field `files`"),
        ('{"kind":"run"}\n', "already JSON Lines"),
        ('{"files": {}, "x": ' + "[" * 10_000_000, "nested too deeply"),
        (b'{"files": {"\xff": {}}}', "UTF-8"),
        (damaged(lambda report, _: report.update(schemaVersion="3.0")), "schemaVersion '3.0'"),
        (damaged(lambda _, m: m["location"]["end"].update(line=9)), "'src/a.js' has 2 lines, but a mutant at 1:5-9:10"),
        (damaged(lambda _, m: m.pop("location")), "missing required field `location` - at `$.mutants[0]`"),
        (damaged(lambda _, m: m.update(coveredBy=7)), "a coveredBy is no list"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_fault_and_leaves_the_output_alone(workspace, content, message):
    workspace.write({"in.json": content, "out.jsonl": "earlier\n"})
    done = workspace.cli("convert", "in.json", "--output", "out.jsonl").expect(2)
    assert message in done.err
    assert (len(done.err) < 300, done.out, workspace.read("out.jsonl")) == (True, "", "earlier\n")


def test_a_report_past_the_size_limit_is_refused_unread(workspace):
    with (workspace.root / "huge.json").open("wb") as stream:
        stream.truncate(5 << 30)
    assert "over the limit of 4 GiB" in workspace.cli("convert", "huge.json").expect(2).err


def test_the_report_is_never_overwritten_by_its_own_lines(workspace):
    workspace.write({"in.json": one_mutant()})
    assert "would overwrite" in workspace.cli("convert", "in.json", "--output", "./in.json").expect(2).err


def test_needs_no_node_and_a_closed_pipe_is_no_error(tmp_path):
    command = [shutil.which(COMMAND, path=environment()["PATH"]), "convert", AWKWARD / "mutation.json"]
    process = subprocess.Popen(command, env={"PATH": ""}, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


SAVED_AS = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CRLF and blank lines": lambda text: ("\n" + text + "\n").replace("\n", "\r\n\r\n").encode(),
    "indented and sorted": lambda text: "\n".join(
        json.dumps(json.loads(line), indent=2, sort_keys=True) for line in text.strip().split("\n")
    ).encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_reports_lines_and_accepted_mutants_read_the_same_however_they_were_saved(workspace, form):
    files = ("reports/mutation/mutation.json", "reports/mutation/agent.jsonl", "stryker-accepted.jsonl")
    workspace.write({files[0]: (AWKWARD / "mutation.json").read_bytes().replace(b"\n", b"")})
    workspace.cli("convert", "--output", files[1]).expect(0)
    workspace.cli("accept", "f548b241db49", "--reason", "é").expect(0)

    def answers():
        workspace.cli("validate").expect(0)
        keys = workspace.cli("query", "-r", ".key // empty").expect(0).out
        return workspace.cli("convert").expect(0).out, workspace.cli("gate").expect(1).lines, keys

    clean = answers()
    workspace.write({file: SAVED_AS[form](workspace.read(file)) for file in files})
    assert answers() == clean
    assert len(of_kind(clean[1], "survivor")) == 52


def test_validate_names_the_line_and_the_field(workspace):
    workspace.cli("validate", AWKWARD / "npm-tool.jsonl").expect(0)
    lines = convert(workspace.root, one_mutant()).out.replace('"column":5', '"column":"5"')
    workspace.write({"bad.jsonl": "\n" + lines + '{"kind":"surviver"}\n'})
    message = workspace.cli("validate", "bad.jsonl").expect(2).err
    assert "line 4: location.start.column: '5' is not of type 'integer'" in message
    assert "line 8: kind: 'surviver' is not a kind of line" in message


def test_a_large_report_gives_the_same_lines_on_two_cores_as_on_one(workspace, monkeypatch):
    report = json.loads((AWKWARD / "mutation.json").read_bytes())
    report["files"] = {f"part{n}/{name}": file for n in range(120) for name, file in report["files"].items()}
    workspace.write({"r.json": report})
    shared = workspace.cli("convert", "r.json").expect(0).out
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    assert py_reporter.convert("r.json", folder=workspace.root).decode() == shared
    assert workspace.cli("query", ".key // empty", "r.json").out.count("\n") == 120 * 71
    report["files"]["part99/src/cart.ts"] = {"source": "", "mutants": [{}]}
    assert "part99/src/cart.ts" in workspace.write({"r.json": report}).cli("convert", "r.json").expect(2).err
