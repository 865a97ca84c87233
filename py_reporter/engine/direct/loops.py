"""A counter in every loop, since a mutant can keep a loop going that it is no part of.

The comparisons of plain values that can end a loop are shown to `node_shim/runtime/loops.cjs`, and so is each time
that the loop comes by any other way out. It can then tell a loop that is stuck from one that is only long.
"""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile
from zlib import crc32

from tree_sitter import Node

from py_reporter.engine.direct.wraps import Wrap
from py_reporter.source.syntax import FUNCTIONS, Syntax, parts, with_ancestors

_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "===", "!=", "!==")
_ARITHMETIC = ("+", "-", "*", "/", "%")
_LEAVING = ("break_statement", "continue_statement", "return_statement", "throw_statement", "yield_expression")
_CAUGHT_BY = {"switch_statement": ["break_statement"]} | {
    loop: ["break_statement", "continue_statement"] for loop in _LOOPS
}
_AROUND_AN_EXIT = ("statement_block", "if_statement", "else_clause")


class _HiddenExitError(Exception):
    """A way out of a loop that no comparison shows."""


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
    guards, hiding = _ways_out(loop)
    for index, condition in enumerate(dict.fromkeys(filter(None, map(_condition, guards)))):
        try:
            pairs = ",".join(_compared(syntax, condition))
            showing = pairs and f"compare({number},{index},[{pairs}])"
        except _HiddenExitError:
            showing = f"mayEnd({number})"
        if showing:
            yield Wrap(condition.start_byte, condition.end_byte, f"({watcher}()?.{showing},", ")")
    for statement in dict.fromkeys(hiding):
        yield Wrap(statement.start_byte, statement.start_byte, f";{watcher}()?.mayEnd({number});")


def _ways_out(loop: Node) -> tuple[list[Node], list[Node]]:
    """The loop itself with each `if` around a way out of it, and the other statements that have one inside them."""
    guards, hiding = [loop], []
    # A `continue` is no way out, but it decides whether the loop comes by the others.
    has_exits = any(_exits(loop, ["continue_statement"]))
    for leaving in _exits(loop) if has_exits else ():
        inwards = list(takewhile(lambda outer: outer != loop, with_ancestors(leaving.parent)))[::-1]
        plain = list(takewhile(lambda outer: outer.type in _AROUND_AN_EXIT, inwards))
        guards += plain
        if len(plain) < len(inwards):
            if not plain or plain[-1].type != "statement_block":  # There is no place for a statement before it.
                raise _HiddenExitError
            hiding.append(inwards[len(plain)])
    return guards, hiding


def _condition(guard: Node) -> Node | None:
    condition = guard.child_by_field_name("condition")
    if condition and condition.type in ("parenthesized_expression", "expression_statement"):
        return parts(condition)[0]
    return condition if condition and condition.type != "empty_statement" else None


def _exits(node: Node, staying: Collection[str] = ()) -> Iterator[Node]:
    """`staying` are the statements that, without a label, would only leave an inner loop or switch."""
    for child in node.named_children:
        if child.type in _LEAVING and (child.type not in staying or parts(child)):
            yield child
        elif child.type not in FUNCTIONS:
            yield from _exits(child, (*staying, *_CAUGHT_BY.get(child.type, ())))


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
