"""Replacing a report on disk, safely beside other processes that do the same."""

from collections.abc import Iterable
from pathlib import Path

from py_reporter.project.config import previous_path
from py_reporter.project.project import Project
from py_reporter.report.lines import encode
from py_reporter.report.report import Report, parse_report
from py_reporter.report.update import Update, updated
from py_reporter.source.text import has_hash
from py_reporter.system.files import locked, work_folder, write_atomically
from py_reporter.system.json_input import read_json_bytes


def set_aside(path: Path) -> None:
    """Keep the last finished report as the previous one, so that a failed run does not look finished."""
    with locked(path):
        if path.is_file():
            path.replace(previous_path(path))


def save(path: Path, pieces: Iterable[bytes]) -> None:
    with locked(path):
        write_atomically(path, pieces, work_folder(path))


def update_file(path: Path, new: Update, project: Project, fallback: Report) -> Report:
    """Update a report on disk, or start from `fallback` if there is none."""
    with locked(path):
        base = parse_report(read_json_bytes(path), project.shown(path)) if path.exists() else fallback
        unchanged = {
            file
            for file in base.scopes.keys() & new.files.keys()
            if _name_one_text(project, file, {base.scopes[file].source_hash or "", new.files[file].source_hash or ""})
        }
        report = updated(base, new, unchanged)
        write_atomically(path, [encode(report.lines())], work_folder(path))
    return report


def _name_one_text(project: Project, file: str, hashes: set[str]) -> bool:
    """Two hashes can, since a checkout may change the line ends."""
    if len(hashes) == 1:
        return True
    data = project.read(file)
    return data is not None and all(has_hash(data, each) for each in hashes)
