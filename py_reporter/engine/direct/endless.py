"""Proof that a running loop will not end, which spares the wait for the time limit.

It starts from the values that the loop had at the start of one turn, and follows further turns on ranges of numbers
until nothing new comes of it. Only the code that is listed here is understood. Any other may throw, and may change
whatever it can reach.
"""

from collections.abc import Collection, Iterator
from enum import Enum, auto

from tree_sitter import Node

from py_reporter.engine.direct import values
from py_reporter.engine.direct.loops import LOOPS, Place, place_of, shown_places
from py_reporter.engine.direct.messages import ShownValue
from py_reporter.engine.direct.values import Range, Simple, Thing, Value
from py_reporter.source.syntax import FUNCTIONS, Syntax, descendants, parts
from py_reporter.source.variables import Variable, Variables, assigned_names

Known = dict[Place, Value]

_AROUND_A_VALUE = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
_JUMPS = ("break_statement", "continue_statement", "return_statement")
_CAUGHT_BY = {"switch_statement": ["break_statement"]} | {
    loop: ["break_statement", "continue_statement"] for loop in LOOPS
}


class Fate(Enum):
    """What will become of a loop."""

    MAY_END = auto()
    MAY_THROW = auto()  # Nothing but an error can end it.
    ENDLESS = auto()


class _MayEndError(Exception):
    """A way out of the loop that some turn may take."""


def fate_of(syntax: Syntax, start: int, shown: dict[str, ShownValue]) -> Fate:
    """Of the loop that starts at an offset."""
    loop = syntax.node_around(start, start + 1)
    if loop.type not in ("for_statement", "while_statement", "do_statement") or _is_out_of_reach(syntax, loop):
        return Fate.MAY_END
    variables = Variables(syntax)
    known: Known = {
        place: values.value_of(shown[place.text]) for place in shown_places(variables, loop) if place.text in shown
    }
    turns = _Turns(syntax, variables, loop)
    try:
        while (wider := turns.widened(known)) != known:
            known = wider
    except (_MayEndError, RecursionError):
        return Fate.MAY_END
    return Fate.MAY_THROW if turns.may_throw else Fate.ENDLESS


def _is_out_of_reach(syntax: Syntax, loop: Node) -> bool:
    """If a loop waits, the tests may end without it. And with `eval` or `with`, a name can mean anything."""
    if syntax.root.has_error or any(node.type in ("await", "yield") for node in descendants(loop)):
        return True
    return any(
        node.type == "with_statement" or (node.type == "identifier" and syntax.source(node) == "eval")
        for node in descendants(syntax.root)
    )


def _jumps_out(code: Node, staying: Collection[str] = ()) -> Iterator[Node]:
    """`staying` are the statements that, without a label, would only leave an inner loop or switch."""
    if code.type in _JUMPS and (code.type not in staying or parts(code)):
        yield code
    for child in () if code.type in FUNCTIONS else code.named_children:
        yield from _jumps_out(child, (*staying, *_CAUGHT_BY.get(code.type, ())))


def _joined(ways: list[Known]) -> Known:
    first, *others = ways
    for other in others:
        first = {place: values.either(value, other[place]) for place, value in first.items() if place in other}
    return first


