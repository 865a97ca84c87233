"""The flags of the `test` script, as options of a Stryker config."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from py_reporter.project.config_files import runner_configs
from py_reporter.project.globs import glob_matcher, literal_pattern
from py_reporter.project.project import Project
from py_reporter.project.scripts import runner_start, workspace_around
from py_reporter.project.test_names import is_named_as_test
from py_reporter.setup.sources import Layout, covering

VITEST_CONFIG = "vitest.stryker.config.mjs"
_VITEST_CONFIGS = [f"{stem}.config.{end}" for stem in ("vitest", "vite") for end in "ts mts cts js mjs cjs".split()]
# These do not change which tests run, or whether they pass.
_IDLE_SWITCHES = {
    *"run watch watchAll coverage collectCoverage verbose silent ci color colors noStackTrace ui update u".split(),
    *"runInBand i passWithNoTests forceExit detectOpenHandles logHeapUsage cache watchman exit b".split(),
    *"typecheck parallel fileParallelism forbidOnly allowOnly checkLeaks fullTrace json expand".split(),
}
_IDLE_WITH_VALUE = {
    *"reporter reporters R outputFile maxWorkers minWorkers w bail slow workerIdleMemoryLimit cacheDirectory".split(),
    *"coverageDirectory coverageReporters coverageProvider coverageThreshold collectCoverageFrom timeout".split(),
}
_SWITCHES = {*_IDLE_SWITCHES, "globals", "dom", "recursive"}


class _Option(NamedTuple):
    """The place in the config for a flag's value."""

    path: str
    kind: type = str


def _named_alike(parent: str, kind: type, names: str) -> dict[str, _Option]:
    return {name: _Option(f"{parent}.{name}", kind) for name in names.split()}


# Stryker has no option for those under `test`, which go into a Vitest config of their own.
_OPTIONS = {
    "vitest": {
        **dict.fromkeys(("config", "c"), _Option("vitest.configFile")),
        "dir": _Option("vitest.dir"),
        "exclude": _Option("test.cliExclude", list),
        **_named_alike("test", str, "environment"),
        **_named_alike("test", list, "project"),
        **_named_alike("test", bool, "globals dom"),
        **_named_alike("test", int, "testTimeout hookTimeout"),
    },
    "jest": {
        **dict.fromkeys(("config", "c"), _Option("jest.configFile")),
        **dict.fromkeys(("env", "testEnvironment"), _Option("jest.config.testEnvironment")),
        **_named_alike("jest.config", str, "preset"),
        **_named_alike("jest.config", int, "testTimeout"),
        **_named_alike("jest.config", list, "roots testMatch testRegex testPathIgnorePatterns"),
        **_named_alike("jest.config", list, "setupFiles setupFilesAfterEnv"),
    },
    "mocha": {
        "r": _Option("mochaOptions.require", list),
        **_named_alike("mochaOptions", str, "config ui grep"),
        **_named_alike("mochaOptions", list, "require file ignore spec"),
    },
}


def _flags(words: Sequence[str], runner: str) -> Iterator[tuple[str, str, str]]:
    """Each as it was typed, its name in camelCase, and its value. A word that is no flag has no name."""
    waiting = list(words[1:] if runner == "vitest" and words[:1] in (("run",), ("watch",), ("dev",)) else words)
    while waiting:
        word = waiting.pop(0)
        if not word.startswith("-"):
            yield word, "", word
            continue
        flag, equals, value = word.partition("=")
        name = re.sub(r"-(\w)", lambda found: found[1].upper(), flag.lstrip("-").removeprefix("no-").partition(".")[0])
        if equals or name in _SWITCHES or flag.startswith("--no-") or not waiting or waiting[0].startswith("-"):
            yield word, name, "false" if flag.startswith("--no-") else value
            continue
        option = _OPTIONS.get(runner, {}).get(name)
        takes_many = runner == "jest" and option and option.kind is list
        while True:
            value = waiting.pop(0)
            yield f"{word} {value}", name, value
            if not takes_many or not waiting or waiting[0].startswith("-"):
                break


