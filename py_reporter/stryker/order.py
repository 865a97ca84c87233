"""Which test files to try on a mutant, likeliest first, so that a kill comes early and a survival is sound."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from py_reporter.errors import InputError
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.results import Result
from py_reporter.project import Project
from py_reporter.testfiles import TestsByName

_GROWTH = 4


class TestOrder:
    def __init__(
        self,
        project: Project,
        report: Report,
        files: Sequence[str],
        importing: Callable[[str, Sequence[str]], list[str]],
    ) -> None:
        self._project = project
        self._report = report
        self._importing = importing
        self._by_name = TestsByName(files)
        self._files = sorted(files, key=lambda file: -(project.root / file).stat().st_mtime_ns)
        # Only a version that a whole run saw is known not to kill that run's survivors.
        seen = {test.file: test.source_hash for test in report.test_files if not test.updated}
        self.changed = {f for f in files if f not in seen or not project.still_has(f, seen[f])}

    def check_named(self, tests: Sequence[str]) -> None:
        if unknown := [test for test in tests if test not in self._files]:
            raise InputError(f"the test runner does not take {unknown[0]} for a test file. Check --test.")

    def batches(self, file: str, earlier: Result | None) -> Iterator[list[str]]:
        """Batches that grow, each worked out only if those before it did not kill the mutant."""
        tried: set[str] = set()
        size = 1
        for group in self._groups(file, earlier):
            waiting = [test for test in dict.fromkeys(group(tried)) if test not in tried and test in self._files]
            tried.update(waiting)
            while waiting:
                yield waiting[:size]
                waiting, size = waiting[size:], size * _GROWTH

    def _groups(self, file: str, earlier: Result | None) -> Iterator[Callable[[set[str]], list[str]]]:
        tests = earlier.mutant.covering_tests if earlier and earlier.mutant else None
        covering = [entry.file for entry in tests.files] if tests else []
        killers = [test for test, _ in earlier.killers] if earlier else []
        nearby = [*covering, *self._by_name.of(file), *self._covering_the_file(file)]
        edited = [test for test in self._files if test in self.changed]
        yield lambda _: [*killers, *(test for test in edited if test in nearby)][:_GROWTH] or edited[:1]
        # An unchanged test can kill now through a changed helper or fixture, so those that reach it run too.
        yield lambda _: [*edited[:1], *killers, *(covering or nearby)]
        whole = tests is not None and sum(entry.count for entry in tests.files) == tests.total
        settled = earlier is not None and earlier.status in ("Survived", "NoCoverage") and not earlier.stale
        yield lambda tried: self._importers(
            file, edited if whole and settled and self._sources_hold else self._files, tried
        )

    @cached_property
    def _sources_hold(self) -> bool:
        """Through a changed source file, an old test can reach code that it did not before."""
        scopes = self._report.scopes.values()
        return all(not s.stale and self._project.still_has(s.file, s.source_hash) for s in scopes)

    def _importers(self, file: str, tests: list[str], tried: set[str]) -> list[str]:
        """If no test imports the file, a set-up file or a computed path may load it, and then any test can."""
        if tried.issuperset(tests):
            return []
        return self._importing(file, list(dict.fromkeys([*tests, *sorted(tried)]))) or tests

    def _covering_the_file(self, file: str) -> list[str]:
        scope = self._report.scopes.get(file)
        killing = sorted(scope.killed_by or () if scope else (), key=lambda kills: -len(kills.mutants))
        neighbours = self._report.mutants_by_file.get(file, ())
        return [k.file for k in killing] + [entry.file for m in neighbours for entry in m.covering_tests.files[:1]]
