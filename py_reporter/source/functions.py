"""The functions of a file in which no mutant lies."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from py_reporter.model import LineRange
from py_reporter.source.symbols import enclosing_symbols
from py_reporter.source.syntax import FUNCTIONS, Syntax, parts, with_ancestors


class Function(NamedTuple):
    """A function, by its name if it has one."""

    name: str | None
    lines: LineRange
    hidden_by_cast: bool  # It has code, but stands in a TypeScript cast, which Stryker alone steps over.


def _lines(node: Node) -> LineRange:
    return LineRange(node.start_point.row + 1, node.end_point.row + 1)


def _holds(outer: LineRange, inner: LineRange) -> bool:
    return outer.first <= inner.first and inner.last <= outer.last


def _functions_in(root: Node, matters: Callable[[int, int], bool]) -> Iterator[Node]:
    stack = root.named_children[::-1]
    while stack:
        node = stack.pop()
        if matters(*_lines(node)):
            stack += node.named_children[::-1]
            if node.type in FUNCTIONS:
                yield node


def _has_own(function: Node, body: Node, mutants: Collection[LineRange]) -> bool:
    """A report has only the lines of a killed mutant, so one on a line that two functions share counts for both."""
    lines = _lines(function)
    if lines in mutants or _lines(body) in mutants:
        return True
    inner = [_lines(each) for each in _functions_in(function, lambda *_: True)]
    return any(_holds(lines, mutant) and not any(_holds(each, mutant) for each in inner) for mutant in mutants)


def functions_without_mutants(
    file: str, text: str, mutants: Collection[LineRange], matters: Callable[[int, int], bool]
) -> Iterator[Function]:
    """`matters` is given the first and last line of a piece of code."""
    syntax = Syntax.of_file(file, text)
    for node in _functions_in(syntax.root, matters):
        body = node.child_by_field_name("body") or node
        if _has_own(node, body, mutants):
            continue
        symbol = next(enclosing_symbols(syntax, node.start_byte, node.end_byte), None)
        name = symbol.name if symbol and symbol.node == node else None
        has_code = bool(parts(body)) if body.type == "statement_block" else syntax.source(body) != "undefined"
        if name or has_code:  # An empty callback is not worth a reviewer's time.
            in_cast = any(outer.type == "as_expression" for outer in with_ancestors(node))
            yield Function(name, _lines(node), in_cast and has_code)
