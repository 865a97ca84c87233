"""How a file's code is spread over its lines, by which a line is found again after comments or a formatter moved it."""

import zlib
from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise

from py_reporter.model import LineRange
from py_reporter.source.text import Source
from py_reporter.source.tokens import token_offsets

_MAX_LINES = 10_000_000


def _tokens_before_each_line(source: Source) -> list[int]:
    offsets = token_offsets(source.text)
    return [bisect_left(offsets, source.line_start(line)) for line in range(1, len(source.lines) + 2)]


def layout_of(source: Source) -> bytes:
    """A byte for each line, with its number of tokens, compressed. Empty if a line has too many."""
    counts = [after - before for before, after in pairwise(_tokens_before_each_line(source))]
    return zlib.compress(bytes(counts)) if max(counts) < 256 else b""


class MovedLines:
    """An earlier layout of a file whose code is still the same."""

    def __init__(self, old_layout: bytes, source: Source) -> None:
        try:
            self._old = [0, *accumulate(zlib.decompressobj().decompress(old_layout, _MAX_LINES))]
        except zlib.error:
            self._old = [0]
        self._new = _tokens_before_each_line(source)
        self.fits = len(self._old) > 1 and self._old[-1] == self._new[-1]

    def now(self, lines: LineRange) -> LineRange:
        """The lines that hold the tokens of some old ones."""
        start, end = (self._old[max(0, min(line, len(self._old) - 1))] for line in (lines.first - 1, lines.last))
        first = min(bisect_right(self._new, start), len(self._new) - 1)
        return LineRange(first, max(first, bisect_left(self._new, end)))
