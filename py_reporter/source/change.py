"""A mutant's change in a few words."""

import re
from collections.abc import Sequence

from py_reporter.system.text import one_line

_CONTEXT_TOKENS = 3


def describe_change(original: str, replacement: str, width: int) -> str:
    """`original → replacement`, each at most `width` long, cut down to where they differ if need be."""
    old, new = " ".join(original.split()), " ".join(replacement.split())
    if min(len(old), len(new)) > width // 2 and max(len(old), len(new)) > width:
        # Stryker prints a wrapped list on one line, which is no part of the change.
        old, new = _differing_parts(*(re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", side) for side in (old, new)))
    return f"{one_line(old, width)} → {one_line(new, width)}"


def _differing_parts(old: str, new: str) -> tuple[str, str]:
    sides = [list(re.finditer(r"[\w$]+|\S", text)) for text in (old, new)]
    tokens = [[found[0] for found in side] for side in sides]
    head = common_length(*tokens)
    tail = common_length(*(side[head:][::-1] for side in tokens))
    head, tail = max(0, head - _CONTEXT_TOKENS), max(0, tail - _CONTEXT_TOKENS)
    old, new = (
        "…" * bool(head) + text[side[head].start() : side[-1 - tail].end()] + "…" * bool(tail)
        for text, side in zip((old, new), sides, strict=True)
    )
    return old, new


def common_length(one: Sequence[str], other: Sequence[str]) -> int:
    """How many items two sequences start with in common."""
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
