"""Fingerprints of test files, which tell "only gained tests" from "lost or changed something"."""

import re
import struct
from collections import defaultdict
from zlib import crc32

from py_reporter.source.markup import SCRIPT_SUFFIXES

_HASH_BYTES = 3
_IMPORT = re.compile(
    r"""^[ \t]*(?:import\s(?P<names>[\w$\s{},*]+?)from\s*(?P<module>["'].*?["'])"""
    r"""|(?:const|let|var)\s*(?P<bound>\{[\w$\s,:]*\})\s*=\s*require\((?P<required>["'].*?["'])\));?""",
    re.MULTILINE,
)
_ALIAS = re.compile(r"[\w$]+(?:\s+as\s+|\s*:\s*)[\w$]+")
# These reach beyond the lines that they add: they switch other tests off, or swap the code under test.
_AFFECTS_OTHER_TESTS = re.compile(r"\.only\b|\bf(?:it|describe)\(|\b(?:vi|jest)\.(?:mock|doMock)\(")
_LEAVES_EARLY = re.compile(r"^(?:if\b.*)?\b(?:return|continue|break)\b|^\w+\.skip\(\)", re.DOTALL)


def _bare_import(found: re.Match[str]) -> str:
    aliases = " ".join(_ALIAS.findall(found["names"] or found["bound"]))
    return f"import {found['module'] or found['required']}; // {aliases}"


def _without_import_lists(text: str) -> str:
    """A new test often needs one more name from a module, which is no change to the old tests."""
    return _IMPORT.sub(_bare_import, text.removeprefix("\ufeff"))


def _line_hashes(text: str) -> bytes:
    hashes = list(map(crc32, filter(None, map(bytes.strip, text.encode().split(b"\n")))))
    packed = bytearray(struct.pack(f"<{len(hashes)}I", *hashes))
    del packed[_HASH_BYTES::4]
    return bytes(packed)


def fingerprint(text: str) -> bytes:
    return _line_hashes(_without_import_lists(text))


def only_gained(old_fingerprint: bytes, file: str, text: str) -> bool:
    """Whether `text` is the fingerprinted file with nothing but whole statements added."""
    text = _without_import_lists(text)
    old, new = _split(old_fingerprint), _split(_line_hashes(text))
    if old == new:
        return True
    places: dict[bytes, int] = defaultdict(int)
    for index, line in enumerate(old):
        places[line] |= 1 << index
    additions = _possible_additions(file, text)
    # Bit j of matched[i] says that the first i new lines can account for the first j old ones.
    matched = [1] + [0] * len(new)
    for index, line in enumerate(new):
        matched[index + 1] |= (matched[index] & places[line]) << 1
        for after in additions[index]:
            matched[after] |= matched[index]
    return bool(matched[-1] >> len(old))


def _split(hashes: bytes) -> list[bytes]:
    return [hashes[at : at + _HASH_BYTES] for at in range(0, len(hashes), _HASH_BYTES)]


def _possible_additions(file: str, text: str) -> dict[int, list[int]]:
    """For each non-blank line, where the harmless pieces of code that start on it end."""
    from py_reporter.source.syntax import Syntax, descendants

    lines = text.split("\n")
    filled = [row for row, line in enumerate(lines) if line.encode().strip()]
    if not file.endswith(SCRIPT_SUFFIXES):
        return {index: [index + 1] for index in range(len(filled))}
    index_of = {row: index for index, row in enumerate(filled)}
    additions = defaultdict(list)
    syntax = Syntax.of_file(file, text)
    for node in descendants(syntax.root):
        in_list = node.parent and node.parent.type in ("program", "statement_block", "array")
        if not node.is_named or not (in_list or node.type == "comment"):
            continue
        (first, column), (last, end_column) = node.start_point, node.end_point
        alone = not lines[first][:column].strip() and re.fullmatch(r"[\s,;]*(//.*)?", lines[last][end_column:])
        code = "" if node.type == "comment" else syntax.source(node)
        if alone and last in index_of and not (_AFFECTS_OTHER_TESTS.search(code) or _LEAVES_EARLY.match(code)):
            additions[index_of[first]].append(index_of[last] + 1)
    return additions
