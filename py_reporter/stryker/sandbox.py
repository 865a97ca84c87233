"""A copy of the project outside it, where mutated code can do no harm."""

import getpass
import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from py_reporter.errors import InputError
from py_reporter.project import Project
from py_reporter.resources import COMMAND
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.text import short_hash
from py_reporter.stryker.options import Options
from py_reporter.testfiles import looks_like_test
from py_reporter.walk import Tree

_REPORTS = re.compile(r"(^|/)(agent(\.partial|\.previous)?\.jsonl|mutation\.(json|html)|stryker-incremental\.json)$")
_TYPESCRIPT_CONFIG = re.compile(r"(^|/)[jt]sconfig[^/]*\.json$")


def _private_folder(project: Project) -> Path:
    """The same path each time, since Jest and TypeScript key their caches by it."""
    owner = str(os.getuid()) if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(tempfile.gettempdir()).resolve() / f"{COMMAND}-{owner}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.is_symlink() or (hasattr(os, "getuid") and folder.stat().st_uid != os.getuid()):
        raise InputError(f"{folder} belongs to someone else. Remove it, or set TMPDIR to another folder.")
    if folder.is_relative_to(project.root):
        raise InputError(f"the temporary folder {folder} is inside the project. Set TMPDIR to one outside it.")
    return folder


@contextmanager
def _free_slot(project: Project) -> Iterator[Path]:
    base = _private_folder(project) / short_hash(os.fsencode(project.root))
    for number in itertools.count():
        try:
            held = FileLock(f"{base}-{number}.lock").acquire(timeout=0)
        except TimeoutError:
            continue
        slot = Path(f"{base}-{number}")
        with held:
            shutil.rmtree(slot, ignore_errors=True)  # What a killed run left.
            try:
                yield slot
            finally:
                shutil.rmtree(slot, ignore_errors=True)
        return


