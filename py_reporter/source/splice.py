"""The text to put in a mutant's place so that the file is the program that Stryker ran.

Stryker swaps syntax nodes, and pasting a node's text can regroup it or fuse it with a neighbour.
A look at the neighbouring characters clears nearly every mutant; only the rest need a syntax tree.
"""

import re
from functools import cached_property

from py_reporter.source.text import Source
lazy from py_reporter.source import precedence
lazy from py_reporter.source.precedence import without_outer_comments
lazy from py_reporter.source.syntax import Syntax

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
_OPENS_A_STATEMENT = re.compile(r"\{|(?:async|function|class|let)\b")
_LOOK_BACK = 500
_GAP = r"(?:\s|//.*|/\*[\s\S]*?\*/)*+"
_LOOSE_OPERATOR_FOLLOWS = re.compile(_GAP + r"(?:[&|^]|\?\?)")
BRACKET_FOLLOWS = re.compile(_GAP + r"[(\[`]")


def _fuses(left: str, right: str) -> bool:
    if left == right and left in ("+", "-", "/"):
        return True
    return (left.isalnum() or left in ("_", "$")) and (right.isalnum() or right in ("_", "$"))


class Splicer:
    """A fitter of replacements into one source file."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def _syntax(self) -> Syntax:
        return Syntax.of_file(self._source.file, self._source.text)

    def fitted(self, start: int, end: int, mutator: str, replacement: str) -> str:
        text = self._source.text
        original = text[start:end]
        if not replacement or replacement == original:
            return replacement
        if "//" in replacement or "/*" in replacement:
            replacement = without_outer_comments(self._source.file, replacement)
        if self._may_start_wrongly(start, original, replacement) or self._may_regroup(start, end, mutator):
            replacement = self._fitted_by_tree(start, end, replacement)
        # Nothing can continue `a++` or an arrow's block, so there a line break alone ended the statement.
        was_closed = original.endswith(("++", "--")) or mutator == "ArrowFunction"
        if was_closed and not replacement.endswith(("++", "--")) and BRACKET_FOLLOWS.match(text, end):
            replacement += ";"
        if _fuses(text[start - 1 : start], replacement[0]):
            replacement = " " + replacement
        return replacement + " " if _fuses(replacement[-1], text[end : end + 1]) else replacement

    def _code_before(self, start: int) -> str:
        """The end of the code before an offset. Empty where a comment makes that hard to tell."""
        *earlier, own = self._source.text[max(0, start - _LOOK_BACK) : start].split("\n")
        code = own.strip()
        while not code and len(earlier) > 1:  # The first may be only the end of a line.
            line = earlier.pop().strip()
            code = "" if line.startswith("//") and "*/" not in line else line
            if "//" in code:
                return ""
        return "" if code.endswith("*/") or self._source.has_odd_line_ends else code

    def _may_start_wrongly(self, start: int, original: str, replacement: str) -> bool:
        if replacement[0] == original[0] or (replacement[0] in "+-" and original[0] in "+-"):
            return False
        if _OPENS_A_STATEMENT.match(replacement):
            return not self._code_before(start).endswith(("(", ",", "="))
        # In a Svelte template, `{/` closes a block.
        harmless = tuple("(,=;:?&|") if replacement[0] == "/" else (*"(,=;:?&|{", "=>", "return")
        return replacement[0] in _CONTINUES_A_LINE and not self._code_before(start).endswith(harmless)

    def _may_regroup(self, start: int, end: int, mutator: str) -> bool:
        if mutator in _UNWRAP_AN_OPERAND:
            return self._source.text[start:end].lstrip("!~ \t\r\n").startswith(("(", "/"))
        if mutator in _SWAP_A_LOOSE_OPERATOR:
            before = self._code_before(start)
            follows = _LOOSE_OPERATOR_FOLLOWS.match(self._source.text, end)
            return not before or before.endswith(("&", "|", "^", "??")) or bool(follows)
        return mutator not in _KEEP_GROUPING

    def _fitted_by_tree(self, start: int, end: int, replacement: str) -> str:
        syntax = self._syntax
        if precedence.needs_parentheses(syntax, start, end, replacement):
            replacement = f"({replacement})"
        if replacement[0] in _CONTINUES_A_LINE and precedence.joins_previous_statement(syntax, start):
            replacement = ";" + replacement
        return replacement
