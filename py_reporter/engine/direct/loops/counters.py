"""A counter in every loop, since a mutant can keep a loop going that it is no part of.

A loop that has run for too long shows its variables to `node_shim/runtime/loops.cjs`, for `endless.py` to start from.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from py_reporter.engine.direct.wraps import Wrap, joins_two_lines
from py_reporter.source.syntax import FUNCTIONS, Syntax, descendants, parts
from py_reporter.source.variables import NAMES, Variable, Variables

LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
BUILT_INS = ("Math", "Object")  # The proof knows some of their functions.
LOCAL_FUNCTIONS = """\
function __countLoop(loop) { return (__countLoop = globalThis.__tick)(loop); }
function __showLoop(...given) { return globalThis.__showValues(...given, globalThis.String.prototype); }"""


class Place(NamedTuple):
    """A variable, `this` or one of `BUILT_INS`, perhaps with a chain of properties."""

    name: str
    variable: Variable | None
    properties: tuple[str, ...] = ()

    @property
    def root(self) -> Place:
        return self._replace(properties=())

    @property
    def text(self) -> str:
        return ".".join([self.name, *self.properties])


def place_of(variables: Variables, code: Node) -> Place | None:
    properties: tuple[str, ...] = ()
    while code.type == "member_expression" and parts(code)[-1].type == "property_identifier":
        code, properties = parts(code)[0], (variables.name(parts(code)[-1]), *properties)
    if code.type not in ("this", *NAMES):
        return None
    name, variable = variables.name(code), variables.named_by(code)
    is_known = variable or name == "this" or (name in BUILT_INS and variables.is_global(code))
    return Place(name, variable, properties) if is_known else None


def shown_places(variables: Variables, loop: Node) -> list[Place]:
    """Those that a loop uses, and that outlast a turn."""
    body_start = (loop.child_by_field_name("body") or loop).start_byte
    places = (place_of(variables, node) for node in descendants(loop, without=(*FUNCTIONS, "class_body")))
    used = dict.fromkeys(filter(None, places))
    return [place for place in used if not place.variable or place.variable.scope.start_byte < body_start]


def loop_wraps(syntax: Syntax, load_site: int, is_markup: bool) -> Iterator[Wrap]:
    """A loop is named by its file's `load_site` and its offset. A component's compiler rewrites what variables mean."""
    variables = Variables(syntax)
    found = (syntax.node_around(*keyword.span()) for keyword in re.finditer(r"\b(?:for|while)\b", syntax.text))
    for loop in dict.fromkeys(node for node in found if node.type in LOOPS and not node.has_error):
        body = loop.child_by_field_name("body") or loop
        has_clear_end = body.type == "statement_block" or not any(map(joins_two_lines, descendants(body)))
        if is_markup or loop.type == "for_in_statement" or not has_clear_end:
            count = "globalThis.__tick" if is_markup else "__countLoop"
            yield Wrap(body.start_byte, body.start_byte, f" if({count}());else ")
        else:
            # Outside the body's own block, whose declarations may hide those of the loop's head.
            counting = _counting_and_showing(f'"{load_site}:{loop.start_byte}"', shown_places(variables, loop))
            yield Wrap(body.start_byte, body.end_byte, f"{{{counting}", "\n}")


def loop_named(name: str) -> tuple[int, int]:
    """Its file's load site, and its offset."""
    load_site, offset = map(int, name.split(":"))
    return load_site, offset


def _counting_and_showing(loop: str, places: list[Place]) -> str:
    roots = ",".join(f"[{json.dumps(name)},{name}]" for name in dict.fromkeys(place.name for place in places))
    texts = json.dumps(" ".join(place.text for place in places))
    # A variable that is not yet declared throws. The second count is where the loop may be ended.
    return f"if(__countLoop({loop})){{try{{__showLoop({loop},{texts},[{roots}])}}catch{{}}__countLoop({loop})}}"
