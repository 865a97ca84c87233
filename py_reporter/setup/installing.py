"""The commands of a project's own package manager that get it ready for a run."""

import os
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from py_reporter.errors import InputError
from py_reporter.project.project import Project
from py_reporter.project.workspace import manifest_of
from py_reporter.setup.siblings import unbuilt_siblings
from py_reporter.setup.versions import missing_packages, packages_to_add
from py_reporter.system.packages import dependencies

Step = tuple[str, ...]
_MARKS = {
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("yarn.lock", ".yarnrc.yml"),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
_FOLDER_FLAGS = {"npm": "--prefix", "pnpm": "--dir", "yarn": "--cwd", "bun": "--cwd"}


def manager_of(project: Project) -> str:
    """The one that the nearest `packageManager` field or lock file names."""
    for folder in (project.root, *project.root.parents):
        named = str(manifest_of(folder).get("packageManager")).partition("@")[0]
        marked = [name for name, marks in _MARKS.items() if any((folder / mark).is_file() for mark in marks)]
        if named in _MARKS or marked:
            return named if named in _MARKS else marked[0]
        if folder == project.git_root:
            break
    return "npm"


class PackageManager:
    """The author of commands that are to be typed in the folder of `here`."""

    def __init__(self, here: Project) -> None:
        self._root = here.root
        self.name = manager_of(here)

    def add(self, packages: Sequence[str], roots: Sequence[Path]) -> list[Step]:
        members = [self._path(root) for root in roots if root != self._root]
        if self.name == "npm":
            places = [f"--workspace={member}" for member in members]
            return [("npm", "install", "--save-dev", *packages, "--save-exact", *places)]
        if self.name == "pnpm":
            places = [f"--filter={member}" for member in members]
            places += ["--workspace-root"] * (not members and (self._root / "pnpm-workspace.yaml").is_file())
            return [("pnpm", "add", "--save-dev", *packages, "--save-exact", *places)]
        places = ["--ignore-workspace-root-check"] * (not members and self._is_classic_yarn_workspace())
        return [self._in(root, "add", "--dev", *packages, "--exact", *places) for root in roots]

    def _is_classic_yarn_workspace(self) -> bool:
        lock = self._root / "yarn.lock"
        return "workspaces" in manifest_of(self._root) and lock.is_file() and b"lockfile v1" in lock.read_bytes()

    def _path(self, root: Path) -> str:
        path = Path(os.path.relpath(root, self._root)).as_posix()
        return path if path.startswith("..") else f"./{path}"

    def _in(self, root: Path, verb: str, *arguments: str) -> Step:
        place = () if root == self._root else (_FOLDER_FLAGS[self.name], self._path(root))
        return (self.name, verb, *place, *arguments) if self.name == "bun" else (self.name, *place, verb, *arguments)

    def installs(self, projects: Iterable[Project]) -> list[Step]:
        """Packages that need the same share one command."""
        needing: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        steps: list[Step] = []
        for project in projects:
            root, runner = project.root, project.config.test_runner
            if {*missing_packages(root, runner)} & {*dependencies(root)}:
                steps = [(self.name, "install")]
            if packages := packages_to_add(root, runner):
                needing[tuple(packages)].append(root)
        return [*steps, *(step for packages, roots in needing.items() for step in self.add(packages, roots))]

    def builds(self, projects: Iterable[Project]) -> list[Step]:
        roots = dict.fromkeys(root for project in projects for root in unbuilt_siblings(project))
        return [self._in(root, "run", "build") for root in roots]


def as_typed(steps: Iterable[Step]) -> str:
    return " && ".join(map(shlex.join, steps))


def run_step(step: Step, folder: Path) -> None:
    """What it prints goes to stderr."""
    program = shutil.which(step[0])
    if program is None:
        raise InputError(f"this project uses {step[0]}, which is not on PATH. Install it, then run `init` again.")
    if subprocess.run([program, *step[1:]], cwd=folder, stdout=sys.stderr, check=False).returncode != 0:
        raise InputError(f"`{as_typed([step])}` failed. Mend what it printed, then run `init --install` again.")
