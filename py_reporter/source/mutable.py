"""Whether Stryker would find a mutant in some lines, told without Node."""

import re
from collections.abc import Callable

from tree_sitter import Node

from py_reporter.source.markup import SCRIPT
from py_reporter.source.syntax import FUNCTIONS, Syntax, descendants, parts

_NEVER_MUTATED = {
    "ambient_declaration",
    "comment",
    "decorator",
    "enum_declaration",
    "import_statement",
    "interface_declaration",
    "literal_type",
    "type_alias_declaration",
    "type_annotation",
    "type_arguments",
    "type_parameters",
}
_ALWAYS_MUTATED = {"true", "false", "for_statement", "array", "update_expression", "optional_chain", "template_string"}
_MUTATED_OPERATORS = set("+ - * / % < <= > >= == != === !== && || ?? += -= *= /= %= &&= ||= ??= ! ~".split())
_MUTATED_METHODS = set(
    "charAt endsWith every filter max min reverse slice some sort startsWith substr substring toLowerCase"
    " toUpperCase trim trimEnd trimStart".split()
)
_STRING_IS_NO_VALUE = ("export_statement", "expression_statement", "jsx_attribute", "method_definition", "module")


def _is_mutated(syntax: Syntax, node: Node) -> bool:
    parent = node.parent or node
    match node.type:
        case "statement_block":
            return bool(parts(node)) and parent.type not in ("internal_module", "module", "class_static_block")
        case "switch_case" | "switch_default":
            return node.child_by_field_name("body") is not None
        case "object":
            return bool(parts(node))
        case "string":
            is_name = node in (parent.child_by_field_name(field) for field in ("key", "name", "property"))
            callee = syntax.field(parent.parent or parent, "function") if parent.type == "arguments" else ""
            return not (is_name or parent.type in _STRING_IS_NO_VALUE or callee in ("require", "import", "Symbol"))
        case "binary_expression" | "unary_expression" | "augmented_assignment_expression":
            return syntax.field(node, "operator") in _MUTATED_OPERATORS
        case "arrow_function":
            return not syntax.field(node, "body").startswith(("{", "undefined"))
        case "member_expression":
            return parent.type == "call_expression" and syntax.field(node, "property") in _MUTATED_METHODS
        case "regex":
            return bool(re.search(r"[\^$+*?\[{]|\\[dswDSW]", syntax.source(node)))
        case "parenthesized_expression":
            return parent.type in ("if_statement", "while_statement", "do_statement")
    return node.type in _ALWAYS_MUTATED


def surely_has_mutant(file: str, text: str, matters: Callable[[int, int], bool]) -> bool:
    """`matters` is given the first and last line of a piece of code."""
    syntax = Syntax.of_file(file, text)
    stack = [syntax.root]
    while stack:
        node = stack.pop()
        if node.type in _NEVER_MUTATED or not matters(node.start_point.row + 1, node.end_point.row + 1):
            continue
        if node.type == "as_expression":  # Of a cast, only the functions are mutated.
            stack += [inner for inner in descendants(node) if inner.type in FUNCTIONS]
        elif _is_mutated(syntax, node):
            return True
        else:
            stack += node.named_children
    return file.endswith(".svelte") and _template_has_mutant(text, matters)


def _template_has_mutant(text: str, matters: Callable[[int, int], bool]) -> bool:
    template = re.sub(SCRIPT + r"|<style\b.*?</style>", lambda found: "\n" * found[0].count("\n"), text)
    expression = re.compile(r"""\{[^{}]*(?:[<>]|[=!]=|&&|\|\||\?[?.]|\s[-+*/%]\s|["'`!])[^{}]*\}""")
    return any(expression.search(line) and matters(n, n) for n, line in enumerate(template.split("\n"), 1))
