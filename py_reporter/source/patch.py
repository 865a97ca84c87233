"""One-hunk patches for `git apply --unidiff-zero`."""

import re

from py_reporter.model import LineRange
from py_reporter.source.text import Source

# A patch repeats its lines, so on minified code the patches together would grow quadratically.
MAX_UNCHANGED_CHARACTERS = 4000
_NO_FINAL_NEWLINE = "\\ No newline at end of file\n"
_NEEDS_QUOTING = re.compile(r'["\\\x00-\x1f\x7f]')


def patch_header(file: str) -> str:
    if _NEEDS_QUOTING.search(file):
        escaped = _NEEDS_QUOTING.sub(lambda found: f"\\{ord(found[0]):03o}", file)
        return f'--- "a/{escaped}"\n+++ "b/{escaped}"\n'
    return f"--- a/{file}\n+++ b/{file}\n"


def hunk(source: Source, line: int, start: int, end: int, replacement: str) -> str | None:
    """The hunk that swaps a range, which starts on Stryker's `line`. None if no true one can be given."""
    text = source.text
    reach = MAX_UNCHANGED_CHARACTERS
    first = text.rfind("\n", max(0, start - reach - 1), start) + 1
    last = text.find("\n", end, end + reach + 1) + 1 or len(text)
    if start - first + last - end > reach:
        return None
    old = text[first:last]
    if "\ufffd" in old:  # The file on disk has other bytes here, which the report does not hold.
        return None
    if "\n" in replacement:
        replacement = replacement.replace("\r\n", "\n")
        if old.endswith("\r\n") or (last == len(text) and text.endswith("\r\n", 0, first)):
            replacement = replacement.replace("\n", "\r\n")
    old_count, old_rows = _rows("-", old)
    new_count, new_rows = _rows("+", text[first:start] + replacement + text[end:last])
    number = source.git_line(line)
    return f"@@ -{number},{old_count} +{number},{new_count} @@\n{old_rows}{new_rows}"


def _rows(sign: str, text: str) -> tuple[int, str]:
    if not text:
        return 0, ""
    body = text.removesuffix("\n")
    rows = sign + body.replace("\n", "\n" + sign) + "\n"
    return body.count("\n") + 1, rows if text[-1] == "\n" else rows + _NO_FINAL_NEWLINE


def old_lines(patch: str) -> LineRange | None:
    header = re.search(r"\n@@ -(\d{1,9}),(\d{1,9})", patch)
    return LineRange(int(header[1]), int(header[1]) + max(int(header[2]) - 1, 0)) if header else None


def old_text(patch: str) -> str:
    return "\n".join(row[1:] for row in patch.split("\n")[3:] if row.startswith("-"))