class Sandbox:
    """It starts with only the project's dependencies, so that Node can start while `fill` copies the files."""

    def __init__(self, project: Project, options: Options, slot: Path, rewrite: Callable[[str, bytes], bytes]) -> None:
        self._project = project
        self._tree = Tree(project.root, options.as_written())
        self._rewrite = rewrite
        self._slot = slot
        self.scratch = slot / "scratch"
        self.root = slot / "tree" / project.root.relative_to(project.root.anchor)
        self.files = {file for file in self._tree.files if not _REPORTS.search(file)}
        self.originals: dict[str, bytes] = {}  # Of the scripts, as they were when they were copied.
        self._stamps: dict[str, tuple[int, int]] = {}
        self._folders: set[str] = set()
        self._adopted: set[str] = set()
        self._written: set[str] = set()
        self._writes = 0
        for folder in (self.scratch, self.root):
            folder.mkdir(parents=True)
        self._link_dependencies()

    def _ancestors(self) -> Iterator[tuple[Path, Path]]:
        return zip(self._project.root.parents, self.root.parents, strict=False)

    def fill(self) -> None:
        self._put_back(self.files, {file.rpartition("/")[0] for file in self.files})
        self._folders = set(Tree(self.root, {}).folders)
        self._copy_extended_configs([self._project.root / f for f in self.files if _TYPESCRIPT_CONFIG.search(f)])
        self._link_dependencies()

    def _copy_extended_configs(self, configs: list[Path]) -> None:
        """A tsconfig may extend, or refer to, one anywhere in the repository."""
        top = self._project.git_root or self._project.root
        for config in configs:
            for relative in re.findall(r'"(\.\.?/[^"*\0]*)"', config.read_text(errors="replace")):
                named = Path(os.path.normpath(config.parent / relative))
                found = next(filter(os.path.isfile, (named, Path(f"{named}.json"), named / "tsconfig.json")), None)
                if found and found not in configs and found.suffix == ".json" and found.is_relative_to(top):
                    configs.append(found)
                    copy = self._slot / "tree" / found.relative_to(found.anchor)
                    if not found.is_relative_to(self._project.root) and not copy.exists():
                        copy.parent.mkdir(parents=True, exist_ok=True)
                        shutil.copyfile(found, copy)

    def restore(self) -> list[str]:
        """Undo what was written, and whatever a mutant did, so that it cannot fail the next one's tests."""
        self.root.mkdir(parents=True, exist_ok=True)
        tree = Tree(self.root, {})
        present = set(tree.files)
        for file in present - self._stamps.keys():
            os.unlink(f"{self.root}/{file}")
        for folder in set(tree.folders) - self._folders:
            shutil.rmtree(self.root / folder, ignore_errors=True)
        damaged = [file for file, stamp in self._stamps.items() if file not in present or self._stamp(file) != stamp]
        self._put_back(damaged, self._folders.difference(tree.folders))
        if len(tree.node_modules) < len(self._tree.node_modules) or not present.issuperset(damaged):
            self._link_dependencies()
        self._written.clear()
        return damaged

    def adopt(self) -> bool:
        """Keep what unmutated code did to the files, such as a global set-up's output. True if it did anything."""
        tree = Tree(self.root, {})
        made = [f for f in tree.files if f not in self._written and self._stamp(f) != self._stamps.get(f)]
        gone = self._stamps.keys() - tree.files
        folders = set(tree.folders) - self._folders
        for file in made:
            (self.scratch / "adopted" / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self.root / file, self.scratch / "adopted" / file)
        self._stamps = {f: stamp for f, stamp in self._stamps.items() if f not in gone} | {
            f: self._stamp(f) for f in made
        }
        self._adopted.update(made)
        self._folders = set(tree.folders)
        return bool(made or gone or folders)

    def _put_back(self, files: Iterable[str], folders: Iterable[str]) -> None:
        for folder in folders:
            (self.root / folder).mkdir(parents=True, exist_ok=True)
        for file in files:
            with suppress(FileNotFoundError):
                self._copy(file)

    def _copy(self, file: str) -> None:
        home = self.scratch / "adopted" if file in self._adopted else self._project.root
        original, copy = f"{home}/{file}", f"{self.root}/{file}"
        status = os.stat(original)
        if file.endswith(SCRIPT_SUFFIXES) and file not in self._adopted:
            if file not in self.originals:
                self.originals[file] = Path(original).read_bytes()
            Path(copy).write_bytes(self._rewrite(file, self.originals[file]))
        else:
            shutil.copyfile(original, copy)
        os.chmod(copy, status.st_mode | 0o200)
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
        self._stamps[file] = self._stamp(file)

    def _stamp(self, file: str) -> tuple[int, int]:
        status = os.stat(f"{self.root}/{file}")
        return status.st_mtime_ns, status.st_size

    def write(self, file: str, text: str) -> None:
        """Change a file until the next `restore`."""
        path = self.root / file
        path.write_bytes(self._rewrite(file, text.encode()))
        self._written.add(file)
        self._writes += 1  # Jest tells versions of a file apart by their time alone.
        os.utime(path, (path.stat().st_mtime + self._writes,) * 2)

    def transform_cache(self) -> Path:
        """A folder that outlives the sandbox for as long as nothing but the content of test files changes."""
        state = [(file, None if looks_like_test(file) else stamp) for file, stamp in sorted(self._stamps.items())]
        caches = self._slot.with_suffix(".cache")
        cache = caches / short_hash(repr(state).encode(errors="replace"))
        if not cache.exists():
            shutil.rmtree(caches, ignore_errors=True)
        return cache

    def _link_dependencies(self) -> None:
        for path in self._tree.node_modules:
            _link(self.root / path, self._project.root / path)
        for path in self._tree.folder_links:
            target = (self._project.root / path).resolve()
            inside = target.is_relative_to(self._project.root)
            _link(self.root / path, self.root / target.relative_to(self._project.root) if inside else target)
        # A package of a monorepo needs the hoisted modules and the shared config files above it.
        top = self._project.git_root
        for real, mirror in self._ancestors():
            _link(mirror / "node_modules", real / "node_modules")
            if top and real.is_relative_to(top):
                for entry in real.iterdir():
                    if entry.is_file() and re.search(r"\.(json|[cm]?[jt]s)$|rc$", entry.name):
                        shutil.copyfile(entry, mirror / entry.name)

    def link_surroundings(self) -> None:
        """For Stryker, which makes a sandbox of its own inside this one and expects the repository around it."""
        unlisted = [entry.name for entry in self._project.root.iterdir() if entry.is_file()]
        for name in (".git", *unlisted, self._project.config_file or ".git"):
            _link(self.root / name, self._project.root / name)
        top = self._project.git_root
        for real, mirror in self._ancestors():
            for entry in real.iterdir() if top and real.is_relative_to(top) else ():
                if (mirror / entry.name).is_dir() and not self.root.is_relative_to(mirror / entry.name):
                    shutil.rmtree(mirror / entry.name, ignore_errors=True)  # It holds no more than a config.
                _link(mirror / entry.name, entry)


def _link(link: Path, target: Path) -> None:
    if os.path.lexists(link) or not target.exists():
        return
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target, target_is_directory=target.is_dir())


@contextmanager
def sandbox(
    project: Project, options: Options, rewrite: Callable[[str, bytes], bytes] = lambda _, data: data
) -> Iterator[Sandbox]:
    with _free_slot(project) as slot:
        yield Sandbox(project, options, slot, rewrite)
