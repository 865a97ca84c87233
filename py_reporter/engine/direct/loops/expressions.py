"""Following expressions on what is known of their values.

Only the code that is listed here is understood. Any other may throw, and may change whatever it can reach.
"""

import math
from collections.abc import Collection, Iterator

from tree_sitter import Node

from py_reporter.engine.direct.loops import values
from py_reporter.engine.direct.loops.counters import LOOPS, Place, place_of
from py_reporter.engine.direct.loops.values import Range, Simple, Thing, Value
from py_reporter.source.syntax import FUNCTIONS, Syntax, parts
from py_reporter.source.variables import Variable, Variables, assigned_names

Known = dict[Place, Value]

# It stands among what is known until unknown code runs, which could give a plain array a getter.
UNTOUCHED = Place("", None)
UNGROWN = Place(" ", None)  # The same, but only until something is pushed.
_AROUND_A_VALUE = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
_JUMPS = ("break_statement", "continue_statement", "return_statement")
_CAUGHT_BY = {"switch_statement": ["break_statement"]} | {
    loop: ["break_statement", "continue_statement"] for loop in LOOPS
}


class MayEndError(Exception):
    """A way out of the loop that some turn may take."""


def _jumps_out(code: Node, staying: Collection[str] = ()) -> Iterator[Node]:
    """`staying` are the statements that, without a label, would only leave an inner loop or switch."""
    if code.type in _JUMPS and (code.type not in staying or parts(code)):
        yield code
    for child in () if code.type in FUNCTIONS else code.named_children:
        yield from _jumps_out(child, (*staying, *_CAUGHT_BY.get(code.type, ())))


def joined(ways: list[Known]) -> Known:
    first, *others = ways
    for other in others:
        first = {place: values.either(value, other[place]) for place, value in first.items() if place in other}
    return first


class Follower:
    """The follower of the code in one loop. `_known` is what holds at the point that it has come to."""

    def __init__(self, syntax: Syntax, variables: Variables, loop: Node) -> None:
        self._syntax = syntax
        self._variables = variables
        self._loop = loop
        self._known: Known = {}
        self._is_safe: dict[Variable, bool] = {}
        self.may_throw = False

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
        self._known = joined([without_right, self._known])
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
                return self._called(code) if code.type == "call_expression" else self._read(code)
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
            case "binary_expression" if sign in ("===", "!==") and inside[1].type == "string":
                is_no_text = isinstance(self._value(inside[0]), Range | Simple)
                return values.boolean(False if is_no_text else None, is_negated=sign == "!==")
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
        self._known = joined([after_one, self._known])
        return values.either(one, other)

    def _calculated(self, sign: str, left: Value, right: Value) -> Value:
        are_numbers = isinstance(left, Range) and isinstance(right, Range)
        if sign in ("===", "!==") or (sign in ("==", "!=") and are_numbers):
            return values.boolean(values.are_identical(left, right), is_negated=sign[0] == "!")
        if sign in ("==", "!=") and right in values.NULLISH:
            is_nullish = None if left in (None, Simple.ONE_OF) else left in values.NULLISH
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

    def _read(self, code: Node) -> Value:
        """A property whose value was not shown."""
        head, tail = parts(code)
        owner = self._value(head)
        if code.type == "member_expression":
            length = values.length_of(owner) if self._variables.name(tail) == "length" else None
            return length or self._unknown_call()
        index = self._value(tail)
        if isinstance(index, Range) and self._is_plain(owner):
            is_past_the_end = isinstance(owner, Thing) and index.low >= owner.length and UNGROWN in self._known
            return Simple.UNDEFINED if index.high < 0 or is_past_the_end else None
        return self._unknown_call()

    def _called(self, call: Node) -> Value:
        head, *_, tail = parts(call)
        function, place = self._value(head), place_of(self._variables, head)
        owner = self._known.get(place._replace(properties=place.properties[:-1])) if place else None
        if tail.type != "arguments":
            return self._unknown_code(tail)
        given = [self._value(each) for each in parts(tail)]
        numbers = [each for each in given if isinstance(each, Range | Simple)]
        match function.kind if isinstance(function, Thing) else None:
            case name if name in values.ROUNDINGS and len(numbers) == len(given) == 1:
                return values.rounded(name, numbers[0])
            case "is" if len(given) > 1:
                return Simple.TRUE if given[0] == given[1] == Simple.UNDEFINED else Simple.ONE_OF
            case "slice" if self._is_plain(owner) and len(numbers) == len(given):
                return None
            case "push" if self._is_plain(owner):
                return self._pushed()
        return self._unknown_call()

    def _is_plain(self, owner: Value) -> bool:
        return isinstance(owner, Thing) and owner.is_plain and UNTOUCHED in self._known

    def _pushed(self) -> Value:
        """Any array may be the one that grew. And it cannot grow for ever."""
        self.may_throw = True
        self._known.pop(UNGROWN, None)
        for place, value in self._known.items():
            if place.properties[-1:] == ("length",) and isinstance(value, Range):
                self._known[place] = Range(value.low, math.inf)
        return Simple.ONE_OF

    def _set(self, name: Node, value: Value) -> None:
        if place := place_of(self._variables, name):
            self._forget(place)
            self._known[place] = value

    def _forget(self, variable: Place | None) -> None:
        self._known = {place: value for place, value in self._known.items() if place.root != variable}

    def _unknown_code(self, code: Node) -> Value:
        if any(_jumps_out(code)):
            raise MayEndError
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
            return False
        if variable not in self._is_safe:
            self._is_safe[variable] = self._variables.is_safe_from_calls(variable, self._loop)
        return self._is_safe[variable]
