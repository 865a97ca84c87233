"""How much a mutant matters, from its line alone, so that a large report is ranked without its sources."""

import re

from py_reporter.report.lines import MutantLine

ASSERTION = 3  # A test was seen to have the input already, so this is the cheapest.
LOGIC, VALUE, COSMETIC = 2, 1, 0
EQUIVALENT, UNREACHABLE = -1, -2  # Only a mutant's source shows these, so `rank_of` never gives them.
RANKS = (ASSERTION, LOGIC, VALUE, COSMETIC, EQUIVALENT, UNREACHABLE)  # Best first.
RANK_IF_LIKELY = {"equivalent": EQUIVALENT, "unreachable": UNREACHABLE}
_LITERALS = ("StringLiteral", "ArrayDeclaration", "ObjectLiteral")
_LOG_CALL = r"(?:console|(?:this\.)?_?log(?:ger)?)\.\w+\(|(?:debug|log|warn|trace)\("
_INSIDE_LOG_CALL = re.compile(rf"\b(?:{_LOG_CALL})[^;]*$")
_ONLY_LOGS = re.compile(rf"\{{?\s*(?:(?:{_LOG_CALL})[^;\n]*;?\s*)+\}}?")


def rank_of(mutant: MutantLine) -> int:
    literal = mutant.mutator_name in _LITERALS or "string" in mutant.mutator_name.lower()
    patch = mutant.patch or ""
    if not literal and not any(word in patch for word in ("console", "log", "debug", "warn", "trace")):
        return LOGIC
    before, after = mutant.surroundings
    if _INSIDE_LOG_CALL.search(before[-200:]) or _ONLY_LOGS.fullmatch(mutant.original[:500]):
        return COSMETIC
    if not literal or before.rstrip().endswith(("==", "!=", "case")) or after.lstrip().startswith(("==", "!=")):
        return LOGIC
    is_fallback = before.rstrip().endswith(("||", "??")) or len(mutant.original) <= 2
    return COSMETIC if is_fallback else VALUE
