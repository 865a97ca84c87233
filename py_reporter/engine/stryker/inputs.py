"""The inputs of Stryker's results. Its tests cannot be watched, so they are all that could matter."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from py_reporter.engine.surroundings import Surroundings
from py_reporter.inputs import Basis, InputKind, InputSet
from py_reporter.model import Meaning, Status
from py_reporter.project.listing import is_script
from py_reporter.project.project import Project
from py_reporter.project.runners import RUNNERS, Runner
from py_reporter.project.test_names import is_named_as_test
from py_reporter.report.importers.events import DryRun
from py_reporter.report.paths import ProjectPaths
from py_reporter.tracking.imports import with_imported
from py_reporter.tracking.inputs import Files


class FilesBeforeInstrumenting(Files):
    """The files of a project in which Stryker works in place, and keeps the originals in a backup folder."""

    @cached_property
    def _backup(self) -> Path | None:
        folders = (self.project.root / self.project.config.temp_dir_name).glob("backup*")
        return max(folders, key=os.path.getmtime, default=None)

    def path_of(self, file: str) -> str:
        is_saved = self._backup and not file.startswith("../") and (self._backup / file).is_file()
        return f"{self._backup}/{file}" if is_saved else super().path_of(file)


class StrykerInputs:
    """A project's files as they are when Stryker starts."""

    def __init__(self, project: Project, is_live: bool = False) -> None:
        self._files = FilesBeforeInstrumenting(project) if is_live and project.config.in_place else Files(project)
        self._surroundings = Surroundings(self._files, starts_node=not is_live)
        # All is read now, since a file may be edited while Stryker runs.
        self._shared, self._scripts = self._surroundings.shared, self._surroundings.scripts
        self._test_names = frozenset([self._files.input(".", InputKind.TEST_NAMES)])
        self._all = self._surroundings.everything(())
        self._test_files: set[str] = set()
        self._namesakes: dict[str, set[str]] = defaultdict(set)
        self._bases: dict[frozenset[str] | None, Basis] = {}

    def text_of(self, file: str) -> str | None:
        return self._files.text(file)

    def note_tests(self, event: DryRun, paths: ProjectPaths) -> None:
        """Stryker's id for a Jest test lacks its file, so a kill may be that of a namesake in another."""
        by_id = defaultdict(set)
        for test in event.tests:
            if test.file_name:
                by_id[test.id].add(paths.relative(test.file_name))
        if by_id:  # It may have left out the test files that import no mutated source.
            self._test_files.update(
                each.file for each in self._all if is_script(each.file) and is_named_as_test(each.file)
            )
        for files in by_id.values():
            self._test_files |= files
            for file in files:
                self._namesakes[file] |= files

    def basis(self, status: Status, killers: Iterable[str]) -> Basis:
        """`killers` are the test files that are known to have detected the mutant."""
        if status is Status.IGNORED:
            return Basis((self._shared,))
        files = None
        if status.meaning is not Meaning.UNDETECTED:
            files = frozenset(other for file in killers for other in self._namesakes[file]) or frozenset(
                self._test_files
            )
        if files not in self._bases:
            tests = self._all_tests if files is None else self._tests(files)
            self._bases[files] = Basis((self._shared, self._others, tests))
        return self._bases[files]

    @cached_property
    def _others(self) -> InputSet:
        return frozenset(each for each in self._all if each.file not in self._test_files)

    @cached_property
    def _all_tests(self) -> InputSet:
        tests = self._test_files | {each.file for each in self._all if each.kind is InputKind.TESTS}
        return self._scripts | {self._files.input(file, InputKind.CODE) for file in tests}

    def _tests(self, killers: Collection[str]) -> InputSet:
        if not RUNNERS.get(self._files.project.config.test_runner, Runner()).isolates_files:
            return self._test_names | {self._files.input(file, InputKind.TESTS) for file in self._test_files}
        used = {each for file in killers for each in with_imported(self._files.text, file)} & self._test_files
        return frozenset(self._files.input(file, InputKind.TESTS) for file in used)
