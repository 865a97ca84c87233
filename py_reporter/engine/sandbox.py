"""A copy of the project, and of the repository around it, in which mutants run."""

import os
import posixpath
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from py_reporter.errors import InputError
from py_reporter.project.project import Project
from py_reporter.project.tree import IgnoreRules, is_virtual_environment
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.system import git
from py_reporter.system.files import WORK_FOLDER
from py_reporter.system.scratch import private_folder, scratch_folder
from py_reporter.system.text import short_hash

# A larger folder or file waits until a test is seen to need it.
_SMALL_FOLDER_FILES = 300
_SMALL_BYTES = 2 << 20
_FILES_AROUND_THE_PROJECT = 1500
_CODE_SUFFIXES = (*SCRIPT_SUFFIXES, ".json", ".snap")


class Stamp(NamedTuple):
    """Enough to tell that a file has changed."""

    size: int
    modified: int


class Sandbox:
    """A copy in which only `node_modules` leads to the real thing. Its paths are relative to the repository."""

    def __init__(self, project: Project, scratch: Path) -> None:
        self._project = project
        self._real_top = project.git_root or project.root
        self._prefix = "" if self._real_top == project.root else f"{project.path_in_repository}/"
        self._rules = IgnoreRules(project.config.ignore_patterns)
        outputs = (*project.config.outputs, *project.config.saved_reports, project.root / project.config.temp_dir_name)
        self._left_out = {os.path.normpath(path) for path in outputs}
        self._room_around = _FILES_AROUND_THE_PROJECT
        self._originals: dict[str, bytes] = {}
        self.scratch = scratch
        self.top = scratch / "copy" / self._real_top.relative_to(self._real_top.anchor)
        self.root = self.top / self._prefix
        self.stamps: dict[str, Stamp] = {}
        self.deferred: set[str] = set()  # These are empty in the copy.
        self.root.mkdir(parents=True)

    def fill(self) -> None:
        """Copy all but what is large and probably unused."""
        self._copy_folder("", defers=True)
        for real, mirror in zip(self._real_top.parents, self.top.parents, strict=False):
            if (real / "node_modules").is_dir():
                (mirror / "node_modules").symlink_to(real / "node_modules", target_is_directory=True)
        if self._project.git_root:
            git.imitate_repository(self._real_top, self.top)

    def fetch(self, paths: Iterable[Path]) -> bool:
        """Copy whatever these paths of the copy were still waiting for. True if there was anything."""
        wanted = {
            above.relative_to(self.top).as_posix()
            for path in (paths if self.deferred else ())
            for above in (path, *path.parents)
            if above.is_relative_to(self.top)
        }
        waiting = wanted & self.deferred
        for path in waiting:
            if (self._real_top / path).is_dir():
                self._copy_folder(f"{path}/", defers=False)
            else:
                shutil.copy2(self._real_top / path, self.top / path)
            self.deferred.remove(path)
        return bool(waiting)

    def fetch_all(self) -> bool:
        return self.fetch([self.top / path for path in self.deferred])

    def in_project(self, path: str) -> str | None:
        """A path of the copy's repository, as a report would spell it."""
        return path.removeprefix(self._prefix) if path.startswith(self._prefix) else None

    def stamp_of(self, file: str) -> Stamp | None:
        """Of a file of the project, when it was copied."""
        return self.stamps.get(posixpath.normpath(self._prefix + file))

    def original(self, file: str) -> bytes | None:
        """A file of the project as it was when it was copied."""
        path = self.root / file
        return self._originals.get(file) or (path.read_bytes() if path.is_file() else None)

    def write(self, file: str, content: bytes) -> None:
        path = (self.root / file).resolve()
        if not path.is_relative_to(self.top):
            raise InputError(f"{file} is a link that leads out of the repository. Leave it out of `mutate`.")
        self._originals.setdefault(file, path.read_bytes() if path.exists() else content)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def _copy_folder(self, folder: str, defers: bool) -> None:
        os.makedirs(f"{self.top}/{folder}", exist_ok=True)
        try:
            entries = list(os.scandir(self._real_top / folder))
        except OSError:
            return  # No test can read it either.
        for entry in entries:
            path = folder + entry.name
            if entry.name == "node_modules" and entry.is_dir():
                self._link_packages(Path(entry.path), self.top / path)
            elif self._is_left_out(entry, path):
                continue
            elif entry.is_symlink():
                self._link(Path(entry.path), self.top / path)
            elif entry.is_dir():
                self._copy_or_defer_folder(path, defers)
            elif entry.is_file():
                self._copy_or_defer_file(entry, path, defers)

    def _is_left_out(self, entry: os.DirEntry[str], path: str) -> bool:
        if entry.name in (".git", ".stryker-tmp", WORK_FOLDER) or entry.path in self._left_out:
            return True
        file = self.in_project(path)
        return file is not None and file != self._project.config_file and self._rules.ignores(file, entry.is_dir())

    def _copy_or_defer_file(self, entry: os.DirEntry[str], path: str, defers: bool) -> None:
        with suppress(FileNotFoundError, PermissionError):
            status, copy = entry.stat(), f"{self.top}/{path}"
            self.stamps[path] = Stamp(status.st_size, status.st_mtime_ns)
            if defers and status.st_size > _SMALL_BYTES and not path.endswith(_CODE_SUFFIXES):
                self.deferred.add(path)
                Path(copy).touch()
                return
            shutil.copyfile(entry.path, copy)
            os.chmod(copy, status.st_mode | stat.S_IWUSR)
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))

    def _copy_or_defer_folder(self, path: str, defers: bool) -> None:
        if not defers or self._prefix.startswith(f"{path}/"):
            self._copy_folder(f"{path}/", defers)
            return
        count = _count_if_small(f"{self._real_top}/{path}")
        if self.in_project(path) is None:
            fits = count is not None and count <= self._room_around
            self._room_around -= count if count and fits else 0
        else:
            fits = count is not None
        if fits:
            self._copy_folder(f"{path}/", defers=False)
        elif self.in_project(path) is not None and self._holds_code(path):
            self._copy_folder(f"{path}/", defers=True)
        else:
            os.mkdir(f"{self.top}/{path}")
            self.deferred.add(path)

    @cached_property
    def _ignored_by_git(self) -> set[str]:
        return git.ignored_paths(self._real_top) if self._project.git_root else set()

    def _holds_code(self, path: str) -> bool:
        real = f"{self._real_top}/{path}"
        if path in self._ignored_by_git or is_virtual_environment(real):
            return False
        return any(entry.name.endswith(SCRIPT_SUFFIXES) for entry in _files_under(real))

    def _own_target(self, link: Path) -> Path | None:
        """Where a link should lead in the copy, if it leads to the repository's own files."""
        target = link.resolve()
        is_own = (
            target.is_relative_to(self._real_top) and "node_modules" not in target.relative_to(self._real_top).parts
        )
        return self.top / target.relative_to(self._real_top) if is_own else None

    def _link(self, real: Path, copy: Path) -> None:
        with suppress(RuntimeError):  # A loop of links leads nowhere.
            copy.symlink_to(self._own_target(real) or real.resolve(), target_is_directory=real.is_dir())

    def _link_packages(self, real: Path, copy: Path) -> None:
        """One link will do, unless a workspace's package is linked in, which must lead to its copy."""
        if not self._has_own_packages(real):
            copy.symlink_to(real.resolve(), target_is_directory=True)
            return
        copy.mkdir()
        for entry in real.iterdir():
            if _groups_packages(entry.name) and entry.is_dir():
                self._link_packages(entry, copy / entry.name)
            else:
                self._link(entry, copy / entry.name)

    def _has_own_packages(self, folder: Path) -> bool:
        for entry in os.scandir(folder):
            if entry.is_symlink():
                if ".pnpm" not in os.readlink(entry) and os.path.exists(entry) and self._own_target(Path(entry)):
                    return True
            elif _groups_packages(entry.name) and entry.is_dir() and self._has_own_packages(Path(entry)):
                return True
        return False


def _groups_packages(name: str) -> bool:
    return name.startswith("@") or name == ".bin"


def _files_under(folder: str) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield entry
            elif entry.name not in ("node_modules", ".git"):
                yield from _files_under(entry.path)


def _count_if_small(folder: str) -> int | None:
    """The walk ends as soon as the folder is known to be large."""
    count = size = 0
    for entry in _files_under(folder):
        count, size = count + 1, size + entry.stat(follow_symlinks=False).st_size
        if count > _SMALL_FOLDER_FILES or size > _SMALL_BYTES:
            return None
    return count


@contextmanager
def sandbox(project: Project) -> Iterator[Sandbox]:
    """It starts empty, so that Node can start in it while `fill` copies the files."""
    if private_folder().is_relative_to(project.git_root or project.root):
        raise InputError(
            f"the temporary folder {private_folder()} is inside the project. Set TMPDIR to one outside it."
        )
    with scratch_folder(short_hash(os.fsencode(project.root))) as scratch:
        yield Sandbox(project, scratch)
