"""The names of a project's own files, as every checkout has them, and what a file is going by its name."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from py_reporter.errors import InputError
from py_reporter.project.project import ACCEPTED_FILE, Project
from py_reporter.project.test_names import is_named_as_test, looks_like_test
from py_reporter.project.tree import NEVER_COPIED, IgnoreRules, is_virtual_environment
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.system import git

_SETTINGS = re.compile(
    r"package\.json|package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(?:lock|workspace)\.yaml|bun\.lockb?"
    r"|[tj]sconfig.*\.json|(?:vite|vitest|jest|babel|postcss|svelte|karma)\.(?:config|conf|workspace|projects)\.\w+"
    r"|\.(?:babelrc|swcrc|browserslistrc|mocharc|postcssrc|env)(?!.*\.(?:example|sample))(?:\..*)?|\.nvmrc|\.node-version"
)
# What people write for people, and what a CI job leaves lying about.
_LEFT_BY_JOBS = (".jsonl", ".log", ".sarif")
_PROSE = re.compile(r"(?:docs?/.*)?[^/]*\.(?:md|rst)|LICEN[CS]E[^/]*|\.[^/]*(?:/.*)?")


def is_setting(file: str) -> bool:
    """Whether a runner or a compiler reads a file by itself."""
    return bool(_SETTINGS.fullmatch(file.rpartition("/")[2]))


def could_matter(file: str) -> bool:
    """Whether a test whose inputs cannot be seen is taken to depend on a file, even if no script names it."""
    return is_setting(file) or looks_like_test(file) or not (_PROSE.fullmatch(file) or file.endswith(_LEFT_BY_JOBS))


def is_script(file: str) -> bool:
    return file.endswith(SCRIPT_SUFFIXES) and not file.endswith((".html", ".htm"))


def data_files(files: Iterable[str]) -> list[str]:
    """Those that a test may find by listing a folder. A new script or snapshot is only used by what names it."""
    return [f for f in files if "/" in f and could_matter(f) and not is_script(f) and not f.endswith(".snap")]


def importable(files: Iterable[str]) -> list[str]:
    """Without the files that a new test brings with it."""
    return [
        f for f in files if not (is_script(f) and is_named_as_test(f)) and not f.endswith((".snap", *_LEFT_BY_JOBS))
    ]


def acting_by_name(files: Iterable[str]) -> list[str]:
    """Settings, mocks, and scripts that answer to the same import as another, such as `a.js` and `a/index.ts`."""
    stems = {
        f: posixpath.splitext(f)[0].removesuffix("/index") if is_script(f) or f.endswith(".json") else None
        for f in files
    }
    counts = Counter(stems.values())
    return [f for f, stem in stems.items() if is_setting(f) or "__mocks__/" in f or (stem and counts[stem] > 1)]


class Listing:
    """What git tracks or would track. Paths start at the project's folder, and may lead up from it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._rules = IgnoreRules(project.config.ignore_patterns)
        self._links: list[str] = []
        config = project.config
        outputs = (*config.outputs, *config.saved_reports, project.root / config.temp_dir_name)
        self._ours = (*(f"{project.shown(path)}/" for path in outputs), f"{ACCEPTED_FILE}/", ".gitattributes/")

    def is_hidden(self, file: str) -> bool:
        """Whether `ignorePatterns` keeps a file from the tests."""
        return not file.startswith("../") and self._rules.ignores(file) and not is_setting(file)

    @cached_property
    def files(self) -> list[str]:
        """Those in the project's folder."""
        found = self._listed(".")
        folders = {file.partition("/")[0] for file in found if "/" in file}
        foreign = tuple(f"{name}/" for name in folders if is_virtual_environment(f"{self._project.root}/{name}"))
        return [file for file in found if not file.startswith(foreign) and self.is_own(file)]

    def is_own(self, file: str) -> bool:
        """Whether a file is neither what a run writes nor hidden from it."""
        is_output = f"{file}/".startswith(self._ours) or file.endswith("stryker-incremental.json")
        return not is_output and not self.is_hidden(file)

    @property
    def links(self) -> list[str]:
        """Those in the project's folder. They are found while its files are listed."""
        return list(filter(self.is_own, self._links)) if self.files else []

    def under(self, folder: str) -> list[str]:
        if folder == ".":
            return self.files
        if folder.split("/")[0] == "..":
            return self._listed(folder)
        return [file for file in self.files if file.startswith(f"{folder}/")]

    def is_ignored_by_git(self, file: str) -> bool:
        if "node_modules" in file.split("/"):
            return True
        if self._project.git_root is None or file in self._known:
            return False
        path = posixpath.normpath(f"{self._project.path_in_repository}/{file}")
        return any(path == ignored or path.startswith(f"{ignored}/") for ignored in self._ignored)

    @cached_property
    def _known(self) -> set[str]:
        return set(self.files)

    @cached_property
    def _ignored(self) -> set[str]:
        return git.ignored_paths(self._project.git_root or self._project.root)

    def _listed(self, folder: str) -> list[str]:
        real, prefix = self._project.root / folder, "" if folder == "." else f"{folder}/"
        if not real.is_dir():
            return []
        try:
            names = self._known_to_git(real) if self._project.git_root else self.walk(folder)
        except InputError:  # Git is missing, or does not trust the folder.
            names = self.walk(folder)
        found = []
        for name in sorted(set(filter(None, names))):
            path = f"{real}/{name}"
            if os.path.islink(path) and folder.split("/")[0] != "..":
                self._links.append(prefix + name)
            if os.path.isfile(path):
                found.append(prefix + name)
            elif os.path.exists(f"{path}/.git") and not os.path.islink(path):
                found += self._listed(prefix + name)
        return found

    def _known_to_git(self, folder: Path) -> list[str]:
        listing = git.start_listing(folder, ("",))()
        return [*listing.files, *(name for name, commit in listing.submodules.items() if commit)]

    def walk(self, folder: str) -> list[str]:
        """All that is on disk in a folder, by its path from there."""
        real, names = self._project.root / folder, []
        for above, folders, files in os.walk(real):
            folders[:] = [name for name in folders if name not in NEVER_COPIED]
            names += [os.path.relpath(f"{above}/{name}", real).replace(os.sep, "/") for name in files]
        return sorted(names)
