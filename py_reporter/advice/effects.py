"""What some statements do, in words, as far as a test can see it."""

from tree_sitter import Node

from py_reporter.advice.site import JUMPS, Site, bare
from py_reporter.advice.visibility import can_see, can_see_result
from py_reporter.source.syntax import parts


def depending_on(what: str) -> str:
    """In place of something that a caller cannot see."""
    return f"a result that depends on {what}"


def new_value(site: Site, target: Node | None) -> str:
    name = site.quote(target)
    return f"the new {name}" if target and can_see(site, target) else depending_on(f"the new {name}")


def _deeds_and_ends(statements: list[Node]) -> list[Node]:
    found = []
    stack = list(reversed(statements))
    while stack:
        node = stack.pop()
        if node.type in (*JUMPS, "expression_statement"):
            found.append(node)
        elif node.type.endswith(("_statement", "_block", "_clause", "_body", "_case", "_default")):
            stack += reversed(parts(node))
    return found


def first_effect(site: Site, code: Node) -> str | None:
    """The first thing that some code does, to follow "look for"."""
    if code.type == "call_expression":
        return doing(site, code)
    deed = next((each for each in _deeds_and_ends([code]) if each.type == "expression_statement"), None)
    return doing(site, parts(deed)[0]) if deed else None


def effect_of(site: Site, statements: list[Node]) -> str | None:
    """What a test can see of some statements: how they end, or else the first thing that they do."""
    found = _deeds_and_ends(statements)
    ends = [node for node in found if node.type in ("return_statement", "throw_statement") and parts(node)]
    if not found:
        return None
    deeds = [node for node in found if node.type == "expression_statement"]
    node = ends[-1] if ends else (deeds or found)[0]
    if not parts(node) or node.type in ("break_statement", "continue_statement"):
        return f"assert that it skips the rest ({node.type.partition('_')[0]})"
    value = bare(parts(node)[0])
    if node.type == "throw_statement":
        return f"assert that it throws {site.part('constructor', value) or site.quote(value)}"
    if node.type == "return_statement":
        if not can_see_result(site):
            return f"assert {depending_on(f'its returning {site.quote(value)}')}"
        if value.type == "call_expression":  # It may well give nothing.
            return f"assert the result or effect of {site.quote(value)}"
        return f"assert that it returns {site.quote(value)}"
    return f"assert {doing(site, value)}"


def doing(site: Site, expression: Node) -> str:
    expression = bare(expression)
    if expression.type in ("await_expression", "unary_expression") and site.operator(expression) != "delete":
        expression = parts(expression)[0]
    if changed := site.child("left" if "assignment" in expression.type else "argument", expression):
        return new_value(site, changed)
    callee = site.part("function", expression)
    return f"the effect of {f'{callee}()' if callee else site.quote(expression)}"
