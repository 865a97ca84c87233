"""The process behind the shim: Stryker's events in, the partial and the final file out."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import FileIO
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw

from py_reporter.decoding import decode
from py_reporter.errors import InputError, ReporterError
from py_reporter.jsonl.lines import Scope, encode
from py_reporter.jsonl.results import Result, scope_of
from py_reporter.jsonl.update import save, set_aside
from py_reporter.project import DEFAULT_REPORT, Project, partial_path
from py_reporter.report import events
from py_reporter.report.builder import FileBuilder, RunContext, position_order
from py_reporter.report.convert import convert_saved, index_tests, report_argument, run_line
from py_reporter.report.coverage import TestIndex
from py_reporter.report.events import LiveMutant, Managed, Progress, shifted
from py_reporter.report.model import ReportedTest, ReportedTestFile, SavedReport
from py_reporter.report.partial import PartialFile, writing_partial
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.producers import STRYKER_JS
from py_reporter.resources import COMMAND
from py_reporter.source.text import Source, utf16_order

_WRONG_SHIM = f"Run `{COMMAND} init` to renew the plugin."


def _events(stream: Iterable[bytes]) -> Iterator[events.AnyEvent]:
    for number, line in enumerate(stream, 1):
        if line.endswith(b"\n"):  # Stryker leaves through process.exit, which can cut the last line.
            yield decode(line, events.AnyEvent, f"event {number}", _WRONG_SHIM)  # type: ignore[arg-type]


def _running_version(argv: list[str]) -> str | None:
    """No event names Stryker's version before the report, but its command lies in its package."""
    manifest = Path(argv[1] if len(argv) > 1 else "").resolve().parent.parent / "package.json"
    package = json.loads(manifest.read_bytes()) if manifest.is_file() else {}
    return package.get("version") if package.get("name") == "@stryker-mutator/core" else None


