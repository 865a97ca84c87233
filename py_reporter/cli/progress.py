"""A run's progress on stderr: a bar with survivors above it on a terminal, a few lines elsewhere."""

import sys
from contextlib import ExitStack
from typing import Any

import click

from py_reporter.cli.output import say
from py_reporter.engine.recorder import Progress
from py_reporter.formats.inert import inert
from py_reporter.model import Meaning, Status

_PLAIN_REPORTS = 4


class ProgressDisplay(ExitStack):
    """A listener that shows how far a run is."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: Any = None
        self._undetected = 0
        self._waiting = True

    def __call__(self, progress: Progress | None) -> None:
        if self._waiting:
            self._waiting = False
            say("running the tests unmutated")
        if progress is None:
            return
        self._undetected += progress.result.status.meaning is Meaning.UNDETECTED
        if sys.stderr.isatty():
            self._draw(progress)
        elif progress.done * _PLAIN_REPORTS // progress.total > (progress.done - 1) * _PLAIN_REPORTS // progress.total:
            say(f"{progress.done}/{progress.total} mutants tested, {self._undetected} undetected")

    def _draw(self, progress: Progress) -> None:
        if self._bar is None:
            self._bar = self.enter_context(click.progressbar(length=progress.total, show_pos=True, file=sys.stderr))
        if progress.result.status is Status.SURVIVED and (line := progress.line):
            row = inert(f"survived {line.id} {line.file}:{line.lines.first} {line.change}")
            click.echo(f"\r\x1b[K{row}", err=True)
        self._bar.update(progress.done - self._bar.pos)
        if progress.done == progress.total:
            self.close()
