"""Which of Stryker's packages a project lacks, and in which version."""

import subprocess
from pathlib import Path

from py_reporter.project.runners import COMMAND_RUNNER, RUNNERS, plugin_of
from py_reporter.project.workspace import manifest_of
from py_reporter.system.packages import CORE, dependencies, dotted, package_folder, package_version, uses_plug_and_play

# Exact, since a runner's plugin fits only its own version of Stryker.
_STRYKER_8, _STRYKER_9 = "8.7.1", "9.6.1"
_STRYKER_10 = {"vitest": "10.3.0", "jest": "10.1.1", "mocha": "10.1.1", COMMAND_RUNNER: "10.3.0"}


def answer_of(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=30, check=False).stdout.strip()
    except OSError, subprocess.TimeoutExpired:
        return ""


def _needs_babel_7(root: Path, runner: str) -> bool:
    """Stryker 10 reads the project's Babel config with Babel 8. Jest works with Babel 7 even without one."""
    if (package_version(root, "@babel/core") or ()) >= (8,):
        return False
    configs = [*root.glob("babel.config.*"), *root.glob(".babelrc*")]
    return runner == "jest" or "babel" in manifest_of(root) or bool(configs)


def _suitable_stryker(root: Path, runner: str) -> str:
    if runner == "vitest" and (package_version(root, runner) or (2,)) < (2,):
        return _STRYKER_8
    return _STRYKER_9 if _needs_babel_7(root, runner) else _STRYKER_10.get(runner, _STRYKER_9)


def missing_packages(root: Path, runner: str) -> list[str]:
    needed = [CORE, plugin_of(runner)] if runner in RUNNERS else [CORE]
    if uses_plug_and_play(root):
        declared = {name for folder in (root, *root.parents) for name in dependencies(folder)}
        return [name for name in needed if name not in declared]
    return [name for name in needed if not package_folder(root, name)]


def packages_to_add(root: Path, runner: str) -> list[str]:
    """With their version: that of the project's Stryker, if it has one."""
    names = [name for name in missing_packages(root, runner) if name not in dependencies(root)]
    if not names:
        return []
    manifest = manifest_of(root)
    groups = (manifest.get(key) for key in ("devDependencies", "dependencies"))
    declared = next((str(group[CORE]) for group in groups if isinstance(group, dict) and CORE in group), None)
    version = dotted(package_version(root, CORE) or ()) or declared or _suitable_stryker(root, runner)
    return [f"{name}@{version}" for name in names]