class _Turns:
    """The follower of a loop's turns. `_known` is what holds at the point that it has come to."""

    def __init__(self, syntax: Syntax, variables: Variables, loop: Node) -> None:
        self._syntax = syntax
        self._variables = variables
        self._loop = loop
        self._known: Known = {}
        self._continued: list[Known] = []
        self._is_safe: dict[Variable, bool] = {}
        self.may_throw = False

    def widened(self, known: Known) -> Known:
        """What holds at the start of this turn, and of the next one too."""
        self._known, self._continued = dict(known), []
        body, condition, step = map(self._loop.child_by_field_name, ("body", "condition", "increment"))
        ways = [self._known] if body and self._gets_through(body) else []
        if not ways and not self._continued:
            raise _MayEndError
        self._known = _joined([*ways, *self._continued])
        if step:
            self._value(step)
        if condition and condition.type != "empty_statement" and not self._truth(condition):
            raise _MayEndError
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
        self._known = _joined(ways or [{}])
        return bool(ways)

    def _declare(self, declarator: Node) -> None:
        name, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        if name and name.type == "identifier" and value:
            self._set(name, self._value(value))
        else:
            self._unknown_code(declarator)

    def _truth(self, code: Node) -> bool | None:
        """Follow an expression of which only the truth counts."""
        inside, sign = parts(code), self._syntax.field(code, "operator")
        if code.type in (*_AROUND_A_VALUE, "expression_statement"):
            return self._truth(inside[0])
        if sign not in ("&&", "||"):
            return values.truth_of(self._value(code))
        deciding = sign == "||"
        left = self._truth(inside[0])
        if left is deciding:
            return deciding
        without_right = dict(self._known)
        right = self._truth(inside[1])
        if left is not None:
            return right
        self._known = _joined([without_right, self._known])
        return deciding if right is deciding else None

    def _value(self, code: Node) -> Value:
        """Follow an expression."""
        place, text = place_of(self._variables, code), self._syntax.source(code)
        if place in self._known:
            return self._known[place]
        if place is None and (literal := values.literal(text)):
            return literal
        if sign := self._syntax.field(code, "operator"):
            return self._operated(code, sign)
        match code.type:
            case "string":
                return None
            case "sequence_expression":
                return [self._value(part) for part in parts(code)][-1]
            case "ternary_expression":
                return self._chosen(*parts(code))
            case "assignment_expression":
                return self._assigned(code, "")
            case "call_expression" | "member_expression" | "subscript_expression" if "?." not in text:
                return self._accessed(code)
        return self._value(parts(code)[0]) if code.type in _AROUND_A_VALUE else self._unknown_code(code)

    def _operated(self, code: Node, sign: str) -> Value:
        inside = parts(code)
        match code.type:
            case "unary_expression" if sign == "!":
                return values.boolean(self._truth(inside[0]), is_negated=True)
            case "unary_expression" if sign in ("+", "-"):
                return self._calculated(sign, values.ZERO, self._value(inside[0]))
            case "binary_expression" if sign in ("&&", "||"):
                self._truth(code)
                return None
            case "binary_expression" if sign != "??":
                return self._calculated(sign, self._value(inside[0]), self._value(inside[1]))
            case "augmented_assignment_expression" | "update_expression":
                return self._assigned(code, sign)
        return self._unknown_code(code)

    def _chosen(self, condition: Node, then: Node, otherwise: Node) -> Value:
        truth = self._truth(condition)
        if truth is not None:
            return self._value(then if truth else otherwise)
        before = dict(self._known)
        one = self._value(then)
        after_one, self._known = self._known, before
        other = self._value(otherwise)
        self._known = _joined([after_one, self._known])
        return values.either(one, other)

    def _calculated(self, sign: str, left: Value, right: Value) -> Value:
        are_numbers = isinstance(left, Range) and isinstance(right, Range)
        if sign in ("===", "!==") or (sign in ("==", "!=") and are_numbers):
            return values.boolean(values.are_identical(left, right), is_negated=sign[0] == "!")
        if sign in ("==", "!=") and right in values.NULLISH:
            is_nullish = None if left in (None, Simple.ANY) else left in values.NULLISH
            return values.boolean(is_nullish, is_negated=sign[0] == "!")
        if sign in values.ON_NUMBERS and isinstance(left, Range | Simple) and isinstance(right, Range | Simple):
            return values.calculated(sign, left, right)
        return self._unknown_call()

    def _assigned(self, code: Node, sign: str) -> Value:
        target, *given = parts(code)
        variable = self._variables.named_by(target) if target.type == "identifier" else None
        if variable is None or variable.is_constant or sign in ("&&=", "||=", "??="):
            return self._unknown_code(code)
        before = self._value(target)
        if code.type == "update_expression":
            after = self._calculated(sign[0], before, values.ONE)
            result = after if code.children[0].type == sign else self._calculated("-", before, values.ZERO)
        else:
            value = self._value(given[0])
            result = after = self._calculated(sign[:-1], before, value) if sign else value
        self._set(target, after)
        return result

    def _accessed(self, code: Node) -> Value:
        """A call, or the reading of a property whose value was not shown."""
        head, *_, tail = parts(code)
        owner = self._value(head)
        if code.type == "member_expression":
            length = values.length_of(owner) if self._variables.name(tail) == "length" else None
            return length or self._unknown_call()
        given = [self._value(each) for each in (parts(tail) if tail.type == "arguments" else [tail])]
        is_rounding = tail.type == "arguments" and isinstance(owner, Thing) and owner.kind in values.ROUNDINGS
        if is_rounding and isinstance(owner, Thing) and given and isinstance(given[0], Range | Simple):
            return values.rounded(owner.kind, given[0])
        return self._unknown_call()

    def _set(self, name: Node, value: Value) -> None:
        if place := place_of(self._variables, name):
            self._forget(place)
            self._known[place] = value

    def _forget(self, variable: Place | None) -> None:
        self._known = {place: value for place, value in self._known.items() if place.root != variable}

    def _unknown_code(self, code: Node) -> Value:
        if any(_jumps_out(code)):
            raise _MayEndError
        for name in assigned_names(code):
            self._forget(place_of(self._variables, name))
        return self._unknown_call()

    def _unknown_call(self) -> Value:
        self.may_throw = True
        self._known = {place: value for place, value in self._known.items() if self._outlasts_calls(place)}
        return None

    def _outlasts_calls(self, place: Place) -> bool:
        variable = place.variable
        if variable is None or place.properties:
            return variable is None and place.name == "Math"
        if variable not in self._is_safe:
            self._is_safe[variable] = self._variables.is_safe_from_calls(variable, self._loop)
        return self._is_safe[variable]
