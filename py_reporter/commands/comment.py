"""`comment`: the verdict as a pull request's comment."""

import os
from collections.abc import Callable

from py_reporter.commands.gate import gate
from py_reporter.errors import NotMeasuredError
from py_reporter.formats.gate import markdown
from py_reporter.project.project import Project
from py_reporter.system.github import keep_comment


def comment(
    report: str | None,
    since: str | None,
    baseline: str | None,
    min_score: str | None,
    say: Callable[[str], None],
) -> None:
    try:
        verdict = gate(report, since=since, baseline=baseline, min_score=min_score)
        body, project_path = markdown.render(verdict), verdict.path_in_repository
    except NotMeasuredError as error:  # An earlier pass must not stay up.
        body = f"{markdown.heading(error.exit_code, 'not measured')}{markdown.code(str(error))}\n"
        project_path = Project().path_in_repository or "."
    keep_comment(body, project_path, os.environ, say)
