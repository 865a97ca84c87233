import click

from py_reporter.cli.output import emit
from py_reporter.commands.merge import merge


@click.command("merge")
@click.argument("shards", metavar="FILE...", nargs=-1, required=True)
@click.option("--output", metavar="FILE", required=True, help="Where to write; - for stdout.")
def command(shards: tuple[str, ...], output: str) -> None:
    """Join the shards of a run into one report.

    \b
    Example:
      stryker-agent-reporter merge shards/*/agent.jsonl --output reports/mutation/agent.jsonl
    """
    whole = merge(shards, output)
    if output == "-":
        emit([whole])
