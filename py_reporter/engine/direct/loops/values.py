"""What is known of a value over all the turns of a loop, and what JavaScript's operators make of that."""

import math
import operator
import re
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from py_reporter.engine.direct.messages import ShownValue


class Range(NamedTuple):
    """A number between two bounds, which may be infinite. It is never NaN."""

    low: float
    high: float


class Simple(Enum):
    """The other values on which an operator runs no code and throws nothing."""

    TRUE = "true"
    FALSE = "false"
    NULL = "null"
    UNDEFINED = "undefined"
    NAN = "NaN"
    ONE_OF = "one of"  # One of the others or a number, but it is not known which.


class Thing(NamedTuple):
    """One certain object, function or string. The fields are those of `ShownValue`."""

    kind: str
    identity: int
    length: int
    is_plain: bool


Value = Range | Simple | Thing | None  # None may be anything.

ROUNDINGS: dict[str, Callable[[float], int]] = {"floor": math.floor, "ceil": math.ceil, "trunc": math.trunc}
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
ORDERS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ON_NUMBERS = {*_ARITHMETIC, *ORDERS, "%", "**", "&", "|", "^", "<<", ">>", ">>>"}
NULLISH = (Simple.NULL, Simple.UNDEFINED)
ZERO, ONE = Range(0, 0), Range(1, 1)
_AS_NUMBERS: dict[Value, Range | Simple] = {
    Simple.TRUE: ONE,
    Simple.FALSE: ZERO,
    Simple.NULL: ZERO,
    Simple.UNDEFINED: Simple.NAN,
}
_NUMBER = re.compile(r"(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?|Infinity|NaN", re.ASCII)


def literal(code: str) -> Range | Simple | None:
    if _NUMBER.fullmatch(code):
        return exactly(float(code))
    return Simple(code) if code in ("true", "false", "null", "undefined") else None


def exactly(number: float) -> Range | Simple:
    return Simple.NAN if math.isnan(number) else Range(number, number)


def value_of(shown: ShownValue) -> Value:
    if shown.kind == "number":
        return exactly(float(shown.text))
    if shown.kind == "simple":
        return Simple(shown.text)
    return Thing(shown.kind, shown.identity, shown.length, shown.is_plain)


def length_of(value: Value) -> Value:
    """An array's may have changed since it was seen."""
    if isinstance(value, Thing) and value.kind == "string":
        return exactly(value.length)
    return Range(0, 2**32) if isinstance(value, Thing) and value.kind == "array" else None


def truth_of(value: Value) -> bool | None:
    if isinstance(value, Range):
        return False if value == ZERO else (value.low > 0 or value.high < 0) or None
    if isinstance(value, Thing):
        return value.kind != "string" or value.length > 0
    return None if value in (None, Simple.ONE_OF) else value is Simple.TRUE


def boolean(truth: bool | None, is_negated: bool = False) -> Simple:
    if truth is None:
        return Simple.ONE_OF
    return Simple.FALSE if truth == is_negated else Simple.TRUE


def either(one: Value, other: Value) -> Value:
    if one == other:
        return one
    if isinstance(one, Range) and isinstance(other, Range):
        return Range(min(one.low, other.low), max(one.high, other.high))
    return Simple.ONE_OF if isinstance(one, Range | Simple) and isinstance(other, Range | Simple) else None


def carried_on(before: Value, after: Value) -> Value:
    """A number that has moved in one turn is taken to go on that way without bound."""
    if isinstance(before, Range) and isinstance(after, Range):
        return Range(
            -math.inf if after.low < before.low else before.low, math.inf if after.high > before.high else before.high
        )
    return either(before, after)


def as_number(value: Range | Simple) -> Range | Simple:
    return _AS_NUMBERS.get(value, value)


def rounded(name: str, value: Range | Simple) -> Range | Simple:
    number = as_number(value)
    if isinstance(number, Range):
        return Range(*(bound if math.isinf(bound) else float(ROUNDINGS[name](bound)) for bound in number))
    return number


def calculated(sign: str, left: Range | Simple, right: Range | Simple) -> Range | Simple:
    """`sign` is one of `ON_NUMBERS`."""
    one, other = as_number(left), as_number(right)
    if Simple.NAN in (one, other) and sign in (*ORDERS, *_ARITHMETIC):
        return Simple.FALSE if sign in ORDERS else Simple.NAN
    if not isinstance(one, Range) or not isinstance(other, Range):
        return Simple.ONE_OF
    if sign in ORDERS:
        outcomes = {ORDERS[sign](first, second) for first in one for second in other}
        return boolean(outcomes.pop() if len(outcomes) == 1 else None)
    if sign not in _ARITHMETIC or (sign == "/" and not truth_of(other)):
        return Simple.ONE_OF
    # Rounding keeps the order of numbers, so the extremes are at the corners. Only 0 * Infinity can hide between them.
    corners = [_ARITHMETIC[sign](float(first), second) for first in one for second in other]
    hides_nan = sign == "*" and not (truth_of(one) and truth_of(other)) and any(map(math.isinf, (*one, *other)))
    return Simple.ONE_OF if hides_nan or any(map(math.isnan, corners)) else Range(min(corners), max(corners))


def are_identical(one: Value, other: Value) -> bool | None:
    """As with `===`."""
    if Simple.NAN in (one, other):
        return False
    if {one, other} & {None, Simple.ONE_OF}:
        return None
    if isinstance(one, Range) and isinstance(other, Range):
        if one.high < other.low or other.high < one.low:
            return False
        return len({*one, *other}) == 1 or None
    return one == other
