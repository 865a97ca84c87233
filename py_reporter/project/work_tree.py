"""Which files on disk differ from a commit, and what they held then."""

import os
import posixpath
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from py_reporter.errors import InputError
from py_reporter.project.globs import MutatePatterns
from py_reporter.project.project import Project
from py_reporter.system import git


class Differences:
    """A project's files, also those in submodules, held against a commit. Paths are relative to the project."""

    def __init__(self, project: Project, commit: str, suffixes: tuple[str, ...], kept: Collection[str]) -> None:
        """The old contents of the `kept` files are fetched even if they are just deleted."""
        self._project = project
        self._suffixes = suffixes
        self._kept = kept
        self.new: dict[str, bytes] = {}
        self.old: dict[str, bytes] = {}
        self.deleted: set[str] = set()
        self.absent_files: list[str] = []  # Changed, but left out of a sparse checkout.
        self.absent_submodules: list[str] = []  # Added or moved, but not checked out at that commit.
        self._compare(project.git_root or project.root, project.root, commit)

    def _compare(self, top: Path, folder: Path, commit: str | None) -> None:
        """`folder` is the part of the repository at `top` that lies in the project."""
        finish_listing = git.start_listing(folder, self._suffixes)
        base = self._files_at(top, commit)
        listing = finish_listing()
        prefix, inside = _as_prefix(folder, top), _as_prefix(folder, self._project.root)
        new: dict[str, bytes] = {}
        edited: dict[str, str] = {}  # This and the next have the old blob of each.
        deleted: dict[str, str] = {}
        for name in sorted(
            listing.files | {path.removeprefix(prefix) for path in base.blobs if path.startswith(prefix)}
        ):
            file, data = inside + name, self._project.read(inside + name)
            blob = base.blobs.get(prefix + name)
            if blob and prefix + name in base.links and _is_same_link(folder / name, blob):
                target = Path(os.path.relpath(os.path.realpath(folder / name), top)).as_posix()
                blob = base.blobs.get(target)  # The link's code changes with that of its target.
                if data is None or (blob is None and _is_ignored(top, target)):
                    continue
            if data is None and name in listing.skipped:
                self.absent_files += [file] if listing.skipped[name] != blob else []
            elif data is None and blob:
                self.deleted.add(file)
                deleted[prefix + name] = blob
            elif data is not None and not (blob and git.is_blob(data, blob)):
                new[prefix + name] = git.with_lf(data)
                edited |= {prefix + name: blob} if blob else {}

        def in_project(path: str) -> str:
            return inside + posixpath.relpath(f"/{path}", f"/{prefix}")

        gone = {path: blob for path, blob in deleted.items() if in_project(path) in self._kept}
        if len(edited) < len(new):  # A new file may be an old one, renamed or moved into the project.
            outside = (path for path in base.blobs if not path.startswith(prefix))
            gone = deleted | {path: base.blobs[path] for path in outside if not os.path.lexists(top / path)}
        old = _old_contents(top, edited, gone)
        self.old |= {in_project(path): data for path, data in old.items()}
        self.new |= {in_project(path): data for path, data in new.items() if path in old or path not in edited}
        for name, wanted in listing.submodules.items():
            self._compare_submodule(folder / name, base.submodules.get(prefix + name), wanted)

    def _files_at(self, top: Path, commit: str | None) -> git.Commit:
        if commit and top == (self._project.git_root or self._project.root):
            return git.files_at(top, commit, self._suffixes)
        if commit:
            with suppress(InputError):  # A submodule that lacks its old commit counts as wholly new.
                return git.files_at(top, commit, self._suffixes)
        return git.Commit({}, set(), {})

    def _compare_submodule(self, top: Path, then: str | None, wanted: str | None) -> None:
        name, is_here = top.relative_to(self._project.root).as_posix(), (top / ".git").exists()
        config = self._project.config
        # An untracked repository is mostly another checkout, and no part of the change.
        if not (wanted or "mutate" in config.unknown or MutatePatterns(config.mutate, config.root).may_select_in(name)):
            return
        if wanted and wanted != then and not (is_here and git.head_contains(top, wanted)):
            self.absent_submodules.append(name)
        if is_here:
            self._compare(top, top, then)


def _as_prefix(folder: Path, above: Path) -> str:
    return "" if folder == above else f"{folder.relative_to(above).as_posix()}/"


def _is_same_link(path: Path, blob: str) -> bool:
    return path.is_symlink() and git.is_blob(os.fsencode(os.readlink(path)), blob)


def _is_ignored(top: Path, path: str) -> bool:
    return not git.ignored_paths(top).isdisjoint(each.as_posix() for each in (Path(path), *Path(path).parents))


def _old_contents(top: Path, edited: dict[str, str], gone: dict[str, str]) -> dict[str, bytes]:
    """As a checkout would write them. A file that only its filter makes differ from its blob is left out."""
    filtered = git.filtered(top, list(edited))
    blobs = edited | gone
    contents = dict(zip(blobs, git.blob_contents(top, list(blobs.values())), strict=True))
    for path, blob in zip(filtered, git.ids_if_added(top, filtered), strict=True):
        if blob == edited[path]:
            del contents[path]
        else:
            contents[path] = git.as_checked_out(top, path, edited[path])
    return contents
