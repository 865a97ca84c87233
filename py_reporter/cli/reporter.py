import signal
import sys

import click

from py_reporter.engine.live import report_live


@click.command("reporter")
def command() -> None:
    """Read the shim's events from stdin. Only the shim starts this."""
    # Ctrl-C also ends Stryker. The end of its events then tells us, with none lost.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    report_live(sys.stdin.buffer)
