"""Reading, converting and merging reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from py_reporter.errors import InputError
from py_reporter.files import STANDARD_STREAM, map_json_bytes, release_pages, write_atomically
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.lines import encode
from py_reporter.project import Project
from py_reporter.report.load import open_report, parse_saved

PathName = str | PathLike[str]


@dataclass
class Opened:
    report: Report
    path: Path
    project: Project  # The one that the report is about.
    here: Project


def path_in(here: Project, path: PathName) -> Path:
    return STANDARD_STREAM if Path(path) == STANDARD_STREAM else here.root / path


def report_path(here: Project, path: PathName | None) -> Path:
    return path_in(here, path) if path else here.report


def opened(path: PathName | None, folder: PathName | None, finished: bool = True) -> Opened:
    from py_reporter.jsonl.lookup import locate_project

    here = Project(folder)
    file = report_path(here, path)
    report = open_report(file, here, finished)
    return Opened(report, file, locate_project(report, file, here), here)


def read_report(path: PathName | None = None, *, folder: PathName | None = None) -> Report:
    """Read an agent.jsonl, or a saved report in its place. The default is the project's own agent.jsonl."""
    here = Project(folder)
    return open_report(report_path(here, path), here)


def converted(report: PathName | None, output: PathName | None, folder: PathName | None) -> list[bytes]:
    from py_reporter.report.convert import convert_saved, report_argument

    here = Project(folder)
    source = path_in(here, report) if report else here.newest_saved_report
    if source is None:
        names = " or ".join(map(here.shown, here.saved_reports))
        raise InputError(f"there is no {names}. Run Stryker first, or pass the report's path.")
    target = path_in(here, output or STANDARD_STREAM)
    if target != STANDARD_STREAM and target.exists() and source.exists() and target.samefile(source):
        raise InputError(f"--output would overwrite the report {here.shown(source)}. Choose another file.")
    name, data = here.shown(source), map_json_bytes(source)
    argument = report_argument(here, source, target)
    pieces = convert_saved(parse_saved(data, name), name, here, argument, release=lambda: release_pages(data))
    if target != STANDARD_STREAM:
        write_atomically(target, pieces)
    return pieces


def convert(report: PathName | None = None, output: PathName | None = None, *, folder: PathName | None = None) -> bytes:
    """A saved mutation.json or mutation.html as the bytes of agent.jsonl, also written to `output` if given."""
    return b"".join(converted(report, output, folder))


def merge(shards: Sequence[PathName], output: PathName, *, folder: PathName | None = None) -> bytes:
    from py_reporter.jsonl.update import merged

    here = Project(folder)
    whole = encode(merged([(str(shard), open_report(path_in(here, shard), here)) for shard in shards]).lines())
    if Path(output) != STANDARD_STREAM:
        write_atomically(path_in(here, output), [whole])
    return whole
