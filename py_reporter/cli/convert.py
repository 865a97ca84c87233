import click

from py_reporter.cli.output import emit
from py_reporter.commands.convert import converted


@click.command("convert")
@click.argument("report", required=False)
@click.option("--output", metavar="FILE", help="Where to write, if not to stdout.")
def command(report: str | None, output: str | None) -> None:
    """Turn a saved report into JSON Lines.

    REPORT is a mutation.json or mutation.html, or - for stdin. The default is the one that Stryker last saved.

    \b
    Example:
      stryker-agent-reporter convert --output reports/mutation/agent.jsonl
    """
    pieces = converted(report, output, None)
    if output in (None, "", "-"):
        emit(pieces)
