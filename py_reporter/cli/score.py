import click

from py_reporter.advice.scoring import GROUPINGS
from py_reporter.cli import options
from py_reporter.cli.output import say, show
from py_reporter.commands.score import score, score_tests
from py_reporter.errors import ExitCode
from py_reporter.formats import scores
from py_reporter.system.resources import COMMAND


@click.command("score")
@options.report_file
@click.option("--by", type=click.Choice([*GROUPINGS, "test"]), default="file", show_default=True, help="What a row is.")
@click.option("--baseline", metavar="FILE", help="An earlier report; show the change since.")
@click.option("--format", "style", type=click.Choice(["text", "markdown", "json"]), default="text", show_default=True)
def command(file: str | None, by: str, baseline: str | None, style: str) -> int:
    """Show the score of each part of the code, worst first.

    Exits 0 whatever the score, and 3 if some of the code is not measured. `--by test` runs the tests, and lists those
    that kill nothing.

    \b
    Example:
      stryker-agent-reporter score --by folder --baseline main.jsonl
    """
    if by == "test":
        if baseline:
            raise click.UsageError("--by test shows no change. Leave out --baseline.")
        show(scores.render_tests(score_tests(file, say=say), style))
        return ExitCode.OK
    found = score(file, by=by, baseline=baseline)
    show(scores.render(found, style, with_change=bool(baseline)))
    for note in found.notes:
        say(f"note: {note}")
    if found.total.measured:
        return ExitCode.OK
    say(f"some results are stale or missing, so their rows have no score. Run `{COMMAND} run --stale`.")
    return ExitCode.NOT_MEASURED
