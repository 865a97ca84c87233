import os
from importlib import import_module
from pathlib import Path

import click

from py_reporter.cli import options
from py_reporter.cli.output import say, show
from py_reporter.commands.gate import gate
from py_reporter.formats.gate import GATE_FORMATS
lazy from py_reporter.formats.gate.text import doubt_rows


@click.command("gate")
@options.report_file
@options.since
@options.baseline
@options.min_score
@click.option("--format", "style", type=click.Choice(GATE_FORMATS), default="jsonl", show_default=True)
def command(file: str | None, since: str | None, baseline: str | None, min_score: str | None, style: str) -> int:
    """Pass or fail a report.

    Exits 0 on a pass, 1 on a gap in the tests, and 3 if what is to be judged was not measured.

    \b
    Example:
      stryker-agent-reporter gate --since main --format text
    """
    verdict = gate(file, since=since, baseline=baseline, min_score=min_score)
    for note in verdict.notes:
        say(f"note: {note}")
    module = import_module(f"py_reporter.formats.gate.{style}")
    show(module.render(verdict))
    if style == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        module.append_summary(verdict, Path(summary))
    if style != "text":
        say("\n".join([*doubt_rows(verdict), f"{verdict.label}: {verdict.reason}"]))
    return verdict.exit_code
