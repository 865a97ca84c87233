"""Adding text around stretches of a source, which may lie inside each other."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from py_reporter.source.splice import BRACKET_FOLLOWS
from py_reporter.source.syntax import Syntax, descendants, parts


class Layer(IntEnum):
    """The order, from the outside in, of wraps around the same stretch."""

    BODY = 0
    STATEMENT = 1
    STATEMENT_START = 2
    OPERAND = 3
    VALUE = 4
    EXPRESSION = 5
    LAST = 6


class Wrap(NamedTuple):
    """Text to put before and after a stretch of the source."""

    start: int
    end: int
    opening: str
    closing: str = ""
    layer: Layer = Layer.BODY


class _Insertion(NamedTuple):
    """Text for one offset. There, what closes comes before what opens; the outermost opens first and closes last."""

    offset: int
    opens: bool
    rank: int
    text: str


def with_wraps(text: str, wraps: Sequence[Wrap]) -> str:
    insertions = []
    for rank, wrap in enumerate(
        sorted(wraps, key=lambda wrap: (wrap.start, wrap.start != wrap.end, -wrap.end, wrap.layer))
    ):
        if wrap.start == wrap.end:
            insertions.append(_Insertion(wrap.start, True, rank, wrap.opening + wrap.closing))
        else:
            insertions += [
                _Insertion(wrap.start, True, rank, wrap.opening),
                _Insertion(wrap.end, False, -rank, wrap.closing),
            ]
    pieces, done = [], 0
    for insertion in sorted(insertions):
        pieces += [text[done : insertion.offset], insertion.text]
        done = insertion.offset
    return "".join(pieces) + text[done:]


def can_be_bracketed(syntax: Syntax, value: Node) -> bool:
    """For what is returned. Without semicolons, the next line may start with a bracket and yet not continue it."""
    if BRACKET_FOLLOWS.match(syntax.text, value.end_byte):
        return False
    if not re.search(r"(?:\}|\+\+|--)\s*\n\s*[(\[`]", syntax.source(value)):
        return True
    return not any(map(joins_two_lines, descendants(value)))


def joins_two_lines(node: Node) -> bool:
    """Whether the grammar has read a line that starts with a bracket as a call or an index, where it can be neither."""
    is_access = node.type in ("call_expression", "subscript_expression")
    return is_access and node.children[0].type in ("arrow_function", "update_expression")


def first_in_body(body: Node, statement: str) -> Wrap:
    """A statement at the start of a function's block, after its directives."""
    directives = list(takewhile(_is_directive, parts(body)))
    start = directives[-1].end_byte if directives else body.start_byte + 1
    return Wrap(start, start, f";{statement};")


def _is_directive(statement: Node) -> bool:
    return statement.type == "expression_statement" and parts(statement)[0].type == "string"
