"""`convert`: a saved report as agent.jsonl."""

from py_reporter.commands.opening import path_in
from py_reporter.errors import InputError
from py_reporter.project.project import Project
from py_reporter.report.builder import report_argument
from py_reporter.report.importers.convert import Conversion
from py_reporter.report.importers.saved import parse_saved
from py_reporter.system.files import PathName, write_atomically
from py_reporter.system.json_input import STANDARD_STREAM, map_json_bytes, release_pages


def converted(report: PathName | None, output: PathName | None, folder: PathName | None) -> list[bytes]:
    here = Project(folder)
    source = path_in(here, report) if report else here.newest_saved_report
    if source is None:
        names = " or ".join(map(here.shown, here.config.saved_reports))
        raise InputError(f"there is no {names}. Run Stryker first, or pass the report's path.")
    target = path_in(here, output or STANDARD_STREAM)
    if target != STANDARD_STREAM and target.exists() and source.exists() and target.samefile(source):
        raise InputError(f"--output would overwrite the report {here.shown(source)}. Choose another file.")
    name, data = here.shown(source), map_json_bytes(source)
    argument = report_argument(here, source, target)
    pieces = Conversion(parse_saved(data, name), name, here, argument).pieces(release=lambda: release_pages(data))
    if target != STANDARD_STREAM:
        write_atomically(target, pieces)
    return pieces


def convert(report: PathName | None = None, output: PathName | None = None, *, folder: PathName | None = None) -> bytes:
    """A saved mutation.json or mutation.html as the bytes of agent.jsonl, also written to `output` if given."""
    return b"".join(converted(report, output, folder))
