"""Some lines of a file, cut to what is worth reading."""

import textwrap

from tree_sitter import Node

from py_reporter.report.lines import Record
from py_reporter.source.syntax import Syntax

SHORT_LINES = 25
LINES_AROUND = 8
_MAX_LINE_CHARACTERS = 400


class Excerpt(Record):
    """Some lines of a file."""

    line: int
    text: str
    file: str | None = None  # If it is not the one that the context names.


def excerpt_of(text: str, first: int, last: int) -> Excerpt:
    rows = text.removeprefix("\ufeff").split("\n")[first - 1 : last]
    return Excerpt(first, textwrap.dedent("\n".join(row.rstrip("\r")[:_MAX_LINE_CHARACTERS] for row in rows)))


def shortened(syntax: Syntax, node: Node, limit: int = SHORT_LINES) -> Excerpt:
    first, last = node.start_point.row + 1, node.end_point.row + 1
    excerpt = excerpt_of(syntax.text, first, min(last, first + limit))
    return Excerpt(first, excerpt.text + "\n…" * (last > first + limit))
