"""`doctor`: what is wrong with a project's set-up, and the cure for each thing."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from typing import Literal

from py_reporter.errors import ReporterError
from py_reporter.git import history_problem
from py_reporter.jsonl.lines import Line
from py_reporter.project import Project
from py_reporter.protocol import PROTOCOL
from py_reporter.resources import COMMAND
from py_reporter.stryker import init, node
from py_reporter.stryker.options import Options, load_options, with_runner
from py_reporter.stryker.runner import can_drive
from py_reporter.walk import Tree

_NODE_NEEDED_BY_STRYKER = {10: 22}
_OLDEST_NODE = 20
_RUN_INIT = f"Run `{COMMAND} init`."


class Check(Line, tag="check"):
    name: str
    status: Literal["ok", "warning", "problem"]
    message: str
    cure: str | None = None


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def _answer(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=30, check=False).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _node(stryker: tuple[int, ...] | None) -> Check:
    version = tuple(map(int, re.findall(r"\d+", _answer("node", "--version"))))
    needed = _NODE_NEEDED_BY_STRYKER.get(min(stryker[0], 10) if stryker else 0, _OLDEST_NODE)
    if version < (needed,):
        found = f"Node {_dotted(version)} is too old" if version else "node is not on PATH"
        return Check("node", "problem", found, f"Install Node {needed} or later.")
    return Check("node", "ok", f"Node {_dotted(version)}")


def _versions(project: Project, options: Options) -> Iterator[Check]:
    stryker = node.package_version(project.root, node.CORE)
    if missing := init.missing_packages(project.root, options.test_runner):
        yield Check(
            "stryker",
            "problem",
            f"{' and '.join(missing)} not installed",
            f"npm install --save-dev {' '.join(missing)}",
        )
    elif stryker and stryker < (8,):
        yield Check("stryker", "problem", f"Stryker {_dotted(stryker)} is too old", "Upgrade Stryker to 9.6 or later.")
    else:
        yield Check("stryker", "ok", f"Stryker {_dotted(stryker)}" if stryker else "Stryker under Yarn Plug'n'Play")
    name = options.test_runner
    runner = node.package_version(project.root, name) or ()
    plugin = node.package_version(project.root, f"@stryker-mutator/{name}-runner") or stryker
    pair = f"{name} {_dotted(runner)}".strip()
    if name == "vitest" and plugin and runner >= (5,) and plugin < (10, 1, 1):
        message = f"{pair} with Stryker {_dotted(plugin)} reports false survivors"
        yield Check("runner", "problem", message, "Upgrade Stryker and its runner to 10.1.1 or later, or use Vitest 4.")
    elif name == "vitest" and plugin and runner >= (4,) and plugin < (9,):
        yield Check(
            "runner", "problem", f"{pair} crashes Stryker {_dotted(plugin)}", "Upgrade Stryker to 9.6 or later."
        )
    elif name in ("vitest", "jest", "mocha") and not runner and not node.uses_plug_and_play(project.root):
        yield Check("runner", "problem", f"{name} is not installed", f"npm install --save-dev {name}")
    else:
        way = "drives it directly" if can_drive(project, options) else "goes through Stryker"
        yield Check("runner", "ok", f"{pair}; `verify` {way}")


def _plugin(project: Project, options: Options) -> Check:
    entries = [*options.plugins, *options.append_plugins]
    generated = next((project.root / entry for entry in entries if entry.endswith(init.PLUGIN_FILE)), None)
    path = init.packaged_shim(project.root) if COMMAND in entries else generated
    if COMMAND in entries and path is None:
        return Check(
            "plugin", "problem", f"the package {COMMAND} in `plugins` is missing, or is the npm tool", _RUN_INIT
        )
    if path is None or "agent" not in options.reporters:
        status: Literal["problem", "warning"] = "problem" if "agent" in options.reporters else "warning"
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
    checks = [_node(node.package_version(project.root, node.CORE)), _executable()]
    try:
        options = with_runner(load_options(project), project, None)
    except ReporterError as error:
        checks.append(Check("config", "problem", str(error), "Mend the Stryker config."))
    else:
        checks += [*_versions(project, options), _plugin(project, options)]
        if found := Tree(project.root, options.as_written()).virtual_environments:
            checks.append(
                Check("sandbox", "problem", f"Stryker would copy the Python environment {found[0]}", _RUN_INIT)
            )
        else:
            checks.append(Check("sandbox", "ok", "no Python environment gets into it"))
    problem = history_problem(project.root)
    message, _, cure = (problem or "the whole history is here").partition(". ")
    return [*checks, Check("git", "warning" if problem else "ok", message, cure or None)]
