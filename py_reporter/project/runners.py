"""The test runners: how to recognise each, and which of them the direct engine can drive."""

import re
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from py_reporter.project.config import Config
from py_reporter.project.scripts import runner_command, workspace_around
from py_reporter.system.json_input import decode, read_json_bytes
from py_reporter.system.packages import package_version, uses_plug_and_play


class Runner(NamedTuple):
    """A test runner that Stryker has a plugin for."""

    recognised: bool = False  # Whether a package.json that names it is taken to run its tests with it.
    direct_versions: range = range(0)  # The major versions that `node_shim/runners/NAME/host.mjs` can drive.
    isolates_files: bool = False  # Otherwise a hook or an `only` in one test file acts on all.
    related_option: str | None = None  # The Stryker option that leaves out tests that import no mutated file.


RUNNERS = {
    "vitest": Runner(recognised=True, direct_versions=range(3, 6), isolates_files=True, related_option="related"),
    "jest": Runner(
        recognised=True, direct_versions=range(29, 31), isolates_files=True, related_option="enableFindRelatedTests"
    ),
    "mocha": Runner(recognised=True),
    "jasmine": Runner(recognised=True),
    "karma": Runner(recognised=True),
    "tap": Runner(),
    "cucumber": Runner(),
}
COMMAND_RUNNER = "command"


class _Manifest(Struct, rename="camel"):
    """The parts of a package.json that tell its test runner."""

    dependencies: dict[str, str] = {}
    dev_dependencies: dict[str, str] = {}
    scripts: dict[str, str] = {}


def plugin_of(runner: str) -> str:
    return f"@stryker-mutator/{runner}-runner"


def detected_runner(root: Path) -> str:
    """The runner of the `test` script, else one that the project or its workspace has, else the command runner."""
    path = root / "package.json"
    manifest = decode(read_json_bytes(path), _Manifest, "package.json", "Mend it.") if path.is_file() else _Manifest()
    words = re.findall(r"\w+", manifest.scripts.get("test", ""))
    packages = {*manifest.dependencies, *manifest.dev_dependencies}
    names = [name for name, runner in RUNNERS.items() if runner.recognised]
    if command := runner_command(root, names):
        return command.program
    named = [name for name in names if name in words]
    depended_on = [name for name in names if packages & {name, plugin_of(name)}]
    if not (named or depended_on or words) and (workspace := workspace_around(root)):
        return detected_runner(workspace.root.root)
    return next(iter(named + depended_on), COMMAND_RUNNER)


def why_not_direct(config: Config) -> str | None:
    """What keeps the direct engine from testing a project's mutants, if anything does."""
    name, root = config.test_runner, Path(config.root)
    versions = RUNNERS.get(name, Runner()).direct_versions
    if not versions:
        return f"the direct engine cannot drive the {name} runner"
    if uses_plug_and_play(root):
        return "the direct engine needs a node_modules folder"
    version = package_version(root, name)
    if not version or version[0] not in versions:
        return f"the direct engine needs {name} {versions[0]} to {versions[-1]}"
    if config.in_place:
        return "the direct engine works in a copy, and the config says `inPlace`"
    if name == "jest" and config.jest.get("projectType", "custom") != "custom":
        return "the direct engine cannot honour `jest.projectType`"
    return None
