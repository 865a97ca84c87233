"""The lines of one source file. A live run, a saved report and `verify` all build theirs here."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Raw

from py_reporter.errors import InputError
from py_reporter.jsonl import lines
from py_reporter.jsonl.lines import KIND_OF_STATUS, UNVERIFIED, Mutant
from py_reporter.jsonl.results import Result, twins
from py_reporter.project import stays_inside
from py_reporter.report.coverage import TestIndex
from py_reporter.report.model import NO_END, ReportedMutant
from py_reporter.report.paths import ProjectPaths, bounded
from py_reporter.report.producers import STRYKER_JS, Producer, Replacement
from py_reporter.resources import COMMAND
from py_reporter.source.markup import ScriptPositions
from py_reporter.source.patch import hunk, patch_header
from py_reporter.source.splice import Splicer
from py_reporter.source.text import Location, Source, utf16_order

_WITH_A_PATCH = (*lines.OPEN, lines.Timeout)


@dataclass
class RunContext:
    """What all the files of one run share."""

    producer: Producer
    paths: ProjectPaths
    tests: TestIndex
    report_argument: str | None  # What `verify` must be given as --report, if anything.


def position_order(mutant: ReportedMutant | Mutant) -> tuple[int, int, str, str]:
    start = mutant.location.start
    return start.line, start.column, mutant.mutator_name, utf16_order(mutant.replacement or "")


class MutatedFile:
    """A source file, and where its mutants really are in it."""

    def __init__(self, source: Source, producer: Producer = STRYKER_JS) -> None:
        self.source = source
        self._producer = producer
        self._splicer = Splicer(source)
        miscounted = producer is STRYKER_JS and source.file.endswith((".vue", ".html", ".htm"))
        self._scripts = ScriptPositions(source) if miscounted else None

    def true_location(self, reported: Location) -> Location:
        return self._scripts.correct(reported) if self._scripts else reported

    def span(self, reported: Location) -> tuple[int, int]:
        location = self.true_location(reported)
        return self.source.clamped_offset(location.start), self.source.clamped_offset(location.end)

    def edit(self, mutant: ReportedMutant | Mutant) -> tuple[int, int, str] | None:
        """The range to swap and the text for it, or None where no true swap is known."""
        location, new = self.true_location(mutant.location), mutant.replacement
        start, end = self.source.offset(location.start), self.source.offset(location.end)
        if new is None or start is None or end is None or start >= end:
            return None
        if self._producer.replacement is Replacement.NODE:
            return start, end, self._splicer.fitted(start, end, mutant.mutator_name, new)
        if self._producer.replacement is Replacement.TEXT and not self._may_regroup(start, end, new):
            return start, end, new
        return None

    def _may_regroup(self, start: int, end: int, new: str) -> bool:
        """With no grammar to ask: a changed logical or bitwise operator that has another one near it."""
        text, loose = self.source.text, r"[&|^]|\?\?"
        if re.findall(loose, text[start:end]) == re.findall(loose, new) or not re.search(loose, new):
            return False
        statement_before = re.split("[;{}]", text[max(0, start - 300) : start])[-1]
        statement_after = re.split("[;{}]", text[end : end + 300])[0]
        return bool(re.search(loose, statement_before + statement_after))


class FileBuilder:
    def __init__(self, source: Source, context: RunContext, has_source: bool = True) -> None:
        self.source = source
        self._file = MutatedFile(source, context.producer)
        self._context = context
        self._has_source = has_source
        self._usable = has_source and stays_inside(source.file)
        self._summaries: dict[bytes, tuple[Raw, int]] = {}

    @property
    def source_hash(self) -> str | None:
        return self.source.hash if self._has_source else None

    def key(self, mutant: ReportedMutant) -> str:
        if mutant.location.end is NO_END:
            mutant.location = Location(mutant.location.start, mutant.location.start)
        start, end = mutant.location.start, mutant.location.end
        if not (0 < start.line <= end.line <= len(self.source.lines) and start.column > 0 < end.column):
            raise InputError(
                f"{self.source.file!r} has {len(self.source.lines)} lines, but a mutant at"
                f" {start.line}:{start.column}-{end.line}:{end.column}. Run the mutation tool again."
            )
        return self.source.key(mutant.location, mutant.mutator_name, mutant.replacement)

    def results(self, mutants: Sequence[ReportedMutant], numbers: Sequence[int | None] = ()) -> list[Result]:
        """The results in position order. `numbers` tells twins apart where these are not all the mutants."""
        mutants = sorted(mutants, key=position_order)
        keys = [self.key(mutant) for mutant in mutants]
        lists = [bytes(mutant.covered_by) for mutant in mutants]
        tests = self._context.tests
        covering = {raw: tests.covering(raw, count) for raw, count in Counter(lists).items()}
        results = []
        for mutant, key, twin, raw in zip(mutants, keys, numbers or twins(keys), lists, strict=True):
            location = self._file.true_location(mutant.location)
            result = Result(key, twin, (location.start.line, location.end.line), mutant.status)
            if mutant.killed_by:
                killers = tests.killers(mutant.killed_by)
                result.killers = killers if mutant.status == "Killed" else ()
            if kind := KIND_OF_STATUS.get(mutant.status, lines.Unknown):
                if raw not in self._summaries:
                    self._summaries[raw] = tests.summary(covering[raw])
                summary, total = self._summaries[raw]
                if kind is lines.Survivor and self._too_few_tests_ran(mutant, total):
                    kind, result.status = lines.Unverified, UNVERIFIED
                result.mutant = self._line(kind, mutant, result, summary)
            results.append(result)
        return results

    def _too_few_tests_ran(self, mutant: ReportedMutant, covering: int) -> bool:
        completed = mutant.tests_completed
        trusted = self._context.producer.counts_completed_tests
        return trusted and completed is not None and completed < max(covering, 1)

    def _line(self, kind: type[Mutant], mutant: ReportedMutant, result: Result, tests: Raw) -> Mutant:
        edit = self._file.edit(mutant) if self._usable and kind in _WITH_A_PATCH else None
        start, end = edit[:2] if edit else self._file.span(mutant.location)
        line = kind(
            key=result.key,
            file=self.source.file,
            location=mutant.location,
            mutator_name=mutant.mutator_name,
            replacement=mutant.replacement,
            original=self.source.text[start:end] if self._has_source else "",
            twin=result.twin,
        )
        if mutant.description and (mutant.replacement is None or result.twin):
            line.description = bounded(mutant.description)
        if kind is lines.Ignored:
            line.reason = mutant.status_reason and bounded(mutant.status_reason)
        elif kind is lines.Invalid or kind is lines.Unknown:
            line.status = mutant.status
            line.status_reason = mutant.status_reason and self._context.paths.cleaned(mutant.status_reason)
        else:
            if kind is not lines.NoCoverage:
                line.static, line.tests = mutant.static, tests
            line.source_hash = self.source_hash
            if edit and result.lines and (body := hunk(self.source, result.lines[0], *edit)):
                line.patch = self._patch_header + body
            if self._usable and self._context.producer.can_be_verified:
                line.rerun = self._rerun
                line.rerun_exact = f"{COMMAND} verify {result.id}{self._report_option}"
        return line

    @cached_property
    def _patch_header(self) -> str:
        return patch_header(self.source.file)

    @cached_property
    def _rerun(self) -> str:
        return f"{COMMAND} run --file {shlex.quote(self.source.file)}"

    @cached_property
    def _report_option(self) -> str:
        report = self._context.report_argument
        return f" --report {shlex.quote(report)}" if report else ""
