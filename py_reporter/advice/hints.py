"""For each mutator, the test that tells the mutant from the original, in words taken from its own code."""

from collections.abc import Callable

from msgspec.structs import replace
from tree_sitter import Node

from py_reporter.advice.conditions import (
    describe_state,
    inner_check,
    input_that_reaches,
    is_guarded,
    other_operand_state,
    tests_make_it,
)
from py_reporter.advice.destinations import (
    constant_computed_by,
    dependencies_hook,
    destination,
    entry_around,
    is_set_at_load,
    sorted_by,
)
from py_reporter.advice.effects import depending_on, doing, effect_of, new_value
from py_reporter.advice.regex_hints import regex_hint
from py_reporter.advice.site import Site
from py_reporter.advice.visibility import can_see
from py_reporter.source.comparisons import OPPOSITES
from py_reporter.source.syntax import descendants, parts
from py_reporter.system.text import one_line

_LITERALS = ("number", "string", "null", "undefined", "unary_expression")
_METHOD_INPUTS = {
    "charAt": "give {0} several characters",
    "endsWith": "make {0} end with {1} but not start with it",
    "every": "mix passing and failing items in {0}",
    "filter": "put an item in {0} that the filter drops",
    "max": "make {1} differ; assert the larger",
    "min": "make {1} differ; assert the smaller",
    "reverse": "give {0} two different items; assert their order",
    "slice": "give {0} content outside slice({1})",
    "some": "mix passing and failing items in {0}",
    "sort": "pass {0} unsorted; assert the order",
    "startsWith": "make {0} start with {1} but not end with it",
    "substr": "give {0} text outside substr({1})",
    "substring": "give {0} text outside substring({1})",
    "toLocaleLowerCase": "put letters in {0}; assert the exact case",
    "toLocaleUpperCase": "put letters in {0}; assert the exact case",
    "toLowerCase": "put letters in {0}; assert the exact case",
    "toUpperCase": "put letters in {0}; assert the exact case",
    "trim": "pad {0} with spaces",
    "trimEnd": "pad {0} with spaces on both sides",
    "trimStart": "pad {0} with spaces on both sides",
}
# For a text that is given to a method, by the method and the text's place among its arguments.
_SEARCH_INPUTS = {
    ("endsWith", 0): "test {0} with and without {1} at its end",
    ("includes", 0): "test {0} with and without {1} in it",
    ("indexOf", 0): "test {0} with {1} past its start, and without",
    ("join", 0): "give {0} two or more items",
    ("lastIndexOf", 0): "test {0} with {1} inside it, and without",
    ("replace", 0): "put {1} in {0}",
    ("replace", 1): "put a match for {1} in {0}",
    ("replaceAll", 0): "put {1} in {0}",
    ("replaceAll", 1): "put a match for {1} in {0}",
    ("split", 0): "put {1} between longer parts in {0}",
    ("startsWith", 0): "test {0} with and without {1} at its start",
}


def _equality(site: Site) -> str | None:
    old, new = site.operator(), site.new_operator
    left, right = site.part("left"), site.part("right")
    if old not in OPPOSITES:
        return None
    if new == OPPOSITES[old]:
        context = other_operand_state(site)
        both = f"assert what follows from {describe_state(site, None, True)}, and from the opposite"
        return f"{both},{context}" if context else both
    if (node := site.child("left")) and node.type in _LITERALS:
        left, right = right, left
    return f"test {left} at exactly {right}{other_operand_state(site)}"


def _case(site: Site, clause: Node, is_hit: bool) -> str | None:
    reach = f"hit case {site.part('value', clause)}" if site.child("value", clause) else "match no case"
    effect = effect_of(site, clause.children_by_field_name("body"))
    return (effect or "assert what sets this case apart") if is_hit else _joined(reach, effect)


def _fallback(site: Site) -> str | None:
    fallback = site.child("right") if site.operator() in ("||", "??") else None
    if fallback and fallback.type in ("string", "template_string", "number", "array", "object"):
        return f"assert {_exact(site)}, with {site.part('left')} set and unset"
    return None


def _already_so(site: Site, truth: bool) -> str | None:
    if not tests_make_it(site, truth):
        return None
    return f"tests have {describe_state(site, None, truth)}; assert what the other branch would change"


def _conditional(site: Site) -> str | None:
    if site.node.type in ("switch_case", "switch_default"):
        return _case(site, site.node, site.is_run)
    if site.node.type == "for_statement":
        effect = effect_of(site, site.node.children_by_field_name("body"))
        return effect if site.is_run else _joined("enter the loop", effect)
    if site.replacement not in ("true", "false") or site.node.type in ("true", "false"):
        return None
    truth = site.replacement == "false"
    new_input = (
        f"make {describe_state(site, None, truth)}{other_operand_state(site)}{'' if truth else inner_check(site)}"
    )
    return _already_so(site, truth) or _fallback(site) or new_input


