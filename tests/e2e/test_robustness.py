"""Floods of events and sudden death."""

import json
import sys

import pytest

from tests.support.command import REPOSITORY
from tests.support.events import SAVED, events_of
from tests.support.gated import on_main, with_new_line
from tests.support.workspace import PARTIAL, REPORT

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


@pytest.mark.all_versions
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


@pytest.mark.parametrize(
    "command", ["convert", "merge", "accept", pytest.param("verify", marks=pytest.mark.all_versions), "reporter"]
)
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
