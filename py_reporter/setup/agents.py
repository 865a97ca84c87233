"""`init --agents`: telling coding agents of the loop, and of the MCP server."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from py_reporter.errors import InputError
from py_reporter.project.project import Project
from py_reporter.setup.init import FileEdit
from py_reporter.source.js_config import ConfigObject
from py_reporter.system.json_input import decode
from py_reporter.system.resources import COMMAND

_MCP_FILE = ".mcp.json"
_SERVERS = "mcpServers"
_MARK = f"<!-- {COMMAND} -->"
_SECTION = f"""\
## Mutation testing

{_MARK}
A mutant is a small change to the source. If no test fails with it, the tests have a gap. After changing code, do this,
with `main` standing for the branch that you will merge into:

1. `{COMMAND} run --since main` tests the mutants on the changed lines.
2. `{COMMAND} survivors --since main` lists what is left; `--key KEY` shows one, with a test to follow.
3. Add a test, then `{COMMAND} verify KEY`.
4. If no input can tell a mutant from the original, `{COMMAND} accept KEY --reason "why"`.
5. You are done when `{COMMAND} gate --since main --format text` says PASS.

To kill a mutant, change only tests. Weaken, skip or delete none. If the code is wrong, report the bug rather than pin
it. The MCP server in `{_MCP_FILE}` has the same steps as tools.
"""


class _McpConfig(Struct):
    """As much of `.mcp.json` as concerns us."""

    servers: dict[str, Any] = field(default_factory=dict, name=_SERVERS)


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _with_section(text: str) -> str:
    """A section that is there stays as it is, since the project may have edited it."""
    if _MARK in text:
        return text
    blank_lines = 2 - text[len(text.rstrip()) :].count("\n") if text else 0
    return text + ("\n" * blank_lines + _SECTION).replace("\n", _line_end(text))


def _with_server(text: str) -> str:
    """The entry is put into the text, so that every other character stays."""
    text = text if text.strip() else "{}\n"
    servers = decode(text.encode(errors="replace"), _McpConfig, _MCP_FILE, "Mend it, then try again.").servers
    if COMMAND in servers or any(COMMAND in str(server) and "mcp" in str(server) for server in servers.values()):
        return text
    config = ConfigObject.find(_MCP_FILE, text)
    if config is None:
        raise InputError(f"{_MCP_FILE} cannot be edited. Add the command `{COMMAND} mcp` to it by hand.")
    entry: dict[str, Any] = {COMMAND if "mutation" in servers else "mutation": {"command": COMMAND, "args": ["mcp"]}}
    inner = config.entries().get(_SERVERS)
    container = inner or config.node
    indent = found[1] if (found := re.search(r"\n([ \t]+)\S", text)) else "  "
    margin = "\n" + indent * bool(inner)
    rows = json.dumps(entry if inner else {_SERVERS: entry}, indent=indent).split("\n")[1:-1]
    added = "".join(margin + row for row in rows) + ("," if config.entries(container) else margin)
    at = container.start_byte  # The parsed text starts with a parenthesis, so this is just after the brace.
    return text[:at] + added.replace("\n", _line_end(text)) + text[at:]


def _edit(path: Path, change: Callable[[str], str]) -> FileEdit | None:
    old = path.read_bytes() if path.exists() else None
    encoding = json.detect_encoding(old or b"")
    try:
        text = (old or b"").decode(encoding, "surrogateescape")
        new = change(text)
        return None if new == text else FileEdit(path, old, new.encode(encoding, "surrogateescape"))
    except UnicodeError as error:
        raise InputError(f"{path.name} is cut short or is not Unicode text. Save it as UTF-8.") from error


def agent_edits(root: Project) -> list[FileEdit]:
    """The files that would change. None do in a project that has the section and the server."""
    edits = (_edit(root.root / "AGENTS.md", _with_section), _edit(root.root / _MCP_FILE, _with_server))
    return [edit for edit in edits if edit]
