from typing import Any

import click

from py_reporter.cli import options
from py_reporter.cli.output import say, show
from py_reporter.commands.survivors import mutant_detail, survivors
from py_reporter.formats import tasks


@click.command("survivors")
@options.report_file
@click.option("--key", metavar="KEY", help="Show all that it takes to write this mutant's test.")
@options.since
@options.files
@click.option(
    "--max-tokens",
    metavar="N",
    type=click.IntRange(0),
    help=f"Cut the list at about N tokens; 0 for all.  [default: {tasks.DEFAULT_MAX_TOKENS}; all for json]",
)
@click.option("--format", "style", type=click.Choice(["text", "json", "prompt"]), default="text", show_default=True)
def command(file: str | None, key: str | None, max_tokens: int | None, style: str, **narrowing: Any) -> None:
    """List what is left to do, best first.

    \b
    Example:
      stryker-agent-reporter survivors --since main
    """
    if key is not None:
        show(tasks.render_detail(mutant_detail(key, file), style))
    else:
        found = survivors(file, **narrowing)
        show(tasks.render(found, style, max_tokens))
        for note in found.notes:
            say(f"note: {note}")
