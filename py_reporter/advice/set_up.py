"""What a test needs from the rest of its file: mocks, hooks, variables and helpers."""

import re
from collections.abc import Collection

from tree_sitter import Node

from py_reporter.source.syntax import Syntax, descendants, parts, with_ancestors

_WORD = re.compile(r"[\w$]+")
_TESTS = re.compile(r"[xf]?(?:describe|suite|context|it|test)\b(?!\.(?:before|after|extend))")
_TITLED_CHECK = re.compile(
    r"""(?!jest\.|vi\.)[\w$.]+\(\s*["'`].*\bexpect\(|(?:test|it|should|check)[A-Z][\w$.]*\(\s*["'`]""", re.DOTALL
)


def is_import(syntax: Syntax, node: Node) -> bool:
    is_variable = node.type in ("lexical_declaration", "variable_declaration")
    return node.type == "import_statement" or (is_variable and "require(" in syntax.source(node)[:300])


def _declared(syntax: Syntax, statement: Node) -> set[str]:
    declaration = statement.child_by_field_name("declaration") or statement
    named = [declaration, *(each for each in parts(declaration) if each.type == "variable_declarator")]
    return {word for each in named for word in _WORD.findall(syntax.field(each, "name"))}


def _holds_tests(syntax: Syntax, statement: Node, makers: Collection[str] = ()) -> bool:
    """`makers` are the file's own functions that declare tests.

    An imported one is told by a title, with an assertion or a name such as `testParsing`.
    """
    callees = (syntax.field(node, "function") for node in descendants(statement) if node.type == "call_expression")
    is_titled = _TITLED_CHECK.match(syntax.source(statement))
    return bool(is_titled) or any(_TESTS.match(callee) or callee in makers for callee in callees)


def set_up_of(syntax: Syntax, test: Node) -> list[Node]:
    """In the file's order: all that acts around the test, and the declarations that it or any of those use."""
    around = list(with_ancestors(test))
    statements = [
        statement
        for block in around
        if block.type in ("program", "statement_block")
        for statement in parts(block)
        if statement not in around and not (block.type == "program" and is_import(syntax, statement))
    ]
    waiting = {each: _declared(syntax, each) for each in statements if each.type != "expression_statement"}
    makers = {name for each, names in waiting.items() if _holds_tests(syntax, each) for name in names}
    needed = [each for each in statements if each not in waiting and not _holds_tests(syntax, each, makers)]
    unread = [test, *needed]
    while unread:
        words = set(_WORD.findall(syntax.source(unread.pop())))
        for declaration in [each for each, names in waiting.items() if names & words]:
            del waiting[declaration]
            needed.append(declaration)
            unread.append(declaration)
    return sorted(needed, key=lambda node: node.start_byte)
