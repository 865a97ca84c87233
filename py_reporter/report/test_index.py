"""The tests of a run: which cover a mutant, which killed it, and which killed nothing."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Raw, Struct, field

from py_reporter.inputs import Reaching
from py_reporter.model import MutantResult, TestedFile, TestId
from py_reporter.report.lines import CoveringFile, CoveringTests, TestFileLine, TestWithoutKills
from py_reporter.report.results import TestFileVersion
from py_reporter.source.fingerprint import fingerprint
from py_reporter.source.text import utf16_order
from py_reporter.system.text import short_hash

MAX_FILES = 10
MAX_NAMES = 3


class Tally(Struct):
    """What some results say about the tests."""

    killing: set[TestId] = field(default_factory=set)
    # Counted apart by how many mutants share a set of tests, so that each set is counted once and in C.
    covering: dict[int, Counter[TestId]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, results: Sequence[MutantResult]) -> None:
        self.killing.update(*[result.killed_by for result in results])
        for tests, mutants in Counter([result.covered_by for result in results]).items():
            if tests is not None:
                self.covering[mutants].update(tests - self.killing)  # Only a test without kills gets a line.


def _encoded(tests: int, files: int, listed: list[CoveringFile]) -> Raw:
    truncated = files > MAX_FILES or (bool(listed) and listed[0].count > MAX_NAMES)
    return Raw(msgspec.json.encode(CoveringTests(tests, truncated, listed)))


def with_earlier_tests(new: CoveringTests, earlier: CoveringTests, reaching: Sequence[Reaching]) -> Raw:
    """The `tests` field of a mutant for which only some test files ran again."""
    names = {entry.file: entry.names for entry in (*earlier.files, *new.files)}
    covering = sorted((each for each in reaching if each.tests), key=lambda each: (-each.tests, utf16_order(each.file)))
    listed = [CoveringFile(file, count, names.get(file, [])) for file, count in covering[:MAX_FILES]]
    return _encoded(sum(each.tests for each in covering), len(covering), listed)


class TestIndex:
    """The tests of a run, numbered by file and then by name, so that a sorted list of numbers is already grouped."""

    def __init__(self, files: Iterable[TestedFile] = ()) -> None:
        self._files = sorted(files, key=lambda tested: utf16_order(tested.file))
        self._tests: list[TestId] = []
        self._file_ends: list[int] = []  # For each test, the first number after its file.
        self._versions: dict[str, TestFileVersion] = {}
        for tested in self._files:
            self._tests += sorted(tested.tests, key=lambda test: utf16_order(test.name))
            self._file_ends += [len(self._tests)] * len(tested.tests)
            source_hash = short_hash(tested.source.encode()) if tested.source else None
            self._versions[tested.file] = TestFileVersion(tested.file, source_hash)
        self._numbers = {test: number for number, test in enumerate(self._tests)}

    def has_file(self, file: str) -> bool:
        return file in self._versions

    def file_lines(self) -> list[TestFileLine]:
        return [
            TestFileLine(tested.file, source_hash, fingerprint(tested.source))
            for tested in self._files
            if tested.source and (source_hash := self._versions[tested.file].source_hash)
        ]

    def summary(self, covering: Iterable[TestId]) -> Raw:
        """The `tests` field of a mutant's line."""
        numbers = sorted(map(self._numbers.__getitem__, covering))
        groups = []
        start = 0
        while start < len(numbers):
            end = bisect_left(numbers, self._file_ends[numbers[start]], start)
            groups.append((start - end, start))  # The size is negated, so that the largest sorts first.
            start = end
        groups.sort()
        tests = self._tests
        files = [
            CoveringFile(
                tests[numbers[first]].file,
                -minus_size,
                [tests[number].name for number in numbers[first : first + min(MAX_NAMES, -minus_size)]],
            )
            for minus_size, first in groups[:MAX_FILES]
        ]
        return _encoded(len(numbers), len(groups), files)

    def versions_of(self, tests: Iterable[TestId]) -> tuple[TestFileVersion, ...]:
        found: tuple[TestFileVersion, ...] = ()
        for test in tests:
            if test.file and (version := self._versions[test.file]) not in found:
                found += (version,)
        return found

    def without_kills(self, bail: bool | None, tallies: Sequence[Tally]) -> list[TestWithoutKills]:
        killing = set().union(*(tally.killing for tally in tallies))
        counters = [entry for tally in tallies for entry in tally.covering.items()]
        lines = []
        for test in self._tests:
            if test not in killing:
                covered = sum(mutants * counter.get(test, 0) for mutants, counter in counters) if counters else None
                lines.append(TestWithoutKills(test.name, test.file, test.line, covered, bail))
        return lines
