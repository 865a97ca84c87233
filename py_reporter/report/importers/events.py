"""The events that the shim sends, and reading them into our model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Raw, Struct

from py_reporter.model import Location, Mutant, MutantResult, Position, TestedFile
from py_reporter.project.project import Project
from py_reporter.report.importers.producers import STRYKER_JS
from py_reporter.report.importers.results import ResultReader, identified, in_position_order
from py_reporter.report.importers.stryker_report import (
    Part,
    ReportedMutant,
    ReportedTest,
    ReportedTestFile,
    SavedReport,
    TestLocation,
    TestStart,
)
from py_reporter.report.paths import ProjectPaths
from py_reporter.source.edits import MutatedFile
from py_reporter.source.text import Source
from py_reporter.system.json_input import decode
from py_reporter.system.resources import COMMAND


class Event(Struct, tag_field="type", rename="camel"):
    """One line from the shim."""


class LiveMutant(ReportedMutant, kw_only=True):
    """A mutant in an event."""

    id: str
    file_name: str


class DryRunTest(Part):
    """A test of the dry run."""

    id: str
    name: str
    file_name: str | None = None
    start_position: TestStart | None = None  # Counted from 0.


class Start(Event, tag="start"):
    """The first event, with Stryker's options."""

    options: dict[str, Any]
    argv: list[str]


class SourceText(Event, tag="source"):
    """The original text of a file to mutate."""

    file_name: str
    source: str


class DryRun(Event, tag="dryRun"):
    """The end of the dry run."""

    tests: list[DryRunTest]


class PlanReady(Event, tag="plan"):
    """The list of the mutants that will be tested."""

    mutants: list[LiveMutant]


class Tested(Event, tag="tested"):
    """One mutant's result."""

    mutant: LiveMutant


class FinalFile(Event, tag="file"):
    """One file of the final report."""

    name: str
    file: Raw


class FinalReport(Event, tag="report"):
    """The rest of the final report."""

    report: SavedReport


AnyEvent = Start | SourceText | DryRun | PlanReady | Tested | FinalFile | FinalReport


def shifted(location: Location, by: int) -> Location:
    """Stryker counts lines and columns from 0 in its plan, and from 1 in its results."""
    start, end = location.start, location.end
    return Location(Position(start.line + by, start.column + by), Position(end.line + by, end.column + by))


WRONG_SHIM = f"Run `{COMMAND} init` to renew the plugin."


def decode_events(stream: Iterable[bytes]) -> Iterator[AnyEvent]:
    for number, line in enumerate(stream, 1):
        if line.endswith(b"\n"):  # Stryker leaves through process.exit, which can cut the last line.
            yield decode(line, AnyEvent, f"event {number}", WRONG_SHIM)  # type: ignore[arg-type]


def planned_by_file(mutants: Iterable[LiveMutant], paths: ProjectPaths) -> dict[str, list[LiveMutant]]:
    """The mutants of a plan, or of the instrumenter, in position order and located as in a report."""
    by_file = defaultdict(list)
    for mutant in mutants:
        mutant.location = shifted(mutant.location, 1)
        by_file[paths.relative(mutant.file_name)].append(mutant)
    return {file: in_position_order(planned) for file, planned in by_file.items()}


class EventReader:
    """A reader of one run's events, which remembers what the earlier ones said."""

    def __init__(self, project: Project, paths: ProjectPaths) -> None:
        self._project = project
        self._paths = paths
        self._results = ResultReader({}, paths, STRYKER_JS)
        self._planned: dict[str, Mutant] = {}
        self.files: dict[str, MutatedFile] = {}

    def source(self, event: SourceText) -> Source:
        source = Source(self._paths.relative(event.file_name), event.source)
        self.files[source.file] = MutatedFile(source)
        return source

    def dry_run(self, event: DryRun) -> list[TestedFile]:
        by_file: dict[str, ReportedTestFile] = defaultdict(ReportedTestFile)
        for test in {test.id: test for test in event.tests}.values():
            location = TestLocation(TestStart(test.start_position.line + 1)) if test.start_position else None
            by_file[test.file_name or ""].tests.append(ReportedTest(test.id, test.name, location))
        self._results = ResultReader(by_file, self._paths, STRYKER_JS)
        return self._results.tested_files

    def plan(self, event: PlanReady) -> dict[str, list[Mutant]]:
        mutants: dict[str, list[Mutant]] = {file: [] for file in self.files}
        for file, planned in planned_by_file(event.mutants, self._paths).items():
            # An incremental run replays files that it does not mutate, and whose text it did not send.
            if file not in self.files and (source := self._project.source(file)):
                self.files[file] = MutatedFile(source)
            if file in self.files:
                mutants[file] = identified(self.files[file], planned)
                self._planned.update(zip((each.id for each in planned), mutants[file], strict=True))
        return mutants

    def result(self, event: Tested) -> MutantResult | None:
        """None for a mutant that was not in the plan."""
        mutant = self._planned.get(event.mutant.id)
        return self._results.results([mutant], [event.mutant])[0] if mutant else None


def as_planned(mutant: Mutant) -> dict[str, Any]:
    """A mutant as Stryker's plan and its checkers describe it."""
    return {
        "id": str(mutant.id),
        "fileName": mutant.id.file,
        "location": shifted(mutant.location, -1),
        "mutatorName": mutant.mutator,
        "replacement": mutant.replacement,
    }
