"""A whole report as the bytes of agent.jsonl."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from py_reporter.decoding import DECODE_ERRORS, decode
from py_reporter.errors import InputError
from py_reporter.files import STANDARD_STREAM
from py_reporter.jsonl.lines import MUTANT_KINDS, SCHEMA_VERSION, Line, Run, Scope, encode, summarise
from py_reporter.jsonl.results import Result, scope_of
from py_reporter.mutate import MutatePatterns, Selected, has_ranges
from py_reporter.parallel import in_halves
from py_reporter.project import Project, stays_inside
from py_reporter.report.builder import FileBuilder, RunContext
from py_reporter.report.coverage import Tally, TestIndex
from py_reporter.report.load import NOT_A_REPORT
from py_reporter.report.model import ReportedFile, ReportedTestFile, SavedReport
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.producers import STRYKER_JS, Producer, identify
from py_reporter.source.text import BLANKS, Source, utf16_order

_FILES_BETWEEN_RELEASES = 500
MAX_LINES_WITHOUT_SOURCE = 1_000_000


def report_argument(project: Project, saved: Path | None, output: Path = STANDARD_STREAM) -> str | None:
    """What `verify` needs as --report to find the mutants of these lines; None if it finds them unaided."""
    target = saved if output == STANDARD_STREAM else output
    if target is None or target == STANDARD_STREAM or target.resolve() == project.report.resolve():
        return None
    from_default = saved is not None and saved.resolve() == project.newest_saved_report
    return None if from_default else project.shown(target)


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
        incremental=_option(config, "incremental", bool),
        test_runner=_option(config, "testRunner", str),
        project_path=project.path_in_repository,
    )
    mutate = _option(config, "mutate", list)
    if mutate is not None and all(isinstance(pattern, str) for pattern in mutate):
        run.mutate = ["!" * p.startswith("!") + paths.relative(p.removeprefix("!")) for p in mutate]
    if producer is STRYKER_JS:
        named = paths.relative(_option(config, "configFile", str) or "")
        run.config_file = named if stays_inside(named) else None
        own = (Project(project.root, run.config_file) if run.config_file else project).written_mutate
        run.project_mutate = own if run.mutate is not None and own not in (run.mutate, mutate) else None
    return run


def measured_ranges(selected: Selected, source: Source) -> list[tuple[int, int]] | None:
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
            ranges.append((first, last))
    return sorted(set(ranges))


def _builder(file: str, reported: ReportedFile, context: RunContext) -> FileBuilder:
    # Producers put a placeholder where they could not read the file, or skipped it.
    placeholder = reported.language == "none" or (bool(reported.mutants) and not reported.source.strip())
    if not placeholder:
        return FileBuilder(Source(file, reported.source), context)
    lines = min(max((mutant.location.end.line for mutant in reported.mutants), default=0), MAX_LINES_WITHOUT_SOURCE)
    return FileBuilder(Source(file, reported.source + "\n" * lines), context, has_source=False)


def index_tests(test_files: Mapping[str, ReportedTestFile], paths: ProjectPaths) -> TestIndex:
    return TestIndex({paths.relative(file): tests for file, tests in test_files.items()})


@dataclass
class _Part:
    """The lines of some files, encoded at once and kept apart by kind."""

    tally: Tally
    statuses: Counter[str] = field(default_factory=Counter)
    encoded: dict[type[Line], list[bytes]] = field(default_factory=lambda: defaultdict(list))

    def add(self, scope: Scope, results: Sequence[Result]) -> None:
        self.statuses.update([result.status for result in results])
        by_kind: dict[type[Line], list[Line]] = {Scope: [scope]}
        for result in results:
            if result.mutant:
                by_kind.setdefault(type(result.mutant), []).append(result.mutant)
        for kind, lines in by_kind.items():
            self.encoded[kind].append(encode(lines))


def convert_saved(
    saved: SavedReport,
    name: str,
    project: Project,
    argument: str | None,
    run: Run | None = None,
    release: Callable[[], None] = lambda: None,
) -> list[bytes]:
    """The whole output, in pieces. Nothing is returned until all of the input has proved sound.

    `release` is called now and then, to give back the memory of input that is done with.
    """
    config, producer = saved.config or {}, identify(saved)
    temp_folder = _option(config, "tempDirName", str)
    paths = ProjectPaths(saved.project_root, [*saved.files, *(saved.test_files or ())], temp_folder)
    context = RunContext(producer, paths, index_tests(saved.test_files or {}, paths), argument)
    run = run or run_line(config, producer, saved.framework.version if saved.framework else None, paths, project)
    # An incremental run also lists files that it did not select, with whatever results it had for them.
    partial = producer is STRYKER_JS and run.mutate and (run.incremental or has_ranges(run.mutate))
    patterns = MutatePatterns(run.mutate) if partial and run.mutate else None
    files = {paths.relative(file): raw for file, raw in saved.files.items()}
    if len(files) < len(saved.files):
        raise InputError(f"{name} lists one file under two spellings. {NOT_A_REPORT}")

    def convert_files(names: Sequence[str]) -> _Part:
        part = _Part(context.tests.tally)
        for number, file in enumerate(names):
            if number % _FILES_BETWEEN_RELEASES == 0:
                release()
            place = f"{name}, file {file!r}"
            reported = decode(files[file], ReportedFile, place, NOT_A_REPORT)
            builder = _builder(file, reported, context)
            try:
                results = builder.results(reported.mutants)
            except DECODE_ERRORS as error:
                raise InputError(f"{place}: a coveredBy is no list of ids. {NOT_A_REPORT}") from error
            scope = scope_of(file, builder.source_hash, results)
            scope.ranges = measured_ranges(patterns.select(file), builder.source) if patterns else None
            part.add(scope, results)
        return part

    parts = in_halves(convert_files, sorted(files, key=utf16_order), lambda file: len(files[file]))
    bail = not run.disable_bail if producer is STRYKER_JS else None
    idle = context.tests.without_kills(bail, [part.tally for part in parts])
    return [
        encode([run]),
        *(piece for kind in (Scope, *MUTANT_KINDS) for part in parts for piece in part.encoded[kind]),
        encode([*context.tests.fingerprints, *idle]),
        encode([summarise(sum((part.statuses for part in parts), Counter()))]),
    ]
