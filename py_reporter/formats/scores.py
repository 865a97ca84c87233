"""Scores as a table for a terminal, as Markdown or as JSON."""

from collections.abc import Callable, Sequence

from py_reporter.formats.inert import inert, inert_json
from py_reporter.formats.markdown import code_cell
from py_reporter.report.lines import encode
from py_reporter.report.scores import IdleTests, ScoreRow, Scores
from py_reporter.system.text import counted, one_line

_Column = tuple[str, Callable[[ScoreRow], str]]


def percent(score: float) -> str:
    """Rounded down, so that only a full score reads as 100%."""
    return f"{int(score * 10 + 1e-9) / 10:.1f}%"


def points(change: float) -> str:
    return f"{change:+.1f}" if change else "0.0"


def _score(row: ScoreRow) -> str:
    if row.measured:
        return "-" if row.score is None else percent(row.score)
    return "?" if row.at_least is None else f"≥{percent(row.at_least)}"


def _columns(total: ScoreRow, with_change: bool) -> list[_Column]:
    columns: list[tuple[bool, _Column]] = [
        (True, ("Detected", lambda row: str(row.detected))),
        (True, ("Survived", lambda row: str(row.survived))),
        (True, ("Uncovered", lambda row: str(row.no_coverage))),
        (total.accepted > 0, ("Accepted", lambda row: str(row.accepted))),
        (not total.measured, ("Unmeasured", lambda row: str(row.unmeasured or (0 if row.measured else "?")))),
        (True, ("Score", _score)),
        (with_change, ("Change", lambda row: "-" if row.change is None else points(row.change))),
    ]
    return [column for is_shown, column in columns if is_shown]


def _text(table: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    head, *rows, total = (
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths, strict=True)]) for name, *cells in table
    )
    rule = "-" * len(head)
    return "\n".join([head, rule, *rows, rule, total]) + "\n"


def _markdown(table: Sequence[Sequence[str]]) -> str:
    head, *rows = table
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (head, [":--", *["--:"] * (len(head) - 1)], *rows))


def render(scores: Scores, style: str, with_change: bool) -> str:
    if style == "json":
        return inert_json(encode([scores]))
    quoted, laid_out = (code_cell, _markdown) if style == "markdown" else (inert, _text)
    columns = _columns(scores.total, with_change)
    named = [(quoted(" ".join(filter(None, (row.name, row.function)))), row) for row in scores.rows]
    body = ([name, *(cell(row) for _, cell in columns)] for name, row in (*named, ("Total", scores.total)))
    return laid_out([[scores.by.capitalize(), *(title for title, _ in columns)], *body])


def render_tests(idle: IdleTests, style: str) -> str:
    if style == "json":
        return inert_json(encode([idle]))
    if not idle.tests:
        return "No test was found that runs mutated code and kills none of it.\n"
    quoted, laid_out = (code_cell, _markdown) if style == "markdown" else (inert, _text)
    rows = ([quoted(one_line(f"{test.file} > {test.name}", 160)), str(test.mutants)] for test in idle.tests)
    return laid_out([["Test that kills nothing", "Mutants reached"], *rows, [counted(len(idle.tests), "test"), ""]])
