"""The mutants that `agentReporter.ignoreCalls` switches off."""

import re
from collections.abc import Iterable, Sequence

from tree_sitter import Node

from py_reporter.model import Mutant, MutantId
from py_reporter.source.edits import MutatedFile
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.syntax import Syntax, descendants, parts

_Span = tuple[int, int]
_PASSING_ON = ("await_expression", "parenthesized_expression", "expression_statement")


def _matches(pattern: str, callee: str) -> bool:
    expression = ".*".join(map(re.escape, pattern.split("*")))
    return bool(re.fullmatch(rf"(?:this\.)?{expression}", callee))


def _calls(syntax: Syntax, patterns: Sequence[str]) -> dict[Node, str]:
    found = {}
    for node in descendants(syntax.root):
        if node.type == "call_expression":
            callee = re.sub(r"\s|[?!](?=\.)", "", syntax.field(node, "function"))
            if pattern := next((each for each in patterns if _matches(each, callee)), None):
                found[node] = pattern
    return found


def _holding_nothing_else(syntax: Syntax, calls: dict[Node, str]) -> dict[_Span, str]:
    """The statements, blocks and arrow functions whose mutants only remove such calls."""
    found = dict(calls)
    for node, pattern in calls.items():
        while (outer := node.parent) and (
            outer.type in _PASSING_ON
            or syntax.field(outer, "operator") == "void"
            or (outer.type == "arrow_function" and outer.child_by_field_name("body") in calls)
            or (outer.type == "statement_block" and all(each in found for each in parts(outer)))
        ):
            found[outer] = pattern
            if outer.type == "arrow_function":
                break
            node = outer
    return {(node.start_byte, node.end_byte): pattern for node, pattern in found.items()}


def in_ignored_calls(file: MutatedFile, mutants: Iterable[Mutant], patterns: Sequence[str]) -> dict[MutantId, str]:
    """Each with the reason for its line."""
    source = file.source
    patterns = [each for each in patterns if all(word in source.text for word in re.findall(r"\w+", each))]
    if not patterns or not source.file.endswith(SCRIPT_SUFFIXES):
        return {}
    syntax = Syntax.of_file(source.file, source.text)
    calls = _calls(syntax, patterns)
    around = _holding_nothing_else(syntax, calls)
    inside = [(call.start_byte, call.end_byte, pattern) for call, pattern in calls.items()]
    reasons = {}
    for mutant in mutants:
        start, end = file.span(mutant.location)
        pattern = next((each for first, last, each in inside if first <= start and end <= last), None)
        # As a condition, the call decides what else runs.
        decides = (start, end) in around and mutant.mutator == "ConditionalExpression"
        if not decides and (pattern := pattern or around.get((start, end))):
            reasons[mutant.id] = f"agentReporter.ignoreCalls has {pattern}"
    return reasons
