"""The agent's loop as MCP tools, over stdio."""

import dataclasses
import re
from typing import Annotated, Any

import click
from mcp.server.mcpserver import Context
from mcp.types import ToolAnnotations
from msgspec.structs import replace
from pydantic import Field

import py_reporter
from py_reporter.cli.mcp_calls import CallProgress, StrictServer, answer
from py_reporter.cli.mcp_cures import naming_tools, tool_call
from py_reporter.commands.survivors import failing_tasks
from py_reporter.engine.selection import MUTATOR_FAMILIES
from py_reporter.formats import outcomes, tasks
from py_reporter.formats.gate import text
from py_reporter.gating.verdict import Verdict
from py_reporter.model import Status
from py_reporter.report.lines import Outcome
from py_reporter.system.resources import COMMAND

_READS = ToolAnnotations(read_only_hint=True)
_CUT_SHORT = re.compile(r"^(… and \d+ more\.|\d+ of \d+ mutants left out\.).*", re.MULTILINE)

Since = Annotated[str | None, Field(description="A git ref, such as main: only lines changed since the merge base.")]
Baseline = Annotated[str | None, Field(description="The path of an earlier agent.jsonl: only what is new fails.")]
Files = Annotated[list[str] | None, Field(description="Only these source files or folders, by relative path.")]

server = StrictServer(
    COMMAND,
    instructions="Mutation testing with StrykerJS. Loop: run, write a test for a mutant that it lists, verify, gate."
    " Change only tests, weaken none, and report a real bug rather than pin it.",
    log_level="WARNING",
)


def _listing(rendered: str) -> str:
    """Of a list, only the row that says how to see the rest is reworded. The others quote the user's code."""
    return _CUT_SHORT.sub(
        r"\1 The tool `survivors` lists them: give it `files`, or a `max_tokens` of 0.", click.unstyle(rendered)
    )


def _with_tool_cures(verdict: Verdict) -> Verdict:
    return replace(verdict, doubts=[dataclasses.replace(each, cure=naming_tools(each.cure)) for each in verdict.doubts])


def _notes(verdict: Verdict) -> str:
    return "".join(f"note: {naming_tools(note)}\n" for note in verdict.notes)


@server.tool(annotations=_READS, structured_output=False)
async def survivors(
    since: Since = None,
    files: Files = None,
    max_tokens: Annotated[
        int | None, Field(ge=0, description=f"The answer's size: {tasks.DEFAULT_MAX_TOKENS} by default, 0 for all.")
    ] = None,
) -> str:
    """List the mutants that no test kills, best first: key, line, change, a hint, and the test file to edit."""

    def work() -> str:
        found = py_reporter.survivors(since=since, files=files or ())
        return "".join(f"note: {note}\n" for note in found.notes) + _listing(tasks.render(found, "text", max_tokens))

    return await answer(work)


@server.tool(annotations=_READS, structured_output=False)
async def mutant(key: Annotated[str, Field(description="A key from `run` or `survivors`, or its start.")]) -> str:
    """Show one mutant's function, its patch, and the test file's imports with a test to follow."""

    def work() -> str:
        detail = py_reporter.mutant_detail(key)
        return tasks.render_detail(replace(detail, verify=detail.verify and tool_call("verify", keys=[key])), "text")

    return await answer(work)


@server.tool(structured_output=False)
async def verify(
    context: Context[Any, Any],
    keys: Annotated[list[str] | None, Field(description="The mutants' keys. By default, all open mutants.")] = None,
    tests: Annotated[list[str] | None, Field(description="Run only these test files, by relative path.")] = None,
) -> str:
    """Test mutants against the tests as they are now, and record the result. One takes about a second."""

    def work() -> str:
        found = py_reporter.verify(keys or (), tests=tests or ())
        for outcome in found:
            if outcome.message and outcome.verdict in (Outcome.GONE, Status.NO_COVERAGE.verdict):  # Not a test's words.
                outcome.message = naming_tools(outcome.message)
        return outcomes.render(found) or "Nothing is open."

    return await answer(work, CallProgress(context))


@server.tool(structured_output=False)
async def accept(
    keys: Annotated[list[str], Field(min_length=1, description="The keys of open mutants.")],
    reason: Annotated[str, Field(description="Why no test could or should kill them.")],
) -> str:
    """Record that these mutants are equivalent, or not worth a test. A reviewer will read the reason."""
    return await answer(lambda: outcomes.render_accepted(py_reporter.accept(keys, reason)))


@server.tool(structured_output=False)
async def run(  # noqa: PLR0913  The parameters are the tool's.
    context: Context[Any, Any],
    since: Since = None,
    baseline: Baseline = None,
    files: Files = None,
    symbols: Annotated[
        list[str] | None, Field(description="Only these functions or classes, each as [path:]Class.method.")
    ] = None,
    mutators: Annotated[
        list[str] | None, Field(description=f"Only these mutators, or families: {', '.join(MUTATOR_FAMILIES)}.")
    ] = None,
    stale: Annotated[bool, Field(description="Only the mutants that have no valid result.")] = False,
    max_mutants: Annotated[int | None, Field(ge=0, description="Refuse to test more mutants than this.")] = None,
) -> str:
    """Test mutants, and list those that need a test as `survivors` does. It can take minutes, so narrow it."""
    request = py_reporter.RunRequest(
        since, baseline, files or (), symbols or (), mutators or (), stale, None, max_mutants
    )
    progress = CallProgress(context)

    def work() -> str:
        verdict = _with_tool_cures(py_reporter.run(request, listener=progress))
        failing = failing_tasks(verdict)
        listed = tasks.render(failing, "text", None) if failing.total else ""
        rest = "".join(f"{row}\n" for row in (*text.doubt_rows(verdict), text.last_row(verdict)))
        return _notes(verdict) + _listing(listed + rest)

    return await answer(work, progress)


@server.tool(annotations=_READS, structured_output=False)
async def gate(
    since: Since = None,
    baseline: Baseline = None,
    min_score: Annotated[
        float | None, Field(description="Fail on a score below this percentage, not on any survivor.")
    ] = None,
) -> str:
    """Judge the report as CI would. The last line starts with PASS, FAIL or NOT MEASURED."""

    def work() -> str:
        verdict = _with_tool_cures(py_reporter.gate(since=since, baseline=baseline, min_score=min_score))
        return _notes(verdict) + _listing(text.render(verdict, text.BRIEF))

    return await answer(work)
