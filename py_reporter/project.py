"""What can be told about a StrykerJS project from its files alone, with no Node."""

import json
import os
import posixpath
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from py_reporter.errors import InputError
from py_reporter.files import STANDARD_STREAM, read_json_bytes
from py_reporter.mutate import DEFAULT_MUTATE
from py_reporter.source.text import Source, decode_source, has_hash

DEFAULT_REPORT = "reports/mutation/agent.jsonl"
CONFIG_NAMES = [
    f"{stem}.{suffix}"
    for stem in ("stryker.conf", "stryker.config", ".stryker.conf", ".stryker.config")
    for suffix in ("json", "js", "mjs", "cjs")
]


def partial_path(report: Path) -> Path:
    return report.with_suffix(".partial.jsonl")


def previous_path(report: Path) -> Path:
    return report.with_suffix(".previous.jsonl")


def stays_inside(file: str) -> bool:
    """Whether a path from a report, which is someone else's data, names something under the project."""
    outside = file.startswith("/") or file[1:2] == ":" or ".." in file.replace("\\", "/").split("/")
    return bool(file) and not outside and "\0" not in file


class Project:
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
        """The config's keys, or None if only running it would tell. A computed value is UNKNOWN."""
        if self.config_file is None:
            return {}
        path = self.root / self.config_file
        if path.suffix == ".json":
            try:
                options = json.loads(read_json_bytes(path))
            except (ValueError, RecursionError, InputError):
                return None
            return options if isinstance(options, dict) else None
        from py_reporter.source.js_config import ConfigObject

        found = ConfigObject.find(self.config_file, decode_source(path.read_bytes()))
        return found.literal(found.node) if found else None

    @property
    def written_mutate(self) -> list[str] | None:
        """The `mutate` that the config file stands for, where there is one and it can be read."""
        if self.config_file is None or self.written_options is None:
            return None
        mutate = self.written_options.get("mutate", DEFAULT_MUTATE)
        return mutate if isinstance(mutate, list) and all(isinstance(p, str) for p in mutate) else None

    def output_of(self, reporter: str, default: str) -> Path:
        settings = (self.written_options or {}).get(reporter)
        name = settings.get("fileName") if isinstance(settings, dict) else None
        return self.root / (name if isinstance(name, str) and name else default)

    @property
    def report(self) -> Path:
        return self.output_of("agentReporter", DEFAULT_REPORT)

    @property
    def spells_out_report(self) -> bool:
        settings = None if self.written_options is None else self.written_options.get("agentReporter", {})
        return isinstance(settings, dict) and isinstance(settings.get("fileName", ""), str)

    @property
    def saved_reports(self) -> list[Path]:
        """Where Stryker's own reporters save, most wanted first."""
        return [
            self.output_of("jsonReporter", "reports/mutation/mutation.json"),
            self.output_of("htmlReporter", "reports/mutation/mutation.html"),
        ]

    @property
    def newest_saved_report(self) -> Path | None:
        found = [path for path in self.saved_reports if path.is_file()]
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

    def still_has(self, file: str, source_hash: str | None) -> bool:
        """Whether a file is on disk, and is the one that had this hash."""
        data = self.read(file)
        return data is not None and has_hash(data, source_hash or "")

    def source(self, file: str, source_hash: str | None = None) -> Source | None:
        """With a hash, only if the file is still the one that had it."""
        data = self.read(file)
        if data is None or (source_hash is not None and not has_hash(data, source_hash)):
            return None
        return Source(file, decode_source(data))
