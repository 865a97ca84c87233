"""The files of a project that Stryker would see."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from py_reporter.files import WORK_FOLDER
from py_reporter.mutate import glob_matcher

_NEVER_COPIED = {"node_modules", ".git", ".next", ".nuxt", ".svelte-kit", ".stryker-tmp", WORK_FOLDER}


class IgnoreRules:
    """Stryker's `ignorePatterns`: the last pattern that matches a path, or a folder above it, decides."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._rules = [
            (pattern.startswith("!"), glob_matcher(pattern.removeprefix("!").lower().rstrip("/"), "match"))
            for pattern in patterns
        ]
        self.can_bring_back = any(negated for negated, _ in self._rules)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "IgnoreRules":
        patterns = options.get("ignorePatterns")
        return cls(pattern for pattern in (patterns if isinstance(patterns, list) else []) if isinstance(pattern, str))

    def ignores(self, path: str) -> bool:
        if not self._rules:
            return False
        names = path.lower().split("/")
        above = ["/".join(names[: depth + 1]) for depth in range(len(names))]
        forms = [*names, *above, *(f"/{each}" for each in above)]
        return next((not negated for negated, matches in reversed(self._rules) if any(map(matches, forms))), False)


class Tree:
    """One walk of a project. Paths are relative to it, with `/`."""

    def __init__(self, root: Path, options: Mapping[str, Any]) -> None:
        self.files: list[str] = []
        self.folders: list[str] = []
        self.folder_links: list[str] = []
        self.node_modules: list[str] = []
        self.virtual_environments: list[str] = []
        self._rules = IgnoreRules.of(options)
        self._temp_folder = options.get("tempDirName")
        folders = [""]
        while folders:
            folders += self._read(root, folders.pop())
        self.files.sort()

    def _read(self, root: Path, folder: str) -> Iterator[str]:
        with os.scandir(root / folder) as entries:
            for entry in entries:
                path = folder + entry.name
                if entry.name == "node_modules":
                    self.node_modules.append(path)
                if entry.name in _NEVER_COPIED or path == self._temp_folder:
                    continue
                ignored = self._rules.ignores(path)
                if entry.is_file():
                    self.files += [] if ignored else [path]
                elif not entry.is_dir() or (ignored and not self._rules.can_bring_back):
                    continue
                elif any(os.path.exists(f"{entry.path}/{mark}") for mark in ("pyvenv.cfg", "conda-meta")):
                    self.virtual_environments += [] if ignored else [path]
                elif entry.is_symlink():
                    self.folder_links.append(path)
                else:
                    self.folders.append(path)
                    yield path + "/"
