"""The process behind the shim, when users start Stryker themselves: events in, the partial and the final file out."""

import json
import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from py_reporter.engine.stryker.inputs import StrykerInputs
from py_reporter.errors import InputError, ReporterError
from py_reporter.model import MutantId
from py_reporter.project.config import Config, partial_path
from py_reporter.project.loading import load_project
from py_reporter.project.project import Project
from py_reporter.report.builder import LineBuilder, LineContext, report_argument
from py_reporter.report.importers import events
from py_reporter.report.importers.convert import Conversion, run_line
from py_reporter.report.importers.ignoring import ignored_calls, unless_ignored
from py_reporter.report.importers.producers import STRYKER_JS
from py_reporter.report.importers.stryker_report import SavedReport
from py_reporter.report.lines import encode
from py_reporter.report.partial import PartialFile, planned_scope, writing_partial
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.report import parse_report
from py_reporter.report.saving import save, set_aside
from py_reporter.report.test_index import TestIndex
from py_reporter.report.update import Update, assembled
from py_reporter.source.text import utf16_order
from py_reporter.system.packages import CORE


def _running_version(argv: list[str]) -> str | None:
    """No event names Stryker's version before the report, but its command lies in its package."""
    manifest = Path(argv[1] if len(argv) > 1 else "").resolve().parent.parent / "package.json"
    package = json.loads(manifest.read_bytes()) if manifest.is_file() else {}
    return package.get("version") if package.get("name") == CORE else None


class LiveRun:
    """A Stryker run that is going on."""

    def __init__(self, start: events.Start, cleanup: ExitStack) -> None:
        self._project = project = Project()
        config = Config.from_options(project.root, start.options)
        paths = ProjectPaths(str(project.root), (), config.temp_dir_name)
        self._report = config.report
        self._paths = paths
        self._ignore_calls = config.ignore_calls
        self._ignored: dict[MutantId, str] = {}
        # No event tells a replayed result from a measured one, so then none gets inputs, and the gate counts on none.
        memory = project.root / str(start.options.get("incrementalFile"))
        may_replay = config.incremental and not start.options.get("force") and memory.exists()
        self._reader = events.EventReader(project, paths)
        self._context = LineContext(TestIndex(), report_argument(project, None, self._report))
        self._builders: dict[str, LineBuilder] = {}
        self._final_files: dict[str, Raw] = {}
        self._run = run_line(start.options, STRYKER_JS, _running_version(start.argv), paths, project)
        if any(re.match(r"--mutate($|=)|-m", argument) for argument in start.argv[2:]):
            own = self._own_mutate()
            self._run.project_mutate = own if own != self._run.mutate else None
        named = Project(project.root, self._run.config_file).with_config(config)
        self._inputs = None if may_replay else StrykerInputs(named, is_live=True)
        self._partial: PartialFile | None = None
        if config.writes_partial:
            self._partial = cleanup.enter_context(writing_partial(partial_path(self._report)))
            self._partial.write([self._run])
        set_aside(self._report)

    def _own_mutate(self) -> list[str] | None:
        try:
            return load_project(Project(self._project.root, self._run.config_file)).config.mutate
        except ReporterError:
            return None

    def handle(self, event: events.AnyEvent) -> None:
        match event:
            case events.SourceText():
                self._reader.source(event)
            case events.DryRun():
                if self._inputs:
                    self._inputs.note_tests(event, self._paths)
                self._context = LineContext(TestIndex(self._reader.dry_run(event)), self._context.report_argument)
            case events.PlanReady() if self._partial:
                planned, files = self._reader.plan(event), self._reader.files
                self._builders = {name: LineBuilder(file, self._context) for name, file in files.items()}
                names = sorted(planned, key=utf16_order)
                for name in names:
                    self._ignored |= ignored_calls(files[name], planned[name], self._ignore_calls)
                self._partial.write([planned_scope(files[name].source, planned[name]) for name in names])
            case events.Tested() if self._partial and (result := self._reader.result(event)):
                if line := self._builders[result.mutant.id.file].store(unless_ignored(result, self._ignored)).line:
                    self._partial.write([line])
            case events.FinalFile():
                self._final_files[event.name] = event.file
            case events.FinalReport():
                self._finish(event.report)

    def _finish(self, saved: SavedReport) -> None:
        saved.files = self._final_files
        listed = set(map(ProjectPaths(str(self._project.root), ()).relative, saved.files))
        # Stryker leaves out a selected file without mutants, and only we know that it was measured.
        for name in self._reader.files.keys() - listed:
            saved.files[name] = Raw(
                msgspec.json.encode({"source": self._reader.files[name].source.text, "mutants": []})
            )
        conversion = Conversion(saved, "Stryker's report", self._project, self._context.report_argument)
        conversion.run = replace(self._run, stryker_version=conversion.run.stryker_version or self._run.stryker_version)
        conversion.ignore_calls = self._ignore_calls
        pieces = conversion.pieces()
        save(self._report, [_with_inputs(b"".join(pieces), self._inputs)] if self._inputs else pieces)
        if self._partial:
            self._partial.append(pieces[-1])


def _with_inputs(lines: bytes, inputs: StrykerInputs) -> bytes:
    report = parse_report(lines, "Stryker's report")
    whole = Update.of(report)
    for file in whole.files.values():
        file.results = [replace(r, basis=inputs.basis(r.status, (k.file for k in r.killers))) for r in file.results]
    return encode(assembled(report.run, whole).lines())


def report_live(stream: Iterable[bytes]) -> None:
    received = events.decode_events(stream)
    start = next(received, None)
    if start is None:
        return
    if not isinstance(start, events.Start):
        raise InputError(f"the first event is not `start`. {events.WRONG_SHIM}")
    with ExitStack() as cleanup:
        run = None if start.options.get("dryRunOnly") else LiveRun(start, cleanup)
        for event in received:
            if run:
                run.handle(event)
