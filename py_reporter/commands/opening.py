"""Finding and opening the report that a command is about."""

from pathlib import Path

from msgspec import Struct

from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.project.project import Project
from py_reporter.report.lookup import locate_project
from py_reporter.report.opening import open_report
from py_reporter.report.report import Report
from py_reporter.system.files import PathName
from py_reporter.system.json_input import STANDARD_STREAM


class Opened(Struct):
    """A report, with where it was found."""

    report: Report
    path: Path
    project: Project  # The one that the report is about.
    here: Project


def path_in(here: Project, path: PathName) -> Path:
    return STANDARD_STREAM if Path(path) == STANDARD_STREAM else here.root / path


def report_path(here: Project, path: PathName | None) -> Path:
    return path_in(here, path) if path else here.config.report


def opened(path: PathName | None, folder: PathName | None, finished: bool = True) -> Opened:
    here = Project(folder)
    file = report_path(here, path)
    report = open_report(file, here, finished)
    return Opened(report, file, locate_project(report, file, here), here)


def read_report(path: PathName | None = None, *, folder: PathName | None = None) -> Report:
    """Read an agent.jsonl, or a saved report in its place. The default is the project's own agent.jsonl."""
    here = Project(folder)
    return open_report(report_path(here, path), here)


def read_baseline(baseline: PathName | None, here: Project) -> Report | None:
    try:
        return open_report(path_in(here, baseline), here, finished=False) if baseline else None
    except NotMeasuredError as error:
        raise InputError(f"the baseline cannot be used: {error}") from error
