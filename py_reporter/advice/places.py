"""Where a report's mutants are now, in sources that may have been edited or renamed since the run."""

from functools import cached_property
from typing import NamedTuple

from py_reporter.advice.reach import Reach
from py_reporter.advice.unreachable import Unreachable
from py_reporter.model import MutantId
from py_reporter.project.project import Project
from py_reporter.report.lines import MutantLine
from py_reporter.report.report import Report
from py_reporter.source.edits import MutatedFile
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.patch import old_text
from py_reporter.source.syntax import Syntax
from py_reporter.source.text import Source
from py_reporter.tracking.moving import line_now
from py_reporter.tracking.sources import MeasuredSources
from py_reporter.tracking.to_mutate import ToMutate


class SourceFile:
    """A source as it is on disk, with what is worked out once for all its mutants."""

    def __init__(self, source: Source, measured_by: Report | None) -> None:
        self.mutated = MutatedFile(source)
        self.reach = Reach(measured_by, self.mutated) if measured_by else None

    @cached_property
    def syntax(self) -> Syntax | None:
        source = self.mutated.source
        return Syntax.of_file(source.file, source.text) if source.file.endswith(SCRIPT_SUFFIXES) else None

    @cached_property
    def unreachable(self) -> Unreachable | None:
        return Unreachable(self.mutated.source.file, self.syntax) if self.syntax else None


class Place(NamedTuple):
    """A mutant with today's location, in its file. Without a file, it is as the report has it."""

    mutant: MutantLine
    file: SourceFile | None


class Places:
    """A finder of mutants in today's sources."""

    def __init__(self, report: Report, project: Project) -> None:
        self._report = report
        self._project = project
        self.measured = MeasuredSources(report, project)
        self._files: dict[tuple[str, bool], SourceFile | None] = {}
        self._new_names: dict[str, str | None] = {}
        self._found: dict[MutantId, Place] = {}

    def of(self, mutant: MutantLine) -> Place:
        if mutant.id not in self._found:
            self._found[mutant.id] = self._find(mutant)
        return self._found[mutant.id]

    def _find(self, mutant: MutantLine) -> Place:
        if self.measured.of(mutant):
            return Place(mutant, self._file(mutant.file, True))
        file = self._file(mutant.file, False) or self._renamed(mutant.file)
        line = line_now(mutant, file.mutated) if file else None
        return Place(line, file) if line else Place(mutant, None)

    def _renamed(self, gone: str) -> SourceFile | None:
        """The one new source that has most of the lines on which a file's mutants were."""
        if gone not in self._new_names:
            mutants = self._report.mutants_by_file.get(gone, ()) if self._new_files else ()
            rows = {row.strip() for mutant in mutants for row in old_text(mutant.patch or "").split("\n")} - {""}
            alike = [name for name, own in self._new_files.items() if 2 * len(rows & own) > len(rows)]
            self._new_names[gone] = alike[0] if len(alike) == 1 else None
        name = self._new_names[gone]
        return self._file(name, False) if name else None

    def _file(self, name: str, is_measured: bool) -> SourceFile | None:
        if (name, is_measured) not in self._files:
            source, report = self._project.source(name), self._report if is_measured else None
            self._files[name, is_measured] = SourceFile(source, report) if source else None
        return self._files[name, is_measured]

    @cached_property
    def _new_files(self) -> dict[str, set[str]]:
        """The sources that the report lacks, with their lines."""
        files = (file for file in ToMutate(self._report.run, self._project).files if file not in self._report.scopes)
        return {file: set(source.trimmed) for file in files if (source := self._project.source(file))}
