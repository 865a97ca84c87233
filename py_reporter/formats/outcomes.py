"""What `verify` found, or `accept` recorded: one line for each mutant."""

from collections.abc import Iterable

from py_reporter.formats.inert import inert
from py_reporter.model import Status
from py_reporter.report.lines import Outcome
from py_reporter.system.text import one_line
from py_reporter.tracking.accepted import Accepted

_WORDS = {
    Status.TIMEOUT.verdict: "killed by a timeout",
    Status.SURVIVED.verdict: "still alive",
    Status.NO_COVERAGE.verdict: "still alive: no test reaches it",
    Status.PENDING.verdict: "could not tell",
    Outcome.BROKEN: "broken test, which fails without the mutant",
}


def _row(outcome: Outcome) -> str:
    place = outcome.file if outcome.line is None else f"{outcome.file}:{outcome.line}"
    row = f"{outcome.key} {place} {_WORDS.get(outcome.verdict, outcome.verdict)}"
    if test := " > ".join(filter(None, (outcome.test_file, outcome.test and one_line(outcome.test, 200)))):
        row += f" by {test}" if outcome.verdict == Status.KILLED.verdict else f": {test}"
    if outcome.message:
        row += f": {one_line(outcome.message, 400)}"
    return inert(f"{row} # {outcome.hint}" if outcome.hint else row)


def render(outcomes: Iterable[Outcome]) -> str:
    return "".join(f"{_row(outcome)}\n" for outcome in outcomes)


def render_accepted(entries: Iterable[Accepted]) -> str:
    return "".join(inert(f"{entry.id} {entry.file} accepted: {entry.change}") + "\n" for entry in entries)
