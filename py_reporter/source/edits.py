"""Where a mutant really is in its file, and the edit that makes it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from py_reporter.model import Location, Mutant
from py_reporter.source.markup import ScriptPositions
from py_reporter.source.splice import Splicer
from py_reporter.source.text import Source


class Replacement(Enum):
    """The sort of text that a producer gives as a mutant's replacement."""

    NODE = auto()  # A JavaScript syntax node, printed alone.
    TEXT = auto()  # Code that can stand in the mutant's range, in a language we have no grammar for.
    FRAGMENT = auto()  # Says what changed, but cannot be spliced in.


class Edit(NamedTuple):
    """A range of a source's text, and what to put in its place."""

    start: int
    end: int
    text: str

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]


class MutatedFile:
    """A source file, and where its mutants really are in it."""

    def __init__(self, source: Source, replacement: Replacement = Replacement.NODE, by_stryker: bool = True) -> None:
        self.source = source
        self._replacement = replacement
        self._splicer = Splicer(source)
        miscounted = by_stryker and source.file.endswith((".vue", ".html", ".htm"))
        self._scripts = ScriptPositions(source) if miscounted else None

    def true_location(self, reported: Location) -> Location:
        return self._scripts.correct(reported) if self._scripts else reported

    def span(self, reported: Location) -> tuple[int, int]:
        location = self.true_location(reported)
        return self.source.clamped_offset(location.start), self.source.clamped_offset(location.end)

    def edit(self, mutant: Mutant) -> Edit | None:
        """None where no true swap is known."""
        location, new = self.true_location(mutant.location), mutant.replacement
        start, end = self.source.offset(location.start), self.source.offset(location.end)
        if new is None or start is None or end is None or start >= end:
            return None
        if self._replacement is Replacement.NODE:
            return Edit(start, end, self._splicer.fitted(start, end, mutant.mutator, new))
        if self._replacement is Replacement.TEXT and not self._may_regroup(start, end, new):
            return Edit(start, end, new)
        return None

    def _may_regroup(self, start: int, end: int, new: str) -> bool:
        """With no grammar to ask: a changed logical or bitwise operator that has another one near it."""
        text, loose = self.source.text, r"[&|^]|\?\?"
        if re.findall(loose, text[start:end]) == re.findall(loose, new) or not re.search(loose, new):
            return False
        statement_before = re.split("[;{}]", text[max(0, start - 300) : start])[-1]
        statement_after = re.split("[;{}]", text[end : end + 300])[0]
        return bool(re.search(loose, statement_before + statement_after))
