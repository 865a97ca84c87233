"""The MCP server and the Python API, on a real Stryker project."""

import sys

import anyio
import mcp
import pytest

import py_reporter
from tests.support.command import wait_until
from tests.support.shop import BOUNDARY, BOUNDARY_TEST, SOURCE, TEST_FILE
from tests.support.workspace import REPORT


def with_client(shop, session):
    async def connected():
        server = mcp.StdioServerParameters(
            command=sys.executable, args=["-m", "py_reporter", "mcp"], cwd=shop.root, env=shop.env
        )
        async with mcp.Client(server) as client:
            await session(client)

    anyio.run(connected)


def test_the_loop_over_mcp(shop):
    key, guest = shop.key(BOUNDARY), shop.key('""')
    steps = []

    async def session(client):
        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).content[0].text

        async def progress(done, total, _message):
            steps.append((done, total))

        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert list(schemas) == ["survivors", "mutant", "verify", "accept", "run", "gate"]
        for schema in schemas.values():
            assert schema["additionalProperties"] is False
            assert all(parameter["description"] for parameter in schema["properties"].values())
        refused = await client.call_tool("gate", {"folder": "elsewhere"})
        assert refused.is_error
        assert refused.content[0].text.startswith("`gate` has no parameter folder. It takes since, baseline, min_score")
        ran = await client.call_tool("run", {"symbols": ["isLarge"]}, progress_callback=progress)
        assert ran.content[0].text.splitlines() == [
            "src/shop.js (edit test/shop.test.js)",
            " isLarge",
            f"  {key} 4: total > LIMIT → total >= LIMIT # total was 500, 0; try 100",
            "FAIL: 1 undetected mutant (1 survived, 0 not covered).",
        ]
        assert (await call("survivors", max_tokens=1)).endswith("give it `files`, or a `max_tokens` of 0.\n")
        assert await call("survivors") == shop.cli("survivors").out
        detail = await call("mutant", key=key)
        assert "export function isLarge(total) {" in detail
        assert detail.endswith(f'Then: the tool `verify` with {{"keys": ["{key}"]}}\n')
        refused = await client.call_tool("mutant", {"key": "nothing"})
        assert (refused.is_error, "the key 'nothing'. The tool `survivors` lists" in refused.content[0].text) == (
            True,
            True,
        )
        assert "accepted" in await call("accept", keys=[guest], reason="wording")
        shop.append(TEST_FILE, BOUNDARY_TEST)
        assert (await call("verify")).count("killed by") == 2
        assert "PASS:" in await call("gate")
        shop.replace("src/shop.js", "> LIMIT", "> LIMIT + 1")
        assert 'cure: the tool `run` with {"stale": true, "since": "main"}\n' in await call("gate", since="main")

    with_client(shop, session)
    assert [step for step in steps if step[0] % 1 == 0] == [(0, None), (1, 5), (2, 5), (3, 5), (4, 5), (5, 5)]


def test_cancelling_a_run_ends_its_workers_and_keeps_the_report(shop):
    shop.append(TEST_FILE, "it('waits', () => new Promise((done) => setTimeout(done, 600_000)), 700_000);\n")
    before = shop.read(REPORT)

    def node_runs():
        return any("node" in command.partition(" ")[0] for _, command in shop.processes())

    async def session(client):
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "run", {"files": ["src"]})
            await anyio.to_thread.run_sync(wait_until, lambda: len(shop.processes()) >= 3)
            calls.cancel_scope.cancel()
        await anyio.to_thread.run_sync(wait_until, lambda: not node_runs(), 60)
        assert "may now detect" in (await client.call_tool("gate", {})).content[0].text

    with_client(shop, session)
    assert shop.read(REPORT) == before


@pytest.mark.parametrize(
    ("tool", "file", "options"),
    [
        ("run", "plugin.mjs", {"appendPlugins": ["./plugin.mjs"], "ignorers": ["ours"]}),
        ("run", "vitest.config.mjs", {}),
        ("verify", "vitest.config.mjs", {}),
        (
            "run",
            TEST_FILE,
            {"inPlace": True, "testRunner": "command", "commandRunner": {"command": f"node {TEST_FILE}"}},
        ),
    ],
    ids=["listing", "the runner's start", "verify", "inPlace"],
)
def test_cancelling_ends_a_step_that_hangs(shop, tmp_path, tool, file, options):
    sign = tmp_path / "hangs"
    hang = f"(await import('node:fs')).writeFileSync({str(sign)!r}, '');\n"
    hang += "await new Promise(() => setInterval(Date, 999));\n"
    shop.configure(**options).write({file: hang})

    async def session(client):
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, tool, {})
            await anyio.to_thread.run_sync(wait_until, sign.exists)
            assert (shop.read("src/shop.js") != SOURCE) == ("inPlace" in options)
            calls.cancel_scope.cancel()
        await anyio.to_thread.run_sync(wait_until, lambda: len(shop.processes()) == 1, 15)
        assert shop.read("src/shop.js") == SOURCE

    with_client(shop, session)


def test_the_python_api(shop):
    folder = shop.root
    assert py_reporter.convert(folder=folder).decode() == shop.report_without_inputs()
    assert py_reporter.read_report(folder=folder).summary.survived == 2
    assert [task.function for task in py_reporter.survivors(folder=folder)] == [None, "isLarge", "label"]
    verdict = py_reporter.run(py_reporter.RunRequest(symbols=["isLarge"], folder=folder))
    assert [gap.mutant.replacement for gap in verdict.failing] == [BOUNDARY]
    assert [outcome.verdict for outcome in py_reporter.verify([shop.key(BOUNDARY)], folder=folder)] == ["survived"]
    assert py_reporter.gate(min_score=60, folder=folder).exit_code is py_reporter.ExitCode.OK
    with pytest.raises(py_reporter.ReporterError, match="cannot read"):
        py_reporter.gate("missing.jsonl", folder=folder)
