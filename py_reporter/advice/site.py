"""A mutant's code as a syntax node: in its file if we have that, or else parsed alone."""

from collections.abc import Callable

from msgspec import Struct
from tree_sitter import Node

from py_reporter.report.lines import MutantLine
from py_reporter.source.syntax import FUNCTIONS, Syntax, parts, with_ancestors
from py_reporter.system.text import one_line

JUMPS = ("return_statement", "throw_statement", "break_statement", "continue_statement")
_QUOTED_WIDTH = 36
_FUNCTION_BODIES = ("statement_block", "arrow_function", "class_body")


class Site(Struct):
    """A mutant's code in a syntax tree."""

    syntax: Syntax
    node: Node
    replacement: str
    in_file: bool  # Only then does the node have its real surroundings.
    is_run: bool = False  # Whether tests are known to get here.
    runs: Callable[[Node], bool] = lambda _: False  # The same of other code in its file.

    @classmethod
    def of(cls, mutant: MutantLine, placed: tuple[Syntax, tuple[int, int]] | None) -> Site | None:
        replacement = mutant.replacement or ""
        if placed and (node := placed[0].node_at(*placed[1])):
            return cls(placed[0], node, replacement, True)
        wrappers = {"BlockStatement": ("async function* f()", ""), "ConditionalExpression": ("switch(0){", "}")}
        opening, closing = wrappers.get(mutant.mutator_name, ("", ""))
        for before, after in ((opening, closing), ("(", "\n)"), ("", "")):
            for grammar in ("typescript", "tsx"):
                alone = Syntax(before + mutant.original + after, grammar)
                node = alone.node_at(len(before), len(before) + len(mutant.original))
                if node and not alone.root.has_error:
                    return cls(alone, node, replacement, False)
        return None

    def quote(self, node: Node | None) -> str:
        while node and bare(node).type == "as_expression":
            node = parts(bare(node))[0]
        text = one_line(self.syntax.source(node and bare(node)), 10 * _QUOTED_WIDTH)
        if node and len(text) > _QUOTED_WIDTH and bare(node).type == "member_expression":
            return "…" + text[text.find(".", -_QUOTED_WIDTH) :]  # The end of a path says the most.
        return one_line(text, _QUOTED_WIDTH)

    def child(self, field: str, of: Node | None = None) -> Node | None:
        return (of or self.node).child_by_field_name(field)

    def part(self, field: str, of: Node | None = None) -> str:
        return self.quote(self.child(field, of))

    def operator(self, of: Node | None = None) -> str:
        return self.syntax.field(of or self.node, "operator")

    @property
    def new_operator(self) -> str:
        syntax, node = Syntax.of_expression(self.replacement, self.syntax.grammar)
        return syntax.field(node, "operator") if node else ""

    def holders(self) -> list[Node]:
        """What holds the node, innermost first, as far as its statement. Parentheses are left out."""
        found = []
        for outer in with_ancestors(self.node.parent) if self.in_file else ():
            if outer.type != "parenthesized_expression":
                found.append(outer)
            if outer.type in _FUNCTION_BODIES or outer.type.endswith(("_statement", "_declaration")):
                break
        return found

    def is_in(self, field: str, holder: Node) -> bool:
        child = holder.child_by_field_name(field)
        return child is not None and starts_in(child, self.node)


def statements_in(body: Node) -> list[Node]:
    return parts(body) if body.type == "statement_block" else [body] * (body.type != "comment")


def statements_after(statement: Node) -> list[Node]:
    """In its own block."""
    block = statement.parent
    siblings = parts(block) if block and block.type == "statement_block" else []
    return [each for each in siblings if each.start_byte > statement.start_byte]


def bare(node: Node) -> Node:
    while node.type == "parenthesized_expression" and parts(node):
        node = parts(node)[0]
    return node


def leaves(branch: Node | None) -> bool:
    """Whether a branch skips the code below it."""
    return branch is not None and any(each.type in JUMPS for each in statements_in(branch))


def function_around(node: Node | None) -> Node | None:
    """The nearest one, which may be the node itself."""
    return next((outer for outer in with_ancestors(node) if outer.type in FUNCTIONS), None)


def starts_in(outer: Node, node: Node) -> bool:
    return outer.start_byte <= node.start_byte < outer.end_byte
