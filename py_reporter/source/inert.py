"""Code that is known to do nothing when its file loads, but to define things and to register tests."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from py_reporter.source.syntax import FUNCTIONS, Syntax, descendants, parts

_PLAIN = {"string", "number", "true", "false", "null", "undefined", "regex", "identifier", "property_identifier"}
_PLAIN |= {"shorthand_property_identifier", "string_fragment", "escape_sequence", *FUNCTIONS}
_OF_PLAIN_PARTS = {"array", "object", "pair", "template_string", "template_substitution", "parenthesized_expression"}
_OF_PLAIN_PARTS |= {"arguments", "binary_expression"}
_ONLY_DEFINES = {"interface_declaration", "type_alias_declaration", "function_signature", "empty_statement", *FUNCTIONS}
_DECLARATIONS = ("lexical_declaration", "variable_declaration", "function_declaration")
_HARMLESS_OPTIONS = re.compile(r"\{(?:\s*(?:timeout|retry):\s*\w+,?)*\s*\}")
_TEST = re.compile(r"(?:it|test)(?:\.(?:skip|todo|fails|failing|each|for))*")
_GROUP = re.compile(r"(?:describe|suite|context)(?:\.(?:skip|todo|each|for))*")
_HOOK = re.compile(r"(?:before|after)(?:Each|All)?")
# Vitest moves these to the top of the file, wherever they stand.
_HOISTED = re.compile(r"\b(?:vi|vitest)\s*\.\s*(?:mock|unmock|hoisted)\b")


def is_plain_value(node: Node) -> bool:
    if node.type in ("as_expression", "satisfies_expression"):
        return is_plain_value(parts(node)[0])
    if node.type == "unary_expression":
        return node.children[0].type in ("-", "+", "!") and is_plain_value(parts(node)[0])
    return node.type in _PLAIN or (node.type in _OF_PLAIN_PARTS and all(map(is_plain_value, parts(node))))


def only_defines(statement: Node) -> bool:
    if statement.type == "export_statement":
        inner = statement.child_by_field_name("declaration") or statement.child_by_field_name("value")
        return inner is None or only_defines(inner) or is_plain_value(inner)
    if statement.type in ("lexical_declaration", "variable_declaration"):
        values = (each.child_by_field_name("value") for each in parts(statement))
        return all(value is None or is_plain_value(value) for value in values)
    if statement.type == "class_declaration":
        members = parts(parts(statement)[-1])
        has_more = any(part.type in ("decorator", "class_heritage") for part in parts(statement))
        return not has_more and all(each.type != "decorator" and b"static" not in _first(each) for each in members)
    return statement.type in _ONLY_DEFINES or statement.type == "import_statement"


def _first(member: Node) -> bytes:
    """The modifiers of a class member, unless it is a method."""
    return b"" if member.type == "method_definition" else b" ".join(each.type.encode() for each in member.children)


def imported_modules(syntax: Syntax) -> Iterator[str]:
    """As the top-level `import` and `export … from` statements name them, but for those of types."""
    for statement in parts(syntax.root):
        source = statement.child_by_field_name("source")
        if source and not re.match(r"(?:import|export)\s+type\b", syntax.source(statement)):
            yield syntax.source(source)[1:-1]


class Call:
    """A statement such as `it.each(rows)('name', () => {})`, taken apart."""

    def __init__(self, syntax: Syntax, statement: Node) -> None:
        self._syntax = syntax
        self._statement = statement
        self._lists: list[Node] = []
        node = parts(statement)[0] if statement.type == "expression_statement" else statement
        while node.type == "call_expression":
            self._lists.append(node.child_by_field_name("arguments") or node)
            node = node.child_by_field_name("function") or statement
        self._name = syntax.source(node) if self._lists else ""

    @property
    def group_body(self) -> Node | None:
        """The block of a `describe`."""
        callback = parts(self._lists[0])[-1:] if _GROUP.fullmatch(self._name) else []
        body = callback[0].child_by_field_name("body") if callback else None
        return body if body and body.type == "statement_block" else None

    @property
    def only_adds_tests(self) -> bool:
        if not self._lists or not all(map(is_plain_value, self._lists)):
            return False
        # An object of options could say `only`.
        options = (
            self._syntax.source(each) for each in parts(self._lists[0])[1:] if each.type in ("object", "identifier")
        )
        if not all(map(_HARMLESS_OPTIONS.fullmatch, options)) or _HOISTED.search(self._syntax.source(self._statement)):
            return False
        if body := self.group_body:
            return all(only_defines(each) or Call(self._syntax, each)._stays_in_its_group for each in parts(body))
        return bool(_TEST.fullmatch(self._name))

    @property
    def _stays_in_its_group(self) -> bool:
        return self.only_adds_tests or bool(_HOOK.fullmatch(self._name) and is_plain_value(self._lists[0]))


def without_last_tests(file: str, text: str) -> Iterator[Callable[[], str]]:
    """A test file as it is, then without its last test, then without the one before that, and so on.

    Each text is made only when it is called for.
    """
    syntax = Syntax.of_file(file, text)
    yield lambda: text
    for start, closing in () if syntax.root.has_error else _cuts(syntax, syntax.root):
        yield partial(_cut, syntax, start, closing)


def _cut(syntax: Syntax, start: int, closing: str) -> str:
    return syntax.text[:start] + closing + syntax.text[syntax.root.end_byte :]


def declared_names(syntax: Syntax, block: Node | None = None) -> set[str]:
    """At the top of a test file, and of each of its groups."""
    names = set()
    for statement in parts(block or syntax.root):
        if body := Call(syntax, statement).group_body:
            names |= declared_names(syntax, body)
        declared = (each.child_by_field_name("name") for each in (statement, *parts(statement)))
        names |= {syntax.source(node) for name in declared if name for node in descendants(name)}
    return names


def _cuts(syntax: Syntax, block: Node) -> Iterator[tuple[int, str]]:
    """From the end backwards, the offsets after which stand only tests, each with what then closes the block."""
    statements = parts(block)
    closing = syntax.text[statements[-1].end_byte : block.end_byte] if statements else ""
    for statement in reversed(statements):
        call = Call(syntax, statement)
        if body := call.group_body:
            rest_of_call = syntax.text[body.end_byte : statement.end_byte]
            yield from ((start, inner + rest_of_call + closing) for start, inner in _cuts(syntax, body))
        if statement.type == "empty_statement":
            continue
        if not (call.only_adds_tests or (statement.type in _DECLARATIONS and only_defines(statement))):
            return
        yield statement.start_byte, closing
