"""Whether an expression keeps its shape when its text is put in the place of another."""

import re

from tree_sitter import Node

from py_reporter.source.syntax import Syntax, descendants, grammar_of, parts, with_ancestors

SEQUENCE, ASSIGNMENT, LOGICAL, RELATIONAL, POWER, UNARY, MEMBER = 0, 1, 2, 8, 12, 13, 15
_OPERATORS = ("?? ||", "&&", "|", "^", "&", "== != === !==", "< > <= >= in instanceof", "<< >> >>>", "+ -")
_BINARY = {
    operator: level
    for level, operators in enumerate((*_OPERATORS, "* / %", "**"), LOGICAL)
    for operator in operators.split()
}
_LEVELS = {
    "sequence_expression": SEQUENCE,
    "assignment_expression": ASSIGNMENT,
    "augmented_assignment_expression": ASSIGNMENT,
    "arrow_function": ASSIGNMENT,
    "yield_expression": ASSIGNMENT,
    "ternary_expression": ASSIGNMENT,
    "as_expression": RELATIONAL,
    "satisfies_expression": RELATIONAL,
    "unary_expression": UNARY,
    "await_expression": UNARY,
    "type_assertion": UNARY,
    "update_expression": UNARY + 1,
}
_TAKES_ANYTHING = {
    "parenthesized_expression",
    "expression_statement",
    "return_statement",
    "throw_statement",
    "template_substitution",
    "for_statement",
}
_ACCESSES = {"member_expression", "subscript_expression", "call_expression", "non_null_expression"}
_TAKES_A_MEMBER = {"new_expression", "class_heritage", "extends_clause", "decorator"}
_NEVER_CONTINUED = {
    "statement_block",
    "function_declaration",
    "generator_function_declaration",
    "class_declaration",
    "abstract_class_declaration",
    "interface_declaration",
    "enum_declaration",
    "switch_statement",
    "try_statement",
    "import_statement",
    "break_statement",
    "continue_statement",
    "do_statement",
}
_ENDS_IN_A_STATEMENT = {
    "if_statement",
    "else_clause",
    "for_statement",
    "for_in_statement",
    "while_statement",
    "labeled_statement",
    "export_statement",
}


def _operator(node: Node | None) -> str:
    operator = node and node.type == "binary_expression" and node.child_by_field_name("operator")
    return operator.type if operator else ""


def _level(node: Node) -> int:
    return _BINARY.get(_operator(node), _LEVELS.get(node.type, MEMBER))


def _loosest(node: Node) -> Node:
    """The TypeScript grammar reads `a && b as T` as `(a && b) as T`, so the true top can lie down the left side."""
    side = [node]
    while side[-1].type in ("binary_expression", "as_expression", "satisfies_expression"):
        side.append(side[-1].children[0])
    return min(side, key=_level)


def _level_needed(slot: Node, parent: Node) -> int:
    leftmost = slot.start_byte == parent.start_byte
    if operator := _operator(parent):
        if operator == "**":
            return UNARY + 1 if leftmost else POWER
        return _BINARY[operator] + (not leftmost)
    if parent.type in _ACCESSES:
        return MEMBER if leftmost else SEQUENCE
    if parent.type in _TAKES_A_MEMBER:
        return MEMBER
    if parent.type in _TAKES_ANYTHING:
        return SEQUENCE
    if parent.type == "ternary_expression" and leftmost:
        return LOGICAL
    return max(ASSIGNMENT, _LEVELS.get(parent.type, ASSIGNMENT))


def needs_parentheses(syntax: Syntax, start: int, end: int, replacement: str) -> bool:
    slot = syntax.node_at(start, end)
    if slot and slot.type.endswith(("statement", "_block", "_case", "_default", "_declaration")):
        return False
    if _misread_at_start(syntax, start, replacement):
        return True
    _, new = Syntax.of_expression(replacement, syntax.grammar)
    if new is None:
        # An expression that this grammar does not know, unless it plainly is a statement.
        return not replacement.endswith((";", ":")) and replacement != "{}"
    new = _loosest(new)
    if slot is None or slot.parent is None or slot.parent.type == "ERROR":
        # A Svelte template, or syntax that the grammar misreads: parentheses are right anywhere.
        delimited = syntax.text[start - 1] in "{(" and syntax.text[end : end + 1] in "})"
        return replacement[0] == "/" or _level(new) < (ASSIGNMENT if delimited else MEMBER)
    parent = slot.parent
    operators = {_operator(new), _operator(parent)}
    if "??" in operators and operators & {"&&", "||"}:
        return True
    if _operator(new) == "in" and _in_loop_header(slot):
        return True
    if parent.type in _ACCESSES and parent.start_byte == start:
        chain_was_closed = syntax.text[start] == "(" and replacement[0] != "(" and "?." in replacement
        if chain_was_closed or new.type == "number":
            return True
    return _level(new) < _level_needed(slot, parent)


def _in_loop_header(slot: Node) -> bool:
    for node in with_ancestors(slot):
        if node.type in ("parenthesized_expression", "arguments", "statement_block"):
            return False
        if node.parent and node.parent.type == "for_statement":
            return node == node.parent.child_by_field_name("initializer")
    return False


def _starting_at(syntax: Syntax, start: int) -> list[Node]:
    """Every node that begins at an offset, outermost last."""
    nodes = []
    for node in with_ancestors(syntax.node_around(start, start + 1)):
        if node.start_byte != start or node.parent is None:
            break
        nodes.append(node)
    return nodes


def _misread_at_start(syntax: Syntax, start: int, replacement: str) -> bool:
    """`{` opens a block, and `function` a declaration, at the start of some places."""
    opener = re.match(r"\{|(async\s+)?function\b|class\b|let\s*\[", replacement)
    for node in _starting_at(syntax, start) if opener else []:
        place = node.parent.type if node.parent else ""
        if place == "expression_statement" or place == (
            "arrow_function" if replacement[0] == "{" else "export_statement"
        ):
            return True
    return False


def joins_previous_statement(syntax: Syntax, start: int) -> bool:
    """Whether a `(` at this offset would continue a statement that ended without a semicolon."""
    statement = next((n for n in _starting_at(syntax, start) if n.type == "expression_statement"), None)
    if not statement or not statement.parent:
        return False
    if statement.parent.type not in ("program", "statement_block", "switch_case", "switch_default"):
        return False
    previous = statement.prev_sibling
    while previous and previous.type == "comment":
        previous = previous.prev_sibling
    if not previous or not previous.is_named or previous.type == "hash_bang_line":
        return False
    while previous.type in _ENDS_IN_A_STATEMENT and syntax.text[previous.end_byte - 1] != ";":
        previous = parts(previous)[-1]
    return previous.type not in _NEVER_CONTINUED and syntax.text[previous.end_byte - 1] != ";"


def without_outer_comments(file: str, code: str) -> str:
    """Babel prints the comments around a node with it. Left in, they can swallow or split a line."""
    grammar = grammar_of(file, code)
    syntax, expression = Syntax.of_expression(code, grammar)
    if expression:
        return syntax.source(expression)
    tokens = [n for n in descendants(Syntax(code, grammar).root) if not n.children and n.type != "comment"]
    tokens = [token for token in tokens if token.end_byte > token.start_byte]
    return code[tokens[0].start_byte : tokens[-1].end_byte] if tokens else code
