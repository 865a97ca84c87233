"""The text to put in a mutant's place so that the file is the program that Stryker ran.

Stryker swaps syntax nodes, and pasting a node's text can regroup it or fuse it with a neighbour.
A look at the neighbouring characters clears nearly every mutant; only the rest need a syntax tree.
"""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from py_reporter.source.text import Source

if TYPE_CHECKING:
    from py_reporter.source.syntax import Syntax

# Their replacement binds at least as tightly as what it replaces.
_KEEP_GROUPING = {
    "ArithmeticOperator",
    "ArrayDeclaration",
    "ArrowFunction",
    "AssignmentOperator",
    "BlockStatement",
    "CallExpression",
    "ConditionalExpression",
    "EqualityOperator",
    "ObjectLiteral",
    "OptionalChaining",
    "Regex",
    "StringLiteral",
    "UpdateOperator",
}
_UNWRAP_AN_OPERAND = {"BooleanLiteral", "MethodExpression", "UnaryOperator"}
_SWAP_A_LOOSE_OPERATOR = {"LogicalOperator", "BitwiseOperator"}
_CONTINUES_A_LINE = "([`+-/<"
_AMBIGUOUS_START = re.compile(r"[{(\[`+\-/<]|(?:async|function|class|let)\b")
_GAP = r"(?:\s|//.*|/\*[\s\S]*?\*/)*+"
_LOOSE_OPERATOR_FOLLOWS = re.compile(_GAP + r"(?:[&|^]|\?\?)")
_BRACKET_FOLLOWS = re.compile(_GAP + r"[(\[`]")


def _fuses(left: str, right: str) -> bool:
    if left == right and left in ("+", "-", "/"):
        return True
    return (left.isalnum() or left in ("_", "$")) and (right.isalnum() or right in ("_", "$"))


class Splicer:
    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def _syntax(self) -> "Syntax":
        from py_reporter.source.syntax import Syntax

        return Syntax.of_file(self._source.file, self._source.text)

    def fitted(self, start: int, end: int, mutator: str, replacement: str) -> str:
        text = self._source.text
        original = text[start:end]
        if not replacement or replacement == original:
            return replacement
        if (
            "//" in replacement
            or "/*" in replacement
            or self._may_regroup(start, end, mutator)
            or (replacement[0] != original[0] and _AMBIGUOUS_START.match(replacement))
        ):
            replacement = self._fitted_by_tree(start, end, replacement)
        # Nothing can continue `a++` or an arrow's block, so there a line break alone ended the statement.
        was_closed = original.endswith(("++", "--")) or mutator == "ArrowFunction"
        if was_closed and not replacement.endswith(("++", "--")) and _BRACKET_FOLLOWS.match(text, end):
            replacement += ";"
        if _fuses(text[start - 1 : start], replacement[0]):
            replacement = " " + replacement
        return replacement + " " if _fuses(replacement[-1], text[end : end + 1]) else replacement

    def _may_regroup(self, start: int, end: int, mutator: str) -> bool:
        if mutator in _KEEP_GROUPING:
            return False
        text = self._source.text
        if mutator in _UNWRAP_AN_OPERAND:
            return text[start:end].lstrip("!~ \t\r\n").startswith(("(", "/"))
        if mutator in _SWAP_A_LOOSE_OPERATOR:
            before = text[max(0, start - 40) : start].rstrip(" \t")
            plain_start = before.endswith(("(", ",", "=", "=>", "{", ":", "return"))
            return not plain_start or bool(_LOOSE_OPERATOR_FOLLOWS.match(text, end))
        return True

    def _fitted_by_tree(self, start: int, end: int, replacement: str) -> str:
        from py_reporter.source import precedence

        syntax = self._syntax
        if "//" in replacement or "/*" in replacement:
            replacement = precedence.without_outer_comments(replacement, syntax.grammar)
        if precedence.needs_parentheses(syntax, start, end, replacement):
            replacement = f"({replacement})"
        if replacement[0] in _CONTINUES_A_LINE and precedence.joins_previous_statement(syntax, start):
            replacement = ";" + replacement
        return replacement
