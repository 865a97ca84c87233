"""Which variable a name stands for, and who can change it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from py_reporter.source.syntax import FUNCTIONS, Syntax, descendants, parts, with_ancestors

NAMES = ("identifier", "undefined", "shorthand_property_identifier_pattern")
_RUN_APART = {*FUNCTIONS, "class_static_block", "field_definition", "public_field_definition", "program"}
_HOLD_VARS = {*_RUN_APART, "internal_module"}
_BLOCKS = ("program", "statement_block", "switch_body", "for_statement")
_OTHER_DECLARATIONS = ("function_declaration", "class_declaration", "enum_declaration")
_TARGET_FIELDS = {
    "assignment_expression": "left",
    "augmented_assignment_expression": "left",
    "for_in_statement": "left",
    "update_expression": "argument",
    "variable_declarator": "name",
}


class Variable(NamedTuple):
    """A variable or parameter that the file declares."""

    name: str
    scope: Node
    is_constant: bool


def bound_names(pattern: Node) -> Iterator[Node]:
    """The names that a pattern, or a list of parameters, declares."""
    inner = next(filter(None, map(pattern.child_by_field_name, ("pattern", "left", "value"))), None)
    if pattern.type in NAMES:
        yield pattern
    elif inner or pattern.type.endswith(("_pattern", "parameters")):
        for part in [inner] if inner else parts(pattern):
            yield from bound_names(part)


def parameters_of(function: Node) -> Iterator[Node]:
    """Also of a `catch` clause."""
    listed = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
    return bound_names(listed) if listed else iter(())


def assigned_names(code: Node) -> Iterator[Node]:
    """All the names that some code may give a value, and perhaps a few more."""
    for node in descendants(code):
        target = node.child_by_field_name(_TARGET_FIELDS[node.type]) if node.type in _TARGET_FIELDS else None
        if target and target.type not in ("member_expression", "subscript_expression"):
            yield from (each for each in descendants(target) if each.type in NAMES)


def _function_around(node: Node) -> Node | None:
    return next((outer for outer in with_ancestors(node) if outer.type in _RUN_APART), None)


def _declared_by(declaration: Node) -> Iterator[Node]:
    """Of a declaration of variables, or the head of a `for … of`."""
    targets = [each.child_by_field_name("name") for each in parts(declaration) if each.type == "variable_declarator"]
    if declaration.type == "for_in_statement" and declaration.child_by_field_name("kind"):
        targets = [declaration.child_by_field_name("left")]
    return (name for target in targets if target for name in bound_names(target))


class Variables:
    """The variables of one file."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._declared: dict[Node, dict[str, Variable | None]] = {}

    def name(self, node: Node | None) -> str:
        return self._syntax.source(node).rstrip("!")

    def named_by(self, node: Node) -> Variable | None:
        """None for a global, an import, a function, a class, or a variable that a compiler rewrites."""
        return next(self._meanings(node), None)

    def is_global(self, node: Node) -> bool:
        return not any(True for _ in self._meanings(node))

    def _meanings(self, node: Node) -> Iterator[Variable | None]:
        """From the innermost scope outwards."""
        name = self.name(node)
        for inner, scope in pairwise(with_ancestors(node)):
            if scope not in self._declared:
                self._declared[scope] = dict(self._declarations(scope))
            if name in self._declared[scope] and inner.type != "computed_property_name":
                yield self._declared[scope][name]

    def is_safe_from_calls(self, variable: Variable, caller: Node) -> bool:
        """Whether it keeps its value through any call that is made at some place."""
        if variable.is_constant:
            return True
        owner = _function_around(variable.scope)
        if any(node.type == "identifier" and self.name(node) == "arguments" for node in descendants(variable.scope)):
            return False  # Outside strict mode, that is another way to a parameter.
        writes = (name for name in assigned_names(variable.scope) if self.named_by(name) == variable)
        return all(_function_around(name) == owner for name in writes) and not self._may_resume(owner, caller)

    def _may_resume(self, owner: Node | None, caller: Node) -> bool:
        """A generator that waits further out can be made to go on by a call."""
        is_generator = owner is not None and any(child.type == "*" for child in owner.children)
        return is_generator and owner != _function_around(caller)

    def _declarations(self, scope: Node) -> Iterator[tuple[str, Variable | None]]:
        """Of two with one name, the later counts."""
        if scope.type in ("function_expression", "generator_function", "class"):
            yield self._syntax.field(scope, "name"), None
        yield from ((name, Variable(name, scope, False)) for name in map(self.name, parameters_of(scope)))
        for declaration in self._vars_in(scope) if scope.type in _HOLD_VARS else ():
            yield from self._variables_of(declaration, scope)
        for statement in self._statements_of(scope):
            if statement.type.endswith(_OTHER_DECLARATIONS):
                yield self._syntax.field(statement, "name"), None
            elif statement.type == "import_statement":
                yield from ((self.name(node), None) for node in descendants(statement) if node.type == "identifier")
            elif self._syntax.field(statement, "kind") in ("let", "const"):
                yield from self._variables_of(statement, scope)

    def _variables_of(self, declaration: Node, scope: Node) -> Iterator[tuple[str, Variable | None]]:
        """TypeScript makes a property of an exported `let`. Svelte and Vue rewrite `$state()` and `$ref()`."""
        is_constant = self._syntax.field(declaration, "kind") == "const"
        is_exported = declaration.parent is not None and declaration.parent.type == "export_statement"
        has_macro = any(self._syntax.field(each, "value").startswith("$") for each in parts(declaration))
        is_plain = (is_constant or not is_exported) and not has_macro
        for name in map(self.name, _declared_by(declaration)):
            yield name, Variable(name, scope, is_constant) if is_plain else None

    def _statements_of(self, scope: Node) -> list[Node]:
        """Those whose declarations belong to it."""
        if scope.type not in _BLOCKS:
            return [scope] if scope.type == "for_in_statement" else []
        holders = parts(scope) if scope.type == "switch_body" else [scope]
        inside = (each for holder in holders for each in parts(holder) if each.type != "for_in_statement")
        return [statement.child_by_field_name("declaration") or statement for statement in inside]

    def _vars_in(self, scope: Node) -> Iterator[Node]:
        for node in descendants(scope, without=(*_HOLD_VARS, "ambient_declaration")):
            is_loop = node.type == "for_in_statement"
            if node.type == "variable_declaration" or (is_loop and self._syntax.field(node, "kind") == "var"):
                yield node
