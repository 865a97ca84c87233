"""The tests of a run: which cover a mutant, which killed it, and which killed nothing."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec
from msgspec import Raw

from py_reporter.jsonl.lines import CoveringFile, CoveringTests, TestFile, TestWithoutKills
from py_reporter.jsonl.results import Killer
from py_reporter.report.model import ReportedTestFile, TestId
from py_reporter.source.fingerprint import fingerprint
from py_reporter.source.text import short_hash, utf16_order

MAX_FILES = 10
MAX_NAMES = 3
# Infection writes a list with gaps as an object.
_ID_LIST = msgspec.json.Decoder(list[TestId] | dict[str, TestId] | None)


def _as_list(ids: list[TestId] | dict[str, TestId] | None) -> list[TestId]:
    return list(ids.values()) if isinstance(ids, dict) else ids or []


@dataclass
class Tally:
    """What some mutants say about the tests, which are known here by their numbers."""

    killing: set[int] = field(default_factory=set)
    # Counted apart by how many mutants share a list, so that each list is counted once and in C.
    covering: dict[int, Counter[int | None]] = field(default_factory=lambda: defaultdict(Counter))


class TestIndex:
    """Tests are numbered by file and then name, so that a sorted list of numbers is already grouped."""

    def __init__(self, test_files: Mapping[str, ReportedTestFile]) -> None:
        self._names: list[str] = []
        self._lines: list[int | None] = []
        self._homes: list[tuple[Killer, int]] = []  # A test's file, and the first number after that file.
        self._numbers: dict[TestId, int] = {}
        self.fingerprints: list[TestFile] = []
        for file in sorted(test_files, key=utf16_order):
            source, tests = test_files[file].source, test_files[file].tests
            source_hash = short_hash(source.encode()) if source else None
            if source and source_hash:
                self.fingerprints.append(TestFile(file, source_hash, fingerprint(source)))
            home = (file, source_hash), len(self._names) + len(tests)
            for test in sorted(tests, key=lambda test: utf16_order(test.name)):
                self._numbers[test.id] = len(self._names)
                self._names.append(test.name)
                self._lines.append(test.location.start.line if test.location else None)
                self._homes.append(home)
        self.tally = Tally()

    def covering(self, covered_by: bytes, mutants: int = 1) -> list[int | None]:
        """The numbers of the tests in a `coveredBy` that this many mutants share; None for an unknown id."""
        if not covered_by:
            return []
        numbers = list(map(self._numbers.get, _as_list(_ID_LIST.decode(covered_by))))
        self.tally.covering[mutants].update(numbers)
        return numbers

    def summary(self, covering: Iterable[int | None]) -> tuple[Raw, int]:
        """The `tests` field of a mutant, and its total."""
        known = set(covering)
        known.discard(None)
        numbers: list[int] = sorted(known)  # type: ignore[arg-type]
        groups = []
        start = 0
        while start < len(numbers):
            end = bisect_left(numbers, self._homes[numbers[start]][1], start)
            groups.append((start - end, start))
            start = end
        groups.sort()
        names = self._names
        files = [
            CoveringFile(
                self._homes[numbers[first]][0][0],
                -minus_count,
                [names[number] for number in numbers[first : first + min(MAX_NAMES, -minus_count)]],
            )
            for minus_count, first in groups[:MAX_FILES]
        ]
        truncated = len(groups) > MAX_FILES or (bool(files) and files[0].count > MAX_NAMES)
        return Raw(msgspec.json.encode(CoveringTests(len(numbers), truncated, files))), len(numbers)

    def killers(self, killed_by: list[TestId] | dict[str, TestId]) -> tuple[Killer, ...]:
        found: tuple[Killer, ...] = ()
        for test_id in _as_list(killed_by):
            number = self._numbers.get(test_id)
            if number is not None:
                self.tally.killing.add(number)
                killer = self._homes[number][0]
                if killer[0] and killer not in found:
                    found += (killer,)
        return found

    def without_kills(self, bail: bool | None, tallies: Sequence[Tally]) -> list[TestWithoutKills]:
        killing = set().union(*(tally.killing for tally in tallies))
        covered: Counter[int | None] = Counter()
        for mutants, counts in (entry for tally in tallies for entry in tally.covering.items()):
            for number, count in counts.items():
                covered[number] += count * mutants
        has_coverage = any(tally.covering for tally in tallies)
        return [
            TestWithoutKills(
                name, self._homes[number][0][0], self._lines[number], covered[number] if has_coverage else None, bail
            )
            for number, name in enumerate(self._names)
            if number not in killing
        ]
