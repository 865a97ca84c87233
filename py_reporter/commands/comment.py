"""`comment`: the verdict as a pull request's comment."""

import os
from collections.abc import Callable

from py_reporter.commands.gate import exact_score, gate
from py_reporter.commands.opening import report_path
from py_reporter.errors import ExitCode, ReporterError
from py_reporter.formats.gate import markdown
from py_reporter.formats.markdown import code
from py_reporter.project.config_files import MANIFEST
from py_reporter.project.project import Project
from py_reporter.system.github import keep_comment
from py_reporter.system.text import readable


def comment(
    report: str | None,
    since: str | None,
    baseline: str | None,
    min_score: str | None,
    say: Callable[[str], None],
) -> None:
    exact_score(min_score)  # A fault of the command line is none of the pull request's.
    try:
        verdict = gate(report, since=since, baseline=baseline, min_score=min_score)
        body, project_path = markdown.render(verdict), verdict.path_in_repository
    except (ReporterError, OSError) as error:  # An earlier pass must not stay up.
        say(str(error))
        body = f"{markdown.heading(ExitCode.NOT_MEASURED, 'not measured')}{code(readable(str(error)))}\n"
        project_path = _project_of(report).path_in_repository or "."
    keep_comment(body, project_path, os.environ, say)


def _project_of(report: str | None) -> Project:
    """Each package has its own comment, and only the place of an unusable report tells which."""
    here = Project()
    path = report_path(here, report).resolve()
    above = (Project(folder) for folder in path.parents if folder.is_relative_to(here.git_root or here.root))
    packages = (p for p in above if p.config_file or (p.root / MANIFEST).is_file() or p.config.report == path)
    return next((package for package in packages if package.root != here.git_root), here)