def _logical(site: Site) -> str | None:
    left, right = site.part("left"), site.part("right")
    if site.operator() == "??":
        return f"assert the result with {left} nullish, and with it set"
    guard = site.child("left")
    if guard and is_guarded(replace(site, node=guard), site.child("right")):  # The mutant then throws.
        return f"make {describe_state(site, guard, site.operator() == '||')}{other_operand_state(site)}"
    one = f"make exactly one of {left}, {right} true{other_operand_state(site)}" if left and right else None
    return _fallback(site) or one


def _operands(site: Site, operator: str) -> str | None:
    """The operands for which an operator and its mutant give different values."""
    left, right = site.part("left"), site.part("right")
    constant = (node := site.child("right")) is not None and node.type == "number"
    varying = "" if (node := site.child("left")) is not None and node.type == "number" else f"{left} not 0"
    if operator in ("+", "-"):
        return "" if constant else f"{right} not 0"
    if operator in ("*", "/"):
        return " and ".join(filter(None, (varying, "" if constant else f"{right} not 1")))
    if operator in ("%", "<<", ">>", ">>>"):
        return varying
    if operator in ("&", "|", "^"):
        return f"some bits shared by {left}, {right} and some not"
    return f"{left} {'nullish' if operator == '??' else 'falsy'}, and set" if operator in ("&&", "||", "??") else None


def _exact_value(site: Site, subject: str, operator: str) -> str | None:
    operands = _operands(site, operator)
    if operands and is_set_at_load(site):
        operands = ""
    return None if operands is None else f"assert {subject}{f' with {operands}' if operands else ''}"


def _exact(site: Site) -> str:
    name, is_visible = destination(site)
    return f"the exact {name}" if is_visible else depending_on(name or site.quote(site.node))


def _unsorted(site: Site) -> str | None:
    items = sorted_by(site)
    return _METHOD_INPUTS["sort"].format(items) if items else None


def _arithmetic(site: Site) -> str | None:
    if site.operator() == ">>>":
        return f"make {site.part('left')} negative, or 2**31 and more"
    return _unsorted(site) or _exact_value(site, _exact(site), site.operator())


def _assignment(site: Site) -> str | None:
    return _exact_value(site, new_value(site, site.child("left")), site.operator().removesuffix("="))


def _update(site: Site) -> str | None:
    target, way = site.child("argument"), "up" if site.operator() == "++" else "down"
    if target and can_see(site, target):
        return f"assert that {site.quote(target)} goes {way}"
    return f"assert {depending_on(f'{site.quote(target)} going {way}')}"


def _unary(site: Site) -> str | None:
    operand = site.child("argument")
    if site.operator() == "~":
        return f"test {site.quote(operand)} at -1 and at 0"
    if operand and operand.type == "number":
        return f"assert a result that needs {site.quote(site.node)}, not {site.replacement}"
    return f"assert the sign with {site.quote(operand)} not 0"


def _value(site: Site, claim: str) -> str:
    """For a literal: the branch that uses it, and what to assert of it."""
    name, is_visible = destination(site)
    if (entry := entry_around(site)) and not is_visible and "." not in name:
        name = f"the entry {site.quote(entry)}"
    assertion = f"{name} {claim}" if is_visible else depending_on(name or f"this {site.quote(site.node)}")
    if not is_visible and is_set_at_load(site):
        assertion += ", or accept if none does"
    return _joined(input_that_reaches(site), f"assert {assertion}") or ""


def _compared_with(site: Site) -> str | None:
    holder = next(iter(site.holders()), None)
    if holder and holder.type == "switch_case":
        return _case(site, holder, site.runs(holder))
    if holder and holder.type == "binary_expression" and (operator := site.operator(holder)) in OPPOSITES:
        other = site.part("right" if site.is_in("left", holder) else "left", holder)
        known = _already_so(replace(site, node=holder), operator[0] == "=") if operator[0] in "=!" else None
        return known or f"make {other} equal {site.quote(site.node)}"
    return None


def _given_to_a_search(site: Site) -> str | None:
    call = site.node.parent.parent if site.node.parent and site.node.parent.type == "arguments" else None
    callee, arguments = call and site.child("function", call), parts(site.node.parent) if site.node.parent else []
    wanted = callee and _SEARCH_INPUTS.get((site.part("property", callee), arguments.index(site.node)))
    return wanted.format(site.part("object", callee), site.quote(arguments[0])) if wanted else None


def _boolean(site: Site) -> str | None:
    if site.node.type == "unary_expression":
        return f"assert the outcome with {site.part('argument')} truthy, and falsy"
    return _compared_with(site) or _value(site, f"is {site.quote(site.node)}")


