"""Which of a baseline's changed inputs the branch itself has changed, rather than those before it."""

import posixpath
from functools import cached_property

from msgspec.structs import replace

from py_reporter.inputs import Input, InputKind
from py_reporter.project.changes import Changes
from py_reporter.project.config_files import stryker_configs
from py_reporter.project.project import Project
from py_reporter.system import git
from py_reporter.tracking.inputs import NAME_FILTERS, Files


class Branch:
    """The files on disk, held against the merge base."""

    def __init__(self, files: Files, changes: Changes) -> None:
        self._files = files
        self._changes = changes
        self._others: dict[str, Branch] = {}
        self._found: dict[tuple[str, InputKind], list[str]] = {}

    def files_behind(self, changed: Input) -> list[str]:
        """Those that the branch added, changed or deleted."""
        if path := changed.package:
            if path not in self._others:
                self._others[path] = Branch(Files(Project(self._files.project.root / path)), self._changes)
            found = (
                self._others[path].files_behind(replace(changed, package=""))
                if self._files.is_within_reach(path)
                else []
            )
            return [posixpath.normpath(f"{path}/{file}") for file in found]
        key = changed.file, changed.kind
        if key not in self._found:
            # Git cannot tell who changed a file that it ignores, such as what a sibling's build has made.
            self._found[key] = [changed.file] if changed.optional else self._files_behind(*key)
        return self._found[key]

    def _files_behind(self, file: str, kind: InputKind) -> list[str]:
        if kind is InputKind.NODE:
            return []
        if kind is InputKind.OPTIONS:
            configs = [file] if file else stryker_configs(self._files.project)
            return [each for config in configs for each in self._files_behind(config, InputKind.BYTES)]
        listing = self._files.listing
        then = [name for name in self._blobs if name.startswith(f"{file}/") or (file == "." and name[:3] != "../")]
        if kind in NAME_FILTERS:
            keep = NAME_FILTERS[kind]
            return sorted({*keep(list(filter(listing.is_own, then)))} ^ {*keep(listing.under(file))})
        data = self._files.link_target(file) if kind is InputKind.LINK else self._files.content(file)
        blob = self._blobs.get(file)
        if isinstance(data, bytes):
            return [] if blob and git.is_blob(data, blob) else [file]
        return [file] if blob or bool(then) != bool(listing.under(file)) else []

    @cached_property
    def _blobs(self) -> dict[str, str]:
        project = self._files.project
        blobs = git.files_at(project.git_root or project.root, self._changes.merge_base, ("",)).blobs
        folder = f"/{project.path_in_repository}"
        return (
            blobs if folder == "/." else {posixpath.relpath(f"/{path}", folder): blob for path, blob in blobs.items()}
        )
