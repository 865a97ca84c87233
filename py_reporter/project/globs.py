"""Stryker's `mutate` patterns: which files they select, and which parts of them."""

import os
import posixpath
import re
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

lazy import bracex
lazy from wcmatch import glob

from py_reporter.errors import InputError
from py_reporter.model import Location, Position
from py_reporter.system.files import PathName
from py_reporter.system.text import one_line

_SUFFIXES = "+(cjs|mjs|js|ts|mts|cts|jsx|tsx|html|vue|svelte)"
DEFAULT_MUTATE = [
    f"{{src,lib}}/**/!(*.+(s|S)pec|*.+(t|T)est).{_SUFFIXES}",
    f"!{{src,lib}}/**/__tests__/**/*.{_SUFFIXES}",
]
_RANGE = re.compile(r":(\d+)(?::(\d+))?-(\d+)(?::(\d+))?$")
_MAX_ALTERNATIVES = 10_000

Selected = bool | list[Location]
Matcher = Callable[[str], bool]
Hidden = Literal["skip", "match"]


def has_ranges(patterns: Sequence[str]) -> bool:
    return any(_RANGE.search(pattern) for pattern in patterns)


def alternatives(pattern: str) -> list[str]:
    """The patterns that its braces stand for."""
    if "{" not in pattern:
        return [pattern]
    try:
        return bracex.expand(pattern, keep_escapes=True, limit=_MAX_ALTERNATIVES)
    except bracex.ExpansionLimitException as error:
        raise InputError(
            f"the braces in {one_line(pattern, 200)} make more than {_MAX_ALTERNATIVES} patterns. Use a wildcard."
        ) from error


def glob_matcher(pattern: str, hidden: Hidden = "skip") -> Matcher:
    """A test for paths that reads a glob as minimatch does."""
    # wcmatch lets nothing follow `!(...)`, where minimatch reads `!(a).b` as "*.b, but not a.b".
    if negated := re.search(r"!(\((?:[^()]|\([^()]*\))*\))(?=[^/])", pattern):
        head, tail = pattern[: negated.start()], pattern[negated.end() :]
        anything = glob_matcher(f"{head}*{tail}".replace("**" + tail, "*" + tail), hidden)
        excluded = glob_matcher(f"{head}@{negated[1]}{tail}", hidden)
        return lambda path: anything(path) and not excluded(path)
    flags = glob.GLOBSTAR | glob.EXTGLOB | glob.FORCEUNIX | (glob.DOTGLOB if hidden == "match" else 0)
    return glob.compile(alternatives(pattern), flags=flags, limit=0).match


def folder_matcher(pattern: str, hidden: Hidden = "skip") -> Matcher:
    """A test for the folders in which a glob may match something."""
    starts = {each[: slash.start()] for each in alternatives(pattern) for slash in re.finditer("(?<!^)/", each)}
    starts |= {each for each in alternatives(pattern) if posixpath.basename(each) == "**"}
    matchers = [glob_matcher(start, hidden) for start in starts]
    return lambda folder: any(matches(folder) for matches in matchers)


class _Rule(NamedTuple):
    """One pattern of `mutate`."""

    glob: str
    prefix: str  # What makes a path of the project absolute, if the glob is.
    matches: Matcher
    selected: Selected


class MutatePatterns:
    """The patterns of a `mutate` option. Like Stryker, it resolves them in `root`."""

    def __init__(self, patterns: Sequence[str], root: PathName = ".") -> None:
        self._rules: list[_Rule] = []
        for pattern in patterns:
            selected: Selected = not pattern.startswith("!")
            if found := _RANGE.search(pattern):
                pattern = pattern[: found.start()]
                start = Position(int(found[1]), int(found[2] or 0) + 1)
                end = Position(int(found[3]), int(found[4]) + 1 if found[4] else sys.maxsize)
                selected = selected and [Location(start, end)]
            glob, prefix = posixpath.normpath(pattern.removeprefix("!").replace("\\", "/")), ""
            if glob.startswith("../") or os.path.isabs(glob):
                prefix = Path(root).resolve().as_posix().rstrip("/") + "/"
                glob = posixpath.normpath(literal_pattern(prefix) + glob) if glob.startswith("../") else glob
            self._rules.append(_Rule(glob, prefix, glob_matcher(glob), selected))

    def may_select_in(self, folder: str) -> bool:
        return any(matches(prefix + folder) for prefix, matches in self._folder_matchers)

    @cached_property
    def _folder_matchers(self) -> list[tuple[str, Matcher]]:
        return [(rule.prefix, folder_matcher(rule.glob)) for rule in self._rules if rule.selected]

    def select(self, file: str) -> Selected:
        """True for the whole file, False for none of it, or its ranges (1-based, as in a report)."""
        result: Selected = False
        for _, prefix, matches, selected in self._rules:
            if not matches(prefix + file):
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
