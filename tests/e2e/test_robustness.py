"""Damaged input, floods of events and sudden death."""

import io
import json
import random
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import py_reporter
from py_reporter.engine.live import report_live
from py_reporter.errors import ReporterError
from py_reporter.formats import tasks
from py_reporter.formats.gate import github, gitlab, jsonl, markdown, sarif, text
from py_reporter.report.lines import Shard, encode
from py_reporter.report.merge import NamedReport, merged
from py_reporter.report.report import parse_report
from py_reporter.report.update import Update, assembled
from py_reporter.report.validation import faults
from tests.support.command import REPOSITORY, SAMPLES
from tests.support.gated import FILE, new, old, on_main, with_new_line
from tests.support.reports import mutant, saved_report
from tests.support.workspace import PARTIAL, REPORT

SOURCE = "function f(a) {\n  if (a > 1) return 1;\n  if (a > 2) return 2;\n}\n"
SAVED = saved_report({FILE: SOURCE}, {FILE: [old(), new(), mutant("a > 2", "true", "NoCoverage")]}, {"t.js": "x"})
JUNK = st.sampled_from(
    [None, True, -1, 0, 7, 2**70, 1.5, "", "x", "\0", "../x", "a" * 300, [], [1], [[]], {}, {"a": 1}]
)


def places(value):
    for name in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, name
        yield from places(value[name])


def damaged(values, data):
    """JSON Lines with one value swapped or removed, or with some bytes cut."""
    values = json.loads(json.dumps(values))
    holder, name = data.draw(st.sampled_from(list(places(values))))
    way = data.draw(st.sampled_from(["swap", "swap", "swap", "remove", "cut"]))
    if way == "swap":
        holder[name] = data.draw(JUNK)
    elif way == "remove":
        del holder[name]
    content = "".join(json.dumps(value) + "\n" for value in values).encode()
    at = data.draw(st.integers(0, len(content)))
    return content[:at] + content[at + 5 :] if way == "cut" else content


@given(st.data())
def test_a_damaged_report_gives_a_clear_error_or_valid_lines(tmp_path, data):
    (tmp_path / "r.json").write_bytes(damaged([SAVED], data))
    with suppress(ReporterError):
        assert list(faults(py_reporter.convert("r.json", folder=tmp_path), "lines")) == []


@given(st.data())
def test_a_damaged_line_gives_a_clear_error_or_a_verdict(workspace, data):
    workspace.write({FILE: SOURCE, "t.js": "x", "r.json": SAVED})
    lines = list(map(json.loads, py_reporter.convert("r.json", folder=workspace.root).splitlines()))
    workspace.write({REPORT: damaged(lines, data)})
    with suppress(ReporterError):
        verdict = py_reporter.gate(baseline=data.draw(st.sampled_from([None, "r.json", REPORT])), folder=workspace.root)
        assert all(isinstance(each.render(verdict), str) for each in (github, gitlab, jsonl, markdown, sarif, text))
    with suppress(ReporterError):
        assert tasks.render(py_reporter.survivors(folder=workspace.root), "text", None)
        assert tasks.render_detail(py_reporter.mutant_detail(lines[2]["key"], folder=workspace.root), "text")


def events_of(root):
    tested = SAVED["files"][FILE]["mutants"][1] | {"fileName": f"{root}/{FILE}"}
    planned = tested | {"location": {end: {n: v - 1 for n, v in at.items()} for end, at in tested["location"].items()}}
    return [
        {"type": "start", "options": {"agentReporter": {"partial": True}, "tempDirName": "t"}, "argv": []},
        {"type": "source", "fileName": f"{root}/{FILE}", "source": SOURCE},
        {"type": "dryRun", "tests": [{"id": "0", "name": "t"}]},
        {"type": "plan", "mutants": [{name: planned[name] for name in ("id", "fileName", "location", "mutatorName")}]},
        {"type": "tested", "mutant": tested},
        {"type": "file", "name": FILE, "file": SAVED["files"][FILE]},
        {"type": "report", "report": SAVED | {"files": {}}},
    ]


@given(st.data())
def test_a_damaged_event_gives_a_clear_error_and_the_partial_file_an_end(tmp_path, monkeypatch, data):
    monkeypatch.chdir(tmp_path)
    with suppress(ReporterError):
        report_live(io.BytesIO(damaged(events_of(tmp_path), data)))
    if (tmp_path / PARTIAL).exists():
        assert json.loads((tmp_path / PARTIAL).read_bytes().splitlines()[-1])["kind"] in ("summary", "aborted")


