"""The parts of a mutation-testing report that we read. Everything else in it is stepped over."""

from typing import Any

from msgspec import Raw, Struct, field

from py_reporter.model import Location, Position, Status
from py_reporter.report.lines import ABSENT

ReportedTestId = str | int
NO_END = Position(0, 0)


class Part(Struct, rename="camel", gc=False):
    """A piece of a Stryker report or event."""


class ReportedMutant(Part):
    """A mutant as Stryker describes it."""

    mutator_name: str
    location: Location
    status: str = Status.PENDING.value  # A planned mutant has none yet.
    replacement: str | None = None
    description: str | None = None
    status_reason: str | None = None
    static: bool | None = None
    tests_completed: int | float | None = None
    covered_by: Raw = ABSENT  # Most of a report's bytes. Neighbours share it, so it is decoded once.
    killed_by: list[ReportedTestId] | dict[str, ReportedTestId] | None = None


class SavedLocation(Location, frozen=True):
    """A location, which some producers save without its end."""

    end: Position = NO_END


class SavedMutant(ReportedMutant, kw_only=True):
    """A mutant in a saved report, where it must have a status."""

    location: SavedLocation
    status: str


class ReportedFile(Part):
    """A source file with its mutants."""

    source: str
    mutants: list[SavedMutant]
    language: str = ""


class TestStart(Part):
    """The start of a test."""

    line: int


class TestLocation(Part):
    """The place of a test in its file."""

    start: TestStart


class ReportedTest(Part):
    """A test, under the id that mutants refer to."""

    id: ReportedTestId
    name: str = ""
    location: TestLocation | None = None


class ReportedTestFile(Part):
    """A test file with its tests."""

    tests: list[ReportedTest] = field(default_factory=list)
    source: str | None = None


class Framework(Part):
    """The tool that made a report."""

    name: str = ""
    version: str | None = None


class SavedReport(Part):
    """A whole Stryker report."""

    files: dict[str, Raw]  # Decoded one at a time, to bound memory.
    schema_version: str | int | float | None = None
    project_root: str | None = None
    test_files: dict[str, ReportedTestFile] | None = None
    config: dict[str, Any] | None = None
    framework: Framework | None = None
