"""jq filters over lines."""

import re
from collections.abc import Iterator

import jq
import msgspec

from py_reporter.errors import InputError
from py_reporter.system.parallel import in_halves
from py_reporter.system.text import one_line


class Query:
    """A compiled jq filter."""

    def __init__(self, text: str, raw: bool) -> None:
        self._raw = raw
        # The binding feeds one line at a time, and would let `inputs` quietly give nothing.
        if re.search(r"(?<![.\w$])inputs?\b(?!\s*:)", re.sub(r'"(?:\\.|[^"\\])*"', "", text)):
            raise InputError("a filter sees one line at a time, so `input` and `inputs` need the real jq.")
        try:
            self._program = jq.compile(text)
        except ValueError as error:
            raise InputError(f"the filter is not valid jq: {one_line(str(error), 300)}") from error

    def all_results(self, lines: bytes) -> list[bytes]:
        """jq parses slowly, so a large file is cut between two lines."""
        middle = lines.find(b'\n{"kind"', len(lines) // 2) + 1
        parts = [lines[:middle], lines[middle:]] if middle else [lines]
        return in_halves(lambda some: b"".join(row for part in some for row in self.results(part)), parts, len)

    def results(self, lines: bytes) -> Iterator[bytes]:
        try:
            for value in self._program.input_text(lines.decode()):
                yield (value.encode() if self._raw and isinstance(value, str) else msgspec.json.encode(value)) + b"\n"
        except (ValueError, TypeError) as error:
            raise InputError(f"jq failed: {one_line(str(error), 300)}. Check the filter and the file.") from error
