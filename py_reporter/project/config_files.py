"""The names under which Stryker and the test runners look for their configs."""

import posixpath

from py_reporter.project.config import Config
from py_reporter.project.project import CONFIG_NAMES, Project

MANIFEST = "package.json"
RUNNER_KEYS = ("jest", "mocha", "tap")  # The configs that a package.json can hold.
_STEMS = ("vitest.config", "vitest.workspace", "vite.config", "jest.config", ".mocharc", "karma.conf", "cucumber")
_SUFFIXES = ("js", "mjs", "cjs", "ts", "mts", "cts", "json", "jsonc", "yaml", "yml")
_RUNNER_CONFIGS = (
    *(f"{stem}.{suffix}" for stem in _STEMS for suffix in _SUFFIXES),
    "spec/support/jasmine.json",
    "spec/support/jasmine.mjs",
    ".taprc",
    MANIFEST,
)


def stryker_configs(project: Project) -> list[str]:
    """The first that exists is the project's."""
    return [project.file_named(project.named_config)] if project.named_config else CONFIG_NAMES


def runner_configs(config: Config) -> list[str]:
    named = (options.get("configFile") for options in (config.vitest, config.jest))
    return list(dict.fromkeys([*_RUNNER_CONFIGS, *(posixpath.normpath(n) for n in named if n and isinstance(n, str))]))
