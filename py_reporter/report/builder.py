"""The lines of one source file. Every result becomes a line here, whoever found it."""

import shlex
from functools import cached_property
from pathlib import Path

from msgspec import Raw, Struct
from msgspec.structs import replace

from py_reporter.model import Mutant, MutantResult, Status, TestId
from py_reporter.project.project import Project, stays_inside
from py_reporter.report.lines import KIND_OF_STATUS, OPEN, Ignored, MutantLine, NoCoverage, Survivor, Timeout
from py_reporter.report.paths import bounded
from py_reporter.report.results import StoredResult
from py_reporter.report.test_index import TestIndex, with_earlier_tests
from py_reporter.source.edits import Edit, MutatedFile
from py_reporter.source.patch import hunk, patch_header
from py_reporter.system.json_input import STANDARD_STREAM
from py_reporter.system.resources import COMMAND

_WITH_A_PATCH = (*OPEN, Timeout)
_KILLED = Status.KILLED


class LineContext(Struct, frozen=True):
    """What the lines of all the files of one run share."""

    tests: TestIndex
    report_argument: str | None = None  # What `verify` must be given as --report, if anything.
    can_be_verified: bool = True


def report_argument(project: Project, saved: Path | None, output: Path = STANDARD_STREAM) -> str | None:
    """What `verify` needs as --report to find the mutants of these lines; None if it finds them unaided."""
    target = saved if output == STANDARD_STREAM else output
    if target is None or target == STANDARD_STREAM or target.resolve() == project.config.report.resolve():
        return None
    from_default = saved is not None and saved.resolve() == project.newest_saved_report
    return None if from_default else project.shown(target)


class LineBuilder:
    """A maker of the stored results, and so of the lines, of one source file."""

    def __init__(self, file: MutatedFile, context: LineContext, has_source: bool = True) -> None:
        self._file = file
        self._source = file.source
        self._context = context
        self._has_source = has_source
        self._usable = has_source and stays_inside(file.source.file)
        self._summaries: dict[frozenset[TestId] | None, Raw] = {}
        self.source_hash = file.source.hash if has_source else None

    def store(self, result: MutantResult, earlier: MutantLine | None = None) -> StoredResult:
        """`earlier` names the covering tests of the files that did not have to run again."""
        mutant, status = result.mutant, result.status
        if status is _KILLED:
            killers = self._context.tests.versions_of(result.killed_by)
            return StoredResult(mutant.id, mutant.lines, status, None, killers, False, result.basis)
        kind = KIND_OF_STATUS.get(status)
        line = self._line(kind, result) if kind else None
        if isinstance(line, Survivor) and earlier and result.basis:
            line.tests = with_earlier_tests(line.covering_tests, earlier.covering_tests, result.basis.reaching)
            ran = self._context.tests.has_file
            line.static = line.static or (bool(earlier.static) and not all(ran(r.file) for r in result.basis.reaching))
        return StoredResult(mutant.id, mutant.lines, status, line, (), False, result.basis)

    def moved(self, stored: StoredResult, mutant: Mutant) -> StoredResult:
        """An earlier result, for the same mutant in the file as it is now."""
        old = stored.line
        line = old and self._line(type(old), MutantResult(mutant, stored.status, reason=stored.reason))
        if old and line:
            line.static, line.tests = old.static, old.tests
        return replace(stored, id=mutant.id, lines=mutant.lines, line=line)

    def _line(self, kind: type[MutantLine], result: MutantResult) -> MutantLine:
        mutant = result.mutant
        edit = self._file.edit(mutant) if self._usable and kind in _WITH_A_PATCH else None
        start, end = edit[:2] if edit else self._file.span(mutant.location)
        line = kind(
            key=mutant.id.key,
            file=mutant.id.file,
            location=mutant.location,
            mutator_name=mutant.mutator,
            replacement=mutant.replacement,
            original=self._source.text[start:end] if self._has_source else "",
            twin=mutant.id.twin if mutant.has_twin else None,
        )
        if mutant.description and (mutant.replacement is None or mutant.has_twin):
            line.description = bounded(mutant.description)
        if kind is Ignored:
            line.reason = result.reason and bounded(result.reason)
        elif kind in _WITH_A_PATCH:
            self._add_evidence(line, result, edit)
        else:
            line.status, line.status_reason = result.status.value, result.reason
        return line

    def _add_evidence(self, line: MutantLine, result: MutantResult, edit: Edit | None) -> None:
        if type(line) is not NoCoverage:
            if result.covered_by not in self._summaries:
                self._summaries[result.covered_by] = self._context.tests.summary(result.covered_by or ())
            line.static, line.tests = result.static, self._summaries[result.covered_by]
        line.source_hash = self.source_hash
        if edit and (body := hunk(self._source, result.mutant.lines.first, *edit)):
            line.patch = self._patch_header + body
        if self._usable and self._context.can_be_verified:
            line.rerun = self._rerun
            line.rerun_exact = f"{COMMAND} verify {result.mutant.id}{self._report_option}"

    @cached_property
    def _patch_header(self) -> str:
        return patch_header(self._source.file)

    @cached_property
    def _rerun(self) -> str:
        return f"{COMMAND} run --file {shlex.quote(self._source.file)}"

    @cached_property
    def _report_option(self) -> str:
        report = self._context.report_argument
        return f" --report {shlex.quote(report)}" if report else ""
