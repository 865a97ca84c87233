"""A test file, or its snapshots, hashed so as to tell later that it has only gained tests at its end."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from tree_sitter import Node

from py_reporter.source.inert import declared_names, without_last_tests
from py_reporter.source.outline import Outline
from py_reporter.source.syntax import Syntax, descendants, parts

_BYTES = 3
_REQUIRE = re.compile(r"""require\(\s*["']([^"']*)["']\s*\)""")


class _Import(NamedTuple):
    """The loading of a module, or one name that is taken from it."""

    digest: bytes
    module: str
    name: str | None  # As the file calls it.


def _digest(*words: object) -> bytes:
    return crc32(repr(words).encode(errors="replace")).to_bytes(4)[:_BYTES]


def _split(digests: bytes) -> list[bytes]:
    return [digests[at : at + _BYTES] for at in range(0, len(digests), _BYTES)]


class TestCode:
    """A test file as its imports, and the rest of its code."""

    def __init__(self, file: str, text: str) -> None:
        self._file = file
        self._imports: list[_Import] = []
        syntax = Syntax.of_file(file, text)
        others = 0  # Where a `require` stands among the other statements matters.
        for statement in () if syntax.root.has_error else parts(syntax.root):
            found = list(_imports_in(syntax, statement, others))
            self._imports += found
            others += not found
            if found:
                text = (
                    text[: statement.start_byte] + ";".ljust(len(syntax.source(statement))) + text[statement.end_byte :]
                )
        self._rest = text

    @property
    def hash(self) -> str:
        return Outline(self._file, self._rest).code_hash

    @property
    def fingerprint(self) -> bytes:
        """How many tests could be cut off its end, and then its imports."""
        return self._last_tests().to_bytes(_BYTES) + b"".join(each.digest for each in self._imports)

    def _last_tests(self) -> int:
        return sum(1 for _ in without_last_tests(self._file, self._rest))

    def has_only_gained(self, old_hash: str, old_fingerprint: bytes, is_inert: Callable[[str], bool]) -> bool:
        """`is_inert` says whether to load a module, by the name under which the file imports it, changes nothing."""
        gained = self._last_tests() - int.from_bytes(old_fingerprint[:_BYTES])
        old_part = next(islice(without_last_tests(self._file, self._rest), gained, None), None) if gained >= 0 else None
        if old_part is None or Outline(self._file, old_part()).code_hash != old_hash:
            return False
        old, syntax = _split(old_fingerprint[_BYTES:]), Syntax.of_file(self._file, old_part())
        kept = [each for each in self._imports if each.digest in old]
        new = [each for each in self._imports if each.digest not in old]
        loads = [each.digest for each in kept if each.name is None]
        if {each.digest for each in kept} != set(old) or loads != [each for each in old if each in loads]:
            return False
        # A new name could take the place of a global that the old tests use.
        names = {each.name for each in new} | (
            declared_names(Syntax.of_file(self._file, self._rest)) - declared_names(syntax)
        )
        in_use = {
            syntax.source(node)
            for node in descendants(syntax.root)
            if node.type.endswith("identifier") and node.type != "property_identifier"
        }
        loaded = {each.module for each in kept}
        return not names & in_use and all(each.module in loaded or is_inert(each.module) for each in new)


def _imports_in(syntax: Syntax, statement: Node, place: int) -> Iterator[_Import]:
    if statement.type == "import_statement" and statement.child_by_field_name("source"):
        module, place, bound = syntax.field(statement, "source")[1:-1], 0, parts(statement)[0]
    elif statement.type.endswith(("lexical_declaration", "variable_declaration")) and len(parts(statement)) == 1:
        required = _REQUIRE.fullmatch(syntax.field(parts(statement)[0], "value"))
        if required is None:
            return
        module, bound = required[1], parts(parts(statement)[0])[0]
    else:
        return
    yield _Import(_digest(module, place), module, None)
    for node in descendants(bound):
        holder = node.parent or node
        is_original_name = holder.type == "import_specifier" and node != parts(holder)[-1]
        if node.type in ("identifier", "shorthand_property_identifier_pattern") and not is_original_name:
            how = holder if holder.type in ("import_specifier", "pair_pattern", "object_assignment_pattern") else node
            yield _Import(_digest(module, holder.type, syntax.source(how).split()), module, syntax.source(node))


def snapshot_fingerprint(text: str) -> bytes:
    entries = re.split(r"^(?=exports\[`)", text.replace("\r\n", "\n"), flags=re.MULTILINE)[1:]
    return b"".join(_digest(entry.rstrip("\n")) for entry in entries)


def has_all_snapshots(old_fingerprint: bytes, text: str) -> bool:
    return set(_split(old_fingerprint)) <= set(_split(snapshot_fingerprint(text)))
