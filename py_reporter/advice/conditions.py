"""Conditions in words: what input makes one true or false, and what it takes to reach a piece of code."""

import re
from itertools import dropwhile, takewhile

from tree_sitter import Node

from py_reporter.advice.site import Site, bare, leaves, starts_in, statements_after, statements_in
from py_reporter.advice.visibility import can_see_result
from py_reporter.source.comparisons import OPPOSITES
from py_reporter.source.syntax import parts

_DROPS_THE_VALUE = ("expression_statement", "sequence_expression")
_AROUND_A_LITERAL = ("arguments", "member_expression", "call_expression")
_SIMPLE_STATEMENTS = ("return_statement", "throw_statement", "expression_statement", "lexical_declaration")
_STATES_WIDTH = 56


def describe_state(site: Site, node: Node | None, truth: bool) -> str:
    """A state of affairs, to follow "make" or "with": `total <= 100`, `items.length falsy`."""
    node = bare(node or site.node)
    operator = site.operator(node)
    if node.type == "unary_expression" and operator == "!":
        return describe_state(site, site.child("argument", node), not truth)
    if node.type == "binary_expression" and operator in OPPOSITES:
        return f"{site.part('left', node)} {operator if truth else OPPOSITES[operator]} {site.part('right', node)}"
    if operator in ("&&", "||") and site.quote(node).endswith("…"):
        how_many = "every" if (operator == "&&") == truth else "any"
        return f"{how_many} part {_place_of(site, node)} {'true' if truth else 'false'}"
    words = ("false", "true") if node.type == "binary_expression" else ("falsy", "truthy")
    return f"{site.quote(node)} {words[truth]}"


def _place_of(site: Site, node: Node) -> str:
    """Where some code is that is too long to quote, as seen from the mutant."""
    if node == bare(site.node):
        return "of it"
    holders = [each for each in site.holders() if site.operator(each) in ("&&", "||")]
    if node in holders or not any(starts_in(each, node) for each in holders):
        return "of the condition"
    return "before it" if node.start_byte < site.node.start_byte else "after it"


def _logical_holders(site: Site) -> list[Node]:
    return list(takewhile(lambda holder: site.operator(holder) in ("&&", "||"), site.holders()))


def other_operand_state(site: Site) -> str:
    """What the other operands of && and || must be, for this one to decide."""
    holders = _logical_holders(site)
    outer = site.holders()[len(holders) :]
    if holders and site.is_in("left", holders[-1]) and outer and all(each.type in _DROPS_THE_VALUE for each in outer):
        holders.pop()  # As in `isBad && fail()`, where the right side is an action.
    needs = [
        (site.child("right" if site.is_in("left", each) else "left", each), site.operator(each) == "&&")
        for each in holders
    ]
    needs = [(other, truth) for other, truth in needs if not is_guarded(site, other)]
    states = " and ".join(describe_state(site, other, truth) for other, truth in needs)
    if len(needs) > 1 and len(states) > _STATES_WIDTH:
        truths = {"true" if truth else "false" for _, truth in needs}
        states = f"the other parts {truths.pop() if len(truths) == 1 else 'leaving it to decide'}"
    return f" with {states}" if states else ""


def is_guarded(site: Site, other: Node | None) -> bool:
    """As the right side of `!user || user.isGuest`, which has no value where the left one decides."""
    guard = re.fullmatch(r"!?([\w$.]+)(?: [!=]==? (?:null|undefined))?", site.quote(site.node))
    if not guard or other is None or other.start_byte < site.node.start_byte:
        return False
    return bool(re.search(rf"(?<![\w$.]){re.escape(guard[1])}[.(\[]", site.syntax.source(other)))


def condition_around(site: Site) -> Node | None:
    """The branch or loop whose condition the mutant is, or is one of the tests in."""
    holders = site.holders()
    if site.node.type in ("string", "template_string", "regex", "true", "false"):
        holders = list(
            dropwhile(lambda each: each.type in _AROUND_A_LITERAL or site.operator(each) in OPPOSITES, holders)
        )
    owner = next((each for each in holders if site.operator(each) not in ("&&", "||", "!")), None)
    return owner if owner and site.is_in("condition", owner) else None


def inner_check(site: Site) -> str:
    """A branch that only holds another `if` does nothing when it is taken, unless that one's condition holds."""
    owner = condition_around(site)
    then = owner and site.child("consequence", owner)
    inside = [each for each in statements_in(then) if each.type != "lexical_declaration"] if then else []
    if not inside or any(each.type != "if_statement" or site.child("alternative", each) for each in inside):
        return ""
    return "; an inner check must still hold, or it is equivalent"


def input_that_reaches(site: Site) -> str | None:
    """The input that makes uncovered code run, from the branch that it is in."""
    if site.is_run:
        return None
    holders = site.holders()
    if holders and holders[-1].type in _SIMPLE_STATEMENTS:  # As in `if (!data) return false`.
        outer = holders[-1].parent
        outer = outer.parent if outer and outer.type == "statement_block" else outer
        holders += [outer] if outer and outer.type in ("if_statement", "else_clause", "catch_clause") else []
    return next(filter(None, (_input_that_enters(site, holder) for holder in holders)), None)


def tests_make_it(site: Site, truth: bool) -> bool:
    """Whether the mutant is a whole condition, and the branches that tests take show that they make it so."""
    holder = next(iter(site.holders()), None)
    then = holder and site.child("consequence", holder)
    if not (holder and then and site.is_in("condition", holder)):
        return False
    branch = then if truth else site.child("alternative", holder)
    if branch:
        return site.runs(parts(branch)[-1] if branch.type == "else_clause" else branch)
    return leaves(then) and any(map(site.runs, statements_after(holder)))


def _input_that_enters(site: Site, holder: Node) -> str | None:
    condition = site.child("condition", holder)
    if holder.type == "else_clause" and holder.parent:
        return f"make {describe_state(site, site.child('condition', holder.parent), False)}"
    if condition and holder.type != "do_statement" and not site.is_in("condition", holder):
        return f"make {describe_state(site, condition, not site.is_in('alternative', holder))}"
    if holder.type == "catch_clause":
        return "make the try block throw"
    if holder.type == "for_in_statement" and site.is_in("body", holder):
        return f"put an item in {site.part('right', holder)}"
    operator = site.operator(holder) if holder.type == "binary_expression" and site.is_in("right", holder) else ""
    if operator == "??":
        return f"make {site.part('left', holder)} nullish"
    if operator in ("&&", "||"):
        return f"make {describe_state(site, site.child('left', holder), operator == '&&')}"
    left_out = defaulted(site, holder)
    if left_out and not can_see_result(site):  # Then only the project's own code calls its function.
        return f"get a caller to omit {left_out}, or accept if none does"
    return f"omit {left_out}" if left_out else None


def defaulted(site: Site, holder: Node) -> str | None:
    if holder.type.endswith("assignment_pattern") and site.is_in("right", holder):
        return site.part("left", holder)
    if holder.type.endswith("_parameter") and site.is_in("value", holder):
        return site.part("pattern", holder)
    return None
