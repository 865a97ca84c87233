"""A source file with all its selected mutants in it, each behind a switch.

The mutated side of a switch is the mutant's own patch, so it is the program that the patch gives.
"""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from py_reporter.engine.direct import watches
from py_reporter.engine.direct.loops import counters
from py_reporter.engine.direct.wraps import Layer, Wrap, first_in_body, with_wraps
from py_reporter.model import Mutant
from py_reporter.source.edits import Edit, MutatedFile
from py_reporter.source.markup import MARKUP_SUFFIXES, TYPESCRIPT_SUFFIXES, script_spans
from py_reporter.source.splice import BRACKET_FOLLOWS
from py_reporter.source.syntax import FUNCTIONS, Syntax, parts, with_ancestors

_CHAINS = ("member_expression", "subscript_expression", "call_expression", "non_null_expression", "new_expression")
_OTHER_EXPRESSIONS = {
    "array",
    "arrow_function",
    "false",
    "identifier",
    "this",
    "undefined",
    "null",
    "number",
    "object",
    "regex",
    "string",
    "template_string",
    "true",
}
_NAME_FIELDS = {
    "variable_declarator": "name",
    "pair": "key",
    "assignment_expression": "left",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "required_parameter": "pattern",
    "public_field_definition": "name",
    "field_definition": "property",
}
_AROUND_A_VALUE = ("parenthesized_expression", "as_expression", "satisfies_expression")
# Compilers read the arguments of these, and would misread a switch.
_MACRO = re.compile(r"define(?:Props|Emits|Model|Options|Slots|Page\w*)")
_DEFAULTS_MACRO = "withDefaults"  # It reads the names in its object, but leaves their values alone.
_TYPE_ARGUMENTS_END = re.compile(r"(?<!=)>\s*\Z")
_CONTINUATION = re.compile(r"\s*(?:\?\.|[.(\[`!])")
# A declaration is hoisted, so it can stand last. It spares each call the look-up of a global, which is slow in Jest.
_LOCAL_FUNCTIONS = f"""
;function __isMutant(site) {{ return (__isMutant = globalThis.__mutant)(site); }}
function __askOnce(site) {{ const isOn = globalThis.__mutant(site); __askOnce = () => isOn; return isOn; }}
{counters.LOCAL_FUNCTIONS}{watches.LOCAL_FUNCTIONS}"""


class Weight(IntEnum):
    """How much of our own code is in the sources. It can make hot code 40 times slower."""

    BARE = 0  # One switch, which is looked at once after its module loads.
    LEAN = 1  # One switch, and the counters of loops.
    FULL = 2  # The switches of all mutants, the counters and the watches.


class Instrumented(NamedTuple):
    """The new text of a file, and the sites that it has no switch for."""

    text: str
    unplaced: list[int]
    watches: dict[int, int]  # By site, the watch of a mutant that is an expression.


def instrumented(
    file: MutatedFile,
    mutants: Mapping[int, Mutant],
    load_site: int,
    marks: Iterable[Wrap] = (),
    weight: Weight = Weight.FULL,
) -> Instrumented:
    """`mutants` are by their site: the number that switches them on. `load_site` is reached once the file loads."""
    placer = _Placer(file, weight)
    wraps, unplaced = [*marks, *placer.loop_counters(load_site), *placer.around_calls()], []
    for site, mutant in mutants.items():
        if wrap := placer.switch_for(site, mutant):
            wraps.append(wrap)
        else:
            unplaced.append(site)
    return Instrumented(
        with_wraps(
            file.source.text, [*wraps, *placer.watches.wraps, *sorted(placer.separators), *placer.ending(load_site)]
        ),
        unplaced,
        placer.watched,
    )


