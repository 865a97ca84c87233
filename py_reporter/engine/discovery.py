"""The mutants of some files, from the project's own instrumenter."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from msgspec import Raw, Struct
from msgspec.structs import replace

from py_reporter.engine.known_mutants import KnownMutants
from py_reporter.errors import InputError
from py_reporter.model import Mutant, MutantId, Status
from py_reporter.project.globs import MutatePatterns, Selected
from py_reporter.project.project import Project
from py_reporter.report.importers.events import LiveMutant, planned_by_file, shifted
from py_reporter.report.importers.ignoring import ignored_calls
from py_reporter.report.importers.results import identified
from py_reporter.report.importers.stryker_report import ReportedMutant
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.results import StoredResult
from py_reporter.report.update import Code, FileResults, Place
from py_reporter.source.edits import MutatedFile
from py_reporter.source.layout import layout_of
from py_reporter.source.outline import Outline
from py_reporter.source.text import Source
from py_reporter.system import node
from py_reporter.system.json_input import decode
from py_reporter.system.text import one_line
from py_reporter.tracking.inputs import has_outline


@dataclass
class SelectedFile:
    """A source file as it is on disk now, with those of its mutants that are known."""

    file: MutatedFile
    mutants: list[Mutant]
    ignored: dict[MutantId, str | None] = field(default_factory=dict)  # With the reason for each.
    stored: FileResults | None = None  # Set if `mutants` are only those that the report has lines for.
    numbers: list[int] = field(default_factory=list)  # Of each mutant, in the instrumenter's order.

    @cached_property
    def outline(self) -> Outline | None:
        source = self.file.source
        return Outline(source.file, source.text) if has_outline(source.file) else None

    def part_of(self, mutant: Mutant) -> str | None:
        return self.outline.hash_at(self.file.span(mutant.location)[0]) if self.outline else None

    @cached_property
    def code(self) -> Code | None:
        if self.stored or not self.outline:
            return self.stored.code if self.stored else None
        parts = [self.part_of(mutant) or "" for mutant in self.mutants]
        counters: dict[str, Iterator[int]] = defaultdict(itertools.count)
        in_order = sorted(range(len(parts)), key=self.numbers.__getitem__)
        places = {index: Place(parts[index], next(counters[parts[index]])) for index in in_order}
        return Code(self.outline.code_hash, layout_of(self.file.source), [places[at] for at in range(len(parts))])

    def untested(self) -> FileResults:
        """All its mutants, with no status."""
        if self.stored:
            return replace(self.stored, results=[result.untested() for result in self.stored.results])
        results = [StoredResult(mutant.id, mutant.lines, Status.SKIPPED) for mutant in self.mutants]
        return FileResults(self.file.source.hash, results, code=self.code)


class _SyntaxFault(Struct):
    """The place at which the instrumenter gave up on a file."""

    file: str
    message: str
    line: int | None = None


class _Listing(Struct):
    """The instrumenter's answer."""

    mutants: list[Raw] = []  # A list for each file.
    fault: _SyntaxFault | None = None


def discover(project: Project, files: Iterable[str]) -> dict[str, SelectedFile]:
    """Files that are gone are left out. One that `mutate` does not select is taken whole."""
    sources = [source for file in files if (source := project.source(file))]
    if not sources:
        return {}
    paths = ProjectPaths(str(project.root), ())
    calls = project.config.ignore_calls
    answers = _answers(project, sources, paths)
    listed = (decode(answer, list[LiveMutant], "the instrumenter", "Run the command again.") for answer in answers)
    by_file = planned_by_file(itertools.chain.from_iterable(listed), paths)
    found = {source.file: selected_file(source, by_file.get(source.file, [])) for source in sources}
    for file, mutants in by_file.items():
        selected = found[file]
        selected.numbers = [int(each.id) for each in mutants]
        selected.ignored = {**ignored_calls(selected.file, selected.mutants, calls), **selected.ignored}
    return found


def selected_file(source: Source, reported: Sequence[ReportedMutant]) -> SelectedFile:
    file = MutatedFile(source)
    mutants = identified(file, reported)
    ignored = {
        mutant.id: each.status_reason
        for mutant, each in zip(mutants, reported, strict=True)
        if each.status == Status.IGNORED
    }
    return SelectedFile(file, mutants, ignored)


def _answers(project: Project, sources: Sequence[Source], paths: ProjectPaths) -> list[Raw]:
    node.stryker_command(project.root)  # Says so if Stryker is not installed.
    patterns = MutatePatterns(project.config.mutate, project.root)

    def ranges_or_whole(file: str) -> Selected:
        selected = patterns.select(file)
        return [shifted(span, -1) for span in selected] if isinstance(selected, list) else True

    questions: dict[str, dict[str, object]] = {
        s.file: {"name": str(project.root / s.file), "content": s.text, "mutate": ranges_or_whole(s.file)}
        for s in sources
    }
    known = KnownMutants(project)
    answers = {file: answer for file, asked in questions.items() if (answer := known.answer_to(file, asked))}
    if missing := [file for file in questions if file not in answers]:
        job = driver_job(project) | {"files": [questions[file] for file in missing]}
        listing = node.ask(project.root, "list-mutants.mjs", job, _Listing, "Stryker cannot read the sources")
        if fault := listing.fault:
            place = paths.relative(fault.file) + (f":{fault.line}" if fault.line else "")
            message = one_line(paths.cleaned(fault.message).partition("\n")[0], 200)
            cure = "Mend it, or leave it out of `mutate`."
            raise InputError(f"{place}: Stryker cannot read this source: {message}. {cure}")
        answers |= (new := dict(zip(missing, listing.mutants, strict=True)))
        known.keep(questions, new)
    return list(answers.values())


def driver_job(project: Project) -> dict[str, Any]:
    """What a driver needs to know the project's options, with those of the command line."""
    options = {name: value for name, value in project.config.options().items() if value is not None}
    return {"configFile": project.config_file, "overrides": options}
