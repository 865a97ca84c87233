"""A text that tells a regular expression from its mutant, found by trying texts made from both."""

import random
import re
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import regex
from rstr.xeger import Xeger

_SAMPLES = 40
_LONGEST_PATTERN = 400
_LONGEST_TEXT = 80
_SECONDS_FOR_A_MATCH = 0.05  # A pattern may backtrack without end.
_FLAGS = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL, "g": 0, "d": 0, "u": 0}
_PLAIN_CHARACTERS = "a1 !"
# What Python reads otherwise than JavaScript: most escaped letters, references to groups, and some brackets.
_FOREIGN = re.compile(r"\\[^\WbBdDsSwWnrtfvux0]|\[\^?\]|\{,")
_TO_TRANSLATE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\$|\(\?<\w+>", re.DOTALL)
_ODD_SPACES = str.maketrans("\r\v\f\t", "    ")


class Witness(NamedTuple):
    """A text, and what each of the two patterns matches in it."""

    text: str
    original: str | None
    mutated: str | None
    groups_differ: bool = False

    @property
    def rank(self) -> int:
        """How plain the difference is, from 0 for a text that only one pattern matches to 3 for none."""
        if self.original != self.mutated:
            return 0 if None in (self.original, self.mutated) else 1
        return 2 if self.groups_differ else 3


class CannotCompareError(Exception):
    """A pattern that Python would not match as JavaScript does, or not in time."""


class _Dice(random.Random):
    """The library draws characters from sets, whose order differs from one process to the next."""

    def choice(self, seq: Any) -> Any:
        return super().choice(sorted(seq) if isinstance(seq[0], str) else seq)


def witness(original: str, mutated: str) -> Witness | None:
    """Both are literals, with their slashes and flags. None if every text that was tried gave the same match."""
    try:
        with warnings.catch_warnings(action="error"):
            patterns = _compiled(original), _compiled(mutated)
            tried = (_tried(text, patterns) for pattern in patterns for text in _texts(pattern.pattern))
            found = [each for each in tried if each.original != each.mutated or each.groups_differ]
            best = min(found, key=lambda each: (each.rank, "\n" in each.text, len(each.text)), default=None)
            return best and _simplest(best, patterns)
    except (re.error, regex.error, TimeoutError, Warning, IndexError, KeyError, ValueError, OverflowError) as error:
        raise CannotCompareError from error


def _compiled(literal: str) -> regex.Pattern[str]:
    source, _, flags = literal[1:].rpartition("/")
    if len(source) > _LONGEST_PATTERN or _FOREIGN.search(source.replace("\\\\", "")) or re.search(r"\{\d{3}", source):
        raise CannotCompareError

    def translated(token: re.Match[str]) -> str:
        if token[0] == "$" and "m" not in flags:
            return r"\Z"
        return "(" if token[0].startswith("(") else token[0]

    return regex.compile(_TO_TRANSLATE.sub(translated, source), regex.ASCII | sum(_FLAGS[flag] for flag in flags))


@lru_cache(maxsize=16)
def _texts(pattern: str) -> list[str]:
    """Matches of a pattern, bare and with more around them. A pattern has many mutants, so they are kept."""
    maker = Xeger(_Dice(0), star_plus_limit=3)
    # The library fails on a least count that is above its limit.
    bounded = re.sub(r"\{(\d+),\}", lambda count: f"{{{count[1]},{int(count[1]) + 2}}}", pattern)
    matches = dict.fromkeys(maker.xeger(bounded).translate(_ODD_SPACES) for _ in range(_SAMPLES))
    short = (text for text in matches if len(text) <= _LONGEST_TEXT)
    extras = dict.fromkeys([*"a1 !/\n", *re.findall(r"[-@:,;=#&'\"<>%_]", pattern)])
    around = [("", ""), ("a", "a"), *((more, "") for more in extras), *(("", more) for more in extras)]
    return [before + text + after for text in short for before, after in around]


def _tried(text: str, patterns: Sequence[regex.Pattern[str]]) -> Witness:
    one, other = (pattern.search(text, timeout=_SECONDS_FOR_A_MATCH) for pattern in patterns)
    groups_differ = bool(one and other and one[0] == other[0] and one.groups("") != other.groups(""))
    return Witness(text, one[0] if one else None, other[0] if other else None, groups_differ)


def _simplest(found: Witness, patterns: Sequence[regex.Pattern[str]]) -> Witness:
    """Each character is dropped, or made a plain one, if the difference stays."""
    for at in reversed(range(len(found.text))):
        for new in ("", *_PLAIN_CHARACTERS):
            simpler = _tried(found.text[:at] + new + found.text[at + 1 :], patterns)
            if simpler.text and (simpler.rank, simpler.original is None) == (found.rank, found.original is None):
                found = simpler
                break
    return found
