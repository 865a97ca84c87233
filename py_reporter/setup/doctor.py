"""`doctor`: what is wrong with a project's set-up, and the cure for each thing."""

import os
import re
import shutil
import subprocess
from typing import Literal

from py_reporter.errors import ReporterError
from py_reporter.project.loading import load_project
from py_reporter.project.project import Project
from py_reporter.project.runners import plugin_of, why_not_direct
from py_reporter.project.tree import Tree
from py_reporter.report.lines import Line
from py_reporter.setup import init
from py_reporter.system.git import history_problem
from py_reporter.system.packages import CORE, dotted, package_version, uses_plug_and_play
from py_reporter.system.protocol import PROTOCOL
from py_reporter.system.resources import COMMAND

_NODE_NEEDED_BY_STRYKER = {10: 22}
_OLDEST_NODE = 20
_RUN_INIT = f"Run `{COMMAND} init`."


class Check(Line, tag="check"):
    """The line with one finding of `doctor`."""

    name: str
    status: Literal["ok", "warning", "problem"]
    message: str
    cure: str | None = None


def _answer(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=30, check=False).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _node(stryker: tuple[int, ...] | None) -> Check:
    version = tuple(map(int, re.findall(r"\d+", _answer("node", "--version"))))
    needed = _NODE_NEEDED_BY_STRYKER.get(min(stryker[0], 10) if stryker else 0, _OLDEST_NODE)
    if version < (needed,):
        found = f"Node {dotted(version)} is too old" if version else "node is not on PATH"
        return Check("node", "problem", found, f"Install Node {needed} or later.")
    return Check("node", "ok", f"Node {dotted(version)}")


def _stryker(project: Project) -> Check:
    stryker = package_version(project.root, CORE)
    if missing := init.missing_packages(project.root, project.config.test_runner):
        return Check(
            "stryker",
            "problem",
            f"{' and '.join(missing)} not installed",
            f"npm install --save-dev {' '.join(missing)}",
        )
    if stryker and stryker < (8,):
        return Check("stryker", "problem", f"Stryker {dotted(stryker)} is too old", "Upgrade Stryker to 9.6 or later.")
    return Check("stryker", "ok", f"Stryker {dotted(stryker)}" if stryker else "Stryker under Yarn Plug'n'Play")


def _runner(project: Project) -> Check:
    stryker = package_version(project.root, CORE)
    name = project.config.test_runner
    runner = package_version(project.root, name) or ()
    plugin = package_version(project.root, plugin_of(name)) or stryker
    pair = f"{name} {dotted(runner)}".strip()
    if name == "vitest" and plugin and runner >= (5,) and plugin < (10, 1, 1):
        message = f"{pair} with Stryker {dotted(plugin)} reports false survivors"
        return Check(
            "runner", "problem", message, "Upgrade Stryker and its runner to 10.1.1 or later, or use Vitest 4."
        )
    if name == "vitest" and plugin and runner >= (4,) and plugin < (9,):
        return Check(
            "runner", "problem", f"{pair} crashes Stryker {dotted(plugin)}", "Upgrade Stryker to 9.6 or later."
        )
    if name in ("vitest", "jest", "mocha") and not runner and not uses_plug_and_play(project.root):
        return Check("runner", "problem", f"{name} is not installed", f"npm install --save-dev {name}")
    reason = why_not_direct(project.config)
    return Check(
        "runner",
        "ok",
        f"{pair}; Stryker tests the mutants, as {reason}" if reason else f"{pair}; the direct engine drives it",
    )


def _plugin(project: Project) -> Check:
    entries = [*project.config.plugins, *project.config.append_plugins]
    generated = next((project.root / entry for entry in entries if entry.endswith(init.PLUGIN_FILE)), None)
    path = init.packaged_shim(project.root) if COMMAND in entries else generated
    if COMMAND in entries and path is None:
        return Check(
            "plugin", "problem", f"the package {COMMAND} in `plugins` is missing, or is the npm tool", _RUN_INIT
        )
    if path is None or "agent" not in project.config.reporters:
        status: Literal["problem", "warning"] = "problem" if "agent" in project.config.reporters else "warning"
        return Check(
            "plugin", status, "the reporter is not registered, so `stryker run` writes no agent.jsonl", _RUN_INIT
        )
    if not path.is_file():
        return Check("plugin", "problem", f"{project.shown(path)} is missing", _RUN_INIT)
    text = path.read_bytes().replace(b"\r\n", b"\n")
    if text != init.shim():
        speaks = re.search(rb"PROTOCOL = .%b." % PROTOCOL.encode(), text)
        cure = _RUN_INIT if path == generated else "Install the npm package from this version again."
        return Check("plugin", "warning" if speaks else "problem", f"{project.shown(path)} is of another version", cure)
    return Check("plugin", "ok", project.shown(path))


def _executable() -> Check:
    if problem := init.executable_problem():
        return Check("executable", "problem", f"{COMMAND} is not on PATH", problem.partition(". ")[2])
    found = shutil.which(os.environ.get(init.SETTING) or COMMAND) or COMMAND
    if _answer(found, "protocol") != PROTOCOL:
        return Check(
            "executable", "problem", f"{found} is another version or tool", f"Remove it, or set {init.SETTING}."
        )
    return Check("executable", "ok", found)


def examine(project: Project) -> list[Check]:
    checks = [_node(package_version(project.root, CORE)), _executable()]
    try:
        project = load_project(project)
    except ReporterError as error:
        checks.append(Check("config", "problem", str(error), "Mend the Stryker config."))
    else:
        checks += [_stryker(project), _runner(project), _plugin(project)]
        if found := Tree(project.config).virtual_environments:
            checks.append(
                Check("sandbox", "problem", f"Stryker would copy the Python environment {found[0]}", _RUN_INIT)
            )
        else:
            checks.append(Check("sandbox", "ok", "no Python environment gets into it"))
    problem = history_problem(project.root)
    message, _, cure = (problem or "the whole history is here").partition(". ")
    return [*checks, Check("git", "warning" if problem else "ok", message, cure or None)]
