"""What can be told about a StrykerJS project from its files alone, with no Node."""

import json
import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from py_reporter.errors import InputError
from py_reporter.project.config import Config
from py_reporter.source.text import Source, decode_source
from py_reporter.system.json_input import STANDARD_STREAM, as_utf8
lazy from py_reporter.source.js_config import ConfigObject

ACCEPTED_FILE = "stryker-accepted.jsonl"
CONFIG_NAMES = [
    f"{stem}.{suffix}"
    for stem in ("stryker.conf", "stryker.config", ".stryker.conf", ".stryker.config")
    for suffix in ("json", "js", "mjs", "cjs")
]


def looks_like_config(file: str) -> bool:
    return bool(re.search(r"(stryker|mutat)[^/]*$|\.json$", file, re.IGNORECASE))


def stays_inside(file: str) -> bool:
    """Whether a path from a report, which is someone else's data, names something under the project."""
    outside = file.startswith("/") or file[1:2] == ":" or ".." in file.replace("\\", "/").split("/")
    return bool(file) and not outside and "\0" not in file


def options_in(config_file: str, data: bytes) -> dict[str, Any] | None:
    """A config's keys, or None if only running it would tell. A computed value is UNKNOWN."""
    if config_file.endswith(".json"):
        try:
            options = json.loads(as_utf8(data))
        except ValueError, RecursionError:
            return None
        return options if isinstance(options, dict) else None
    found = ConfigObject.find(config_file, decode_source(data))
    return found.literal(found.node) if found else None


class Project:
    """A folder with a StrykerJS project in it."""

    def __init__(self, root: str | os.PathLike[str] | None = None, config_file: str | None = None) -> None:
        self.root = Path(root or ".").resolve()
        self.named_config = config_file
        self._folders_inside: dict[str, bool] = {}

    @cached_property
    def config_file(self) -> str | None:
        names = [self.named_config] if self.named_config else CONFIG_NAMES
        return next((name for name in names if (self.root / name).is_file()), None)

    @cached_property
    def written_options(self) -> dict[str, Any] | None:
        if self.config_file is None:
            return {}
        return options_in(self.config_file, (self.root / self.config_file).read_bytes())

    @cached_property
    def config(self) -> Config:
        """As far as it can be read without Node. `load_project` gives a project with all of it."""
        return Config.from_options(self.root, self.written_options)

    def with_config(self, config: Config) -> Project:
        project = Project(self.root, self.named_config)
        project.config = config
        return project

    @property
    def own_mutate(self) -> list[str] | None:
        """The `mutate` that the config file stands for, where there is one and it can be read."""
        return None if self.config_file is None or "mutate" in self.config.unknown else self.config.mutate

    @property
    def newest_saved_report(self) -> Path | None:
        found = [path for path in self.config.saved_reports if path.is_file()]
        # One run writes both within moments, and then the JSON is the quicker to read.
        return max(found, key=lambda p: p.stat().st_mtime + 10 * (p.suffix == ".json"), default=None)

    @cached_property
    def git_root(self) -> Path | None:
        return next((up for up in (self.root, *self.root.parents) if (up / ".git").exists()), None)

    @property
    def path_in_repository(self) -> str | None:
        return self.root.relative_to(self.git_root).as_posix() if self.git_root else None

    def shown(self, path: Path) -> str:
        """A path as it would be typed in the project's folder."""
        if path == STANDARD_STREAM:
            return "stdin"
        absolute = Path(os.path.abspath(path))
        return (absolute.relative_to(self.root) if absolute.is_relative_to(self.root) else path).as_posix()

    def file_named(self, typed: str) -> str:
        """A path that a user typed, spelled as reports spell it."""
        return posixpath.normpath(self.shown(self.root / typed.replace("\\", "/")))

    def files_among(self, typed: Iterable[str], files: Sequence[str], otherwise: str) -> list[str]:
        """Those of the files that are, or are in, the paths that a user typed."""
        named = set()
        for path in map(self.file_named, typed):
            found = {file for file in files if path in (file, ".") or file.startswith(f"{path}/")}
            if not found:
                raise InputError(
                    f"{path} {otherwise if (self.root / path).exists() else 'does not exist'}. Check --file."
                )
            named |= found
        return [file for file in files if file in named]

    def read(self, file: str) -> bytes | None:
        """A file of the project. None if it is missing, or if its path or a link leads outside."""
        if not stays_inside(file):
            return None
        path = f"{self.root}/{file}"
        try:
            checked = path if os.path.islink(path) else path.rpartition("/")[0]
            if checked not in self._folders_inside:
                self._folders_inside[checked] = Path(checked).resolve().is_relative_to(self.git_root or self.root)
            if not self._folders_inside[checked]:
                return None
            with open(path, "rb", buffering=0) as stream:
                return stream.readall()
        except OSError:
            return None

    def source(self, file: str) -> Source | None:
        data = self.read(file)
        return None if data is None else Source(file, decode_source(data))
