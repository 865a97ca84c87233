"""The comparison that a computed value is for."""

from tree_sitter import Node

from py_reporter.source.syntax import Syntax, with_ancestors

OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "===": "!==", "!==": "==="}
_ARITHMETIC = ("+", "-", "*", "/", "%")
_PASSING_ON = ("parenthesized_expression", "subscript_expression", "member_expression")


def comparison_fed_by(syntax: Syntax, code: Node) -> Node | None:
    """As `list[n - 1] === last` is for `n - 1`. Its outcome is all that can come of the value."""
    is_key = code.type == "string" and code.parent is not None and code.parent.type == "subscript_expression"
    if not is_key and syntax.field(code, "operator") not in _ARITHMETIC:
        return None
    for outer in with_ancestors(code.parent):
        operator = syntax.field(outer, "operator")
        if operator in OPPOSITES:
            return outer
        if operator not in _ARITHMETIC and outer.type not in _PASSING_ON:
            break
    return None
