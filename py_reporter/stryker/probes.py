"""Code added to the sandbox's sources, to learn which tests reach a mutant and that it was really loaded."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from tree_sitter import Node

from py_reporter.source.markup import MARKUP_SUFFIXES, script_spans
from py_reporter.source.syntax import Syntax, lineage

LOADED = -1
_CALL = "__mutantReached"
# A function declaration is hoisted, so it can stand last and move no line. Both runners keep the
# name of the running test in the state of their `expect`. It keeps its own hold on `fs`, which tests spy on.
_DEFINITION = """
;function CALL(site) {
  var root = globalThis, vitest = root[Symbol.for("expect-global")], jest = root[Symbol.for("$$jest-matchers-object")];
  var state = (vitest ? vitest.getState() : jest && jest.state) || {};
  var seen = CALL.seen || (CALL.seen = {});
  if (seen[site] === String(state.currentTestName)) return;
  seen[site] = String(state.currentTestName);
  var hit = root.JSON.stringify([site, state.testPath, state.currentTestName]);
  var fs = CALL.fs || root.process.getBuiltinModule("fs"), log = fs.openSync(LOG, "a");
  fs.writevSync(log, [root.process.getBuiltinModule("buffer").Buffer.from(hit + "\\n")]);
  fs.closeSync(log);
}
CALL.fs = (function (fs) {
  return { openSync: fs.openSync, writevSync: fs.writevSync, closeSync: fs.closeSync };
})(globalThis.process.getBuiltinModule("fs"));
""".replace("CALL", _CALL)
_CHAINS = ("member_expression", "subscript_expression", "call_expression", "non_null_expression", "new_expression")


def _with_definition(file: str, text: str, at: int, log: Path, last_statement: str = "") -> list[tuple[int, int, str]]:
    ends = [end for start, end in script_spans(text) if start <= at <= end] if file.endswith(MARKUP_SUFFIXES) else []
    code = _DEFINITION.replace("LOG", json.dumps(str(log))) + last_statement
    return [(ends[0] if ends else len(text), len(text), code)]


def _inserted(text: str, insertions: list[tuple[int, int, str]]) -> str:
    pieces, done = [], 0
    for offset, _, code in sorted(insertions):
        pieces += [text[done:offset], code]
        done = offset
    return "".join(pieces) + text[done:]


def with_load_probe(file: str, text: str, at: int, log: Path) -> str:
    """The text, made to report that it was loaded. `at` is an offset in the script that matters."""
    return _inserted(text, _with_definition(file, text, at, log, f"{_CALL}({LOADED});\n"))


def _whole_expression(node: Node) -> Node:
    """Parentheses inside a chain of accesses would change `this` or end an optional chain."""
    for outer in lineage(node.parent):
        if not (outer.type in _CHAINS and outer.start_byte == node.start_byte) and not (
            outer.type == "unary_expression" and outer.children[0].type == "delete"
        ):
            break
        node = outer
    return node


def probe_for(syntax: Syntax, site: int, start: int, end: int) -> list[tuple[int, int, str]] | None:
    """What to insert, and where, to report each time a range runs. None where the grammar finds no node."""
    node, call = syntax.node_at(start, end), f"{_CALL}({site})"
    if node is None or any(outer.type == "ERROR" for outer in lineage(node)):
        return None
    if node.type == "statement_block":
        return [(start + 1, -len(syntax.text) - 1, f"{call};")]
    if node.type in ("switch_case", "switch_default"):
        colon = next(child for child in node.children if child.type == ":")
        return [(colon.end_byte, -len(syntax.text) - 1, f"{call};")]
    if node.type.endswith("_statement"):
        opening, closing = f"{{{call};", "}"
    else:
        node = _whole_expression(node)
        opening, closing = (f"({call},", ")") if not _starts_statement(node) else (f"{call},", "")
    size = node.end_byte - node.start_byte
    # At one offset, what closes comes before what opens; the innermost closes first and opens last.
    return [(node.start_byte, -size, opening), (node.end_byte, -2 * len(syntax.text) - 2 + size, closing)]


def _starts_statement(node: Node) -> bool:
    """There a parenthesis could continue the line above, and a comma needs none."""
    return any(o.type == "expression_statement" and o.start_byte == node.start_byte for o in lineage(node))


def with_reach_probes(file: str, text: str, probes: Mapping[int, list[tuple[int, int, str]]], log: Path) -> str:
    insertions = [insertion for probe in probes.values() for insertion in probe]
    definitions = {each for probe in probes.values() for each in _with_definition(file, text, probe[0][0], log)}
    return _inserted(text, [*insertions, *definitions])


def read_hits(log: Path) -> list[tuple[int, str | None, str | None]]:
    """The site, test file and test name of each report since the last call."""
    lines = log.read_bytes().split(b"\n")[:-1] if log.exists() else []
    log.unlink(missing_ok=True)
    return [(site, file, name) for site, file, name in map(json.loads, lines)]


def without_type_checks(file: str, data: bytes) -> bytes:
    """As Stryker does: under ts-jest a mutant's type error would otherwise fail the test file."""
    if not file.endswith((".ts", ".tsx", ".mts", ".cts")) or file.endswith(".d.ts"):
        return data
    # Jest reads its pragmas only from a comment that comes first.
    opening = re.match(rb"(?:\xef\xbb\xbf)?(?:#!.*\n)?(?:\s*/\*(?s:.*?)\*/)?", data)
    at = opening.end() if opening else 0
    return data[:at] + b"// @ts-nocheck\n" + data[at:]
