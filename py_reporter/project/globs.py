"""Stryker's `mutate` patterns: which files they select, and which parts of them."""

import posixpath
import re
import sys
from collections.abc import Callable, Sequence
from typing import Literal

from py_reporter.model import Location, Position

_SUFFIXES = "+(cjs|mjs|js|ts|mts|cts|jsx|tsx|html|vue|svelte)"
DEFAULT_MUTATE = [
    f"{{src,lib}}/**/!(*.+(s|S)pec|*.+(t|T)est).{_SUFFIXES}",
    f"!{{src,lib}}/**/__tests__/**/*.{_SUFFIXES}",
]
_RANGE = re.compile(r":(\d+)(?::(\d+))?-(\d+)(?::(\d+))?$")

Selected = bool | list[Location]


def has_ranges(patterns: Sequence[str]) -> bool:
    return any(_RANGE.search(pattern) for pattern in patterns)


def glob_matcher(pattern: str, hidden: Literal["skip", "match"] = "skip") -> Callable[[str], bool]:
    """A test for paths that reads a glob as minimatch does."""
    from wcmatch import glob

    # wcmatch lets nothing follow `!(...)`, where minimatch reads `!(a).b` as "*.b, but not a.b".
    if negated := re.search(r"!(\((?:[^()]|\([^()]*\))*\))(?=[^/])", pattern):
        head, tail = pattern[: negated.start()], pattern[negated.end() :]
        anything = glob_matcher(f"{head}*{tail}".replace("**" + tail, "*" + tail), hidden)
        excluded = glob_matcher(f"{head}@{negated[1]}{tail}", hidden)
        return lambda path: anything(path) and not excluded(path)
    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.FORCEUNIX
    return glob.compile(pattern, flags=flags | (glob.DOTGLOB if hidden == "match" else 0)).match


class MutatePatterns:
    """The patterns of a `mutate` option."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._rules: list[tuple[Callable[[str], bool], Selected]] = []
        for pattern in patterns:
            selected: Selected = not pattern.startswith("!")
            if found := _RANGE.search(pattern):
                pattern = pattern[: found.start()]
                start = Position(int(found[1]), int(found[2] or 0) + 1)
                end = Position(int(found[3]), int(found[4]) + 1 if found[4] else sys.maxsize)
                selected = selected and [Location(start, end)]
            path = posixpath.normpath(pattern.removeprefix("!").replace("\\", "/"))
            self._rules.append((glob_matcher(path), selected))

    def select(self, file: str) -> Selected:
        """True for the whole file, False for none of it, or its ranges (1-based, as in a report)."""
        result: Selected = False
        for matches, selected in self._rules:
            if not matches(file):
                continue
            if isinstance(selected, bool):
                result = selected
            elif result is not True:
                result = [*(result or []), *selected]
        return result


def literal_pattern(file: str) -> str:
    """A pattern that selects just this file. Stryker takes no backslash escapes."""
    escaped = re.sub(r"[\[\]()*?{}]", r"[\g<0>]", file)
    if re.search(r"\{.*,.*\}", file):  # Braces around a comma are expanded even inside classes.
        escaped = re.sub(r"\[[{}]\]", "?", escaped)
    return f"./{escaped}" if file.startswith("!") else escaped


def range_pattern(file: str, location: Location) -> str:
    start, end = location.start, location.end
    end_column = "" if end.column == sys.maxsize else f":{end.column - 1}"
    return f"{literal_pattern(file)}:{start.line}:{start.column - 1}-{end.line}{end_column}"