class RunnerOptions:
    """What a Stryker config must say for the tests to run as the `test` script runs them."""

    def __init__(self, root: Path, runner: str) -> None:
        self._root = root
        self._runner = runner
        self.options: dict[str, Any] = {}
        self.files: dict[str, str] = {}  # Those that the options name, and that do not exist yet.
        start = runner_start(root, runner)
        self.left_out = start.unknown_variables
        paths = []
        for typed, name, value in _flags(start.arguments, runner):
            if not name:
                paths.append(typed)
            elif not self._take(name, value):
                self.left_out.append(typed)
        if runner == "mocha":
            self._take_specs(paths, "--recursive" in start.arguments)
        elif paths and not self._take_filters(paths):
            self.left_out += paths
        # `run` reads these from the script. They are here for `stryker run`.
        asked = re.findall(r"--experimental-(?!loader)\S+", start.variables.get("NODE_OPTIONS", ""))
        if flags := [*asked, *start.node_flags]:
            self.options["testRunnerNodeArgs"] = flags
        if runner == "vitest":
            self._write_vitest_config(self.options.pop("test", {}))

    def _take(self, name: str, value: str) -> bool:
        option = _OPTIONS.get(self._runner, {}).get(name)
        if option is None:
            return name in _IDLE_WITH_VALUE or name in _IDLE_SWITCHES or name == "recursive"
        if (option.kind is int and not value.isdecimal()) or value.startswith(("{", "$")):
            return False
        *parents, key = option.path.split(".")
        holder = self.options
        for parent in parents:
            holder = holder.setdefault(parent, {})
        if option.kind is list:
            holder.setdefault(key, []).append(value)
        else:
            holder[key] = value != "false" if option.kind is bool else option.kind(value)
        return True

    def _take_specs(self, paths: Sequence[str], is_recursive: bool) -> None:
        for path in paths:
            in_folder = posixpath.join(path, f"{'**/' * is_recursive}*.{{js,cjs,mjs,ts}}")
            self._take("spec", in_folder if (self._root / path).is_dir() else path)

    def _take_filters(self, filters: Sequence[str]) -> bool:
        """The other tests are excluded. With its `testFiles`, Stryker lets mutants survive that act while loading."""
        project = Project(self._root)
        tests = {file for file in Layout(project).tests if is_named_as_test(file) or "__tests__/" in file}
        parts = [each.removeprefix("./") for each in filters]
        chosen = {file for part in parts for file in tests if part in file or glob_matcher(part)(file)}
        others = covering(tests - chosen, but_not=chosen)
        if self._runner == "vitest" and chosen:
            return all(self._take("exclude", literal_pattern(path) + "**" * path.endswith("/")) for path in others)
        if self._runner != "jest" or not chosen:
            return False
        option = "testPathIgnorePatterns"
        configs = [*runner_configs(project.config), self.options.get("jest", {}).get("configFile", "")]
        if others and any(option.encode() in (project.read(file) or b"") for file in configs):
            return False  # Ours would take the place of the project's.
        patterns = ["/node_modules/", *(f"<rootDir>/{re.escape(path)}" for path in others)] if others else []
        return all(self._take(option, pattern) for pattern in patterns)

    def _write_vitest_config(self, test: dict[str, Any]) -> None:
        own = self.options.get("vitest", {}).get("configFile") or _vitest_config_in(self._root)
        if not test and (own or not self._is_vitest_project()):
            return
        rows = ["// For mutation testing: the tests as the `test` script runs them."]
        if own:
            rows += [
                "import { mergeConfig } from 'vitest/config';",
                f"import own from {json.dumps(posixpath.join('.', posixpath.normpath(own)))};\n",
                f"const test = {json.dumps(test)};",
                "export default async (env) =>",
                "  mergeConfig(await (typeof own === 'function' ? own(env) : own), { test });",
            ]
        else:
            rows.append(f"export default {{ test: {json.dumps(test)} }};")
        self.files[VITEST_CONFIG] = "\n".join(rows) + "\n"
        self.options.setdefault("vitest", {})["configFile"] = VITEST_CONFIG

    def _is_vitest_project(self) -> bool:
        """Without a config of its own, Vitest would take the root's, and look for its projects in the wrong folder."""
        workspace = workspace_around(self._root)
        above = workspace and _vitest_config_in(workspace.root.root)
        return bool(workspace and above and re.search(rb"\bprojects\s*:", workspace.root.read(above) or b""))


def _vitest_config_in(folder: Path) -> str | None:
    return next((name for name in _VITEST_CONFIGS if (folder / name).is_file()), None)
