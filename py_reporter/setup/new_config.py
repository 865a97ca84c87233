"""The first Stryker config of a project."""

import json
from typing import Any

from py_reporter.project.config import Config
from py_reporter.project.project import Project
from py_reporter.project.runners import COMMAND_RUNNER, detected_runner, plugin_of, why_not_direct
from py_reporter.project.scripts import scripts_of
from py_reporter.setup.runner_options import RunnerOptions
from py_reporter.setup.sources import Layout
from py_reporter.system.packages import package_folder, uses_plug_and_play
from py_reporter.system.resources import shipped

_VUE_IGNORER = "stryker-vue-macros.mjs"


def new_config(project: Project) -> tuple[str, dict[str, str]]:
    """Its text, and the files that it names."""
    runner, layout = detected_runner(project.root), Layout(project)
    script = RunnerOptions(project.root, runner)
    options: dict[str, Any] = {"testRunner": runner}
    files = dict(script.files)
    if runner != COMMAND_RUNNER:  # Stryker's search for its plugins fails under pnpm and Yarn.
        options["plugins"] = ["@stryker-mutator/*", plugin_of(runner)]
    if layout.sources:
        options["mutate"] = layout.mutate
    if "build" in scripts_of(project.root) and layout.tests_import_build:
        options["buildCommand"] = "yarn run build" if uses_plug_and_play(project.root) else "npm run build"
    if any(file.endswith(".vue") for file in layout.sources) and _is_left_to_stryker(project, runner):
        options |= {"ignorers": ["vue-macros"], "appendPlugins": [f"./{_VUE_IGNORER}"]}
        files[_VUE_IGNORER] = (shipped("node_shim") / _VUE_IGNORER).read_text()
    rows = (
        f"{json.dumps(key)}: {json.dumps(value, indent=2 if key == 'mutate' else None, ensure_ascii=False)}"
        for key, value in (options | script.options).items()
    )
    return "{\n  " + ",\n".join(rows).replace("\n", "\n  ") + "\n}\n", files


def _is_left_to_stryker(project: Project, runner: str) -> bool:
    """A Vitest or Jest that is not installed yet gets the benefit of the doubt."""
    is_known = runner == COMMAND_RUNNER or package_folder(project.root, runner) or uses_plug_and_play(project.root)
    return bool(is_known and why_not_direct(Config(str(project.root), test_runner=runner)))
