"""Opening a saved report, as JSON or inside its HTML page, or an agent.jsonl."""

import re
from mmap import mmap
from pathlib import Path

import msgspec

from py_reporter.decoding import DECODE_ERRORS, decode, fault_offset
from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.files import map_json_bytes, read_json_bytes
from py_reporter.jsonl.document import Report, parse_report
from py_reporter.project import Project, previous_path
from py_reporter.report.model import SavedReport
from py_reporter.resources import COMMAND

NOT_A_REPORT = "Pass a whole mutation.json or mutation.html, as Stryker saved it."


def is_json_lines(data: bytes | mmap) -> bool:
    """Whether this is an agent.jsonl, whole or not, rather than a saved report."""
    if re.match(rb'\s*(\{\s*"kind"\s*:|$)', data):
        return True
    # jq -S moves `kind` from the front.
    return bool(re.match(rb'\s*\{(?:[^{}"]|"[^"]*"){0,4096}?"kind"\s*:\s*"run"', data))


def holds_json_lines(path: Path) -> bool:
    return path.is_file() and is_json_lines(map_json_bytes(path))


def parse_saved(data: bytes | mmap, name: str) -> SavedReport:
    if data and is_json_lines(data):
        raise InputError(f"{name} is already JSON Lines. {NOT_A_REPORT}")
    if not re.match(rb"\s*[{\[]", data):
        data = _embedded_json(data[:])
    saved = decode(data, SavedReport, name, NOT_A_REPORT)
    if saved.schema_version is not None and str(saved.schema_version).split(".")[0] not in ("1", "2"):
        raise InputError(
            f"{name} has schemaVersion {str(saved.schema_version)[:20]!r}, but only 1 and 2 are known."
            f" Upgrade {COMMAND}."
        )
    return saved


def _embedded_json(page: bytes) -> bytes:
    opening = re.search(rb'\.report\s*=\s*(?=\{\s*")', page)
    if opening is None:
        return page
    literal = re.sub(rb'<" ?\+ ?"', b"<", page[opening.end() :])
    try:
        msgspec.json.decode(literal, type=msgspec.Raw)
    except DECODE_ERRORS as error:
        # The script goes on after the report, and the parser says where.
        if "trailing" in str(error) and (offset := fault_offset(error)):
            return literal[: offset - 1]
    return literal


def open_report(path: Path, project: Project, finished: bool = True) -> Report:
    """Read an agent.jsonl, or convert a saved report given in its place."""
    return parse_report(json_lines_of(path, project), project.shown(path), finished)


def json_lines_of(path: Path, project: Project) -> bytes:
    name = project.shown(path)
    if not path.exists() and previous_path(path.absolute()).exists():
        raise NotMeasuredError(
            f"the last run has not finished, so there is no {name}; earlier results are in"
            f" {previous_path(path.absolute()).name}. Run `{COMMAND} run`."
        )
    if not path.exists() and path.resolve() == project.report:
        if not project.spells_out_report:
            raise InputError(
                f"there is no {name}, and {project.config_file} may compute another name. Pass the report's path."
            )
        raise InputError(f"there is no {name} yet. Run `{COMMAND} run`, or pass the report's path.")
    data = read_json_bytes(path)
    if is_json_lines(data):
        return data
    from py_reporter.report.convert import convert_saved, report_argument

    return b"".join(convert_saved(parse_saved(data, name), name, project, report_argument(project, path)))
