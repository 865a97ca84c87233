"""What `verify` found, or `accept` recorded: one line for each mutant."""

from collections.abc import Iterable

from py_reporter.formats.inert import inert
from py_reporter.jsonl.accepted import Accepted
from py_reporter.source.text import one_line
from py_reporter.stryker.outcome import Outcome

_WORDS = {
    "killed": "killed",
    "timeout": "killed by a timeout",
    "survived": "still alive",
    "noCoverage": "still alive: no test reaches it",
    "broken": "broken test, which fails without the mutant",
    "gone": "gone",
    "silenced": "silenced",
    "unmeasured": "could not tell",
}


def _row(outcome: Outcome) -> str:
    place = outcome.file if outcome.line is None else f"{outcome.file}:{outcome.line}"
    test = " > ".join(filter(None, (outcome.test_file, outcome.test and one_line(outcome.test, 200))))
    by = f"{' by' if outcome.verdict == 'killed' else ':'} {test}" if test else ""
    message = f": {one_line(outcome.message, 400)}" if outcome.message else ""
    return inert(f"{outcome.key} {place} {_WORDS[outcome.verdict]}{by}{message}")


def render(outcomes: Iterable[Outcome]) -> str:
    return "".join(f"{_row(outcome)}\n" for outcome in outcomes)


def render_accepted(entries: Iterable[Accepted]) -> str:
    return "".join(inert(f"{entry.id} {entry.file} accepted: {entry.change}") + "\n" for entry in entries)
