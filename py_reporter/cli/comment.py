import click

from py_reporter.cli import options
from py_reporter.cli.output import say
from py_reporter.commands.comment import comment


@click.command("comment")
@options.report_file
@options.since
@options.baseline
@options.min_score
def command(file: str | None, since: str | None, baseline: str | None, min_score: str | None) -> None:
    """Post the verdict on a GitHub pull request.

    Keeps one comment up to date. Needs GITHUB_TOKEN. Exits 0 whatever the verdict; `gate` fails the job.

    \b
    Example:
      stryker-agent-reporter comment --since origin/main
    """

    comment(file, since, baseline, min_score, say)
