"""One run of the project's Stryker, with our reporter added to the project's own config."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from subprocess import Popen
from typing import Any

import msgspec

from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.files import read_json_bytes, work_folder
from py_reporter.jsonl.document import Report, parse_report
from py_reporter.jsonl.results import Result, results_of
from py_reporter.jsonl.update import Update
from py_reporter.mutate import MutatePatterns, literal_pattern, range_pattern
from py_reporter.project import Project
from py_reporter.report.convert import report_argument
from py_reporter.report.events import Managed, Progress, shifted
from py_reporter.resources import COMMAND
from py_reporter.stryker import node
from py_reporter.stryker.discovery import Target, context_for, fill_in
from py_reporter.stryker.options import Options
from py_reporter.walk import Tree

# Called for each finished mutant, and with None while there is none. Raising from it stops the run.
Listener = Callable[[Progress | None], None]
_POLL_SECONDS = 0.02


@dataclass
class Launch:
    project: Project
    options: Options
    report: Path
    listener: Listener = lambda _: None
    arguments: Sequence[str] = ()
    copy: Path | None = None  # A copy of the project to run in, for a run that is to leave no trace.
    quiet: bool = False  # Only our reporter, and no partial file.
    progress: list[Progress] = field(default_factory=list)

    def run_whole(self) -> Report | None:
        """Replaces the report, as `stryker run` does. None if there was no test to run."""
        with node.scratch_folder() as scratch:
            return self._run(scratch, self.report, {}, None)

    def run_selected(self, targets: Sequence[Target], update: Update) -> Report | None:
        """Tests just these mutants, and puts their results in `update`. Writes no report."""
        mutate = []
        patterns = MutatePatterns(self.options.mutate)
        for file in dict.fromkeys(target.file for target in targets):
            spans = patterns.select(file)
            mutate += [range_pattern(file, s) for s in spans] if isinstance(spans, list) else [literal_pattern(file)]
        # Stryker would drop the mutants that we skip from its incremental file, and reuse old verdicts.
        overrides: dict[str, Any] = {"mutate": mutate, "incremental": False}
        selected = [
            {
                "fileName": target.file,
                "location": shifted(target.mutant.location, -1),
                "mutatorName": target.mutant.mutator_name,
                "replacement": target.mutant.replacement,
            }
            for target in targets
        ]
        with node.scratch_folder() as scratch:
            report = self._run(scratch, scratch / "agent.jsonl", overrides, selected)
            if report is None and (every_test := self._every_test()):
                report = self._run(scratch, scratch / "agent.jsonl", overrides | every_test, selected)
        results = self._checked_results(report, targets) if report else None
        fill_in(update, results if results and not self._nothing_was_loaded(results) else self.uncovered(targets))
        if report:
            update.test_files += report.test_files
            update.tests_without_kills += report.tests_without_kills
        return report

    def _every_test(self) -> dict[str, Any]:
        """No test imports these files, but a set-up file or a computed path may still load them."""
        runner = self.options.test_runner
        switch = {"vitest": "related", "jest": "enableFindRelatedTests"}.get(runner)
        return {runner: getattr(self.options, runner) | {switch: False}} if switch else {}

    def uncovered(self, targets: Sequence[Target]) -> dict[str, list[Result]]:
        context = context_for(self.project, report_argument(self.project, None, self.report))
        results = defaultdict(list)
        for target in targets:
            status = "Ignored" if target.mutant.status == "Ignored" else "NoCoverage"
            results[target.file].append(target.judged(context, status=status))
        return results

    def _nothing_was_loaded(self, results: Mapping[str, list[Result]]) -> bool:
        """When no test loads a mutated file Stryker sees no coverage at all, and calls everything a survivor."""
        if self.options.test_runner == "command" or self.options.coverage_analysis == "off":
            return False
        tested = [r for listed in results.values() for r in listed if r.status != "Ignored"]
        return bool(tested) and all(r.status == "Survived" and r.mutant and r.mutant.static is None for r in tested)

    def _checked_results(self, report: Report, targets: Sequence[Target]) -> dict[str, list[Result]]:
        results = {file: results_of(report, file) for file in report.scopes}
        for source in {target.source for target in targets}:
            if source.file in report.scopes and report.scopes[source.file].source_hash != source.hash:
                raise NotMeasuredError(f"{source.file} changed while Stryker started. Run the command again.")
        wanted = {(target.file, target.result.key) for target in targets}
        tested = {(file, result.key) for file, listed in results.items() for result in listed}
        if wanted != tested:
            file, key = min(wanted ^ tested)
            raise NotMeasuredError(
                f"Stryker did not keep to the selection: it left out {len(wanted - tested)} mutants and added"
                f" {len(tested - wanted)}, such as {key} in {file}. Run `{COMMAND} run` with no selector."
            )
        return results

    def _overrides(self) -> dict[str, Any]:
        environments = Tree(self.project.root, self.options.as_written()).virtual_environments
        own = [] if self.quiet else [name for name in self.options.reporters if name != "agent"]
        return {
            "reporters": ["agent-run", *own],  # First, so that the others see the plan after our selection.
            "appendPlugins": [*self.options.append_plugins, str(node.DRIVERS / "stryker-plugin.mjs")],
            "ignorePatterns": [*self.options.ignore_patterns, *(f"/{literal_pattern(e)}" for e in environments)],
            "testRunner": self.options.test_runner,
            "allowEmpty": True,
            "dryRunOnly": False,
            "cleanTempDir": self.options.clean_temp_dir and "always",
        }

    def _run(self, scratch: Path, output: Path, overrides: Mapping[str, Any], selected: object) -> Report | None:
        folder = self.copy or self.project.root
        progress = scratch / "progress.jsonl"
        progress.touch()
        shown = self.project.shown(self.report)
        managed = Managed(
            self.project.named_config, self.options.mutate, shown, str(output), str(progress), not self.quiet
        )
        (scratch / "managed.json").write_bytes(msgspec.json.encode(managed))
        job = {
            "configFile": self.project.config_file,
            "overrides": self._overrides() | dict(overrides),
            "selected": selected,
            "reporter": [
                sys.executable,
                "-P",
                "-m",
                "py_reporter",
                "reporter",
                "--managed",
                str(scratch / "managed.json"),
            ],
        }
        command = [*node.stryker_command(folder), "run", str(node.DRIVERS / "stryker-config.mjs"), *self.arguments]
        log = (scratch if self.quiet else work_folder(self.report)) / "stryker.log"
        before = output.stat().st_ino if output.exists() else None
        with log.open("wb") as stream:
            process = node.start(command, folder, job, scratch, stream)
            try:
                self._watch(process, progress)
            finally:
                node.end(process, patience=20)
        if output.exists() and output.stat().st_ino != before:
            return parse_report(read_json_bytes(output), shown)
        if process.returncode == 0:
            return None
        where = "" if self.quiet else f" Its output is in {self.project.shown(log)}."
        raise NotMeasuredError(f"Stryker failed.{where} Mend this, then run again:\n{_complaint(log.read_bytes())}")

    def _watch(self, process: "Popen[bytes]", progress: Path) -> None:
        with progress.open("rb") as stream:
            rest = b""
            running = True
            while running:
                time.sleep(_POLL_SECONDS)
                running = process.poll() is None
                *lines, rest = (rest + stream.read()).split(b"\n")
                for line in lines:
                    self.progress.append(msgspec.json.decode(line, type=Progress))
                    self.listener(self.progress[-1])
                self.listener(None)


def _complaint(log: bytes) -> str:
    rows = node.last_words(log, 1000).splitlines()
    first = next((index for index, row in enumerate(rows) if "ERROR" in row or row.startswith(COMMAND)), -8)
    before_the_trace = takewhile(lambda row: not row.startswith(("file://", "node:")), rows[first:][:12])
    return "\n".join(row for row in before_the_trace if " INFO " not in row)


_SWITCHES = ("--ignoreStatic", "--incremental", "--allowEmpty", "--force", "--disableBail", "--inPlace")
_LISTS = {"--reporters": "reporters", "--appendPlugins": "append_plugins", "--ignorePatterns": "ignore_patterns"}
_VALUES = {"--testRunner": "test_runner", "--coverageAnalysis": "coverage_analysis", "--buildCommand": "build_command"}


@dataclass
class StrykerArguments:
    """What the user passes on to Stryker. A list given there would replace ours, so we take it over."""

    config_file: str | None = None
    passed_on: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, arguments: Sequence[str], narrowed: bool) -> "StrykerArguments":
        parsed = cls()
        words = iter(arguments)
        for word in words:
            flag, equals, value = word.partition("=")
            if flag in ("--mutate", "-m", "--dryRunOnly") or (narrowed and flag == "--incremental"):
                raise InputError(f"`run` decides {flag} itself. Use --file, --symbol, --since, --stale or --dry-run.")
            if not word.startswith("-"):
                parsed.config_file = word
            elif word in _SWITCHES:
                parsed.passed_on.append(word)
                parsed.options |= {"in_place": True} if word == "--inPlace" else {}
            else:
                values = [value] if equals else [each for each in [next(words, None)] if each is not None]
                if flag in _LISTS:
                    parsed.options[_LISTS[flag]] = [name for each in values for name in each.split(",") if name]
                    continue
                parsed.passed_on += [flag, *values]
                parsed.options |= {_VALUES[flag]: values[0]} if flag in _VALUES and values else {}
        return parsed
