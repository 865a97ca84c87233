"""The files of a project that Stryker would see."""

import os
from collections.abc import Iterable, Iterator
from functools import cache, partial

from py_reporter.project.config import Config
from py_reporter.project.globs import Matcher, alternatives, folder_matcher, glob_matcher
from py_reporter.system.files import WORK_FOLDER

NEVER_COPIED = {"node_modules", ".git", ".next", ".nuxt", ".svelte-kit", ".stryker-tmp", WORK_FOLDER}


class _IgnoreRule:
    """One pattern of `ignorePatterns`, without braces. Paths are in lower case."""

    def __init__(self, pattern: str, negated: bool) -> None:
        self.negated = negated
        glob = pattern.strip("/")
        self._only_folders = pattern.endswith("/")
        self._at_any_depth = "/" not in pattern
        self._matches = glob_matcher(glob, "match")
        self._folders = [glob_matcher(glob.removesuffix("/**"), "match")] if glob.endswith("/**") else []
        if negated:  # It opens every folder on the way, with all that no rule names in there.
            self._folders.append(folder_matcher(glob, "match"))

    def applies(self, path: str, is_folder: bool) -> bool:
        if is_folder and any(matches(path) for matches in self._folders):
            return True
        name = path.rpartition("/")[2] if self._at_any_depth else path
        return (is_folder or not self._only_folders) and self._matches(name)


class IgnoreRules:
    """Stryker's `ignorePatterns`: the last rule that matches a path decides, unless a folder above it is ignored."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._rules = [
            _IgnoreRule(each, pattern.startswith("!"))
            for pattern in patterns
            for each in alternatives(pattern.removeprefix("!").lower())
        ]
        self._ignores_folder = cache(partial(self.ignores, is_folder=True))

    def ignores(self, path: str, is_folder: bool = False) -> bool:
        if not self._rules or not path:
            return False
        if self._ignores_folder(path.rpartition("/")[0]):
            return True
        path = path.lower()
        return next((not rule.negated for rule in reversed(self._rules) if rule.applies(path, is_folder)), False)


class Tree:
    """One walk of a project, through the folders that it `enters`. Paths are relative to it, with `/`."""

    def __init__(self, config: Config, enters: Matcher = lambda _: True) -> None:
        self.files: list[str] = []
        self.virtual_environments: list[str] = []
        self._config = config
        self._enters = enters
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
                if self._rules.ignores(path, entry.is_dir()):
                    continue
                if entry.is_file():
                    self.files.append(path)
                elif not entry.is_dir() or not self._enters(path):
                    continue
                elif is_virtual_environment(entry.path):
                    self.virtual_environments.append(path)
                elif not entry.is_symlink():
                    yield path + "/"


def is_virtual_environment(folder: str) -> bool:
    return any(os.path.exists(f"{folder}/{mark}") for mark in ("pyvenv.cfg", "conda-meta"))
