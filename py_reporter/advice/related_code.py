"""The code that calls a mutant's function, and that it calls. There a check is often repeated, or a change undone."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from msgspec.structs import replace
from tree_sitter import Node

from py_reporter.advice.excerpts import LINES_AROUND, SHORT_LINES, Excerpt, excerpt_of, shortened
from py_reporter.advice.site import starts_in
from py_reporter.project.project import Project
from py_reporter.source.symbols import Symbol, enclosing_symbols, symbols
from py_reporter.source.syntax import Syntax, descendants, with_ancestors
from py_reporter.source.text import decode_source
from py_reporter.tracking.imports import with_imported

_USES_SHOWN = 2
_CALLEES_SHOWN = 3
_FILES_SEARCHED = 40
_DECLARATIONS = ("variable_declarator", "function_declaration", "method_definition")


def uses_of(syntax: Syntax, code: Node, shown: Symbol | None) -> list[Excerpt]:
    """The first uses, in its file, of the function or constant around some code. An exported function needs none."""
    around = list(with_ancestors(shown.declaration if shown else code))
    declared = next((node for node in (around if shown else reversed(around)) if node.type in _DECLARATIONS), None)
    is_method = declared is not None and declared.type == "method_definition"
    if declared is None or (shown and not is_method and any(node.type == "export_statement" for node in around)):
        return []
    name, kind = syntax.field(declared, "name"), "property_identifier" if is_method else "identifier"
    named = (node for node in descendants(syntax.root) if node.type.endswith(kind) and syntax.source(node) == name)
    uses = (
        node
        for node in named
        if not starts_in(declared, node) and node.parent and node.parent.type not in _DECLARATIONS[1:]
    )
    uses = (node for node in uses if is_method or not _is_a_parameter(syntax, node))
    excerpts = {each.line: each for each in (_around(syntax, use) for use in islice(uses, _USES_SHOWN))}
    return list(excerpts.values())


def _is_a_parameter(syntax: Syntax, name: Node) -> bool:
    lists = (syntax.field(outer, "parameters") or syntax.field(outer, "parameter") for outer in with_ancestors(name))
    return any(re.search(rf"(?:^|[(,]\s*){re.escape(syntax.source(name))}(?![\w$])", each) for each in lists)


def _around(syntax: Syntax, use: Node) -> Excerpt:
    symbol = next(enclosing_symbols(syntax, use.start_byte, use.end_byte), None)
    whole, line = symbol.declaration if symbol else use.parent or use, use.start_point.row + 1
    if line - whole.start_point.row > SHORT_LINES:
        return excerpt_of(syntax.text, line - LINES_AROUND, line + LINES_AROUND)
    return shortened(syntax, whole)


def callees_of(project: Project, file: str, syntax: Syntax, code: Node, shown: Symbol) -> list[Excerpt]:
    """The first of the project's own functions that are called from the statement of some code on."""
    statements = (node for node in with_ancestors(code) if node.type.endswith(("_statement", "_declaration")))
    start = next(statements, shown.node).start_byte
    calls = (node for node in descendants(shown.node) if node.type == "call_expression" and node.start_byte >= start)
    own = [symbol for symbol in symbols(syntax) if not starts_in(shown.node, symbol.node)]

    def found() -> Iterator[Excerpt]:
        for callee in dict.fromkeys(syntax.field(call, "function") for call in calls):
            named = [symbol for symbol in own if _is_called_by(callee, symbol, shown)]
            if len(named) == 1:
                yield shortened(syntax, named[0].declaration)
            elif re.search(rf"\bimport\s[^;'\"]*\b{re.escape(callee)}\b[^;'\"]*['\"]\.", syntax.text):
                yield from islice(_imported(project, file, callee), 1)

    return list(islice(found(), _CALLEES_SHOWN))


def _is_called_by(callee: str, symbol: Symbol, caller: Symbol) -> bool:
    holder, _, name = symbol.name.rpartition(".")
    if callee.startswith("this."):
        return callee == f"this.{name}" and caller.name.startswith(f"{holder}.")
    return callee.endswith(f".{name}") if symbol.node.type == "method_definition" else callee == name


def _imported(project: Project, file: str, name: str) -> Iterator[Excerpt]:
    @cache
    def read(path: str) -> str | None:
        data = project.read(path)
        return None if data is None else decode_source(data)

    for other in islice(with_imported(read, file), _FILES_SEARCHED):
        text = read(other) or ""
        if other != file and re.search(rf"\bexport\s+(?:async\s+)?(?:function\*?|const)\s+{re.escape(name)}\b", text):
            syntax = Syntax.of_file(other, text)
            for symbol in (symbol for symbol in symbols(syntax) if symbol.name == name):
                yield replace(shortened(syntax, symbol.declaration), file=other)
