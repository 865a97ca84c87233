"""Serving the reporters in the project's config, which no engine runs."""

from pathlib import Path

import msgspec
from msgspec import Raw

from py_reporter.engine.chain import EngineContext
from py_reporter.engine.discovery import driver_job
from py_reporter.engine.recorder import Recorder
from py_reporter.engine.stryker_report import StrykerReport
from py_reporter.errors import ReporterError
from py_reporter.project.project import Project
from py_reporter.report.importers.producers import STRYKER_JS, identify
from py_reporter.report.importers.saved import embedded_span, parse_saved
from py_reporter.report.importers.stryker_report import SavedReport
from py_reporter.report.opening import open_report
from py_reporter.system import node
from py_reporter.system.files import locked, write_atomically
from py_reporter.system.json_input import read_json_bytes

# Ours, the one that is written here, and those that only draw progress.
_NEED_NO_REPLAY = {"agent", "json", "progress", "progress-append-only", "dots"}


def run_reporters(context: EngineContext, recorder: Recorder) -> None:
    """`json` and `html` always hold the whole project. The others hear only of a whole run."""
    config, report = context.project.config, recorder.report
    if report is None or report.run.tool != STRYKER_JS.tool or not context.selection.files:
        return
    is_whole = context.selection.is_whole and recorder.is_complete
    to_replay = [name for name in config.reporters if name not in _NEED_NO_REPLAY and (is_whole or name == "html")]
    if not to_replay and "json" not in config.reporters:
        return
    with locked(config.report.with_name("reporters")):
        previous = None if is_whole else _previous_report(context.project)
        if not is_whole:  # Another command may have updated it since.
            report = open_report(config.report, context.project) if config.report.exists() else report
        document = msgspec.json.encode(StrykerReport(context, recorder, report, previous).document())
        if "json" in config.reporters:
            write_atomically(config.json_report, [document])
        if "html" in to_replay and not is_whole and _renew_page(config.html_report, document):
            to_replay.remove("html")
        if to_replay:
            _replay(context, to_replay, document)


def _previous_report(project: Project) -> SavedReport | None:
    path = project.newest_saved_report
    try:
        saved = path and parse_saved(read_json_bytes(path), project.shown(path))
    except ReporterError:
        return None
    return saved if saved and identify(saved) is STRYKER_JS else None


def _renew_page(path: Path, document: bytes) -> bool:
    """Swap the report inside an HTML page, which is much quicker than to start Stryker's reporter."""
    page = path.read_bytes() if path.is_file() else b""
    span = embedded_span(page)
    if span:
        write_atomically(path, [page[: span[0]], document.replace(b"<", b'<"+"'), page[span[1] :]])
    return span is not None


def _replay(context: EngineContext, reporters: list[str], document: bytes) -> None:
    job = driver_job(context.project) | {"reporters": reporters, "report": Raw(document)}
    printed = node.ask(context.project.root, "replay.mjs", job, str, "a reporter of the project failed")
    context.log.path.with_name("reporters.log").write_text(printed, errors="replace")
