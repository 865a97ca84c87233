"""A mutant's change in a few words."""

import re
from collections.abc import Sequence

from py_reporter.system.text import one_line

# Stryker prints a replacement in its own style, so parentheses, quotes and separators say nothing of the change.
_TELLING = re.compile(r"""[\w$]+|[^\s(),;'"]""")
_TOKENS_SHOWN = 2  # From where the two sides part, as in `.sort` or `&&`.


def describe_change(original: str, replacement: str, width: int) -> str:
    """`original → replacement`, each at most `width` long, cut down to where they differ if need be."""
    old, new = " ".join(original.split()), " ".join(replacement.split())
    if max(len(old), len(new)) > width:
        old, new = _from_near_the_difference(old, new, width)
    return f"{one_line(old, width)} → {one_line(new, width)}"


def _from_near_the_difference(old: str, new: str, width: int) -> tuple[str, str]:
    sides = [list(_TELLING.finditer(text)) for text in (old, new)]
    shared = common_length(*([token[0] for token in side] for side in sides))
    if not shared:
        return old, new
    ends = [side[: shared + _TOKENS_SHOWN][-1].end() for side in sides]
    if max(ends) < width:
        return old, new

    def is_near(at: int) -> bool:
        return all(end - side[at].start() <= width * 2 // 3 for side, end in zip(sides, ends, strict=True))

    last = min(shared, *(len(side) - 1 for side in sides))
    first = next(filter(is_near, range(max(0, shared - width), last)), last)
    return f"…{old[sides[0][first].start() :]}", f"…{new[sides[1][first].start() :]}"


def common_length(one: Sequence[str], other: Sequence[str]) -> int:
    """How many items two sequences start with in common."""
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
