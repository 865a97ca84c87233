"""What lets a run be observed: each mutant's expression shows its value, and each function how it has ended.

Every value is handed through a function of `node_shim/runtime/observe.cjs`, so nothing is evaluated twice.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from py_reporter.engine.direct.wraps import Layer, Wrap, can_be_bracketed, first_in_body
from py_reporter.source.comparisons import comparison_fed_by
from py_reporter.source.symbols import enclosing_symbols
from py_reporter.source.syntax import FUNCTIONS, Syntax, descendants, parts, with_ancestors
from py_reporter.source.variables import parameters_of

LOCAL_FUNCTIONS = "".join(
    f"\nfunction __{name}(...given) {{ return (__{name} = globalThis.__observer.{name})(...given); }}"
    for name in ("value", "operand", "begin", "end")
)
_LOGICAL = ("&&", "||")
_WITHOUT_PLAIN_OPERANDS = (*_LOGICAL, "??", "in", "instanceof")
_COMPARISONS = ("==", "===", "!=", "!==")
_SEARCHES = re.compile(
    r"test|exec|match|matchAll|search|replace|replaceAll|split|(?:starts|ends)With|includes|indexOf|join"
)
_PARAMETERS_SHOWN = 6


class Watches:
    """The watched expressions of one file. Mutants of one expression share a watch."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._numbers: dict[tuple[Node, Node], int] = {}
        self.wraps: list[Wrap] = []
        self.early_endings: dict[int, str] = {}  # By the start of a function's body, what its empty mutant returns.

    def of_expression(self, site: int, code: Node) -> int:
        """The number of the watch. It is negative, since a statement is watched by its site."""
        inner = self._where_it_acts(code)
        whole, is_condition = self._whole_test(inner)
        if (inner, whole) not in self._numbers:
            number = self._numbers[inner, whole] = -1 - site
            self._wrap(whole, f"__value({number},(", "),1)" if is_condition else "))", Layer.VALUE)
            if self._has_plain_operands(inner):
                for side, operand in enumerate(parts(inner)):
                    self._wrap(operand, f"__operand({number},{side},(", "))", Layer.OPERAND)
        return self._numbers[inner, whole]

    def _has_plain_operands(self, code: Node) -> bool:
        operator = self._operator(code)
        if code.type != "binary_expression" or operator in _WITHOUT_PLAIN_OPERANDS:
            return False
        return operator != ">" or parts(code)[-1].type != "template_string"  # So the grammar reads "tag<T>`text`".

    def _wrap(self, code: Node, opening: str, closing: str, layer: Layer) -> None:
        self.wraps.append(Wrap(code.start_byte, code.end_byte, f" {opening}", closing, layer))

    def _operator(self, code: Node) -> str:
        return self._syntax.field(code, "operator")

    def _where_it_acts(self, code: Node) -> Node:
        """A literal always differs from its mutant. What tells more is the comparison or search that it is for."""
        if comparison := comparison_fed_by(self._syntax, code):
            return comparison
        holder = code.parent
        if holder is None or code.type not in ("string", "template_string", "regex", "true", "false"):
            return code
        if holder.type == "binary_expression" and self._operator(holder) in _COMPARISONS:
            return holder
        call = holder.parent if holder.type in ("arguments", "member_expression") else None
        callee = call.child_by_field_name("function") if call and call.type == "call_expression" else None
        is_search = callee is not None and bool(_SEARCHES.fullmatch(self._syntax.field(callee, "property")))
        return call if call and is_search and "?." not in self._syntax.source(call) else code

    def _whole_test(self, code: Node) -> tuple[Node, bool]:
        """All of the && or || that some code is part of, and whether that is a condition, where only truth counts."""
        whole = logical = code
        for outer in with_ancestors(code.parent):
            if outer.child_by_field_name("condition") == whole:
                is_bracketed = whole.type == "parenthesized_expression" and outer.type != "ternary_expression"
                return parts(whole)[0] if is_bracketed else whole, True
            if outer.type == "expression_statement":  # As in `isBad && fail()`, whose value nothing uses.
                return code, False
            if outer.type != "parenthesized_expression" and self._operator(outer) not in (*_LOGICAL, "!"):
                break
            whole = outer
            logical = outer if self._operator(outer) in _LOGICAL else logical
        return logical, False

    def around_calls(self) -> Iterator[Wrap]:
        for node in descendants(self._syntax.root):
            body = node.child_by_field_name("body") if node.type in FUNCTIONS and node.is_named else None
            if body and not node.has_error and all(child.type != "*" for child in node.children):
                yield from self._around_call(node, body)

    def _around_call(self, function: Node, body: Node) -> Iterator[Wrap]:
        symbol = next(enclosing_symbols(self._syntax, function.start_byte, function.end_byte), None)
        name = (
            re.sub(r"\sas\s.*\)|[^\w$.]", "", symbol.name, flags=re.DOTALL)
            if symbol and symbol.node == function
            else ""
        )
        names = list(self._parameters(function))[:_PARAMETERS_SHOWN]
        is_constructor = self._syntax.field(function, "name") == "constructor"
        # In a constructor `this` may not be used until `super` has run.
        this = ["this"] if function.type == "method_definition" and not is_constructor else []
        if body.type != "statement_block":
            opening = f'__end(__begin(),"{",".join([name, "result", *names])}",('
            if can_be_bracketed(self._syntax, body):
                yield Wrap(body.start_byte, body.end_byte, opening, f"){''.join(f',{each}' for each in names)})")
            return
        # They are kept under other names, since the body may assign to them or declare them anew.
        kept = "".join(f",__given{number}={each}" for number, each in enumerate(names))
        yield first_in_body(body, f"var __began=__begin(){kept}")

        def ending(how: str, more: list[str]) -> tuple[str, str]:
            others = "".join(f",{each}" for each in [*(f"__given{number}" for number in range(len(names))), *more])
            return f'__end(__began,"{",".join([name, how, *names, *more])}",(', f"){others})"

        for leaving in _exits(body):
            opening, closing = ending("error" if leaving.type == "throw_statement" else "result", this)
            values = parts(leaving)
            if values and can_be_bracketed(self._syntax, values[0]):
                yield Wrap(values[0].start_byte, values[0].end_byte, f" {opening}", closing)
            elif not values:
                yield Wrap(leaving.start_byte, leaving.end_byte, f"{{{opening}void 0{closing};", "\n}")
        opening, closing = ending("result", this or ["this"] * is_constructor)
        yield Wrap(body.end_byte - 1, body.end_byte - 1, f"\n;{opening}void 0{closing};", layer=Layer.LAST)
        self.early_endings[body.start_byte] = "" if is_constructor else f"{opening}void 0{closing}"

    def _parameters(self, function: Node) -> Iterator[str]:
        return filter(str.isascii, map(self._syntax.source, parameters_of(function)))


def _exits(body: Node) -> Iterator[Node]:
    own = descendants(body, without=(*FUNCTIONS, "class_body"))
    return (node for node in own if node.type in ("return_statement", "throw_statement"))
