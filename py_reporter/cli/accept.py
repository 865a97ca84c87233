import click

from py_reporter.cli import options
from py_reporter.cli.output import say, show
from py_reporter.commands.accept import accept
from py_reporter.formats.outcomes import render_accepted
from py_reporter.project.project import ACCEPTED_FILE


@click.command("accept")
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
@click.option("--reason", metavar="TEXT", required=True, help="Why no test should kill it, for the reviewer.")
@options.report_option
def command(keys: tuple[str, ...], reason: str, report: str | None) -> None:
    """Record that no test needs to kill a mutant.

    \b
    Example:
      stryker-agent-reporter accept 3f2a9c --reason "at the limit both branches return it"
    """

    show(render_accepted(accept(keys, reason, report=report)))
    say(f"commit {ACCEPTED_FILE}, and its line in .gitattributes")
