"""One call of an MCP tool: its arguments checked, its work on a thread, its progress, and its cancelling."""

import time
from collections.abc import Callable
from typing import Any

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool

from py_reporter.cli.mcp_cures import naming_tools
from py_reporter.engine.recorder import Progress
from py_reporter.errors import ReporterError
from py_reporter.system.cancelling import cancel_check

_QUIET_SECONDS = 2


class StrictServer(MCPServer[Any]):
    """A server that refuses unknown arguments. The SDK drops them, and so answers another question than was asked."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        known = {tool.name: tool.input_schema["properties"] for tool in await self.list_tools()}.get(name)
        if known is not None and (unknown := sorted(arguments.keys() - known)):
            raise ToolError(
                f"`{name}` has no parameter {', '.join(unknown)}. It takes {', '.join(known)},"
                " and works in the folder that the server started in."
            )
        return await super().call_tool(name, arguments, context)


class CallProgress:
    """A listener that keeps the client informed, also while no mutant ends, so that it does not give up."""

    def __init__(self, context: Context[Any, Any]) -> None:
        self._context = context
        self._done = self._waits = 0
        self._total: int | None = None
        self._due = 0.0

    def __call__(self, progress: Progress | None = None) -> None:
        if progress:
            self._done, self._waits = self._done + 1, 0
            self._total = self._done + progress.total - progress.done
        elif time.monotonic() < self._due:
            return
        # The protocol wants a greater number each time, so waiting creeps towards the next mutant.
        amount = self._done + self._waits / (self._waits + 1)
        total = self._total if self._total and amount <= self._total else None
        message = f"{self._done} of {self._total} mutants tested" if self._total else "working"
        anyio.from_thread.run(self._context.report_progress, amount, total, message)
        self._waits += 1
        self._due = time.monotonic() + _QUIET_SECONDS


async def answer(work: Callable[[], str], while_waiting: Callable[[], None] = lambda: None) -> str:
    def check() -> None:
        anyio.from_thread.check_cancelled()
        while_waiting()

    def cancellable() -> str:
        cancel_check.set(check)  # The thread has a context of its own for this call.
        check()
        return work()

    try:
        return await anyio.to_thread.run_sync(cancellable)
    except (ReporterError, OSError) as error:
        raise ToolError(naming_tools(str(error))) from error
