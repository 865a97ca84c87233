"""Hints for Regex mutants, from the one place where the two patterns differ."""

import re

from py_reporter.source.change import common_length

_TOKEN = re.compile(
    r"\\[pP]\{[^}]*\}|\\.|\{\d+(?:,\d*)?\}\??|[*+?]\??|\(\?<?[=!]|\(\?:|\[\^?(?:\\.|[^\]\\])*\]|.", re.DOTALL
)
_COUNT = re.compile(r"\d+")


def regex_hint(original: str, replacement: str) -> str | None:
    old, new = _TOKEN.findall(original), _TOKEN.findall(replacement)
    at = common_length(old, new)
    if at == 0 or at >= len(old):
        return None
    token, before = old[at], "group" if old[at - 1] == ")" else old[at - 1]
    if len(old) == len(new) + 1:
        if token in ("^", "$"):
            return f"pass text {'before' if token == '^' else 'after'} an otherwise valid match"
        if token[0] == "?":
            return f"match text without the optional {before}"
        if token[0] in "*+":
            return f"match {'zero or ' if token[0] == '*' else ''}several of {before}"
        if token[0] == "{":
            return f"match {next((n for n in _COUNT.findall(token) if n != '1'), 'several')} of {before}"
    if token.startswith("(?"):
        return f"pass one text that meets the lookaround {token}…) and one that does not"
    if token[0] == "[" and len(old) == len(new) and len(token) == len(new[at]):  # As from [\s,] to [\S,].
        inside = common_length(token, new[at])
        return f"match a {token[inside - 1 : inside + 1]} character with {token}"
    if token.startswith(("[", "\\")):
        return f"assert a match that relies on {token}"
    return None
