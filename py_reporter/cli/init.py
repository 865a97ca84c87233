import difflib
import sys
from collections.abc import Sequence

import click

from py_reporter.cli.output import say, show
from py_reporter.project.project import Project
from py_reporter.setup.agents import agent_edits
from py_reporter.setup.init import FileEdit, executable_problem, plan_init, projects_to_set_up, warnings_for
from py_reporter.setup.installing import PackageManager, Step, as_typed, run_step
from py_reporter.system.resources import COMMAND


@click.command("init")
@click.option("--install", is_flag=True, help="Install what is missing without asking.")
@click.option("--agents", is_flag=True, help="Also add a section to AGENTS.md, and the server to .mcp.json.")
@click.option("--dry-run", is_flag=True, help="Show the diff and change nothing.")
def command(install: bool, agents: bool, dry_run: bool) -> None:
    """Set a project, or each package of a workspace, up for mutation testing.

    Finds the sources and the test runner, writes the Stryker config and ignores the output in git. On a terminal it
    offers to install Stryker with the project's package manager. Safe to run again.

    \b
    Example:
      stryker-agent-reporter init --install
    """
    here = Project()
    projects = projects_to_set_up(here)
    edits = [*plan_init(here, projects), *(agent_edits(here) if agents else ())]
    warnings = list(warnings_for(here, projects))
    for edit in edits:
        name = here.shown(edit.path)
        if dry_run:
            show(_diff(edit, name))
        else:
            edit.apply()
            say(f"{'created' if edit.old is None else 'updated'} {name}")
    if not edits:
        say("already set up")
    for warning in filter(None, [*warnings, executable_problem()]):
        say(f"warning: {warning}")
    if dry_run:
        return
    manager, projects = PackageManager(here), [Project(project.root) for project in projects]
    steps = [*manager.installs(projects), *manager.builds(projects)]
    if steps and (install or _agrees(steps)):
        for step in steps:
            say(f"running {as_typed([step])}")
            run_step(step, here.root)
    elif steps:
        say(f"next: {as_typed(steps)}")
    say(f"next: {COMMAND} run")


def _diff(edit: FileEdit, name: str) -> str:
    old, new = (side.decode(errors="replace").splitlines() for side in (edit.old or b"", edit.new))
    rows = difflib.unified_diff(old, new, "/dev/null" if edit.old is None else f"a/{name}", f"b/{name}", lineterm="")
    return "".join(f"{row}\n" for row in rows)


def _agrees(steps: Sequence[Step]) -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    say(f"a run needs: {as_typed(steps)}")
    return click.confirm("Run that now?", default=True, err=True)
