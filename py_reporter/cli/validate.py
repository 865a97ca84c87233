import click

from py_reporter.cli import options
from py_reporter.cli.output import say
from py_reporter.commands.opening import report_path
from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.project.project import Project
from py_reporter.report.opening import json_lines_of
from py_reporter.report.validation import faults


@click.command("validate")
@options.report_file
def command(file: str | None) -> None:
    """Check a file against the format's schema.

    Exits 2 if it does not fit, naming the line and field.

    \b
    Example:
      stryker-agent-reporter validate reports/mutation/agent.jsonl
    """

    here = Project()
    path = report_path(here, file)
    name = here.shown(path)
    try:
        found = faults(json_lines_of(path, here), name)
    except NotMeasuredError as error:
        raise InputError(str(error)) from error
    if found:
        raise InputError("\n".join([f"{name} does not fit the schema. Write it anew, or mend:", *found]))
    say(f"{name} is valid")