def _string(site: Site) -> str | None:
    pieces = [site.syntax.source(each) for each in site.node.named_children if each.type == "string_fragment"]
    longest = one_line(max(pieces, key=len, default=""), 24)
    if compared := _compared_with(site) or _given_to_a_search(site):
        return compared
    if site.node.end_byte - site.node.start_byte == 2:
        is_a_part = any(each.type == "template_string" or site.operator(each) == "+" for each in site.holders())
        return _joined(input_that_reaches(site), f"assert {_exact(site)}") if is_a_part else _value(site, "is empty")
    return _value(site, f'has "{longest}"' if longest else f"has {site.quote(site.node)}")


def _array(site: Site) -> str | None:
    items = parts(site.child("arguments") or site.node)
    if site.child("arguments") and len(items) == 1:
        return _value(site, f"has the length {site.quote(items[0])}")
    if items and dependencies_hook(site):
        return f"render again with {site.quote(items[0])} changed; assert that the new one is used"
    if items and items[0].type == "spread_element":
        return f"put an item in {site.quote(parts(items[0])[0])}; {_value(site, 'holds it')}"
    return _value(site, f"holds {site.quote(items[0])}" if items else "starts empty")


def _object(site: Site) -> str | None:
    names = [site.part("key", entry) or site.part("name", entry) or site.quote(entry) for entry in parts(site.node)]
    return _value(site, f"has {one_line(', '.join(names), 36)}") if names else None


def _arrow(site: Site) -> str | None:
    body = site.child("body")
    return _unsorted(site) or (f"assert something that needs {site.quote(body)}" if body else None)


def _block(site: Site) -> str | None:
    return _joined(input_that_reaches(site), effect_of(site, parts(site.node)))


def _call(site: Site) -> str | None:
    return effect_of(site, [site.node]) if site.node.type.endswith("_statement") else f"assert {doing(site, site.node)}"


def _method(site: Site) -> str | None:
    callee, arguments = site.child("function"), site.child("arguments")
    name = site.part("property", callee) if callee else ""
    given = one_line(site.syntax.source(arguments)[1:-1], 36)
    if name == "slice" and not given:
        return f"assert that {site.part('object', callee)} itself is left unchanged"
    if name in _METHOD_INPUTS:
        return _METHOD_INPUTS[name].format(site.part("object", callee), given)
    return f"assert the whole date after {name}({given})" if name.startswith("set") else None


def _optional_chaining(site: Site) -> str | None:
    links = [
        node for node in descendants(site.node) if node.type in ("optional_chain", "?.") and node.parent == site.node
    ]
    when = ", then load the module anew" if is_set_at_load(site) else ""
    return f"make {site.quote(site.node.children[0])} null or undefined{when}" if links else None


def _joined(*steps: str | None) -> str | None:
    return "; ".join(filter(None, steps)) or None


_BY_MUTATOR: dict[str, Callable[[Site], str | None]] = {
    "ArithmeticOperator": _arithmetic,
    "ArrayDeclaration": _array,
    "ArrowFunction": _arrow,
    "AssignmentOperator": _assignment,
    "BitwiseOperator": lambda site: _unary(site) if site.node.type == "unary_expression" else _arithmetic(site),
    "BlockStatement": _block,
    "BooleanLiteral": _boolean,
    "CallExpression": _call,
    "ConditionalExpression": _conditional,
    "EqualityOperator": _equality,
    "LogicalOperator": _logical,
    "MethodExpression": _method,
    "ObjectLiteral": _object,
    "OptionalChaining": _optional_chaining,
    "Regex": regex_hint,
    "StringLiteral": _string,
    "UnaryOperator": _unary,
    "UpdateOperator": _update,
}
# Other tools name their mutators differently, but operators look the same in most languages.
_BY_OPERATOR = {
    **dict.fromkeys(OPPOSITES, _equality),
    **dict.fromkeys("+-*/%", _arithmetic),
    "&&": _logical,
    "||": _logical,
}


def hint_for(site: Site, mutator: str, uncovered: bool) -> str | None:
    if not uncovered and (constant := constant_computed_by(site)):
        return f"assert {depending_on(constant)}"
    derive = _BY_MUTATOR.get(mutator)
    if derive is None and site.node.type == "binary_expression" and site.new_operator not in ("", site.operator()):
        derive = _BY_OPERATOR.get(site.operator())
    if derive is None and site.node.type == "update_expression":
        derive = _update
    if derive is None and site.node.type == "unary_expression" and site.operator() == "!":
        derive = _boolean
    hint = derive(site) if derive else None
    reach = input_that_reaches(site) if uncovered else None
    if not reach or (hint and hint.startswith(reach)):
        return hint
    return _joined(reach, hint and hint.removesuffix(reach.replace("make", " with", 1)).removesuffix(","))
