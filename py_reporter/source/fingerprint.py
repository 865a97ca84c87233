"""The fingerprint on a `testFile` line, for results without inputs. It goes by lines, so `convert` need not parse."""

import re
import struct
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import repeat
from zlib import crc32

from py_reporter.source.markup import SCRIPT_SUFFIXES
lazy from py_reporter.source.inert import without_last_tests
lazy from py_reporter.source.outline import is_directive
lazy from py_reporter.source.syntax import Syntax, descendants

_HASH_BYTES = 3
_PADDING = b" \t\r,;"  # A list's last row gains a comma when another is added.
# Few commands need the patterns, so they are compiled on first use.
_IMPORT = (
    r"""^[ \t]*(?:import\s(?P<names>(?:[\w$\s{},*]|//.*\n)+?)from\s*(?P<module>["'].*?["'])"""
    r"""|(?:const|let|var)\s*(?P<bound>\{[\w$\s,:]*\})\s*=\s*require\((?P<required>["'].*?["'])\));?"""
)


def _one_name_a_line(found: re.Match[str]) -> str:
    listed = re.sub(r"//.*", "", found["names"] or found["bound"])
    names = sorted(filter(None, (" ".join(name.split()) for name in re.split("[{},]", listed))))
    return "".join(f"// {name}\n" for name in names) + f"import {found['module'] or found['required']};"


def _without_import_lists(text: str) -> str:
    """A new test often needs one more name from a module. So that this only adds a line, each gets its own."""
    return re.sub(_IMPORT, _one_name_a_line, text.removeprefix("\ufeff"), flags=re.MULTILINE)


def _line_hashes(text: str) -> bytes:
    hashes = list(map(crc32, filter(None, map(bytes.strip, text.encode().split(b"\n"), repeat(_PADDING)))))
    packed = bytearray(struct.pack(f"<{len(hashes)}I", *hashes))
    del packed[_HASH_BYTES::4]
    return bytes(packed)


def fingerprint(text: str) -> bytes:
    return _line_hashes(_without_import_lists(text))


def only_gained(old_fingerprint: bytes, file: str, text: str, is_inert: Callable[[str], bool]) -> bool:
    """Whether `text` is the fingerprinted file, but for comments, tests after the old ones, and their imports.

    `is_inert` says whether to load a module, by the name under which the file imports it, changes nothing.
    """
    if fingerprint(text) == old_fingerprint:
        return True
    if not file.endswith(SCRIPT_SUFFIXES):
        return False
    old = _split(old_fingerprint)
    for shorter in without_last_tests(file, text):
        listed = _without_import_lists(shorter())
        new = _split(_line_hashes(listed))
        if len(new) < len(old):
            return False
        if set(old) <= set(new) and _fits(old, new, _optional_lines(file, listed, is_inert)):
            return True
    return False


def _split(hashes: bytes) -> list[bytes]:
    return [hashes[at : at + _HASH_BYTES] for at in range(0, len(hashes), _HASH_BYTES)]


def _fits(old: list[bytes], new: list[bytes], optional: Mapping[int, int]) -> bool:
    """Whether the new lines are the old ones. `optional` has the start and the end of each run that may be skipped."""
    places: dict[bytes, int] = defaultdict(int)
    for index, line in enumerate(old):
        places[line] |= 1 << index
    # Bit j of matched[i] says that the first i new lines can account for the first j old ones.
    matched = [1] + [0] * len(new)
    for index, line in enumerate(new):
        matched[index + 1] |= (matched[index] & places[line]) << 1
        if index in optional:
            matched[optional[index]] |= matched[index]
    return bool(matched[-1] >> len(old))


def _optional_lines(file: str, text: str, is_inert: Callable[[str], bool]) -> dict[int, int]:
    """Among the non-blank lines, the start and the end of each comment or import that no old test can notice."""
    lines = text.split("\n")
    filled = [row for row, line in enumerate(lines) if line.encode().strip(_PADDING)]
    index_of = {row: index for index, row in enumerate(filled)}
    syntax = Syntax.of_file(file, text)
    nodes = list(descendants(syntax.root))
    names_in_use = {syntax.source(node) for node in nodes if node.type.endswith("identifier")}
    optional = {}
    for node in nodes:
        if node.type == "comment":
            # An imported name stands as a comment, and could take the place of a global that the old tests use.
            imported = re.fullmatch(r"// (?:type |\S+ as |\S+: )?([\w$]+)", syntax.source(node))
            is_free = not is_directive(syntax.source(node)) and not (imported and imported[1] in names_in_use)
        else:
            is_free = node.type == "import_statement" and is_inert(syntax.field(node, "source")[1:-1])
        (first, column), (last, end_column) = node.start_point, node.end_point
        if is_free and not (lines[first][:column] + lines[last][end_column:]).strip() and last in index_of:
            optional[index_of[first]] = index_of[last] + 1
    return optional
