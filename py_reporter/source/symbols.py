"""The named functions and classes of a file."""

from collections.abc import Iterator

from msgspec import Struct
from tree_sitter import Node

from py_reporter.source.syntax import Syntax, descendants, parts, with_ancestors

_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_DECLARED = ("function_declaration", "generator_function_declaration", "method_definition")
_ANONYMOUS = ("arrow_function", "function_expression", "generator_function")
_BINDINGS = {
    "variable_declarator": "name",
    "pair": "key",
    "assignment_expression": "left",
    "public_field_definition": "name",
    "field_definition": "property",
}
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression")
_CALLS = ("arguments", "call_expression")


class Symbol(Struct):
    """A named function or class."""

    name: str  # With the names of what holds it, as in `Cart.isLarge`.
    node: Node
    declaration: Node  # The node with whatever names it.

    @property
    def is_class(self) -> bool:
        return self.node.type in _CLASSES


def _own_name(syntax: Syntax, node: Node) -> tuple[str, Node] | None:
    if node.type not in (*_CLASSES, *_DECLARED, *_ANONYMOUS, "object", "internal_module") or not node.is_named:
        return None
    if name := syntax.field(node, "name"):
        return name.strip("'\""), node
    # `const Button = memo(() => ...)` names its function, but a callback inside a function is just a part of it.
    at_top = not any(outer.type in (*_DECLARED, *_ANONYMOUS) for outer in with_ancestors(node.parent))
    holder = next(o for o in with_ancestors(node.parent) if o.type not in _WRAPPERS + (_CALLS if at_top else ()))
    if holder.type in _BINDINGS:
        name = syntax.field(holder, _BINDINGS[holder.type]).strip("'\"").replace(".prototype.", ".")
        for prefix in ("module.exports.", "exports.", "this."):
            name = name.removeprefix(prefix)
        return (name, holder) if name[:1] not in "{[" else None
    call = node.parent.parent if node.parent and node.parent.type == "arguments" else None
    if (
        call
        and at_top
        and node.type in _ANONYMOUS
        and node.parent
        and (first := parts(node.parent)[0]).type == "string"
    ):
        return f"{syntax.field(call, 'function')[-40:]}({syntax.source(first)[:40]})", call  # As in app.get('/').
    return ("default", holder) if holder.type == "export_statement" and node.type != "object" else None


def _symbol(syntax: Syntax, node: Node) -> Symbol | None:
    own = _own_name(syntax, node) if node.type not in ("object", "internal_module") else None
    if own is None:
        return None
    names = [found[0] for outer in with_ancestors(node.parent) if (found := _own_name(syntax, outer))]
    return Symbol(".".join([*(n for n in reversed(names) if n != "module.exports"), own[0]]), node, own[1])


def symbols(syntax: Syntax) -> list[Symbol]:
    return [symbol for node in descendants(syntax.root) if (symbol := _symbol(syntax, node))]


def enclosing_symbols(syntax: Syntax, start: int, end: int) -> Iterator[Symbol]:
    """Innermost first."""
    return (symbol for node in with_ancestors(syntax.node_around(start, end)) if (symbol := _symbol(syntax, node)))


def signatures(syntax: Syntax, symbol: Symbol) -> list[list[str]]:
    """The parameter types of a function, then those of each of its overloads."""
    nodes = [symbol.node]
    exported = symbol.node.parent and symbol.node.parent.type == "export_statement"
    sibling = symbol.node.parent if exported else symbol.node
    while sibling := sibling and sibling.prev_named_sibling:
        overload = sibling.child_by_field_name("declaration") or sibling
        if overload.type.endswith("_signature") and syntax.field(overload, "name") == syntax.field(symbol.node, "name"):
            nodes.append(overload)
        elif overload.type != "comment":
            break
    return [_parameter_types(syntax, node) for node in nodes]


def _parameter_types(syntax: Syntax, function: Node) -> list[str]:
    parameters = function.child_by_field_name("parameters")
    if parameters is None:
        return ["any"] if function.child_by_field_name("parameter") else []
    return [" ".join(syntax.field(each, "type").lstrip(": ").split()) or "any" for each in parts(parameters)]