class _Placer:
    """The chooser of the wraps for one file."""

    def __init__(self, file: MutatedFile, weight: Weight) -> None:
        self._file = file
        self._text = file.source.text
        self._syntax = Syntax.of_file(file.source.file, self._text)
        self.separators: set[Wrap] = set()  # They keep a switch apart from the statements beside it.
        self._is_markup = file.source.file.endswith(MARKUP_SUFFIXES)
        self._weight = weight
        # A component's compiler may misread the watches.
        self._is_observable = weight is Weight.FULL and not self._is_markup
        self.watches = watches.Watches(self._syntax)
        self.watched: dict[int, int] = {}
        self._is_on = "globalThis.__mutant" if self._is_markup else "__isMutant"

    def ending(self, load_site: int) -> list[Wrap]:
        if not self._is_markup:
            return [Wrap(len(self._text), len(self._text), f"{_LOCAL_FUNCTIONS}\n{self._is_on}({load_site});\n")]
        ends = [end for start, end in script_spans(self._text) if self._text[start:end].strip()]
        return [Wrap(end, end, f"\n;{self._is_on}({load_site});\n") for end in ends[:1]]

    def loop_counters(self, load_site: int) -> Iterable[Wrap]:
        return counters.loop_wraps(self._syntax, load_site, self._is_markup) if self._weight > Weight.BARE else ()

    def around_calls(self) -> Iterable[Wrap]:
        return self.watches.around_calls() if self._is_observable else ()

    def switch_for(self, site: int, mutant: Mutant) -> Wrap | None:
        """None where no switch is known to leave the rest of the code as it is."""
        edit = self._file.edit(mutant)
        if edit is None:
            return None
        ask = "__askOnce" if self._weight is Weight.BARE and not self._is_markup else self._is_on
        is_on = f"{ask}({site})"
        code = self._syntax.node_at(edit.start, edit.end)
        if mutant.mutator == "BlockStatement" and edit.text == "{}" and self._text[edit.start] == "{":
            return self._block(is_on, edit, code)
        if code is None or any(outer.type == "ERROR" for outer in with_ancestors(code)):
            return self._without_tree(is_on, edit, mutant)
        if code.type in ("switch_case", "switch_default"):
            return self._case(is_on, edit, code)
        if edit.text.strip() == ";" and code.parent and code.parent.type == "expression_statement":
            code = code.parent  # Without its semicolon, a statement spans no more than its expression.
        if code.type.endswith("_statement"):
            return self._statement(is_on, edit, code)
        wrap = self._expression(is_on, edit, code)
        switched = wrap and self._syntax.node_at(wrap.start, wrap.end)
        if switched and self._is_observable and switched.type != "arrow_function":
            self.watched[site] = self.watches.of_expression(site, switched)
        return wrap

    def _block(self, is_on: str, edit: Edit, block: Node | None) -> Wrap:
        if block is None or block.parent is None or block.parent.type not in FUNCTIONS:
            return Wrap(edit.start + 1, edit.end - 1, f"if(!{is_on}){{", "}")
        # An early return leaves the body's declarations, and a call of `super`, at its top level.
        return first_in_body(block, f"if({is_on})return {self.watches.early_endings.get(block.start_byte, '')}")

    def _case(self, is_on: str, edit: Edit, case: Node) -> Wrap | None:
        colon = next(child for child in case.children if child.type == ":")
        return Wrap(colon.end_byte, edit.end, f"if(!{is_on}){{", "\n}") if edit.text.rstrip().endswith(":") else None

    def _statement(self, is_on: str, edit: Edit, statement: Node) -> Wrap:
        while (
            statement.parent
            and statement.parent.type == "labeled_statement"
            and statement.type != "expression_statement"
        ):
            statement = statement.parent  # `continue` needs its label right on the loop.
        return Wrap(
            statement.start_byte,
            statement.end_byte,
            f"{{if({is_on}){{{self._patched(edit, statement)}\n}}else{{",
            "\n}}",
            Layer.STATEMENT,
        )

    def _expression(self, is_on: str, edit: Edit, code: Node) -> Wrap | None:
        if not self._is_plain_value(code):
            return None
        # A semicolon that the patch needs beside it is out of place inside the switch.
        edit = edit._replace(text=edit.text.removeprefix(";").removesuffix(";"))
        if code.type == "template_string" and _TYPE_ARGUMENTS_END.search(
            self._text[max(0, edit.start - 80) : edit.start]
        ):
            # The grammar reads "tag<T>`text`" as two comparisons, which span the right code if T is simple.
            tag = code.prev_named_sibling
            if not (
                code.parent and tag and tag.type == "binary_expression" and self._syntax.field(tag, "operator") == "<"
            ):
                return None
            code = code.parent
        whole = self._whole_chain(code)
        opening, closing = f"({is_on}?({self._patched(edit, whole)}):", ")"
        if whole.type == "arrow_function" and (name := self._inferred_name(whole)):
            opening, closing = f"({is_on}?{{{name}:({edit.text})}}:{{{name}:", f"}})[{name}]"
        self._separate(whole)
        return Wrap(whole.start_byte, whole.end_byte, opening, closing, Layer.EXPRESSION)

    def _separate(self, code: Node) -> None:
        """Without semicolons, a parenthesis continues the line above it, and the line below can continue it."""
        for outer in takewhile(lambda outer: outer.start_byte == code.start_byte, with_ancestors(code)):
            if outer.type == "expression_statement":
                self.separators.add(
                    Wrap(code.start_byte, parts(outer)[0].end_byte, "void 0,", "", Layer.STATEMENT_START)
                )
        if self._text.endswith(("++", "--"), 0, code.end_byte) and BRACKET_FOLLOWS.match(self._text, code.end_byte):
            self.separators.add(Wrap(code.end_byte, code.end_byte, ";"))

    def _is_plain_value(self, code: Node) -> bool:
        holder = code.parent or code
        if not code.type.endswith("expression") and code.type not in _OTHER_EXPRESSIONS:
            return False
        if code in (holder.child_by_field_name("key"), holder.child_by_field_name("name")):
            return False
        if holder.type.endswith("assignment_expression") and code == holder.child_by_field_name("left"):
            return False
        return not (self._is_markup and self._is_read_by_macro(code))

    def _is_read_by_macro(self, code: Node) -> bool:
        is_in_value = False
        for outer in with_ancestors(code):
            is_in_value |= outer.type == "pair"
            function = self._syntax.field(outer, "function") if outer.type == "call_expression" else ""
            if _MACRO.fullmatch(function) or (function == _DEFAULTS_MACRO and not is_in_value):
                return True
        return False

    def _whole_chain(self, code: Node) -> Node:
        """Parentheses inside a chain of accesses would end an optional chain, change `this`, or untag a template."""
        holder = code.parent or code
        if code.type == "template_string" and holder.type == "call_expression":
            code = holder
        elif "?." not in self._syntax.source(code) and code.type not in ("member_expression", "subscript_expression"):
            return code
        for outer in with_ancestors(code.parent):
            continues = outer.type in _CHAINS and outer.start_byte == code.start_byte
            if not continues and not (outer.type == "unary_expression" and outer.children[0].type == "delete"):
                break
            code = outer
        return code

    def _inferred_name(self, function: Node) -> str | None:
        """As a string literal. A function takes its name from what it is assigned to, but not through a switch."""
        holder = next(outer for outer in with_ancestors(function.parent) if outer.type not in _AROUND_A_VALUE)
        if holder.type == "export_statement":
            return '"default"'
        name = holder.child_by_field_name(_NAME_FIELDS.get(holder.type, "none"))
        if name is None or not (name.type.endswith(("identifier", "identifier_pattern")) or name.type == "string"):
            return None
        return self._syntax.source(name) if name.type == "string" else f'"{self._syntax.source(name)}"'

    def _without_tree(self, is_on: str, edit: Edit, mutant: Mutant) -> Wrap | None:
        """In a Svelte template, or where the grammar misreads: an expression that plainly stands by itself."""
        original, before = (
            self._text[edit.start : edit.end],
            self._text[max(0, edit.start - 200) : edit.start].rstrip(" \t"),
        )
        is_expression = Syntax.of_expression(original, self._syntax.grammar)[1] and not original.endswith(";")
        in_chain = ("?." in original and _CONTINUATION.match(self._text, edit.end)) or original.startswith("`")
        may_start_statement = before.endswith("\n") and not before.rstrip().endswith(tuple("{(,=?:&|"))
        if (
            not is_expression
            or in_chain
            or may_start_statement
            or edit.text.strip() in (";", "")
            or mutant.mutator == "ArrowFunction"
        ):
            return None
        return Wrap(edit.start, edit.end, f"({is_on}?({edit.text.strip(';')}):", ")", Layer.EXPRESSION)

    def _patched(self, edit: Edit, around: Node) -> str:
        return self._text[around.start_byte : edit.start] + edit.text + self._text[edit.end : around.end_byte]


def without_type_checks(file: str, data: bytes) -> bytes:
    """As Stryker does: a switch, or a mutant, need not have the type of what it replaces."""
    if not file.endswith(TYPESCRIPT_SUFFIXES) or file.endswith(".d.ts"):
        return data
    # Jest reads its pragmas only from a comment that comes first.
    opening = re.match(rb"(?:\xef\xbb\xbf)?(?:#!.*\n)?(?:\s*/\*(?s:.*?)\*/)?", data)
    at = opening.end() if opening else 0
    return data[:at] + b"// @ts-nocheck\n" + data[at:]
