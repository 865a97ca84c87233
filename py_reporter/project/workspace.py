"""The packages of an npm, pnpm or Yarn workspace."""

import os
import posixpath
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

lazy import yaml

from py_reporter.errors import InputError
from py_reporter.project.globs import MutatePatterns
from py_reporter.project.project import Project
from py_reporter.project.tree import NEVER_COPIED
from py_reporter.system.json_input import decode, read_json_bytes
from py_reporter.system.packages import dependencies

_PNPM_FILE = "pnpm-workspace.yaml"


def manifest_of(root: Path) -> dict[str, Any]:
    path = root / "package.json"
    return decode(read_json_bytes(path), dict[str, Any], str(path), "Mend it.") if path.is_file() else {}


def _patterns(root: Path) -> list[str]:
    listed = manifest_of(root).get("workspaces")
    if (root / _PNPM_FILE).is_file():
        try:
            listed = yaml.safe_load((root / _PNPM_FILE).read_bytes())
        except yaml.YAMLError as error:
            raise InputError(f"{_PNPM_FILE}: {' '.join(str(error).split())}. Mend it.") from error
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    return [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []


class Workspace:
    """A folder with the packages that it lists. It has none if it lists none, or has a Stryker config of its own."""

    def __init__(self, root: Project) -> None:
        self.root = root

    @cached_property
    def members(self) -> dict[str, Project]:
        """All its packages, by their paths from its root."""
        listed = [] if self.root.config_file else _patterns(self.root.root)
        patterns = MutatePatterns([posixpath.join(each, "package.json") for each in listed], self.root.root)
        paths = sorted(self._find(patterns, "")) if listed else []
        return {path: Project(self.root.root / path) for path in paths}

    @cached_property
    def packages(self) -> dict[str, Project]:
        """The members that are set up for mutation testing."""
        return {path: member for path, member in self.members.items() if member.config_file}

    def _find(self, patterns: MutatePatterns, folder: str) -> Iterator[str]:
        for entry in os.scandir(self.root.root / folder):
            path = folder + entry.name
            if entry.is_dir(follow_symlinks=False) and entry.name not in NEVER_COPIED and patterns.may_select_in(path):
                if patterns.select(f"{path}/package.json") and os.path.isfile(f"{entry.path}/package.json"):
                    yield path
                yield from self._find(patterns, f"{path}/")

    def uses(self, path: str) -> list[str]:
        """The members that a member's package.json names."""
        return [self._by_name[name] for name in dependencies(self.members[path].root) if name in self._by_name]

    def users_of(self, path: str) -> list[str]:
        """The packages that use a member, the direct ones first."""
        found = [path]
        for used in found:
            found += [member for member in self.members if member not in found and used in self.uses(member)]
        return [member for member in found[1:] if member in self.packages]

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return {str(manifest_of(member.root).get("name")): path for path, member in self.members.items()}
