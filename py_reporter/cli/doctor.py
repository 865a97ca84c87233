import click

from py_reporter.cli import options
from py_reporter.cli.output import emit, show
from py_reporter.errors import ExitCode
from py_reporter.formats.inert import inert
from py_reporter.project.project import Project
from py_reporter.report.lines import encode
from py_reporter.setup.doctor import examine


@click.command("doctor")
@options.as_json
def command(as_json: bool) -> int:
    """Say what is wrong with the set-up.

    Gives the cure for each finding. Exits 3 if one would keep a run from measuring truly.

    \b
    Example:
      stryker-agent-reporter doctor
    """
    checks = examine(Project())
    if as_json:
        emit([encode(checks)])
    for check in () if as_json else checks:
        show(
            inert(f"{check.status:8}{check.name}: {check.message}")
            + (f"\n{'':8}cure: {check.cure}\n" if check.cure else "\n")
        )
    return ExitCode.NOT_MEASURED if any(check.status == "problem" for check in checks) else ExitCode.OK
