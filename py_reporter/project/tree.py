"""The files of a project that Stryker would see."""

import os
from collections.abc import Iterable, Iterator

from py_reporter.project.config import Config
from py_reporter.project.globs import glob_matcher
from py_reporter.system.files import WORK_FOLDER

NEVER_COPIED = {"node_modules", ".git", ".next", ".nuxt", ".svelte-kit", ".stryker-tmp", WORK_FOLDER}


class IgnoreRules:
    """The rules of Stryker's `ignorePatterns`: the last that matches a path, or a folder above it, decides."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._rules = [
            (pattern.startswith("!"), glob_matcher(pattern.removeprefix("!").lower().rstrip("/"), "match"))
            for pattern in patterns
        ]
        self.can_bring_back = any(negated for negated, _ in self._rules)

    def ignores(self, path: str) -> bool:
        if not self._rules:
            return False
        names = path.lower().split("/")
        above = ["/".join(names[: depth + 1]) for depth in range(len(names))]
        forms = [*names, *above, *(f"/{each}" for each in above)]
        return next((not negated for negated, matches in reversed(self._rules) if any(map(matches, forms))), False)


class Tree:
    """One walk of a project. Paths are relative to it, with `/`."""

    def __init__(self, config: Config) -> None:
        self.files: list[str] = []
        self.virtual_environments: list[str] = []
        self._config = config
        self._rules = IgnoreRules(config.ignore_patterns)
        folders = [""]
        while folders:
            folders += self._read(folders.pop())
        self.files.sort()

    def _read(self, folder: str) -> Iterator[str]:
        with os.scandir(f"{self._config.root}/{folder}") as entries:
            for entry in entries:
                path = folder + entry.name
                if entry.name in NEVER_COPIED or path == self._config.temp_dir_name:
                    continue
                ignored = self._rules.ignores(path)
                if entry.is_file():
                    self.files += [] if ignored else [path]
                elif not entry.is_dir() or (ignored and not self._rules.can_bring_back):
                    continue
                elif is_virtual_environment(entry.path):
                    self.virtual_environments += [] if ignored else [path]
                elif not entry.is_symlink():
                    yield path + "/"


def is_virtual_environment(folder: str) -> bool:
    return any(os.path.exists(f"{folder}/{mark}") for mark in ("pyvenv.cfg", "conda-meta"))
