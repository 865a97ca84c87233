"""Scripts inside Vue, Svelte and HTML files."""

import re
from typing import NamedTuple

from py_reporter.model import Location, Position
from py_reporter.source.text import ODD_LINE_END, Source

MARKUP_SUFFIXES = (".vue", ".svelte", ".html", ".htm")
TYPESCRIPT_SUFFIXES = (".ts", ".tsx", ".mts", ".cts")
TYPED_SUFFIXES = (*TYPESCRIPT_SUFFIXES, *MARKUP_SUFFIXES)
SCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", *TYPED_SUFFIXES)
SCRIPT = r"""(?is)<!--.*?-->|<script(?=[\s>])(?:"[^"]*"|'[^']*'|[^'">])*>(.*?)</script\s*>"""


def script_spans(text: str) -> list[tuple[int, int]]:
    return [found.span(1) for found in re.finditer(SCRIPT, text) if found[1] is not None]


def scripts_only(text: str) -> str:
    """The text with all markup blanked, so that every offset stays where it was."""
    kept = ""
    for start, end in script_spans(text):
        kept += re.sub(r"[^\n]", " ", text[len(kept) : start - 1]) + ";" + text[start:end]
    return kept


class _Miscount(NamedTuple):
    """By how much Stryker is off in one script."""

    opening: Position  # Where Stryker takes the script to start.
    lines: int
    columns: int


class ScriptPositions:
    """A correction for Stryker's two miscounts in .vue and .html files.

    It counts only LF in the markup before a script, and on the line of the <script> tag it adds the
    file offset of that line to the column.
    """

    def __init__(self, source: Source) -> None:
        self._scripts = []
        for start, _ in script_spans(source.text):
            before = source.text[:start]
            lines = ODD_LINE_END.sub("\n", before).split("\n")
            tag_width, excess = (len(part.encode("utf-16-le")) // 2 for part in (lines[-1], before))
            counted = before.count("\n") + 1
            self._scripts.append(_Miscount(Position(counted, excess + 1), len(lines) - counted, excess - tag_width))

    def correct(self, location: Location) -> Location:
        for opening, missed_lines, excess in reversed(self._scripts):
            if location.start >= opening:
                start, end = (
                    Position(at.line + missed_lines, at.column - (excess if at.line == opening.line else 0))
                    for at in (location.start, location.end)
                )
                return Location(start, end)
        return location
