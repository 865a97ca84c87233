"""Hints for Regex mutants: a text that tells the two patterns apart, or else the one place where they differ."""

import json
import re

from py_reporter.advice.site import Site
from py_reporter.source.change import common_length
lazy from py_reporter.advice.witnesses import CannotCompareError, witness

_TOKEN = re.compile(
    r"\\[pP]\{[^}]*\}|\\.|\{\d+(?:,\d*)?\}\??|[*+?]\??|\(\?<?[=!]|\(\?:|\[\^?(?:\\.|[^\]\\])*\]|.", re.DOTALL
)
_NONE_FOUND = "no text was found that tells the two patterns apart; it may be equivalent"
_COUNT = re.compile(r"\d+")


def regex_hint(site: Site) -> str | None:
    original = site.syntax.source(site.node)
    try:
        found = witness(original, site.replacement)
    except CannotCompareError:
        return _from_the_difference(original, site.replacement)
    if found is None or (found.rank > 0 and _is_only_tested(site)):
        return _NONE_FOUND
    text, one, other = map(json.dumps, (found.text, found.original, found.mutated))
    if found.groups_differ:
        return f"try {text}, where the mutant's groups differ"
    if found.original is None or found.mutated is None:
        return (
            f"try {text}, which {'only the mutant matches' if found.original is None else 'the mutant does not match'}"
        )
    return f"try {text}: it matches {one}, the mutant {other}"


def _is_only_tested(site: Site) -> bool:
    """Then it does not matter how much of a text it matches."""
    holder = site.node.parent
    if holder is None or holder.type != "variable_declarator":
        return holder is not None and site.part("property", holder) == "test"
    uses = re.findall(rf"(?<![\w$]){re.escape(site.part('name', holder))}(?![\w$])(\.test\()?", site.syntax.text)
    return len(uses) > 1 and uses.count("") == 1


def _from_the_difference(original: str, replacement: str) -> str | None:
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
