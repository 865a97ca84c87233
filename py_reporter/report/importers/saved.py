"""Reading a saved Stryker report, as JSON or from inside its HTML page."""

import re
from mmap import mmap

import msgspec

from py_reporter.errors import InputError
from py_reporter.report.importers.stryker_report import SavedReport
from py_reporter.system.json_input import DECODE_ERRORS, decode, fault_offset
from py_reporter.system.resources import COMMAND

NOT_A_REPORT = "Pass a whole mutation.json or mutation.html, as Stryker saved it."
_SPLIT_STRING = re.compile(rb'<" ?\+ ?"')  # How the page keeps a `<` in a string from ending its script.


def is_json_lines(data: bytes | mmap) -> bool:
    """Whether this is an agent.jsonl, whole or not, rather than a saved report."""
    if re.match(rb'\s*(\{\s*"kind"\s*:|$)', data):
        return True
    # jq -S moves `kind` from the front.
    return bool(re.match(rb'\s*\{(?:[^{}"]|"[^"]*"){0,4096}?"kind"\s*:\s*"run"', data))


def parse_saved(data: bytes | mmap, name: str) -> SavedReport:
    if data and is_json_lines(data):
        raise InputError(f"{name} is already JSON Lines. {NOT_A_REPORT}")
    if not re.match(rb"\s*[{\[]", data) and (span := embedded_span(data[:])):
        data = _SPLIT_STRING.sub(b"<", data[span[0] : span[1]])
    saved = decode(data, SavedReport, name, NOT_A_REPORT)
    if saved.schema_version is not None and str(saved.schema_version).split(".")[0] not in ("1", "2"):
        raise InputError(
            f"{name} has schemaVersion {str(saved.schema_version)[:20]!r}, but only 1 and 2 are known."
            f" Upgrade {COMMAND}."
        )
    return saved


def embedded_span(page: bytes) -> tuple[int, int] | None:
    """Where the report is in an HTML page."""
    opening = re.search(rb'\.report\s*=\s*(?=\{\s*")', page)
    if opening is None:
        return None
    start = opening.end()
    try:
        msgspec.json.decode(_SPLIT_STRING.sub(lambda found: b"<" * len(found[0]), page[start:]), type=msgspec.Raw)
    except DECODE_ERRORS as error:
        # The script goes on after the report, and the parser says where.
        if "trailing" in str(error) and (offset := fault_offset(error)):
            return start, start + offset - 1
    return start, len(page)
