"""Code that no caller can reach, as far as its own file shows it."""

import re
from functools import cached_property

from tree_sitter import Node

from py_reporter.advice.guards import checked_before, never_true
from py_reporter.advice.site import JUMPS
from py_reporter.source.markup import MARKUP_SUFFIXES
from py_reporter.source.syntax import FUNCTIONS, Syntax, descendants, parts, with_ancestors

_IS_MODULE = re.compile(r"^\s*(?:import\s|export\s|module\.exports\b|exports\.)", re.MULTILINE)
_CALLED_BY_NAME = re.compile(r"constructor$|then$|(?:on|ng|to|before|after|component)[A-Z]")


class Unreachable:
    """The dead code of one file."""

    def __init__(self, file: str, syntax: Syntax) -> None:
        self._syntax = syntax
        # A template can call a component's functions, and another script those of a plain script.
        self._is_closed = not file.endswith(MARKUP_SUFFIXES) and bool(_IS_MODULE.search(syntax.text))

    def why(self, code: Node) -> str | None:
        for node in with_ancestors(code):
            if node in self._unused:
                return f"nothing calls {self._unused[node]}"
            if why := self._why_never_chosen(node):
                return why
            if node.type.endswith("_declaration") and node.type != "lexical_declaration":
                continue  # It may be hoisted.
            if node.parent and node.parent.type == "statement_block":
                before = (each for each in parts(node.parent) if each.start_byte < node.start_byte)
                if jump := next((each for each in before if each.type in JUMPS and not each.has_error), None):
                    return f"it follows a {jump.type.partition('_')[0]}"
        return None

    def _why_never_chosen(self, branch: Node) -> str | None:
        outer = branch.parent
        if outer is None:
            return None
        if branch == outer.child_by_field_name("consequence"):
            return never_true(self._syntax, outer.child_by_field_name("condition"))
        is_fallback = self._syntax.field(outer, "operator") in ("||", "??") and branch == outer.children[-1]
        return checked_before(self._syntax, outer.child_by_field_name("left")) if is_fallback else None

    @cached_property
    def _unused(self) -> dict[Node, str]:
        """The functions that only this file could call, and that none of its live code names."""
        text = self._syntax.text
        if not self._is_closed or self._syntax.root.has_error or re.search(r"\beval\(", text):
            return {}
        unused = {node: name for node in descendants(self._syntax.root) if (name := self._inner_name(node))}
        mentions: dict[str, list[int]] = {name.lstrip("#"): [] for name in unused.values()}
        for word in re.finditer(r"[\w$]+", text) if unused else ():
            mentions.get(word[0], []).append(word.start())

        def is_named(name: str) -> bool:
            spans = [(node.start_byte, node.end_byte) for node in unused]
            return any(not any(start <= at < end for start, end in spans) for at in mentions[name.lstrip("#")])

        while used := [node for node, name in unused.items() if is_named(name)]:
            for node in used:
                del unused[node]
        return unused

    def _inner_name(self, node: Node) -> str | None:
        value = node.child_by_field_name("value") if node.type == "variable_declarator" else node
        if value is None or value.type not in FUNCTIONS or node.parent is None:
            return None
        name = self._syntax.field(node, "name")
        if not re.fullmatch(r"#?[\w$]+", name):
            return None
        if node.type == "method_definition":
            return name if name.startswith("#") or self._is_private(node, name) else None
        statement = node.parent if node.type == "variable_declarator" else node
        is_local = statement.parent is not None and statement.parent.type in ("program", "statement_block")
        return name if is_local and statement.type.endswith("_declaration") else None

    def _is_private(self, method: Node, name: str) -> bool:
        """TypeScript's `private` does not keep a framework, a base class or a computed name from calling it."""
        owner = self._syntax.source(method.parent.parent if method.parent else None)
        is_open = re.search(r"^\s*@\w|\bthis(?: as \w+\))?\[|\b(?:extends|implements)\b", owner, re.MULTILINE)
        return self._syntax.source(method).startswith("private ") and not (is_open or _CALLED_BY_NAME.match(name))
