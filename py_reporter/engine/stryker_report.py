"""The whole project as a Stryker report, for the reporters that the project's config names."""

import posixpath
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from py_reporter.engine.chain import EngineContext
from py_reporter.engine.discovery import SelectedFile, discover, selected_file
from py_reporter.engine.recorder import Recorder
from py_reporter.engine.selection import files_to_mutate
from py_reporter.errors import InputError
from py_reporter.model import Mutant, MutantId, MutantResult, Status, TestedFile, TestId
from py_reporter.report.importers.producers import STRYKER_JS
from py_reporter.report.importers.results import ResultReader, in_position_order
from py_reporter.report.importers.stryker_report import ReportedFile, SavedReport
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult
from py_reporter.source.edits import MutatedFile
from py_reporter.source.markup import TYPESCRIPT_SUFFIXES
from py_reporter.source.text import Source
from py_reporter.system.json_input import DECODE_ERRORS
from py_reporter.tracking.staleness import Staleness

_LANGUAGES = {".html": "html", ".htm": "html", ".vue": "html", ".svelte": "svelte"}
_LANGUAGES |= dict.fromkeys(TYPESCRIPT_SUFFIXES, "typescript")
_DEFAULT_THRESHOLDS = {"high": 80, "low": 60}
_RUN_OPTIONS = ("testRunner", "disableBail", "concurrency", "mutate")


class StrykerReport:
    """A Stryker report being put together.

    agent.jsonl has the last word on every status. It keeps too little of a killed mutant for such a report, so the
    rest comes from this run, from the Stryker report before it, or from the instrumenter.
    """

    def __init__(
        self, context: EngineContext, recorder: Recorder, report: Report, previous: SavedReport | None
    ) -> None:
        self._project = context.project
        self._selection = context.selection
        self._recorder = recorder
        self._report = report
        self._previous = previous
        self._staleness = Staleness(report, context.project)
        paths = ProjectPaths(str(context.project.root), ())
        self._reader = ResultReader((previous and previous.test_files) or {}, paths, STRYKER_JS)
        self._earlier: dict[MutantId, MutantResult] = {}
        self._tested_files = {each.file: each for each in self._reader.tested_files} | recorder.tested_files
        tests = ((test.file, test.name, test.repeat) for each in self._tested_files.values() for test in each.tests)
        self._test_ids = {test: str(number) for number, test in enumerate(dict.fromkeys(tests))}

    def document(self) -> dict[str, Any]:
        config, version = self._project.config, self._report.run.stryker_version
        all_options = config.options()
        options = {name: all_options[name] for name in _RUN_OPTIONS if all_options[name] is not None}
        options |= {"incremental": False} | ({"configFile": name} if (name := self._project.named_config) else {})
        return {
            "schemaVersion": "1.0",
            "thresholds": {name: config.thresholds.get(name, default) for name, default in _DEFAULT_THRESHOLDS.items()},
            "projectRoot": str(self._project.root),
            "config": options,
            "framework": {"name": "StrykerJS"} | ({"version": version} if version else {}),
            "files": {name: self._file(selected) for name, selected in sorted(self._files().items())},
            "testFiles": {name: self._test_file(tested) for name, tested in self._tested_files.items()},
        }

    def _files(self) -> dict[str, SelectedFile]:
        names = {*self._report.scopes}
        if not self._selection.is_whole and not self._previous_is_whole():
            names.update(files_to_mutate(self._project))
        names.update(self._previous.files if self._previous else ())
        files = {name: selected for name in names if (selected := self._listed(name))}
        return files | discover(self._project, sorted(names - files.keys()))

    def _previous_is_whole(self) -> bool:
        """Then `verify` need not walk the project. `run` has a new file in its selection or finds it by a walk."""
        is_verify = any(selected.stored for selected in self._selection.files.values())
        mutate = self._previous and (self._previous.config or {}).get("mutate")
        return is_verify and mutate == self._project.config.mutate

    def _listed(self, name: str) -> SelectedFile | None:
        """All the mutants of a file as it is now, if they are known without the instrumenter."""
        selected, scope = self._selection.files.get(name), self._report.scopes.get(name)
        earlier = self._from_previous(name)
        if selected and not selected.stored:
            return selected
        if earlier and {mutant.id.key for mutant in earlier.mutants}.issuperset((scope and scope.keys) or ()):
            return earlier
        if scope and not scope.keys and not scope.skipped and (source := self._staleness.measured_source(name)):
            return SelectedFile(MutatedFile(source), [])
        return None

    def _from_previous(self, name: str) -> SelectedFile | None:
        raw, source = self._previous and self._previous.files.get(name), self._project.source(name)
        if not raw or not source:
            return None
        try:
            saved = msgspec.json.decode(raw, type=ReportedFile)
            reported = in_position_order(saved.mutants)
            selected = selected_file(Source(name, saved.source), reported)
            self._earlier |= {result.mutant.id: result for result in self._reader.results(selected.mutants, reported)}
        except (*DECODE_ERRORS, InputError):
            return None
        return selected if saved.source == source.text else None

    def _file(self, selected: SelectedFile) -> dict[str, Any]:
        source = selected.file.source
        valid = self._staleness.valid_results(source.file)
        return {
            "language": _LANGUAGES.get(posixpath.splitext(source.file)[1], "javascript"),
            "source": source.text,
            "mutants": [self._mutant(self._result(mutant, valid.get(mutant.id))) for mutant in selected.mutants],
        }

    def _result(self, mutant: Mutant, stored: StoredResult | None) -> MutantResult:
        if stored is None:
            return MutantResult(mutant, Status.PENDING)
        for known in (self._recorder.results.get(mutant.id), self._earlier.get(mutant.id)):
            if known and known.status is stored.status:
                return replace(known, mutant=mutant)
        return MutantResult(mutant, stored.status, reason=stored.reason)

    def _mutant(self, result: MutantResult) -> dict[str, Any]:
        mutant = result.mutant
        fields = {
            "id": str(mutant.id),
            "mutatorName": mutant.mutator,
            "replacement": mutant.replacement,
            "location": mutant.location,
            "status": result.status.value,
            "statusReason": result.reason,
            "static": result.static,
            "coveredBy": None if result.covered_by is None else sorted(self._ids(result.covered_by), key=int),
            "killedBy": self._ids(result.killed_by) or None,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def _ids(self, tests: Iterable[TestId]) -> list[str]:
        return [number for test in tests if (number := self._test_ids.get((test.file, test.name, test.repeat)))]

    def _test_file(self, tested: TestedFile) -> dict[str, Any]:
        tests: dict[str, dict[str, Any]] = {}
        for number, test in zip(self._ids(tested.tests), tested.tests, strict=True):
            place = {"location": {"start": {"line": test.line, "column": 1}}} if test.line else {}
            tests[number] = {"id": number, "name": test.name} | place
        return {"tests": list(tests.values())} | ({"source": tested.source} if tested.source else {})
