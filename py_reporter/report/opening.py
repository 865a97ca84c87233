"""Opening an agent.jsonl, or a saved report given in its place."""

from pathlib import Path

from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.project.config import previous_path
from py_reporter.project.project import Project
from py_reporter.report.importers.saved import is_json_lines, parse_saved
from py_reporter.report.report import Report, parse_report
from py_reporter.system.json_input import map_json_bytes, read_json_bytes
from py_reporter.system.resources import COMMAND
lazy from py_reporter.report.builder import report_argument
lazy from py_reporter.report.importers.convert import Conversion


def holds_json_lines(path: Path) -> bool:
    return path.is_file() and is_json_lines(map_json_bytes(path))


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
    if not path.exists() and path.resolve() == project.config.report:
        if not project.config.knows_report:
            raise InputError(
                f"there is no {name}, and {project.config_file} may compute another name. Pass the report's path."
            )
        raise InputError(f"there is no {name} yet. Run `{COMMAND} run`, or pass the report's path.")
    data = read_json_bytes(path)
    if is_json_lines(data):
        return data
    return b"".join(Conversion(parse_saved(data, name), name, project, report_argument(project, path)).pieces())
