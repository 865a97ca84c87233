"""A script as its top level and the bodies of its functions, each with a hash that comments and layout leave alone."""

import re
from bisect import bisect_right
from functools import cached_property

from tree_sitter import Node

from py_reporter.source.syntax import FUNCTIONS, Syntax, parts
from py_reporter.source.tokens import plain_number
from py_reporter.system.text import short_hash

_HASH_DIGITS = 12
# Comments that a compiler, a runner or Stryker obeys.
_DIRECTIVE = re.compile(r"\A///\s*<|Stryker\s|@(?:jsx|jest-|vite|ts-|flow|babel|module-tag)|__PURE__|webpack[A-Z]")
_PUNCTUATION = {";", ",", "(", ")"}
_WITHOUT_MEANING = {
    "parenthesized_expression",
    "parenthesized_type",
    "formal_parameters",
    "required_parameter",
    "union_type",
}
_ACCESSES = ("member_expression", "subscript_expression", "call_expression")
_LISTS_OF_STATEMENTS = ("program", "statement_block", "class_body")


def is_directive(comment: str) -> bool:
    return bool(_DIRECTIVE.search(comment))


class Outline:
    """A parsed script. A function inside another is a part of that one."""

    def __init__(self, file: str, text: str) -> None:
        self.syntax = Syntax.of_file(file, text)
        self._text = text
        self._function_hashes: dict[int, str] = {}
        self.bodies: list[Node] = []
        try:
            # Where the grammar misreads, every character may count.
            self.hash = self._hash([text]) if self.syntax.root.has_error else self._hash_of(self.syntax.root, "", True)
        except RecursionError:
            self.hash, self.bodies = self._hash([text]), []

    def function_hash(self, index: int) -> str:
        if index not in self._function_hashes:
            body = self.bodies[index]
            try:
                self._function_hashes[index] = self._hash_of(body, str(index), False)
            except RecursionError:
                self._function_hashes[index] = self._hash([str(index), self.syntax.source(body)])
        return self._function_hashes[index]

    @cached_property
    def function_hashes(self) -> list[str]:
        return [self.function_hash(index) for index in range(len(self.bodies))]

    @cached_property
    def code_hash(self) -> str:
        return self._hash([self.hash, *self.function_hashes])

    def hash_at(self, offset: int) -> str:
        """That of the function's body in which an offset lies, or else that of the top level."""
        index = bisect_right(self.bodies, offset, key=lambda body: body.start_byte) - 1
        return self.function_hash(index) if index >= 0 and offset < self.bodies[index].end_byte else self.hash

    def _hash(self, words: list[str]) -> str:
        return short_hash("\0".join(words).replace("\r\n", "\n").encode(errors="replace"))[:_HASH_DIGITS]

    def _hash_of(self, node: Node, name: str, is_top: bool) -> str:
        words = [name]
        self._describe(node, words, is_top)
        return self._hash(words)

    def _describe(self, node: Node, words: list[str], is_top: bool) -> None:
        """Add the words of a node. At the top, function bodies are only collected."""
        kind = node.type
        if kind == "string":
            words.append(self._string(node))
        elif kind == "comment":
            words += self.syntax.source(node).split() if is_directive(self.syntax.source(node)) else ()
        elif kind == "number":
            words.append(plain_number(self.syntax.source(node)))
        elif not node.child_count:
            words.append(self._text[node.start_byte : node.end_byte] if node.is_named else kind)
        elif kind in ("template_string", "template_literal_type", "jsx_element"):
            self._describe_with_text(node, words, is_top)
        elif kind != "empty_statement" or (node.parent and node.parent.type not in _LISTS_OF_STATEMENTS):
            has_meaning = kind not in _WITHOUT_MEANING or self._ends_optional_chain(node)
            words += [kind] * has_meaning
            self._describe_children(node, kind, words, is_top)
            words += [")"] * has_meaning

    def _describe_children(self, node: Node, kind: str, words: list[str], is_top: bool) -> None:
        body = node.child_by_field_name("body") if is_top and kind in FUNCTIONS else None
        before = ""
        for child in node.children:
            own = child.type
            if body is not None and child == body:
                self.bodies.append(body)
            elif (kind, own) == ("union_type", "|") or (
                kind == "new_expression" and own == "arguments" and not parts(child)
            ):
                continue
            elif own not in _PUNCTUATION:
                self._describe(child, words, is_top and body is None)
            elif kind == "for_statement" or (own == "," and before in ("[", ",")):  # These stand for a gap.
                words.append(own)
            before = before if own == "comment" else own

    def _describe_with_text(self, node: Node, words: list[str], is_top: bool) -> None:
        """Between its code stands text, in which blanks count."""
        text, done = "", node.start_byte
        for child in node.named_children:
            if child.type not in ("string_fragment", "escape_sequence", "jsx_text", "html_character_reference"):
                text += self._literal(node, self._text[done : child.start_byte])
                done = child.end_byte
                if child.type == "jsx_expression" and self.syntax.source(child) in ('{" "}', "{' '}"):
                    text += " "
                    continue
                words.append(f"`{text}")
                text = ""
                self._describe(child, words, is_top)
        words.append(f"`{text}{self._literal(node, self._text[done : node.end_byte])}")

    def _literal(self, node: Node, text: str) -> str:
        """JSX drops a line break at either end, and makes a space of one between words."""
        return " ".join(filter(None, re.split(r"[ \t\r]*\n[ \t\r\n]*", text))) if node.type == "jsx_element" else text

    def _string(self, node: Node) -> str:
        text, holder = self._text[node.start_byte + 1 : node.end_byte - 1], node.parent or node
        if text.isidentifier() and node in map(holder.child_by_field_name, ("key", "name", "property")):
            return text
        if "\\" in text and holder.type != "jsx_attribute":
            text = re.sub(r"""\\(["'])|(\\.)""", r"\1\2", text)
        return f'"{text}'

    def _ends_optional_chain(self, node: Node) -> bool:
        return node.parent is not None and node.parent.type in _ACCESSES and "?." in self.syntax.source(node)