class LiveRun:
    def __init__(self, start: events.Start, managed: Managed | None, cleanup: ExitStack) -> None:
        options: dict[str, Any] = start.options | ({"configFile": managed.config_file} if managed else {})
        settings = options.get("agentReporter") or {}
        self._project = Project()
        report = Path(managed.report if managed else settings.get("fileName", DEFAULT_REPORT))
        self._output = Path(managed.output) if managed else report
        paths = ProjectPaths(str(self._project.root), (), options.get("tempDirName"))
        argument = report_argument(self._project, None, report)
        self._context = RunContext(STRYKER_JS, paths, TestIndex({}), argument)
        self._run = run_line(options, STRYKER_JS, _running_version(start.argv), paths, self._project)
        self._partial: PartialFile | None = None
        streams = settings.get("partial", True) and (managed is None or managed.streams)
        self._unopened = partial_path(report) if streams else None
        self._cleanup = cleanup
        self._progress = cleanup.enter_context(FileIO(managed.progress, "w")) if managed else None
        if managed or any(re.match(r"--mutate($|=)|-m", argument) for argument in start.argv[2:]):
            own = managed.mutate if managed else self._own_mutate()
            self._run.project_mutate = own if own != self._run.mutate else None
        self._builders: dict[str, FileBuilder] = {}
        self._test_names: dict[str, events.DryRunTest] = {}
        self._planned: dict[str, Result] = {}
        self._done = 0
        self._files: dict[str, Raw] = {}
        if managed is None:  # Our own command tries again if Stryker finds no test, which followers need not see.
            self.open_partial()
        set_aside(self._output)

    def open_partial(self) -> None:
        if self._unopened:
            path, self._unopened = self._unopened, None
            self._partial = self._cleanup.enter_context(writing_partial(path))
            self._partial.write([self._run])

    def _own_mutate(self) -> list[str] | None:
        from py_reporter.stryker.options import load_options

        try:
            return load_options(Project(self._project.root, self._run.config_file)).mutate
        except ReporterError:
            return None

    def handle(self, event: events.AnyEvent) -> None:
        match event:
            case events.SourceText():
                source = Source(self._context.paths.relative(event.file_name), event.source)
                self._builders[source.file] = FileBuilder(source, self._context)
            case events.DryRun():
                self._learn_tests(event.tests)
            case events.Plan() if self._partial or self._progress:
                self._learn_plan(event.mutants)
            case events.Tested() if event.mutant.id in self._planned:
                self._record(event.mutant)
            case events.FinalFile():
                self._files[event.name] = event.file
            case events.FinalReport():
                self._finish(event.report)

    def _learn_tests(self, tests: list[events.DryRunTest]) -> None:
        if tests:
            self.open_partial()
        self._unopened = None
        self._test_names = {test.id: test for test in tests}
        by_file: dict[str, ReportedTestFile] = defaultdict(ReportedTestFile)
        for test in self._test_names.values():
            by_file[test.file_name or ""].tests.append(ReportedTest(test.id, test.name))
        self._context.tests = index_tests(by_file, self._context.paths)

    def _builder(self, file: str) -> FileBuilder | None:
        # An incremental run replays files that it does not mutate, and whose text it did not send.
        if file not in self._builders and (source := self._project.source(file)):
            self._builders[file] = FileBuilder(source, self._context)
        return self._builders.get(file)

    def _learn_plan(self, mutants: list[LiveMutant]) -> None:
        by_file: dict[str, list[LiveMutant]] = {file: [] for file in self._builders}
        for mutant in mutants:
            mutant.location = shifted(mutant.location, 1)
            by_file.setdefault(self._context.paths.relative(mutant.file_name), []).append(mutant)
        scopes = []
        for file in sorted(by_file, key=utf16_order):
            planned = sorted(by_file[file], key=position_order)
            if builder := self._builder(file):
                results = builder.results(planned)
                self._planned.update(zip((mutant.id for mutant in planned), results, strict=True))
                whole = scope_of(file, builder.source_hash, results)
                scopes.append(Scope(file, whole.source_hash, whole.keys, lines=whole.lines))
        if self._partial:
            self._partial.write(scopes)

    def _record(self, mutant: LiveMutant) -> None:
        file = self._context.paths.relative(mutant.file_name)
        [result] = self._builders[file].results([mutant], [self._planned[mutant.id].twin])
        self._done += 1
        if self._partial and result.mutant:
            self._partial.write([result.mutant])
        if self._progress:
            line = mutant.location.start.line
            progress = Progress(self._done, len(self._planned), file, result.id, line, result.status)
            progress.change = result.mutant.change if result.mutant else ""
            if killer := self._test_names.get(str(next(iter(mutant.killed_by or ()), None))):
                progress.test = killer.name
                progress.test_file = killer.file_name and self._context.paths.relative(killer.file_name)
            self._progress.write(encode([progress]))

    def _finish(self, saved: SavedReport) -> None:
        saved.files = self._files
        # Stryker leaves out a selected file without mutants, and only we know that it was measured.
        for file in self._builders.keys() - map(self._context.paths.relative, self._files):
            empty = {"source": self._builders[file].source.text, "mutants": []}
            saved.files[file] = Raw(msgspec.json.encode(empty))
        self._builders.clear()
        self._run.stryker_version = saved.framework.version if saved.framework else self._run.stryker_version
        pieces = convert_saved(saved, "Stryker's report", self._project, self._context.report_argument, self._run)
        save(self._output, pieces)
        if self._partial:
            self._partial.append(pieces[-1])


def report_live(stream: Iterable[bytes], managed: Managed | None) -> None:
    received = _events(stream)
    start = next(received, None)
    if start is None:
        return
    if not isinstance(start, events.Start):
        raise InputError(f"the first event is not `start`. {_WRONG_SHIM}")
    with ExitStack() as cleanup:
        run = None if start.options.get("dryRunOnly") else LiveRun(start, managed, cleanup)
        for event in received:
            if run:
                run.handle(event)
        if run:
            run.open_partial()  # After a failed dry run, so that it can say so.
