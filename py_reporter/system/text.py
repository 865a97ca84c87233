"""Small helpers for text that every layer needs."""

import hashlib
import re
from collections.abc import Iterable


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def one_line(text: str, limit: int) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= limit else flat[: limit - 1] + "…"


def readable(name: str) -> str:
    """A name from the file system, with U+FFFD for each byte that is not UTF-8."""
    return name if name.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", name)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def some_of(names: Iterable[str], limit: int = 3) -> str:
    distinct = sorted(set(names))
    more = f" and {len(distinct) - limit} more" if len(distinct) > limit else ""
    return ", ".join(distinct[:limit]) + more


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", text)
