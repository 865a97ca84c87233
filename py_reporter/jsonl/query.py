"""jq filters over lines."""

from collections.abc import Iterator

import jq
import orjson

from py_reporter.errors import InputError
from py_reporter.source.text import one_line


class Query:
    def __init__(self, text: str, raw: bool) -> None:
        self._raw = raw
        try:
            self._program = jq.compile(text)
        except ValueError as error:
            raise InputError(f"the filter is not valid jq: {one_line(str(error), 300)}") from error

    def results(self, lines: bytes) -> Iterator[bytes]:
        try:
            for value in self._program.input_text(lines.decode()):
                yield (value.encode() if self._raw and isinstance(value, str) else orjson.dumps(value)) + b"\n"
        except (ValueError, TypeError) as error:
            raise InputError(f"jq failed: {one_line(str(error), 300)}. Check the filter and the file.") from error
