import click

from py_reporter.cli import options
from py_reporter.cli.output import emit
from py_reporter.commands.opening import report_path
from py_reporter.project.project import Project
from py_reporter.report.opening import json_lines_of
from py_reporter.report.query import Query
lazy from py_reporter.report.partial import follow_run


@click.command("query")
@click.argument("jq_filter", metavar="FILTER")
@options.report_file
@click.option("-r", "--raw-output", "raw", is_flag=True, help="Print strings without quotes.")
@click.option("--follow", is_flag=True, help="Wait for a run, print its lines as they come, and end with it.")
def command(jq_filter: str, file: str | None, raw: bool, follow: bool) -> None:
    """Filter the lines with jq, built in.

    With --follow, exits 3 if the run fails or dies.

    \b
    Example:
      stryker-agent-reporter query -r 'select(.kind == "survivor") | .patch'
    """
    query, here = Query(jq_filter, raw), Project()
    if not follow:
        emit(query.all_results(json_lines_of(report_path(here, file), here)))
        return
    for line in follow_run(report_path(here, file), here):
        if not emit(query.results(line)):
            return
