"""Keeping users' text from acting on a terminal or on a CI log."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")


def inert(line: str) -> str:
    """One line. GitHub's runner obeys `::` at the start of a line, and `##[` anywhere in it."""
    line = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), line)
    return re.sub(r"^(\s*)::", r"\1\\::", line).replace("##[", "##\\[")


def inert_json(data: bytes) -> str:
    """The same values, spelled so that a log shows no `##[`."""
    return data.replace(b"##[", b"#\\u0023[").decode()
