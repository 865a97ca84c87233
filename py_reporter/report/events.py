"""The events that the shim sends, and what a run that we start ourselves adds to them."""

from typing import Any

from msgspec import Raw, Struct

from py_reporter.report.model import Part, ReportedMutant, SavedReport
from py_reporter.source.text import Location, Position


class Event(Struct, tag_field="type", rename="camel"):
    pass


class LiveMutant(ReportedMutant, kw_only=True):
    id: str
    file_name: str


class DryRunTest(Part):
    id: str
    name: str
    file_name: str | None = None


class Start(Event, tag="start"):
    options: dict[str, Any]
    argv: list[str]


class SourceText(Event, tag="source"):
    file_name: str
    source: str


class DryRun(Event, tag="dryRun"):
    tests: list[DryRunTest]


class Plan(Event, tag="plan"):
    mutants: list[LiveMutant]


class Tested(Event, tag="tested"):
    mutant: LiveMutant


class FinalFile(Event, tag="file"):
    name: str
    file: Raw


class FinalReport(Event, tag="report"):
    report: SavedReport


AnyEvent = Start | SourceText | DryRun | Plan | Tested | FinalFile | FinalReport


class Managed(Part):
    """Where the reporter writes when our own command started Stryker."""

    config_file: str | None
    mutate: list[str]
    report: str  # The file that the lines end up in.
    output: str  # Where the finished report goes: the same file, or a private one to update it from.
    progress: str
    streams: bool


class Progress(Part):
    """One more mutant is done."""

    done: int
    total: int
    file: str
    id: str
    line: int
    status: str
    change: str = ""
    test: str | None = None
    test_file: str | None = None


def shifted(location: Location, by: int) -> Location:
    """Stryker counts lines and columns from 0 in its plan, and from 1 in its results."""
    start, end = location.start, location.end
    return Location(Position(start.line + by, start.column + by), Position(end.line + by, end.column + by))
