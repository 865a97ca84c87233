"""Finding the command to run, and turning its end into an exit code."""

import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn
lazy import traceback

import click

from py_reporter.cli.output import say
from py_reporter.errors import ExitCode, ReporterError
from py_reporter.system.resources import COMMAND

COMMANDS = "init doctor demo run convert merge survivors score query verify accept gate comment validate mcp".split()
_HIDDEN = ["reporter"]


class _LazyGroup(click.Group):
    """A group that imports a command only when it is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS + _HIDDEN:
            return None
        command: click.Command = import_module(f"py_reporter.cli.{cmd_name}").command
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name=COMMAND)
def group() -> None:
    """StrykerJS mutation results as JSON Lines, for coding agents and CI.

    Exit codes: 0 nothing to do, 1 a gap in the tests, 2 wrong usage or unreadable input, 3 not measured.

    \b
    Example:
      stryker-agent-reporter run --since main
    """


def _exit_code() -> int:
    try:
        return int(group.main(sys.argv[1:] or ["--help"], COMMAND, standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return ExitCode.BAD_INPUT
    except click.Abort:
        say("interrupted")
    except ReporterError as error:
        say(str(error))
        return error.exit_code
    except OSError as error:
        place = error.filename or "input or output failed"
        say(f"{place}: {error.strerror}. Check the path, its permissions and free space.")
    except MemoryError:
        say("out of memory. Allow more, or split the run in shards.")
    except Exception:
        traceback.print_exc()
    return ExitCode.NOT_MEASURED


def _open_closed_streams() -> None:
    """A closed stream is a reader that has gone. Left closed, its number would go to the next file that we open."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))


def run_and_exit() -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that what we started is ended and cleaned up.
    _open_closed_streams()
    code = _exit_code()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)  # Freeing a large report, object by object, would take a good part of the whole time.
