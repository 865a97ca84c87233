"""Data goes to stdout, messages to stderr."""

import os
import sys
from collections.abc import Iterable

import click

from py_reporter.formats.inert import inert
from py_reporter.system.resources import COMMAND


def say(message: str) -> None:
    click.echo("\n".join(map(inert, f"{COMMAND}: {message}".split("\n"))), err=True)


def emit(pieces: Iterable[bytes]) -> bool:
    """False if the reader has gone, as `head` does; that is no error."""
    try:
        # Unlike sys.stdout under PYTHONUNBUFFERED, a buffered stream never writes only part of a piece.
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.writelines(pieces)
    except BrokenPipeError:
        return False
    return True


def show(text: str) -> None:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    emit([(text if coloured or "\x1b" not in text else click.unstyle(text)).encode(errors="replace")])
