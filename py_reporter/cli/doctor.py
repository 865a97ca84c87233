import click

from py_reporter.cli import options
from py_reporter.cli.output import emit, show
from py_reporter.commands.doctor import examine
from py_reporter.errors import ExitCode
from py_reporter.formats.inert import inert
from py_reporter.project.project import Project
from py_reporter.report.lines import encode


@click.command("doctor")
@options.as_json
def command(as_json: bool) -> int:
    """Say what is wrong with the set-up.

    Counts the mutants and runs one test file, in each package of a workspace. Gives the cure for each finding.
    Exits 3 if one would keep a run from measuring truly.

    \b
    Example:
      stryker-agent-reporter doctor
    """
    code = ExitCode.OK
    for check in examine(Project()):
        subject = f"{check.package}: {check.name}" if check.package else check.name
        if as_json:
            emit([encode([check])])
        else:
            show(inert(f"{check.status:8}{subject}: {check.message}") + "\n")
            show(inert(f"{'':8}cure: {check.cure}") + "\n" if check.cure else "")
        if check.status == "problem":
            code = ExitCode.NOT_MEASURED
    return code
