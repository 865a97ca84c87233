"""What a caller can see, and so what a test may be asked to assert."""

import re
from functools import lru_cache

from tree_sitter import Node

from py_reporter.advice.site import Site, bare, function_around
from py_reporter.source.symbols import enclosing_symbols
from py_reporter.source.syntax import FUNCTIONS, descendants, parts, with_ancestors

# No test can watch what these are given.
_BUILT_IN = re.compile(
    r"\.(?:at|concat|endsWith|every|filter|find|findIndex|flatMap|for|forEach|has|includes|indexOf|join|lastIndexOf|map"
    r"|match|padEnd|padStart|reduce|replace|replaceAll|slice|some|sort|splice|split|startsWith|substring|test)$"
    r"|^(?:Array|JSON|Map|Math|Number|Object|RegExp|Set|String)\b"
)


@lru_cache(maxsize=256)
def _has(text: str, pattern: str) -> bool:
    """Neighbouring mutants ask the same of their whole file."""
    return bool(re.search(pattern, text))


def is_named_as_private(member: str) -> bool:
    return member.startswith(("_", "#", "Symbol(")) or member.endswith("_")


def is_private(site: Site, member: str) -> bool:
    declared = rf"\b(?:private|protected)\s+(?:(?:static|readonly|async|override|get|set)\s+)*{re.escape(member)}\b"
    return is_named_as_private(member) or _has(site.syntax.text, declared)


def _is_exported(site: Site, name: str) -> bool:
    word = rf"(?<![\w$]){re.escape(name)}(?![\w$])"
    declared = r"export\s+(?:default\s+)?(?:(?:async|const|let|var|function\*?|class)\s+)*"
    listed = r"(?:export|module\.exports\s*=)\s*\{[^}]*|exports(?:\.\w+)?\s*=\s*"
    return _has(site.syntax.text, rf"(?:{declared}|{listed}){word}")


def _is_declared(site: Site, name: str) -> bool:
    declaration = rf"\b(?:const|let|var|function\*?)\s+(?:[{{\[][^=;]*?)?(?<![\w$]){re.escape(name)}(?![\w$])"
    return _has(site.syntax.text, declaration)


def can_see(site: Site, target: Node) -> bool:
    """Of a name that is given a value."""
    node = target = bare(target)
    while inner := site.child("object", node):
        if is_private(site, site.syntax.field(node, "property") or "[]"):
            return False
        node = bare(inner)
    name = site.syntax.source(node)
    if node.type.endswith("property_identifier"):
        return not is_private(site, name)
    if node.type != "identifier":
        return node.type == "this"
    if node == target:
        return _is_exported(site, name)
    return _is_exported(site, name) or not _is_declared(site, name)  # Else it is part of an argument, or global.


def can_watch(site: Site, callee: Node) -> bool:
    """Whether a test can see what a function is called with, as it can of a mock."""
    name = site.syntax.source(callee)
    if callee.type == "identifier" and _is_declared(site, name):
        return False
    is_own_method = site.syntax.field(callee, "object") == "this"
    return not (_BUILT_IN.search(name) or (is_own_method and is_private(site, site.syntax.field(callee, "property"))))


def can_see_result(site: Site) -> bool:
    """Whether a caller gets what the function around the mutant returns."""
    function = function_around(site.node.parent)
    if function is None or function.parent is None or not site.in_file:
        return True
    if function.type == "method_definition":
        return not is_private(site, site.syntax.field(function, "name"))
    if function.parent.type == "arguments":
        return False
    named = function.parent if function.parent.type == "variable_declarator" else function
    name = site.syntax.field(named, "name")
    return not name or "export" not in site.syntax.text or _is_exported(site, name)


def can_call(site: Site) -> bool:
    """Whether a test can call the function right around the mutant, without going through another."""
    function = function_around(site.node.parent)
    symbol = function and next(enclosing_symbols(site.syntax, function.start_byte, function.end_byte), None)
    if not (function and symbol and symbol.node == function):
        return False
    holder, *members = symbol.name.split(".")
    is_nested = any(node.type in FUNCTIONS for node in with_ancestors(function.parent))
    return not is_nested and _is_exported(site, holder) and not any(is_private(site, each) for each in members)


def is_callback(site: Site, function: str) -> bool:
    """Whether a function of the mutant's file is handed to other code, which gets its result in place of a test."""
    if not function:
        nearest = function_around(site.node)
        return nearest is not None and nearest.parent is not None and nearest.parent.type == "arguments"
    outer, _, name = function.rpartition(".")
    arguments = (part for node in descendants(site.syntax.root) if node.type == "arguments" for part in parts(node))
    given = {site.syntax.source(each) for each in arguments if each.type == "identifier"}
    is_inner_function = bool(outer) and _is_declared(site, name) and name in given
    # As the handler of a proxy.
    is_in_private_object = outer in given and _has(site.syntax.text, rf"\bconst {re.escape(outer)}\b[^=\n]*= \{{")
    return is_inner_function or (is_in_private_object and not _is_exported(site, outer))
