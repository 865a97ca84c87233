"""`doctor`: what is wrong with a project's set-up, and the cure for each thing."""

import json
import os
import re
import shutil
from typing import Literal

from py_reporter.project.project import Project
from py_reporter.project.runners import plugin_of, why_not_direct
from py_reporter.project.tree import Tree
from py_reporter.report.lines import Line
from py_reporter.setup import init
from py_reporter.setup.installing import PackageManager, as_typed
from py_reporter.setup.runner_options import RunnerOptions
from py_reporter.setup.versions import answer_of, missing_packages
from py_reporter.system import node
from py_reporter.system.git import history_problem
from py_reporter.system.packages import CORE, dotted, package_version, uses_plug_and_play
from py_reporter.system.protocol import PROTOCOL
from py_reporter.system.resources import COMMAND

_RUN_INIT = f"Run `{COMMAND} init`."


class Check(Line, tag="check"):
    """The line with one finding of `doctor`."""

    name: str
    status: Literal["ok", "warning", "problem"]
    message: str
    cure: str | None = None
    package: str | None = None  # At the root of a workspace, the one that it is about.


def _node() -> Check:
    version = tuple(map(int, re.findall(r"\d+", answer_of("node", "--version"))[:3]))
    if version < (node.OLDEST,):
        found = f"Node {dotted(version)} is too old" if version else "node is not on PATH"
        return Check("node", "problem", found, f"Install Node {node.OLDEST} or later.")
    return Check("node", "ok", f"Node {dotted(version)}")


def _stryker(project: Project, manager: PackageManager) -> Check:
    stryker = package_version(project.root, CORE)
    if missing := missing_packages(project.root, project.config.test_runner):
        cure = as_typed(manager.installs([project]))
        return Check("stryker", "problem", f"{' and '.join(missing)} not installed", cure)
    if plugin := init.unfound_plugin(project):
        return Check("stryker", "problem", f"Stryker will not find {plugin}, since `plugins` lacks it", _RUN_INIT)
    if stryker and stryker < (8,):
        return Check("stryker", "problem", f"Stryker {dotted(stryker)} is too old", "Upgrade Stryker to 9.6 or later.")
    return Check("stryker", "ok", f"Stryker {dotted(stryker)}" if stryker else "Stryker under Yarn Plug'n'Play")


def _runner(project: Project, manager: PackageManager) -> Check:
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
        return Check("runner", "problem", f"{name} is not installed", as_typed(manager.add([name], [project.root])))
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
    if answer_of(found, "protocol") != PROTOCOL:
        return Check(
            "executable", "problem", f"{found} is another version or tool", f"Remove it, or set {init.SETTING}."
        )
    return Check("executable", "ok", found)


def _script(project: Project) -> list[Check]:
    """What the `test` script says and the config does not. Its variables and Node flags need no option."""
    script, written = RunnerOptions(project.root, project.config.test_runner), project.written_options
    checks = []
    if script.left_out:
        message = f"a run goes without {', '.join(script.left_out)}"
        checks.append(Check("script", "warning", message, "If the tests need that, put it in the runner's config."))
    lacking = {key: value for key, value in script.options.items() if written is not None and key not in written}
    lacking.pop("testRunnerNodeArgs", None)
    if lacking and not script.files:
        cure = f"Add {json.dumps(lacking)[1:-1]} to the Stryker config." if project.config_file else _RUN_INIT
        checks.append(Check("script", "warning", "it has flags that the Stryker config lacks", cure))
    return checks


def _sandbox(project: Project) -> Check:
    if found := Tree(project.config).virtual_environments:
        return Check("sandbox", "problem", f"Stryker would copy the Python environment {found[0]}", _RUN_INIT)
    return Check("sandbox", "ok", "no Python environment gets into it")


def examine_machine(project: Project) -> list[Check]:
    """Node, and then our executable."""
    return [_node(), _executable()]


def examine_project(project: Project, manager: PackageManager) -> list[Check]:
    """For a project whose config is loaded."""
    checks = [_stryker(project, manager), _runner(project, manager), _plugin(project), _sandbox(project)]
    return [*checks, *_script(project)]


def examine_history(project: Project) -> Check:
    problem = history_problem(project.root)
    message, _, cure = (problem or "the whole history is here").partition(". ")
    return Check("git", "warning" if problem else "ok", message, cure or None)
