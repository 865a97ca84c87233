"""A whole report as the bytes of agent.jsonl."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct, field

from py_reporter.errors import InputError
from py_reporter.model import LineRange, Status
from py_reporter.project.config import Config
from py_reporter.project.globs import MutatePatterns, Selected, has_ranges
from py_reporter.project.project import Project, stays_inside
from py_reporter.report.builder import LineBuilder, LineContext
from py_reporter.report.importers.ignoring import ignored_calls, unless_ignored
from py_reporter.report.importers.producers import STRYKER_JS, Producer, identify
from py_reporter.report.importers.results import ResultReader, identified, in_position_order
from py_reporter.report.importers.saved import NOT_A_REPORT
from py_reporter.report.importers.stryker_report import ReportedFile, SavedReport
from py_reporter.report.lines import (
    MUTANT_KINDS,
    SCHEMA_VERSION,
    Line,
    MutantLine,
    Run,
    Scope,
    Unknown,
    encode,
    summarise,
    unknown_spellings,
)
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.results import StoredResult, scope_of
from py_reporter.report.test_index import Tally, TestIndex
from py_reporter.source.text import BLANKS, Source, utf16_order
from py_reporter.system.json_input import DECODE_ERRORS, decode
from py_reporter.system.parallel import in_halves

_FILES_BETWEEN_RELEASES = 500
MAX_LINES_WITHOUT_SOURCE = 1_000_000


def _option(config: Mapping[str, Any], name: str, *types: type) -> Any:
    return config.get(name) if type(config.get(name)) in types else None


def run_line(
    config: Mapping[str, Any], producer: Producer, version: str | None, paths: ProjectPaths, project: Project
) -> Run:
    """Only chosen options are copied, since a config can hold secrets."""
    run = Run(
        schema_version=SCHEMA_VERSION,
        tool=producer.tool,
        stryker_version=version if producer.tool.startswith("stryker") else None,
        disable_bail=config.get("disableBail") is True,
        concurrency=_option(config, "concurrency", int, float, str),
        incremental=False if config.get("force") is True else _option(config, "incremental", bool),
        test_runner=_option(config, "testRunner", str),
        project_path=project.path_in_repository,
    )
    mutate = _option(config, "mutate", list)
    if mutate is not None and all(isinstance(pattern, str) for pattern in mutate):
        run.mutate = ["!" * p.startswith("!") + paths.relative(p.removeprefix("!")) for p in mutate]
    if producer is STRYKER_JS:
        named = paths.relative(_option(config, "configFile", str) or "")
        run.config_file = named if stays_inside(named) else None
        own = (Project(project.root, run.config_file) if run.config_file else project).own_mutate
        run.project_mutate = own if run.mutate is not None and own not in (run.mutate, mutate) else None
    return run


def measured_ranges(selected: Selected, source: Source) -> list[LineRange] | None:
    """The lines whose code a selection covers from end to end. None for the whole file."""
    if isinstance(selected, bool):
        return None if selected else []
    ranges = []
    for location in selected:
        first, last = location.start.line, min(location.end.line, len(source.lines))
        if 0 < first <= last:
            first += bool(source.lines[first - 1][: location.start.column - 1].strip(BLANKS))
            if last == location.end.line:
                last -= bool(source.lines[last - 1][location.end.column - 1 :].strip(BLANKS + ";"))
        if first <= last:
            ranges.append(LineRange(first, last))
    return sorted(set(ranges))


class _Part(Struct):
    """The lines of some files, encoded at once and kept apart by kind."""

    tally: Tally = field(default_factory=Tally)
    statuses: Counter[Status] = field(default_factory=Counter)
    unknown: Counter[str] = field(default_factory=Counter)
    encoded: dict[type[Line], list[bytes]] = field(default_factory=lambda: defaultdict(list))

    def add(self, scope: Scope, results: Sequence[StoredResult]) -> None:
        self.statuses.update([result.status for result in results])
        by_kind: dict[type[MutantLine], list[MutantLine]] = defaultdict(list)
        for result in results:
            if result.line:
                by_kind[type(result.line)].append(result.line)
        self.unknown.update(unknown_spellings(by_kind.get(Unknown, ())))
        self.encoded[Scope].append(encode([scope]))
        for kind, lines in by_kind.items():
            self.encoded[kind].append(encode(lines))


class Conversion:
    """A saved report on its way to becoming agent.jsonl."""

    def __init__(self, saved: SavedReport, name: str, project: Project, argument: str | None) -> None:
        config = saved.config or {}
        names = [*saved.files, *(saved.test_files or ())]
        paths = ProjectPaths(saved.project_root, names, _option(config, "tempDirName", str))
        self._name = name
        self._producer = identify(saved)
        self._reader = ResultReader(saved.test_files or {}, paths, self._producer)
        self._context = LineContext(TestIndex(self._reader.tested_files), argument, self._producer.can_be_verified)
        self._files = {paths.relative(file): raw for file, raw in saved.files.items()}
        if len(self._files) < len(saved.files):
            raise InputError(f"{name} lists one file under two spellings. {NOT_A_REPORT}")
        self.ignore_calls = Config.from_options(project.root, config).ignore_calls or project.config.ignore_calls
        self.run = run_line(
            config, self._producer, saved.framework.version if saved.framework else None, paths, project
        )

    def pieces(self, release: Callable[[], None] = lambda: None) -> list[bytes]:
        """The whole output. Nothing is returned until all of the input has proved sound.

        `release` is called now and then, to give back the memory of input that is done with.
        """

        def convert_files(names: Sequence[str]) -> _Part:
            part = _Part()
            for number, file in enumerate(names):
                if number % _FILES_BETWEEN_RELEASES == 0:
                    release()
                self._convert_file(file, part)
            return part

        parts = in_halves(convert_files, sorted(self._files, key=utf16_order), lambda file: len(self._files[file]))
        tests = self._context.tests
        bail = not self.run.disable_bail if self._producer is STRYKER_JS else None
        statuses = sum((part.statuses for part in parts), Counter[Status]())
        unknown = sum((part.unknown for part in parts), Counter[str]())
        return [
            encode([self.run]),
            *(piece for kind in (Scope, *MUTANT_KINDS) for part in parts for piece in part.encoded[kind]),
            encode([*tests.file_lines(), *tests.without_kills(bail, [part.tally for part in parts])]),
            encode([summarise(statuses, unknown)]),
        ]

    @cached_property
    def _partial_selection(self) -> MutatePatterns | None:
        """An incremental run also lists files that it did not select, with whatever results it had for them."""
        mutate = self.run.mutate
        if self._producer is STRYKER_JS and mutate and (self.run.incremental or has_ranges(mutate)):
            return MutatePatterns(mutate)
        return None

    def _convert_file(self, name: str, part: _Part) -> None:
        place = f"{self._name}, file {name!r}"
        saved = decode(self._files[name], ReportedFile, place, NOT_A_REPORT)
        file = self._producer.mutated_file(_source_of(name, saved))
        builder = LineBuilder(file, self._context, has_source=not _is_placeholder(saved))
        reported = in_position_order(saved.mutants)
        try:
            results = self._reader.results(identified(file, reported), reported)
        except DECODE_ERRORS as error:
            raise InputError(f"{place}: a coveredBy is no list of ids. {NOT_A_REPORT}") from error
        if self.ignore_calls and (reasons := ignored_calls(file, [r.mutant for r in results], self.ignore_calls)):
            results = [unless_ignored(result, reasons) for result in results]
        stored = list(map(builder.store, results))
        for each, result in zip(reported, stored, strict=True):
            if type(result.line) is Unknown:
                result.line.status = each.status
        scope = scope_of(name, builder.source_hash, stored)
        if self._partial_selection:
            scope.ranges = measured_ranges(self._partial_selection.select(name), file.source)
        part.tally.add(results)
        part.add(scope, stored)


def _is_placeholder(saved: ReportedFile) -> bool:
    """Producers put one for the source where they could not read the file, or skipped it."""
    return saved.language == "none" or (bool(saved.mutants) and not saved.source.strip())


def _source_of(file: str, saved: ReportedFile) -> Source:
    if not _is_placeholder(saved):
        return Source(file, saved.source)
    lines = max((mutant.location.end.line for mutant in saved.mutants), default=0)
    return Source(file, saved.source + "\n" * min(lines, MAX_LINES_WITHOUT_SOURCE))
