"""Proof that a running loop will not end, which spares the wait for the time limit.

It starts from the values that the loop had at the start of one turn, and follows further turns on ranges of numbers
until nothing new comes of it.
"""

import re
from enum import Enum, auto

from tree_sitter import Node

from py_reporter.engine.direct.loops import values
from py_reporter.engine.direct.loops.counters import shown_places
from py_reporter.engine.direct.loops.expressions import UNGROWN, UNTOUCHED, Follower, Known, MayEndError, joined
from py_reporter.engine.direct.messages import ShownValue
from py_reporter.engine.direct.wraps import joins_two_lines
from py_reporter.source.syntax import Syntax, descendants, parts
from py_reporter.source.variables import Variables


class Fate(Enum):
    """What will become of a loop."""

    MAY_END = auto()
    MAY_THROW = auto()  # Nothing but an error can end it.
    ENDLESS = auto()


def fate_of(syntax: Syntax, start: int, shown: dict[str, ShownValue]) -> Fate:
    """Of the loop that starts at an offset."""
    loop = syntax.node_around(start, start + 1)
    if loop.type not in ("for_statement", "while_statement", "do_statement") or _is_out_of_reach(syntax, loop):
        return Fate.MAY_END
    variables = Variables(syntax)
    known: Known = {
        place: values.value_of(shown[place.text]) for place in shown_places(variables, loop) if place.text in shown
    }
    known[UNTOUCHED] = known[UNGROWN] = None
    turns = _Turns(syntax, variables, loop)
    try:
        while (wider := turns.widened(known)) != known:
            known = wider
    except MayEndError, RecursionError:
        return Fate.MAY_END
    return Fate.MAY_THROW if turns.may_throw else Fate.ENDLESS


def _is_out_of_reach(syntax: Syntax, loop: Node) -> bool:
    """If a loop waits, the tests may end without it. Outside strict mode, a declared function assigns to a `var`."""
    if any(node.type in ("await", "yield", "function_declaration") for node in descendants(loop)):
        return True
    is_unsure = syntax.root.has_error or bool(re.search("[\u2028\u2029]", syntax.text))
    return is_unsure or any(_may_mislead(syntax, node) for node in descendants(syntax.root))


def _may_mislead(syntax: Syntax, node: Node) -> bool:
    """Code in which a name can mean anything, or which the grammar reads otherwise than JavaScript does."""
    if node.type == "identifier":
        return syntax.source(node) == "eval" or "\\" in syntax.source(node)
    if node.type == "binary_expression" and syntax.field(node, "operator") in values.ORDERS:
        return syntax.field(parts(node)[-1], "operator") in values.ORDERS
    return node.type in ("with_statement", "html_comment") or joins_two_lines(node)


class _Turns(Follower):
    """The follower of a loop's statements."""

    def __init__(self, syntax: Syntax, variables: Variables, loop: Node) -> None:
        super().__init__(syntax, variables, loop)
        self._continued: list[Known] = []

    def widened(self, known: Known) -> Known:
        """What holds at the start of this turn, and of the next one too."""
        self._known, self._continued = dict(known), []
        body, condition, step = map(self._loop.child_by_field_name, ("body", "condition", "increment"))
        ways = [self._known] if body and self._gets_through(body) else []
        if not ways and not self._continued:
            raise MayEndError
        self._known = joined([*ways, *self._continued])
        if step:
            self._value(step)
        if condition and condition.type != "empty_statement" and not self._truth(condition):
            raise MayEndError
        after = self._known
        return {place: values.carried_on(value, after[place]) for place, value in known.items() if place in after}

    def _gets_through(self, statement: Node) -> bool:
        """Follow a statement. False if the one after it is never reached."""
        inside = parts(statement)
        match statement.type:
            case "statement_block" | "else_clause" | "empty_statement":
                return all(map(self._gets_through, inside))
            case "expression_statement":
                self._value(inside[0])
            case "lexical_declaration" | "variable_declaration":
                for declarator in inside:
                    self._declare(declarator)
            case "if_statement":
                return self._gets_through_if(*inside)
            case "continue_statement" if not inside:
                self._continued.append(self._known)
                return False
            case "throw_statement":
                self.may_throw = True
                return False
            case _:
                self._unknown_code(statement)
        return True

    def _gets_through_if(self, condition: Node, then: Node, otherwise: Node | None = None) -> bool:
        truth, before, ways = self._truth(condition), self._known, []
        for branch, needs in ((then, True), (otherwise, False)):
            self._known = dict(before)
            if truth in (needs, None) and (branch is None or self._gets_through(branch)):
                ways.append(self._known)
        self._known = joined(ways or [{}])
        return bool(ways)

    def _declare(self, declarator: Node) -> None:
        name, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        if name and name.type == "identifier" and value:
            self._set(name, self._value(value))
        else:
            self._unknown_code(declarator)