@given(st.integers(1, 5), st.integers(0, 1000))
def test_merging_any_shards_in_any_order_equals_the_full_run(total, seed):
    content = py_reporter.convert(SAMPLES / "awkward/mutation.json")
    chance = random.Random(seed)
    full = parse_report(content, "full")
    owners = {key: chance.randrange(total) for scope in full.scopes.values() for key in scope.keys}
    shards = []
    for index in range(total):
        report = parse_report(content, "shard")
        files = Update.of(report).files
        for file in files.values():
            file.results = [r if owners[r.id.key] == index else r.untested() for r in file.results]
        report.run.shard = Shard(index + 1, total, "0" * 16)
        shards.append(
            NamedReport(
                "shard", parse_report(encode(assembled(report.run, files, report.test_files, []).lines()), "shard")
            )
        )
    chance.shuffle(shards)
    full.tests_without_kills = []
    assert encode(merged(shards).lines()) == encode(full.lines())


FLOOD = """
import { startReporter } from '%s';
const [count, ...command] = process.argv.slice(1);
const files = Array.from({ length: count / 1000 }, (_, n) => `${process.cwd()}/f${n}.js`);
const source = 'a > 1;\\n'.repeat(1000);
const project = { filesToMutate: new Map(files.map((file) => [file, { readOriginal: async () => source }])) };
const reporter = startReporter(command, {}, project, console);
const mutants = (base) => files.flatMap((fileName) => Array.from({ length: 1000 }, (_, line) => ({
  id: `${fileName}${line}`, fileName, mutatorName: 'EqualityOperator', replacement: 'a < 1', status: 'Survived',
  location: { start: { line: line + base, column: base }, end: { line: line + base, column: 5 + base } },
})));
reporter.onMutationTestingPlanReady({ mutantPlans: mutants(0).map((mutant) => ({ mutant })) });
mutants(1).forEach(reporter.onMutantTested);
reporter.onMutationTestReportReady({ files: {} });
await reporter.wrapUp();
"""


def test_200_000_events_through_the_shim_reach_a_slow_reader_complete(workspace):
    script = FLOOD % (REPOSITORY / "node_shim/index.mjs").as_uri()
    late_reader = ("sh", "-c", "sleep 2; exec stryker-agent-reporter reporter")
    workspace.execute("node", "--input-type=module", "-e", script, "200000", *late_reader).expect(0)
    lines = list(map(json.loads, (workspace.root / PARTIAL).read_bytes().splitlines()))
    assert (len({line["key"] for line in lines if line["kind"] == "survivor"}), lines[-1]["kind"]) == (
        200_000,
        "summary",
    )


# Dies at the n-th call that writes, renames or removes a file, which covers every moment that matters.
DIE_AT = """
import os, signal, sys
from py_reporter.cli import main
left = int(sys.argv.pop(1))
def watch(frame, event, function):
    global left
    if event in ("c_call", "c_return") and function.__name__ in ("open", "writelines", "__exit__", "replace", "unlink"):
        if frame.f_code.co_name in ("write_atomically", "replace", "unlink") and (left := left - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.setprofile(watch)
main()
"""


@pytest.mark.parametrize("command", ["convert", "merge", "accept", "verify", "reporter"])
def test_sigkill_at_any_moment_leaves_the_old_file_or_the_new_one(command, request):
    target, stdin = REPORT, b""
    workspace = request.getfixturevalue("shop" if command == "verify" else "workspace")
    if command == "verify":
        workspace.append("test/shop.test.js", "it('x', () => assert(!isLarge(100)));\n")
        arguments = (workspace.key("total >= LIMIT"),)
    else:
        with_new_line(on_main(workspace)).write({"r.json": SAVED, "stryker-accepted.jsonl": "", ".gitattributes": ""})
        shard = '"shard":{"index":1,"total":1,"plan":"0"},"tool"'
        workspace.write({"shard.jsonl": workspace.read("reports/base.jsonl").replace('"tool"', shard)})
        arguments = {
            "convert": ("r.json", "--output", REPORT),
            "merge": ("shard.jsonl", "--output", REPORT),
            "accept": (workspace.key("a >= 2"), "--reason", "r"),
            "reporter": (),
        }[command]
        target = "stryker-accepted.jsonl" if command == "accept" else REPORT
        stdin = "".join(json.dumps(event) + "\n" for event in events_of(workspace.root)).encode()
    before, seen = workspace.read(target), set()
    for moment in range(0, 100, 2 if command == "verify" else 1):
        done = workspace.write({target: before}).execute(
            sys.executable, "-c", DIE_AT, moment, command, *arguments, stdin=stdin
        )
        seen.add(
            workspace.read(target if (workspace.root / target).exists() else "reports/mutation/agent.previous.jsonl")
        )
        if done.code == 0:
            break
    assert (moment > 2, done.code, seen) == (True, 0, {before, workspace.read(target)})
    assert len(seen) == 2
