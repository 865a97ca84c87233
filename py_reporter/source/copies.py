"""Telling identical lines of a file apart, which keys do only by their order."""

from collections import defaultdict
from functools import cached_property

from py_reporter.model import Location
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.text import Source
lazy from py_reporter.source.symbols import enclosing_symbols
lazy from py_reporter.source.syntax import Syntax


class Copies:
    """A source file, searched for the places where the same lines stand."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._places: dict[tuple[str, ...], list[int]] = {}
        self._by_function: dict[tuple[str, ...], dict[str, list[int]]] = {}

    def rows(self, location: Location) -> tuple[str, ...]:
        return tuple(self.source.trimmed[location.start.line - 1 : location.end.line])

    def places(self, rows: tuple[str, ...]) -> list[int]:
        """The first line of each place where these trimmed lines stand."""
        if rows not in self._places:
            self._places[rows] = list(self.source.places_of(list(rows), len(self.source.lines) + 1))[::-1]
        return self._places[rows]

    def places_by_function(self, rows: tuple[str, ...]) -> dict[str, list[int]]:
        if rows not in self._by_function:
            grouped = self._by_function[rows] = defaultdict(list)
            for line in self.places(rows):
                grouped[self.function_at(line)].append(line)
        return self._by_function[rows]

    @cached_property
    def syntax(self) -> Syntax:
        return Syntax.of_file(self.source.file, self.source.text)

    def function_at(self, line: int) -> str:
        """The name of the function around a line. Empty at the top level, and in other languages."""
        if not self.source.file.endswith(SCRIPT_SUFFIXES) or not 0 < line <= len(self.source.lines):
            return ""
        start = self.source.line_start(line) + self.source.indent(line)
        return next((symbol.name for symbol in enclosing_symbols(self.syntax, start, start + 1)), "")
