"""What an earlier check in the same function says about a variable."""

import re
from itertools import takewhile

from tree_sitter import Node

from py_reporter.advice.site import bare, function_around, leaves
from py_reporter.source.syntax import FUNCTIONS, Syntax, descendants, parts, with_ancestors

# All that is in one of these runs, if it does itself.
_ALWAYS_RUN = (
    *("statement_block", "expression_statement", "lexical_declaration", "variable_declarator", "member_expression"),
    *("subscript_expression", "call_expression", "arguments", "object", "pair", "array", "spread_element"),
)
_FALSY = ('""', "''", "0", "null", "undefined", "false")


def _operands(syntax: Syntax, node: Node | None, operator: str) -> list[str]:
    if node is None:
        return []
    node = bare(node)
    if node.type != "binary_expression" or syntax.field(node, "operator") != operator:
        return [syntax.source(node)]
    return [each for side in ("left", "right") for each in _operands(syntax, node.child_by_field_name(side), operator)]


def _check_before(syntax: Syntax, code: Node, name: str) -> Node | None:
    """The condition that lets only a truthy `name` get to some code, from the node that holds that code."""
    outer = code.parent
    if outer is None:
        return None
    is_and = outer.type == "binary_expression" and syntax.field(outer, "operator") == "&&"
    condition, guarded = map(outer.child_by_field_name, ("left", "right") if is_and else ("condition", "consequence"))
    if code == guarded and name in _operands(syntax, condition, "&&"):
        return condition
    for earlier in parts(outer) if outer.type == "statement_block" else ():
        condition, then = map(earlier.child_by_field_name, ("condition", "consequence"))
        if leaves(then) and earlier.end_byte <= code.start_byte and f"!{name}" in _operands(syntax, condition, "||"):
            return condition
    return None


def _is_truthy(syntax: Syntax, variable: Node | None) -> bool:
    if variable is None or variable.type != "identifier":
        return False
    name = syntax.source(variable)
    for node in with_ancestors(variable):
        if node.type in FUNCTIONS:
            break
        if check := _check_before(syntax, node, name):
            return _stays_the_same(syntax, name, check, variable)
    return False


def _stays_the_same(syntax: Syntax, name: str, check: Node, use: Node) -> bool:
    """By the text, so as to err towards no: nothing sets it but its declaration, and no other has its name."""
    word = rf"(?<![\w$.]){re.escape(name)}(?![\w$])"
    set_or_changed = rf"{word}\s*(?:[-+*/%&|^?<>]*=(?![=>])|\+\+|--|(?:of|in)\s)|(?:\+\+|--){word}"
    in_pattern = rf"[{{\[][^{{}}\[\];]*{word}[^{{}}\[\];]*[}}\]]\s*=(?![=>])"
    function = function_around(use) or syntax.root
    before, after = (
        syntax.text[function.start_byte : check.start_byte],
        syntax.text[check.start_byte : function.end_byte],
    )
    # A closure could set a `let` at any time.
    is_variable = re.search(rf"\b(?:let|var)\s+{word}", syntax.text)
    is_own = re.search(word, before)
    return bool(is_own) and not is_variable and not re.search(f"{set_or_changed}|{in_pattern}", after)


def never_true(syntax: Syntax, condition: Node | None) -> str | None:
    """Why `!x` or `x === ""` cannot hold, if x was checked before."""
    if condition is None:
        return None
    condition = bare(condition)
    operator, variable = syntax.field(condition, "operator"), condition.child_by_field_name("argument")
    if operator == "===" and syntax.field(condition, "right") in _FALSY:
        variable = condition.child_by_field_name("left")
    elif operator != "!":
        return None
    return checked_before(syntax, variable)


def checked_before(syntax: Syntax, variable: Node | None) -> str | None:
    return f"an earlier check leaves {syntax.source(variable)} truthy" if _is_truthy(syntax, variable) else None


def used_before(syntax: Syntax, variable: Node) -> str | None:
    """Why a variable is not nullish, if its function has always read a property of it by then."""
    around = list(takewhile(lambda node: node.type not in FUNCTIONS, with_ancestors(variable)))
    name = syntax.source(variable)
    for node in descendants(around[-1]) if variable.type == "identifier" else ():
        is_read = node.start_byte < variable.start_byte and syntax.source(node).startswith((f"{name}.", f"{name}["))
        if not is_read or syntax.field(node, "object") != name:
            continue
        path = list(takewhile(lambda outer: outer not in around, with_ancestors(node)))
        is_in_order = bool(path) and path[-1].parent is not None and path[-1].parent.type in _ALWAYS_RUN
        if (
            is_in_order
            and all(each.type in _ALWAYS_RUN for each in path)
            and _stays_the_same(syntax, name, node, variable)
        ):
            return f"an earlier use of {name} would have thrown"
    return None
