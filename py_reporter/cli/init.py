import difflib

import click

from py_reporter.cli.output import say, show
from py_reporter.project.config import partial_path
from py_reporter.project.project import Project
from py_reporter.setup.init import config_of, executable_problem, missing_packages, plan_init
from py_reporter.system.packages import uses_plug_and_play


@click.command("init")
@click.option("--dry-run", is_flag=True, help="Show the diff and change nothing.")
def command(dry_run: bool) -> None:
    """Add the reporter to a Stryker project.

    Writes the plugin, registers it in the config and ignores its output in git. Safe to run again.

    \b
    Example:
      stryker-agent-reporter init --dry-run
    """
    project = Project()
    edits = plan_init(project)
    for edit in edits:
        name = project.shown(edit.path)
        if dry_run:
            old, new = (side.decode(errors="replace").splitlines() for side in (edit.old or b"", edit.new))
            rows = difflib.unified_diff(
                old, new, "/dev/null" if edit.old is None else f"a/{name}", f"b/{name}", lineterm=""
            )
            show("".join(f"{row}\n" for row in rows))
        else:
            edit.apply()
            say(f"{'created' if edit.old is None else 'updated'} {name}")
    if not edits:
        say("already set up")
    if problem := executable_problem():
        say(f"warning: {problem}")
    if dry_run:
        return
    if missing := missing_packages(project.root, Project().config.test_runner):
        say(f"next: npm install --save-dev {' '.join(missing)}")
    launcher = "yarn" if uses_plug_and_play(project.root) else "npx"
    say(
        f"next: {launcher} stryker run, and watch with tail -f {project.shown(partial_path(config_of(project).report))}"
    )
