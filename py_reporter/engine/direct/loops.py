"""A counter in every loop, since a mutant can keep a loop going that it is no part of.

Where all that can end a loop is a comparison of plain values, those are shown to `node_shim/runtime/loops.cjs`.
It can then tell a loop that is stuck from one that is only long.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from zlib import crc32

from tree_sitter import Node

from py_reporter.engine.direct.wraps import Wrap
from py_reporter.source.syntax import FUNCTIONS, Syntax, parts, with_ancestors

_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "===", "!=", "!==")
_ARITHMETIC = ("+", "-", "*", "/", "%")
_LEAVING = ("break_statement", "continue_statement", "return_statement", "throw_statement", "yield_expression")
_AROUND_AN_EXIT = ("statement_block", "if_statement", "else_clause")


class _HiddenExitError(Exception):
    """A loop can end in a way that no comparison shows."""


def loop_wraps(file: str, syntax: Syntax, count: str, watcher: str) -> Iterator[Wrap]:
    """`count` and `watcher` are the names under which the file finds those two functions."""
    found = (syntax.node_around(*keyword.span()) for keyword in re.finditer(r"\b(?:for|while)\b", syntax.text))
    for loop in dict.fromkeys(node for node in found if node.type in _LOOPS and not node.has_error):
        try:
            number = str(crc32(f"{file}:{loop.start_byte}".encode()) >> 2)
            yield from list(_watching(syntax, loop, number, watcher))
        except _HiddenExitError:
            number = ""
        body = loop.child_by_field_name("body")
        if body and body.type == "statement_block":
            yield Wrap(body.start_byte + 1, body.start_byte + 1, f"{count}({number});")
        elif body:
            yield Wrap(body.start_byte, body.end_byte, f"{{{count}({number});", "}")


def _watching(syntax: Syntax, loop: Node, number: str, watcher: str) -> Iterator[Wrap]:
    # A label must stay right on its loop.
    if loop.type == "for_in_statement" or (loop.parent and loop.parent.type == "labeled_statement"):
        raise _HiddenExitError
    yield Wrap(loop.start_byte, loop.end_byte, f"{{{watcher}()?.enter({number});", "\n}")
    for index, condition in enumerate(dict.fromkeys(_conditions(loop))):
        if pairs := ",".join(_compared(syntax, condition)):
            opening = f"({watcher}()?.compare({number},{index},[{pairs}]),"
            yield Wrap(condition.start_byte, condition.end_byte, opening, ")")


def _conditions(loop: Node) -> Iterator[Node]:
    """The loop's own condition, and that of each `if` around a way out of it."""
    guards = [loop]
    for leaving in _exits(loop, is_nested=False):
        around = list(takewhile(lambda outer: outer != loop, with_ancestors(leaving.parent)))
        if any(outer.type not in _AROUND_AN_EXIT for outer in around):
            raise _HiddenExitError
        guards += around
    for guard in guards:
        condition = guard.child_by_field_name("condition")
        if condition and condition.type in ("parenthesized_expression", "expression_statement"):
            yield parts(condition)[0]
        elif condition and condition.type != "empty_statement":
            yield condition


def _exits(node: Node, is_nested: bool) -> Iterator[Node]:
    """`is_nested` says that a plain `break` would only leave an inner loop or switch."""
    for child in node.named_children:
        is_plain = child.type in ("break_statement", "continue_statement") and not parts(child)
        if child.type in _LEAVING and not (is_plain and (is_nested or child.type == "continue_statement")):
            yield child
        elif child.type not in FUNCTIONS:
            yield from _exits(child, is_nested or child.type in (*_LOOPS, "switch_statement"))


def _compared(syntax: Syntax, condition: Node) -> list[str]:
    """The two sides of each comparison in a condition, as code for an array."""
    operator = syntax.field(condition, "operator")
    if condition.type in ("true", "false"):
        return []
    if condition.type == "parenthesized_expression" or operator in ("&&", "||", "!"):
        return [pair for part in parts(condition) for pair in _compared(syntax, part)]
    if operator in _COMPARISONS:
        return [f"[{','.join(_value(syntax, side) for side in parts(condition))}]"]
    return [f"[{_value(syntax, condition)},0]"]


def _value(syntax: Syntax, code: Node) -> str:
    """Code that reads the same value, and changes nothing."""
    inside, operator = parts(code), syntax.field(code, "operator")
    if code.type in ("identifier", "number", "this"):
        return syntax.source(code).rstrip("!")
    if code.type in ("parenthesized_expression", "update_expression"):
        return _value(syntax, inside[0])
    if code.type == "member_expression" and inside[-1].type == "property_identifier":
        return f"({_value(syntax, inside[0])})?.{syntax.source(inside[-1]).rstrip('!')}"
    if code.type == "unary_expression" and operator == "-":
        return f"(-{_value(syntax, inside[0])})"
    if code.type == "binary_expression" and operator in _ARITHMETIC:
        return f"({_value(syntax, inside[0])}{operator}{_value(syntax, inside[1])})"
    raise _HiddenExitError
