import gc
from importlib.util import find_spec

import click

from py_reporter.errors import InputError
from py_reporter.system.resources import COMMAND
lazy from py_reporter.cli.mcp_server import server


@click.command("mcp")
def command() -> None:
    """Serve the loop as MCP tools over stdio.

    Start it in the project's folder. Needs the extra [mcp].

    \b
    Example:
      claude mcp add mutation -- stryker-agent-reporter mcp
    """
    if find_spec("mcp") is None:
        raise InputError(f"the MCP SDK is missing. Install {COMMAND} again with its extra: pip install '.[mcp]'.")
    gc.enable()
    server.run()
