"""Fingerprints of test files, which tell "only gained tests" from "lost or changed something"."""

import re
import struct
from collections import defaultdict
from itertools import repeat
from zlib import crc32

from py_reporter.source.markup import SCRIPT_SUFFIXES

_HASH_BYTES = 3
_PADDING = b" \t\r,;"  # A list's last row gains a comma when another is added.
# Few commands need the patterns, so they are compiled on first use.
_IMPORT = (
    r"""^[ \t]*(?:import\s(?P<names>(?:[\w$\s{},*]|//.*\n)+?)from\s*(?P<module>["'].*?["'])"""
    r"""|(?:const|let|var)\s*(?P<bound>\{[\w$\s,:]*\})\s*=\s*require\((?P<required>["'].*?["'])\));?"""
)
_IS_TESTS = r"(?:describe|it|test|context|suite)\b"
# These switch other tests off, or swap the code under test, wherever they stand.
_REACHES_EVERY_TEST = (
    r"\b(?:describe|it|test|context|suite)(?:\.\w+)*\.only\b|(?<![.\w$])f(?:it|describe)\("
    r"|\b(?:vi|jest)\.(?:mock|doMock)\("
)
# These do so for the old tests beside them, unless they are inside a new one.
_REACHES_ITS_NEIGHBOURS = (
    r"\A(?:if\b.*)?\b(?:return|continue|break)\b|\.skip\w*\(|\.mock(?:Return|Resolved|Rejected|Implementation)|\.stub\w*\("
    r"|\A(?:const|let|var|function)\s+(?:expect|assert|describe|it|test)\b"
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
    filled = [row for row, line in enumerate(lines) if line.encode().strip(_PADDING)]
    if not file.endswith(SCRIPT_SUFFIXES):
        return {index: [index + 1] for index in range(len(filled))}
    index_of = {row: index for index, row in enumerate(filled)}
    additions = defaultdict(list)
    syntax = Syntax.of_file(file, text)
    for node in descendants(syntax.root):
        (first, column), (last, end_column) = node.start_point, node.end_point
        if node.type == "template_string" and node.parent and syntax.field(node.parent, "function").endswith(".each"):
            for row in index_of.keys() & range(first + 1, last):  # The rows of a table of cases.
                additions[index_of[row]].append(index_of[row] + 1)
        in_list = node.parent and node.parent.type in ("program", "statement_block", "array", "object")
        if not node.is_named or not (in_list or node.type == "comment") or last not in index_of:
            continue
        alone = not lines[first][:column].strip() and re.fullmatch(r"[\s,;]*(//.*)?", lines[last][end_column:])
        if alone and first in index_of and (node.type == "comment" or _is_harmless(syntax.source(node))):
            additions[index_of[first]].append(index_of[last] + 1)
    return additions


def _is_harmless(code: str) -> bool:
    return not re.search(_REACHES_EVERY_TEST, code) and bool(
        re.match(_IS_TESTS, code) or not re.search(_REACHES_ITS_NEIGHBOURS, code, re.DOTALL)
    )
