"""Telling a broken set-up from weak tests."""

from py_reporter.report.report import Report
from py_reporter.system.resources import COMMAND

_MANY = 20  # Even weak tests kill one of so many mutants that they run.


def no_kills_warning(report: Report) -> str | None:
    summary = report.summary
    if summary is None or summary.killed or summary.survived < _MANY:
        return None
    return (
        f"{summary.survived} mutants survived and none was killed, so the set-up is probably broken:"
        f" the tests may load a build or a mock in place of the sources. Check that, and run `{COMMAND} doctor`"
    )
