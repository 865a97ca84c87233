import re
from typing import Any

import click

from py_reporter.cli import options
from py_reporter.cli.output import say, show
from py_reporter.cli.progress import ProgressDisplay
from py_reporter.commands.run import RunRequest, run, selection_for
from py_reporter.engine.selection import MUTATOR_FAMILIES
from py_reporter.engine.testing import DIRECT, STRYKER
from py_reporter.formats import selection
from py_reporter.formats.gate import text
from py_reporter.report.no_kills import no_kills_warning


def _shard(_context: click.Context, _option: click.Parameter, value: str | None) -> tuple[int, int] | None:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", value or "")
    if value is not None and not (found and 1 <= int(found[1]) <= int(found[2])):
        raise click.BadParameter("write it as I/N, with I from 1 to N, such as 2/4")
    return found and (int(found[1]), int(found[2]))


def _names(_context: click.Context, _option: click.Parameter, lists: tuple[str, ...]) -> list[str]:
    return [name.strip() for each in lists for name in each.split(",")]


@click.command("run")
@options.since
@options.baseline
@options.files
@click.option(
    "--symbol",
    "symbols",
    metavar="NAME",
    multiple=True,
    help="Only this function or class, as in [path:]Class.method[(types)]. Repeatable.",
)
@click.option(
    "--mutators",
    metavar="LIST",
    multiple=True,
    callback=_names,
    help=f"Only these mutators or families: {', '.join(MUTATOR_FAMILIES)}.",
)
@click.option("--stale", is_flag=True, help="Only the mutants that have no valid result.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Only the I-th of N parts.")
@click.option("--max-mutants", metavar="N", type=click.IntRange(0), help="Refuse a larger job.")
@click.option(
    "--engine",
    type=click.Choice([DIRECT, STRYKER]),
    default=DIRECT,
    help="Who tests the mutants. By default, Stryker gets only what the direct engine cannot decide.",
)
@click.option("--dry-run", is_flag=True, help="Print the selection and stop.")
@click.argument("stryker_arguments", metavar="[-- STRYKER ARGS]", nargs=-1)
def command(dry_run: bool, **settings: Any) -> int:
    """Test the mutants that matter, and judge them.

    Selectors narrow each other. A narrowed run updates the report and keeps its other results.

    \b
    Example:
      stryker-agent-reporter run --since main
    """
    request = RunRequest(**settings)
    if dry_run:
        show(selection.render(selection_for(request)))
        return 0
    with ProgressDisplay() as display:
        verdict = run(request, listener=display, say=say)
    show(text.render(verdict, text.BRIEF))
    if warning := no_kills_warning(verdict.report):
        say(f"note: {warning}")
    return verdict.exit_code
