import click

from py_reporter.cli import options
from py_reporter.cli.output import emit, say, show
from py_reporter.commands.verify import verify
from py_reporter.formats import outcomes
from py_reporter.report.lines import encode


@click.command("verify")
@click.argument("keys", metavar="[KEY]...", nargs=-1)
@options.report_option
@click.option("--test", "tests", metavar="PATH", multiple=True, help="Run only this test file. Repeatable.")
@options.as_json
def command(keys: tuple[str, ...], report: str | None, tests: tuple[str, ...], as_json: bool) -> int:
    """Tell whether the tests now kill these mutants.

    With no KEY, tests all open mutants; the start of a key will do. Exits 0 if all are killed, 1 if any
    lives, and 3 if any could not be measured.

    \b
    Example:
      stryker-agent-reporter verify 3f2a9c
    """
    found = verify(keys, report=report, tests=tests, say=say)
    if as_json:
        emit([encode(found)])
    else:
        show(outcomes.render(found))
    if not found:
        say("no mutant is open")
    return max((outcome.exit_code for outcome in found), default=0)
