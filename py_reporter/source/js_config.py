"""The object literal that a JavaScript or JSON config file exports, read without running it."""

import json
import re
from typing import Any

from tree_sitter import Node

from py_reporter.source.syntax import Syntax, descendants, parts

UNKNOWN: Any = object()  # A value that only running the file would tell.
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression")


class ConfigObject:
    """The object literal of a config file, with its syntax tree."""

    def __init__(self, syntax: Syntax, node: Node) -> None:
        self.syntax = syntax
        self.node = node

    @classmethod
    def find(cls, file: str, text: str) -> ConfigObject | None:
        """None unless the export is one object literal whose keys are all written out."""
        if file.endswith(".json"):
            # As a statement `{` would open a block, so the object is read as an expression.
            syntax = Syntax(f"({text})", "javascript")
            exported = next((node for node in descendants(syntax.root) if node.type == "object"), None)
        else:
            syntax = Syntax.of_file(file, text)
            exported = _exported_object(syntax)
        if exported is None or syntax.root.has_error:
            return None
        found = cls(syntax, exported)
        return None if UNKNOWN in found.entries() else found

    def entries(self, node: Node | None = None) -> dict[str, Node]:
        entries = {}
        for entry in parts(node or self.node):
            key = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry
            plain = key.type.endswith("property_identifier")
            name = self.syntax.source(key) if plain else self.literal(key)
            entries[name if isinstance(name, str) else UNKNOWN] = entry.child_by_field_name("value") or entry
        return entries

    def literal(self, node: Node) -> Any:
        text = self.syntax.source(node)
        if node.type == "array":
            values = [self.literal(item) for item in parts(node)]
            return UNKNOWN if UNKNOWN in values else values
        if node.type == "object":
            entries = self.entries(node)
            return UNKNOWN if UNKNOWN in entries else {k: self.literal(v) for k, v in entries.items()}
        if node.type in ("string", "template_string") and "\\" not in text and "${" not in text:
            return text[1:-1]
        try:
            return json.loads(text)
        except ValueError:
            return UNKNOWN


def _exported_object(syntax: Syntax) -> Node | None:
    exports = []
    declared = {}
    for statement in parts(syntax.root):
        first = next(iter(parts(statement)), statement)
        if statement.type == "export_statement":
            exports.append(statement.child_by_field_name("value"))
        elif first.type == "assignment_expression" and syntax.field(first, "left") == "module.exports":
            exports.append(first.child_by_field_name("right"))
        elif first.type == "variable_declarator":
            declared[syntax.field(first, "name")] = first.child_by_field_name("value")
    exports = [node for node in exports if node]
    if len(exports) != 1 or re.search(r"module\.exports\s*[.\[]", syntax.text):
        return None
    value = _unwrapped(exports[0])
    if value and value.type == "identifier":
        name = syntax.source(value)
        uses = sum(n.type == "identifier" and syntax.source(n) == name for n in descendants(syntax.root))
        # A third use, beside the declaration and the export, could change the object.
        value = _unwrapped(declared.get(name)) if uses == 2 else None
    return value if value and value.type == "object" else None


def _unwrapped(node: Node | None) -> Node | None:
    while node and node.type in _WRAPPERS:
        node = parts(node)[0]
    return node
