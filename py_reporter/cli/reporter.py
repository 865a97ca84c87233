import signal
import sys
from pathlib import Path

import click
import msgspec

from py_reporter.report.events import Managed
from py_reporter.report.live import report_live


@click.command("reporter")
@click.option("--managed", type=click.Path(path_type=Path))
def command(managed: Path | None) -> None:
    """Read the shim's events from stdin. Only the shim starts this."""
    # Ctrl-C also ends Stryker. The end of its events then tells us, with none lost.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    report_live(sys.stdin.buffer, msgspec.json.decode(managed.read_bytes(), type=Managed) if managed else None)
