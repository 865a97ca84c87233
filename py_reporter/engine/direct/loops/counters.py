"""A counter in every loop, since a mutant can keep a loop going that it is no part of.

A loop that has run for too long shows its variables to `node_shim/runtime/loops.cjs`, for `endless.py` to start from.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from py_reporter.engine.direct.wraps import Wrap
from py_reporter.source.syntax import FUNCTIONS, Syntax, parts
from py_reporter.source.variables import Variable, Variables

LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
BUILT_INS = ("Math", "Object")  # Their functions are taken to stay the same while a loop runs.
LOCAL_FUNCTIONS = """\
function __countLoop(loop) { return (__countLoop = globalThis.__tick)(loop); }
function __showLoop(...given) { return globalThis.__showValues(...given); }"""


class Place(NamedTuple):
    """A variable, `this` or one of `BUILT_INS`, perhaps with a chain of properties."""

    name: str
    variable: Variable | None
    properties: tuple[str, ...] = ()

    @property
    def root(self) -> "Place":
        return self._replace(properties=())

    @property
    def text(self) -> str:
        return ".".join([self.name, *self.properties])


def place_of(variables: Variables, code: Node) -> Place | None:
    if code.type == "member_expression" and parts(code)[-1].type == "property_identifier":
        owner = place_of(variables, parts(code)[0])
        return owner and owner._replace(properties=(*owner.properties, variables.name(parts(code)[-1])))
    if code.type not in ("this", "identifier", "shorthand_property_identifier_pattern"):
        return None
    name, variable = variables.name(code), variables.named_by(code)
    return Place(name, variable) if variable or name in ("this", *BUILT_INS) else None


def shown_places(variables: Variables, loop: Node) -> list[Place]:
    """Those that a loop uses, and that outlast a turn."""
    body, waiting, found = loop.child_by_field_name("body"), [loop], []
    while waiting:
        node = waiting.pop()
        waiting += [child for child in node.named_children if child.type not in (*FUNCTIONS, "class_body")]
        place = place_of(variables, node)
        if place and body and not (place.variable and place.variable.scope.start_byte >= body.start_byte):
            found.append(place)
    return list(dict.fromkeys(found))


def loop_wraps(syntax: Syntax, load_site: int, is_markup: bool) -> Iterator[Wrap]:
    """A loop is named by its file's `load_site` and its offset. A component's compiler rewrites what variables mean."""
    variables = Variables(syntax)
    found = (syntax.node_around(*keyword.span()) for keyword in re.finditer(r"\b(?:for|while)\b", syntax.text))
    for loop in dict.fromkeys(node for node in found if node.type in LOOPS and not node.has_error):
        if is_markup or loop.type == "for_in_statement":
            counting = "globalThis.__tick();" if is_markup else "__countLoop();"
        else:
            counting = _counting_and_showing(f'"{load_site}:{loop.start_byte}"', shown_places(variables, loop))
        if body := loop.child_by_field_name("body"):
            # Outside the body's own block, whose declarations may hide those of the loop's head.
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
