"""`run`: testing what the selectors choose, and judging it."""

from collections.abc import Callable

from py_reporter.commands.packages import Packages, is_root
from py_reporter.commands.run_packages import PackagesRun
from py_reporter.commands.run_project import RunRequest, run_project, selection_in_project
from py_reporter.engine.recorder import Listener
from py_reporter.engine.selection import Selection
from py_reporter.engine.stryker.arguments import StrykerArguments
from py_reporter.gating.verdict import Verdict
from py_reporter.project.project import Project

__all__ = ["RunRequest", "run", "selection_for"]


def _in_packages(request: RunRequest) -> PackagesRun | None:
    here = Project(request.folder, StrykerArguments.parse(request.stryker_arguments, request.narrow).config_file)
    return PackagesRun(request, Packages(here)) if not here.named_config and is_root(here) else None


def selection_for(request: RunRequest) -> Selection:
    packages = _in_packages(request)
    return packages.selection() if packages else selection_in_project(request)


def run(
    request: RunRequest | None = None,
    *,
    listener: Listener = lambda _: None,
    say: Callable[[str], None] = lambda _: None,
) -> Verdict:
    """Test what the request selects, update the report, and judge what was run."""
    request = request or RunRequest()
    packages = _in_packages(request)
    return packages.verdict(listener, say) if packages else run_project(request, listener, say)
