"""Which test file to edit, or to create, for a source file."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from py_reporter.project.project import Project
from py_reporter.project.test_names import TestsByName, looks_like_test
from py_reporter.project.tree import Tree
from py_reporter.report.lines import MutantLine
from py_reporter.report.report import Report
from py_reporter.source.markup import MARKUP_SUFFIXES, SCRIPT_SUFFIXES


class TestChoice:
    """A chooser of test files for a report's source files."""

    def __init__(self, report: Report, project: Project) -> None:
        self._report = report
        self._project = project
        reported = {test.file for test in report.test_files} | {t.file for t in report.tests_without_kills if t.file}
        self._reported = set(filter(self._is_still_there, reported))
        self._by_name = TestsByName(self._reported)

    def _is_still_there(self, test_file: str) -> bool:
        return os.path.exists(self._project.root / test_file) or not self._on_disk

    @cached_property
    def _on_disk(self) -> list[str]:
        """A narrowed run knows only the tests that import its files."""
        if not any(self._project.read(file) is not None for file in self._report.scopes):
            return []
        files = Tree(self._project.config).files
        return [f for f in files if f.endswith(SCRIPT_SUFFIXES) and looks_like_test(f) and f not in self._report.scopes]

    @cached_property
    def _on_disk_by_name(self) -> TestsByName:
        return TestsByName(self._on_disk)

    @cached_property
    def _sources_by_name(self) -> TestsByName:
        return TestsByName(self._report.scopes)

    def for_source(self, file: str, mutants: Sequence[MutantLine]) -> tuple[str | None, bool]:
        """The test file, and whether it exists. One named like the source beats the one that covers most."""
        covering: Counter[str] = Counter()
        for mutant in self._report.mutants_by_file.get(file, mutants):
            covering.update({entry.file: entry.count for entry in mutant.covering_tests.files if entry.file})
        scope = self._report.scopes.get(file)
        covering.update({kills.file: len(kills.mutants) for kills in (scope and scope.killed_by) or ()})
        # A package's own tests are the place, also where those of its users cover more.
        own = (test for test in covering if not test.startswith("../") and self._is_still_there(test))
        covering = Counter({test: covering[test] for test in own})
        named = TestsByName(covering).of(file)
        # Of two files called utils.js, a test of that name that covers nothing here is the other one's.
        if not named and not (covering and len(self._sources_by_name.of(file)) > 1):
            named = self._by_name.of(file) or self._on_disk_by_name.of(file)
        if named or covering:
            return (named[0] if named else max(sorted(covering), key=covering.__getitem__)), True
        return (self._new_name(file) if file.endswith(SCRIPT_SUFFIXES) else None), False

    def example(self) -> str | None:
        return min(self._reported or self._on_disk, default=None)

    def _new_name(self, file: str) -> str:
        """In the manner of the project's other tests."""
        stem, suffix = posixpath.splitext(file)
        example = self.example() or f"{stem}.test{suffix}"
        if file.endswith(MARKUP_SUFFIXES):
            suffix = ".ts" if example.endswith(".ts") else ".js"
        mark = re.search(r"[._-](test|spec)(?=\.\w+$)", example)
        name = f"{posixpath.basename(stem)}{mark[0] if mark else '.test'}{suffix}"
        folder, top = posixpath.dirname(file), example.partition("/")[0]
        if top in ("test", "tests", "spec", "__tests__"):
            return posixpath.join(top, folder.partition("/")[2], name)
        return posixpath.join(folder, "__tests__" if "/__tests__/" in example else "", name)


def is_named_like(test_file: str | None, source: str) -> bool:
    """Such a file is the place for a new test, even if the mutant was observed in another."""
    return bool(test_file and TestsByName([test_file]).of(source))
