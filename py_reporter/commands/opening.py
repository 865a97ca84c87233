"""Finding and opening the report that a command is about."""

from pathlib import Path

from msgspec import Struct

from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.project.project import Project
from py_reporter.report.lookup import locate_project
from py_reporter.report.opening import open_report
from py_reporter.report.packages import parts, without_results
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


def baseline_of(project: Project, baseline: Report | None, is_one_of_many: bool) -> Report | None:
    """A package's part of a workspace's baseline. In one that lacks the package, everything of it is new."""
    if baseline is None or not (baseline.run.workspace or is_one_of_many):
        return baseline
    named = {f"/{baseline.run.project_path}": baseline}
    reports = {f"/{path}": part for path, part in parts(baseline).items()} if baseline.run.workspace else named
    fitting = [path for path in reports if project.root.as_posix().endswith(path)]
    return reports[max(fitting, key=len)] if fitting else without_results(project.path_in_repository)
