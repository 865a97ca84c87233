"""The agent's loop as MCP tools, over stdio. Each returns what its command prints."""

from collections.abc import Callable
from typing import Any

import anyio
import click
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

import py_reporter
from py_reporter.engine.recorder import Progress
from py_reporter.errors import ReporterError
from py_reporter.formats import outcomes, tasks
from py_reporter.formats.gate import text
from py_reporter.gating.verdict import Verdict
from py_reporter.system.resources import COMMAND

_READS = ToolAnnotations(read_only_hint=True)
server = MCPServer(
    COMMAND,
    instructions="Mutation testing with StrykerJS. Loop: run, survivors, write a test, verify, gate."
    " Change only tests, weaken none, and report a real bug rather than pin it.",
    log_level="WARNING",
)


async def _in_thread(work: Callable[[], str]) -> str:
    try:
        return await anyio.to_thread.run_sync(work)
    except (ReporterError, OSError) as error:
        raise ToolError(str(error)) from error


def _shown(verdict: Verdict) -> str:
    return "".join(f"note: {note}\n" for note in verdict.notes) + click.unstyle(text.render(verdict, text.BRIEF))


@server.tool(annotations=_READS, structured_output=False)
async def survivors(since: str | None = None, files: list[str] | None = None, max_tokens: int | None = None) -> str:
    """List the mutants that no test kills, best first: key, line, change, a hint, and the test file to edit."""
    return await _in_thread(
        lambda: tasks.render(py_reporter.survivors(since=since, files=files or ()), "text", max_tokens)
    )


@server.tool(annotations=_READS, structured_output=False)
async def mutant(key: str) -> str:
    """Show one mutant's function, its patch, and the test file's imports with a test to follow."""
    return await _in_thread(lambda: tasks.render_detail(py_reporter.mutant_detail(key), "text"))


@server.tool(structured_output=False)
async def verify(keys: list[str] | None = None, tests: list[str] | None = None) -> str:
    """Test these mutants (all open ones if none is given) against the tests as they are now. Takes about a second."""
    return await _in_thread(
        lambda: outcomes.render(py_reporter.verify(keys or (), tests=tests or ())) or "Nothing is open."
    )


@server.tool(structured_output=False)
async def accept(keys: list[str], reason: str) -> str:
    """Record that these mutants are equivalent, or not worth a test. A reviewer will read the reason."""
    return await _in_thread(lambda: outcomes.render_accepted(py_reporter.accept(keys, reason)))


@server.tool(structured_output=False)
async def run(  # noqa: PLR0913  The parameters are the tool's.
    context: Context[Any, Any],
    since: str | None = None,
    baseline: str | None = None,
    files: list[str] | None = None,
    symbols: list[str] | None = None,
    mutators: list[str] | None = None,
    stale: bool = False,
    max_mutants: int | None = None,
) -> str:
    """Test mutants, which can take minutes. Narrow it to the lines changed since a git ref, files or functions."""

    def listener(progress: Progress | None) -> None:
        anyio.from_thread.check_cancelled()
        if progress:
            anyio.from_thread.run(context.report_progress, progress.done, progress.total)

    request = py_reporter.RunRequest(
        since, baseline, files or (), symbols or (), mutators or (), stale, None, max_mutants
    )
    return await _in_thread(lambda: _shown(py_reporter.run(request, listener=listener)))


@server.tool(annotations=_READS, structured_output=False)
async def gate(since: str | None = None, baseline: str | None = None, min_score: float | None = None) -> str:
    """Judge the report as CI would. The last line starts with PASS, FAIL or NOT MEASURED."""
    return await _in_thread(lambda: _shown(py_reporter.gate(since=since, baseline=baseline, min_score=min_score)))
