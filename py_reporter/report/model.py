"""The parts of a mutation-testing report that we read. Everything else in it is stepped over."""

from typing import Any

from msgspec import Raw, Struct, field

from py_reporter.jsonl.lines import ABSENT
from py_reporter.source.text import Location, Position

TestId = str | int
NO_END = Position(0, 0)


class Part(Struct, rename="camel", gc=False):
    pass


class ReportedMutant(Part):
    mutator_name: str
    location: Location
    status: str = "Pending"  # A planned mutant has none yet.
    replacement: str | None = None
    description: str | None = None
    status_reason: str | None = None
    static: bool | None = None
    tests_completed: int | float | None = None
    covered_by: Raw = ABSENT  # Most of a report's bytes. Neighbours share it, so it is decoded once.
    killed_by: list[TestId] | dict[str, TestId] | None = None


class SavedLocation(Location, frozen=True):
    end: Position = NO_END


class SavedMutant(ReportedMutant, kw_only=True):
    location: SavedLocation
    status: str


class ReportedFile(Part):
    source: str
    mutants: list[SavedMutant]
    language: str = ""


class TestStart(Part):
    line: int


class TestLocation(Part):
    start: TestStart


class ReportedTest(Part):
    id: TestId
    name: str = ""
    location: TestLocation | None = None


class ReportedTestFile(Part):
    tests: list[ReportedTest] = field(default_factory=list)
    source: str | None = None


class Framework(Part):
    name: str = ""
    version: str | None = None


class SavedReport(Part):
    files: dict[str, Raw]  # Decoded one at a time, to bound memory.
    schema_version: str | int | float | None = None
    project_root: str | None = None
    test_files: dict[str, ReportedTestFile] | None = None
    config: dict[str, Any] | None = None
    framework: Framework | None = None
