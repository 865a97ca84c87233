"""The inputs that are not observed: those of every result, and those that stand in where nothing could be seen."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

from py_reporter.inputs import Input, InputKind, InputSet
from py_reporter.project.listing import could_matter, is_script, is_setting
from py_reporter.project.test_names import looks_like_test
from py_reporter.system import node
from py_reporter.system.packages import CORE, dependencies, package_folder
from py_reporter.tracking.imports import with_imported
from py_reporter.tracking.inputs import Files

_WORD = re.compile(r"(?<=[\s\"'`/])[\w.-]+(?=[\"'`/])")  # It may be a part of a path.
_NAMES_FOR_NPM = re.compile(r"package\.json$|lock[^/]*$")


class Surroundings:
    """What a project's results depend on beside what their tests are seen to use."""

    def __init__(self, files: Files, starts_node: bool = True) -> None:
        """Where users start Stryker themselves, their Node need not be the one on our PATH."""
        self._starts_node = starts_node
        self._files = files
        self._project = files.project
        self._settings: dict[str, list[Input]] = {}

    @cached_property
    def shared(self) -> InputSet:
        """The configs, the lock file and the versions."""
        files, project = self._files, self._project
        depth = len(Path(project.path_in_repository or ".").parts)
        folders = [".", *(posixpath.join(*[".."] * up) for up in range(1, depth + 1))]
        config = project.config_file
        imported = list(with_imported(files.text, config))[1:] if config and is_script(config) else []
        manifests = (self._path(folder / "package.json") for folder in self._packages(project.root))
        return frozenset(
            [
                files.input(project.named_config or "", InputKind.OPTIONS),
                files.input(".", InputKind.SETTING_NAMES),
                *([Input("", InputKind.NODE, node.version())] if self._starts_node else []),
                *(files.input(link, InputKind.LINK) for link in files.listing.links),
                *chain.from_iterable(map(self._settings_in, folders)),
                *(files.input(file, InputKind.CODE) for file in imported),
                *(files.input(file, InputKind.BYTES) for file in manifests if files.is_within_reach(file)),
            ]
        )

    @cached_property
    def scripts(self) -> InputSet:
        """A new one may be a test file."""
        return frozenset([self._files.input(".", InputKind.SCRIPT_NAMES)])

    def settings_above(self, modules: Iterable[str]) -> Iterator[Input]:
        """A compiler looks for settings in each folder above a module."""
        folders = {posixpath.dirname(file) for file in modules}
        above = {each.as_posix() for folder in folders for each in (Path(folder), *Path(folder).parents)}
        return chain.from_iterable(self._settings_in(folder) for folder in above if Path(folder).name not in ("", ".."))

    def _settings_in(self, folder: str) -> list[Input]:
        if folder not in self._settings:
            real = self._project.root / folder
            names = filter(is_setting, os.listdir(real) if real.is_dir() else ())
            paths = [posixpath.normpath(f"{folder}/{name}") for name in names]
            used = [
                each
                for path in paths
                for each in (with_imported(self._files.text, path) if is_script(path) else [path])
            ]
            self._settings[folder] = [self._files.input(file, InputKind.CODE) for file in used]
        return self._settings[folder]

    def everything(self, test_files: Collection[str]) -> InputSet:
        """All that could matter to a test, in the project and its workspace's packages, but for these test files."""
        files = self._files
        listed = list(chain.from_iterable(map(files.listing.under, [".", *self._linked_packages()])))
        naming = (file for file in listed if (is_script(file) or is_setting(file)) and not _NAMES_FOR_NPM.search(file))
        words = set().union(*(_WORD.findall(files.text(file) or "") for file in naming))

        def is_named(file: str) -> bool:
            return not words.isdisjoint(file.replace("../", "").split("/"))

        wanted = [file for file in listed if could_matter(file.replace("../", "")) or is_named(file)]
        return frozenset(
            files.input(file, _kind_of(file))
            for file in wanted
            if file not in test_files and file != self._project.config_file
        ) | {files.input(".", InputKind.DATA_NAMES)}

    def _packages(self, root: Path) -> Iterator[Path]:
        names = {*dependencies(root), CORE, self._project.config.test_runner} - {""}
        return filter(None, (package_folder(root, name) for name in sorted(names)))

    def _linked_packages(self) -> list[str]:
        top = self._project.git_root or self._project.root
        found = [self._project.root]
        for root in found:
            linked = {folder.resolve() for folder in self._packages(root)} - set(found)
            found += [each for each in linked if each.is_relative_to(top) and "node_modules" not in each.parts]
        return [self._path(folder) for folder in found[1:]]

    def _path(self, real: Path) -> str:
        return Path(os.path.relpath(real, self._project.root)).as_posix()


def _kind_of(file: str) -> InputKind:
    if file.endswith(".snap"):
        return InputKind.SNAPSHOTS
    if is_script(file):
        return InputKind.TESTS if looks_like_test(file) else InputKind.CODE
    return InputKind.CODE if is_setting(file) else InputKind.BYTES
