"""Syntax trees of JavaScript and TypeScript. Parsing is slow, so callers ask for it only when they must."""

import re
from collections.abc import Container, Iterator
from functools import cache

from tree_sitter import Language, Node, Parser
lazy import tree_sitter_javascript
lazy import tree_sitter_typescript as grammars

from py_reporter.source.markup import MARKUP_SUFFIXES, scripts_only
from py_reporter.source.text import BLANKS

FUNCTIONS = {
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
}
_NON_NULL = re.compile(r"!(?<=[\w$)\]]!)(?![=\w$!'\"`{/])")
_KEYWORD_BEFORE = re.compile(r"\b(?:return|typeof|void|await|yield|case|else|in|of|throw|do)$")


def _with_non_null_absorbed(code: str) -> bytes:
    """The TypeScript grammar reads `a && b!` as `(a && b)!`, so each `!` is made a part of what it follows."""
    data = bytearray(code.encode())
    for found in _NON_NULL.finditer(code):
        at = found.start()
        if not _KEYWORD_BEFORE.search(code[max(0, at - 8) : at]) and not code.startswith(")!(", at - 1):
            data[at - 1 : at + 1] = (f" {code[at - 1]}" if code[at - 1] in ")]" else f"{code[at - 1]}_").encode()
    return bytes(data)


@cache
def _parser(grammar: str) -> Parser:
    if grammar == "javascript":
        return Parser(Language(tree_sitter_javascript.language()))
    return Parser(Language(grammars.language_tsx() if grammar == "tsx" else grammars.language_typescript()))


def grammar_of(file: str, text: str) -> str:
    if file.endswith(MARKUP_SUFFIXES):
        return "tsx" if re.search(r"""lang=["']?[jt]sx""", text) else "typescript"
    if file.endswith((".ts", ".mts", ".cts")):
        return "typescript"
    return "tsx" if file.endswith(".tsx") else "javascript"


class Syntax:
    """A parsed text, whose nodes' byte offsets are indices into that text."""

    def __init__(self, text: str, grammar: str, code: str | None = None) -> None:
        self.text = text
        self.grammar = grammar
        code = text if code is None else code
        if not code.isascii():
            code = re.sub(r"[^\x00-\x7f]", lambda found: " " if found[0] in BLANKS else "_", code)
        code = code.replace("\0", "_")
        self.root = (
            _parser(grammar)
            .parse(code.encode() if grammar == "javascript" else _with_non_null_absorbed(code))
            .root_node
        )

    @classmethod
    def of_file(cls, file: str, text: str) -> Syntax:
        return cls(text, grammar_of(file, text), scripts_only(text) if file.endswith(MARKUP_SUFFIXES) else None)

    @classmethod
    def of_expression(cls, code: str, grammar: str) -> tuple[Syntax, Node | None]:
        syntax = cls(f"({code}\n)", grammar)
        wrapper = syntax.node_at(0, len(syntax.text))
        inside = parts(wrapper) if wrapper and wrapper.type == "parenthesized_expression" else []
        return syntax, inside[0] if inside and not syntax.root.has_error else None

    def source(self, node: Node | None) -> str:
        return self.text[node.start_byte : node.end_byte] if node else ""

    def field(self, node: Node, name: str) -> str:
        return self.source(node.child_by_field_name(name))

    def node_around(self, start: int, end: int) -> Node:
        return self.root.named_descendant_for_byte_range(start, end) or self.root

    def node_at(self, start: int, end: int) -> Node | None:
        """The innermost node that spans exactly this range."""
        node = self.node_around(start, end)
        return node if (node.start_byte, node.end_byte) == (start, end) else None


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def with_ancestors(node: Node | None) -> Iterator[Node]:
    """A node, then its parent, and so on up to the root."""
    while node is not None:
        yield node
        node = node.parent


def descendants(root: Node, without: Container[str] = ()) -> Iterator[Node]:
    """A node and everything under it, in source order. Nodes of the types `without` are left out whole."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        children = reversed(node.children)
        stack.extend((child for child in children if child.type not in without) if without else children)
