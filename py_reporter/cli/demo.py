import click

from py_reporter.cli.output import show
from py_reporter.commands.demo import run_demo


@click.command("demo")
def command() -> None:
    """Show the whole loop on a small project.

    Installs Stryker with npm in a temporary folder, and removes it afterwards.

    \b
    Example:
      stryker-agent-reporter demo
    """
    run_demo(show)
