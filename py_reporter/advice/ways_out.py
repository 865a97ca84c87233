"""For a survivor whose difference is lost on the way to the result: what an input has to do for it to show.

No input may be able to, and then the mutant is equivalent. So these ask to find one, and never claim that there is one.
"""

from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from py_reporter.advice.conditions import condition_around, defaulted, describe_state, other_operand_state
from py_reporter.advice.destinations import cases_labelled_by, entry_around, searched_by, sorted_by
from py_reporter.advice.effects import first_effect
from py_reporter.advice.site import Site, leaves, statements_in
from py_reporter.report.observations import Effect, Observation
from py_reporter.source.comparisons import OPPOSITES
from py_reporter.source.syntax import parts
from py_reporter.system.text import one_line

_BRANCHINGS = ("if_statement", "ternary_expression")
_ASSIGNMENTS = (
    "variable_declarator",
    "assignment_expression",
    "augmented_assignment_expression",
    "field_definition",
    "public_field_definition",
)
_VALUE_WIDTH = 14
_NAME_WIDTH = 24


def way_out(site: Site, seen: Observation, observations: Sequence[Observation]) -> str | None:
    """`seen` is the one of the observations in which the mutant ran or differed."""
    if items := sorted_by(site):
        return f"find input where {items} must be reordered"
    if site.node.type == "arrow_function" and (body := site.child("body")):
        return f"look for what needs {site.quote(body)}"
    if cases := cases_labelled_by(site):
        if len(cases) > 1:  # Then it is not known which of them the tests hit.
            return f"unless a test does, hit case {site.quote(site.node)}"
        return "find input that hits the case, and that default would spoil"
    if seen.value is None:
        return _for_statements(site, seen)
    if owner := condition_around(site):
        return _untried_way(site, owner, observations) or _for_condition(site, owner, seen)
    if items := searched_by(site):
        return f"find input where picking another item of {items} matters"
    return _as_an_operand(site) or _where_it_goes(site, seen)


def _as_an_operand(site: Site) -> str | None:
    """For a part of a test whose answer the other operands of && or || have overruled."""
    tests = (each for each in site.holders() if each.type == "binary_expression")
    states = (other_operand_state(replace(site, node=each)) for each in tests)
    return next((f"find input{state}" for state in states if state), None)


def _where_it_goes(site: Site, seen: Observation) -> str | None:
    if entry := entry_around(site):
        return f"{'look for what' if _may_show(seen) else 'find input that'} needs {site.quote(entry)}"
    for holder in site.holders():
        if way := _through(site, holder, seen):
            return way
    if seen.inner:
        change = seen.inner.outcomes[0]
        name = seen.inner.function.rpartition(".")[2]
        return f"find input where it matters that {name}() gives {one_line(change.mutated, _VALUE_WIDTH)}"
    return None


def _through(site: Site, holder: Node, seen: Observation) -> str | None:
    """None if the holder only hands the value on."""
    if holder.type == "subscript_expression" and site.is_in("index", holder):
        return f"find input where that item of {site.part('object', holder)} differs"
    if left_out := defaulted(site, holder):
        return f"omit {left_out}, and find where this default matters"
    if holder.type == "arguments" and holder.parent:
        callee = site.part("function", holder.parent) or site.part("constructor", holder.parent)
        callee = callee if len(callee) <= _NAME_WIDTH else callee.rpartition(".")[2]
        return f"see what {callee}() does with it" if _may_show(seen) else f"find input where {callee}() needs it"
    name = holder.type in _ASSIGNMENTS and (
        site.part("name", holder) or site.part("left", holder) or site.part("property", holder)
    )
    if not name:
        return None
    return (
        f"look for an effect through {name}" if _may_show(seen) else f"find input where that change to {name} matters"
    )


def choice_between_operands(site: Site) -> str | None:
    """For `a < b ? a : b` on objects, where only what else they hold tells which one was chosen."""
    owner = condition_around(site)
    left, right = (site.part(side).removeprefix("+") for side in ("left", "right"))
    sides = {left, right}
    if not owner or {site.part("consequence", owner), site.part("alternative", owner)} != sides:
        return None
    return f"give {left} and {right} the same value as two objects; assert which is kept"


def _for_statements(site: Site, seen: Observation) -> str | None:
    if site.node.parent and site.node.parent.type == "if_statement" and leaves(site.node):
        return _spoiled_by("code below", site.node, seen)
    effect = first_effect(site, site.node)
    return f"look for {effect}" if effect else _where_it_goes(site, seen)


def _untried_way(site: Site, owner: Node, observations: Sequence[Observation]) -> str | None:
    """A mutant that turns a condition round differs both ways, and the tests may have gone only one."""
    condition = site.child("condition", owner)
    is_negation = (
        bool(site.replacement) and site.new_operator == OPPOSITES.get(site.operator())
    ) or site.operator() == "!"
    truths = {value for seen in observations for value in seen.values}
    if site.replacement in ("true", "false") or not is_negation or not all(seen.values for seen in observations):
        return None
    return f"make {describe_state(site, condition, truths == {'false'})}" if len(truths) == 1 else None


def _for_condition(site: Site, owner: Node, seen: Observation) -> str:
    if owner.type not in _BRANCHINGS:
        return "find input where the number of turns matters"
    then, otherwise = site.child("consequence", owner), site.child("alternative", owner)
    is_entered = seen.value is not None and seen.value.mutated == "true"
    if owner.type == "ternary_expression" and then and otherwise:
        are_objects = seen.compares_objects or site.part("left").startswith("+")
        if are_objects and site.replacement not in ("true", "false") and (choice := choice_between_operands(site)):
            return choice
        return f"find such input where {site.quote(then if is_entered else otherwise)} is wrong"
    effect = then and first_effect(site, then)
    if is_entered:
        is_call = effect is not None and effect.endswith("()")
        return f"rule out {effect}" if is_call and _may_show(seen) else "find input that the branch would spoil"
    if otherwise or leaves(then):
        return _spoiled_by("else branch" if otherwise else "code below", then, seen)
    return f"look for {effect}" if effect else "find input that needs the branch"


def _may_show(seen: Observation) -> bool:
    """Where the effect was not seen, the tests' own input may well be enough."""
    return seen.effect is not Effect.HIDDEN


def _spoiled_by(code: str, skipped: Node | None, seen: Observation) -> str:
    """If the skipped branch returns a value, the tests may well assert that already."""
    returns = skipped and any(each.type == "return_statement" and parts(each) for each in statements_in(skipped))
    return (
        f"rule out what the {code} does"
        if _may_show(seen) and not returns
        else f"find input that the {code} would spoil"
    )
