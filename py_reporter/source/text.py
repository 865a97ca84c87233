"""A source file as Stryker counts it: lines, UTF-16 columns, hashes and mutant keys."""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, repeat

from msgspec import Struct

from py_reporter.model import Location, Position
from py_reporter.system.text import short_hash

# What JavaScript's trim() removes. Python's own strip() differs in both directions.
BLANKS = (
    " \t\n\r\v\f\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
# Line ends for Stryker that are none for git.
ODD_LINE_END = re.compile("\r(?!\n)|[\u2028\u2029]")
_ASTRAL = "[\U00010000-\U0010ffff]"


def decode_source(data: bytes) -> str:
    """Bytes as Stryker reads them: a byte order mark stays, and what is not UTF-8 becomes U+FFFD."""
    return data.decode(errors="replace")


def has_hash(data: bytes, source_hash: str) -> bool:
    """Whether a file is the one that was hashed, give or take the line ends of a checkout."""
    if short_hash(data) == source_hash:
        return True
    data = decode_source(data).encode()
    with_lf = data.replace(b"\r\n", b"\n")
    return any(short_hash(form) == source_hash for form in (data, with_lf, with_lf.replace(b"\n", b"\r\n")))


def utf16_order(text: str) -> str:
    """A sort key that orders strings as JavaScript does."""
    if text.isascii():
        return text
    return re.sub(_ASTRAL, lambda found: chr(0xD800) + found[0], text)


class _Window(Struct, gc=False):
    """What the keys of all mutants on the same lines share. It is hashed once, since a line can be huge."""

    prefix: hashlib._Hash
    start_indent: int
    end_indent: int
    earlier_copies: int


class Source:
    """The text of a source file, with its lines, positions and keys."""

    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = text
        self.hash = short_hash(text.encode())
        suspect = "\r" in text or "\u2028" in text or "\u2029" in text
        uniform = ODD_LINE_END.sub("\n", text) if suspect else text
        self.has_odd_line_ends = uniform != text
        self.lines = uniform.split("\n")
        # One more entry than there are lines, so that every line has an end.
        self._lengths_before = [0, *accumulate(map(len, self.lines))]
        self._astral = [] if text.isascii() else [found.start() for found in re.finditer(_ASTRAL, text)]
        self._windows: dict[tuple[int, int], _Window] = {}

    def line_start(self, line: int) -> int:
        return self._lengths_before[line - 1] + line - 1

    def offset(self, position: Position) -> int | None:
        """The index in `text` of a position, or None if the column is past the end of its line."""
        start = self.line_start(position.line)
        length = position.column - 1
        if self._astral:
            units = bisect_left(self._astral, start) + start + length
            length = units - bisect_left(self._astral_units, units) - start
        return start + length if length <= len(self.lines[position.line - 1]) else None

    @cached_property
    def _astral_units(self) -> list[int]:
        return [index + earlier for earlier, index in enumerate(self._astral)]

    def clamped_offset(self, position: Position) -> int:
        offset = self.offset(position)
        return self.line_start(position.line + 1) - 1 if offset is None else offset

    def position(self, offset: int) -> Position:
        line = bisect_right(range(1, len(self.lines) + 1), offset, key=self.line_start)
        start = self.line_start(line)
        return Position(line, offset - start + bisect_left(self._astral, offset) - bisect_left(self._astral, start) + 1)

    def git_line(self, line: int) -> int:
        """The number that git and editors give to one of Stryker's lines."""
        if not self.has_odd_line_ends:
            return line
        return bisect_right(self._line_feeds, self.line_start(min(line, len(self.lines))) - 1) + 1

    @cached_property
    def _line_feeds(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    def key(self, location: Location, mutator: str, replacement: str | None) -> str:
        start, end = location.start, location.end
        window = self._windows.get((start.line, end.line)) or self._window(start.line, end.line)
        digest = window.prefix.copy()
        start_column, end_column = start.column - 1 - window.start_indent, end.column - 1 - window.end_indent
        digest.update(f"{start_column}\0{end_column}\0{mutator}\0{replacement or ''}\0{window.earlier_copies}".encode())
        return digest.hexdigest()[:12]

    def _window(self, first: int, last: int) -> _Window:
        indent = self.indent(first)
        if first == last:  # Most mutants, and most often on a line that stands only once.
            text = self.trimmed[first - 1]
            end_indent, copies = indent, 0 if self._first_seen[text] == first else self._earlier_copies(first, [text])
        else:
            rows = self.trimmed[first - 1 : last]
            text, end_indent, copies = "\n".join(rows), self.indent(last), self._earlier_copies(first, rows)
        prefix = hashlib.sha1(f"{self.file}\0{text}\0".encode(), usedforsecurity=False)
        window = self._windows[first, last] = _Window(prefix, indent, end_indent, copies)
        return window

    @cached_property
    def trimmed(self) -> list[str]:
        return list(map(str.strip, self.lines, repeat(BLANKS)))

    def indent(self, line: int) -> int:
        text, trimmed = self.lines[line - 1], self.trimmed[line - 1]
        return text.index(trimmed[0]) if trimmed else len(text) + (line < len(self.lines))

    @cached_property
    def _first_seen(self) -> dict[str, int]:
        return dict(zip(reversed(self.trimmed), range(len(self.lines), 0, -1), strict=True))

    @cached_property
    def _all_seen(self) -> dict[str, list[int]]:
        seen = defaultdict(list)
        for number, line in enumerate(self.trimmed, 1):
            seen[line].append(number)
        return seen

    def _earlier_copies(self, first: int, rows: list[str]) -> int:
        for number, row in enumerate(rows, first):
            if self._first_seen[row] == number:
                return 0
        if len(rows) == 1:
            return bisect_left(self._all_seen[rows[0]], first)
        copies = 0
        for start in self.places_of(rows, first):
            copies += 1
            if counted := self._windows.get((start, start + len(rows) - 1)):
                return copies + counted.earlier_copies
        return copies

    def places_of(self, rows: list[str], before: int) -> Iterator[int]:
        """The lines, before a given one and going upwards, at which these trimmed lines stand."""
        shift, places = min(enumerate(self._all_seen.get(row, []) for row in rows), key=lambda entry: len(entry[1]))
        for index in reversed(range(bisect_left(places, before + shift))):
            start = places[index] - shift
            if start >= 1 and self.trimmed[start - 1 : start - 1 + len(rows)] == rows:
                yield start
