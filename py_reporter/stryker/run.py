"""`run`: Stryker on a selection, and the report brought up to date with what it found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from py_reporter.errors import InputError, ReporterError
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.lines import UNVERIFIED, Run, Unverified
from py_reporter.jsonl.results import results_of
from py_reporter.jsonl.update import Update, assembled, set_aside, update_file
from py_reporter.mutate import literal_pattern
from py_reporter.project import Project, partial_path
from py_reporter.report.convert import run_line
from py_reporter.report.partial import writing_partial
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.producers import STRYKER_JS
from py_reporter.stryker import node
from py_reporter.stryker.discovery import fill_in
from py_reporter.stryker.launch import Launch, Listener
from py_reporter.stryker.options import Options
from py_reporter.stryker.runner import can_drive
from py_reporter.stryker.selection import Selection, Selectors, select
from py_reporter.stryker.verify import Request, Verification


@dataclass
class Job:
    project: Project
    options: Options
    path: Path
    selectors: Selectors
    earlier: Report | None  # The report that a narrowed run adds to.
    arguments: Sequence[str]

    def selection(self, max_mutants: int | None = None) -> Selection:
        selection = select(self.project, self.options, self.selectors, self.earlier)
        count = sum(target.mutant.status != "Ignored" for target in selection.targets)
        if max_mutants is not None and count > max_mutants:
            raise InputError(f"{count} mutants are selected, more than --max-mutants {max_mutants}. Narrow the run.")
        return selection

    def carry_out(self, selection: Selection | None, listener: Listener, say: Callable[[str], None]) -> Report:
        """Without a selection, the whole project is run as `stryker run` would."""
        launch = Launch(self.project, self.options, self.path, listener, self.arguments)
        report = launch.run_whole() if selection is None else None
        if report is None:
            report = self._narrowed(launch, selection or self.selection(), no_tests=selection is None)
        return self._settled(report, selection, say)

    def _narrowed(self, launch: Launch, selection: Selection, no_tests: bool) -> Report:
        update = Update({file: entry.unmeasured() for file, entry in selection.files.items()})
        needs_stryker = not no_tests and any(target.mutant.status != "Ignored" for target in selection.targets)
        ran = launch.run_selected(selection.targets, update) if needs_stryker else None
        if not needs_stryker:
            fill_in(update, launch.uncovered(selection.targets))
        run = self._run_line(selection, ran)
        fresh_start = selection.shard is not None or no_tests or self.earlier is None
        if fresh_start:
            set_aside(self.path)
        elif self.earlier and (self.selectors.stale or self.selectors.changes):
            update.removed = {file for file in self.earlier.scopes if self.project.read(file) is None}
        report = update_file(self.path, update, self.project, run if fresh_start else self.earlier)
        assert report
        if ran is None and self.options.agent_reporter.get("partial", True):
            found = assembled(run, update.files, (), [])
            with writing_partial(partial_path(self.path)) as partial:  # Whoever follows the run learns that it ended.
                partial.write(found.lines())
        return report

    def _run_line(self, selection: Selection, ran: Report | None) -> Run:
        config = self.options.as_written() | {"configFile": self.project.named_config, "incremental": False}
        version = ".".join(map(str, node.package_version(self.project.root, node.CORE) or ())) or None
        run = (
            ran.run
            if ran
            else run_line(config, STRYKER_JS, version, ProjectPaths(str(self.project.root), ()), self.project)
        )
        narrowed = bool(self.selectors.changes or self.selectors.files or self.selectors.symbols)
        run.mutate = list(map(literal_pattern, selection.files)) if narrowed else self.options.mutate
        run.project_mutate = self.options.mutate if narrowed else None
        run.shard = selection.shard
        return run

    def _settled(self, report: Report, selection: Selection | None, say: Callable[[str], None]) -> Report:
        """Some pairs of Stryker and runner leave tests unrun. The runner itself can tell what Stryker could not."""
        chosen = {(target.file, target.id) for target in selection.targets} if selection else None
        requests = [
            Request(report, file, result)
            for file in {mutant.file for mutant in report.mutants if isinstance(mutant, Unverified)}
            for result in results_of(report, file)
            if result.status == UNVERIFIED and (chosen is None or (file, result.id) in chosen)
        ]
        if not requests or not can_drive(self.project, self.options):
            return report
        say(f"Stryker did not run the tests of {len(requests)} mutants; running them directly")
        verification = Verification(self.project, self.options, self.path, requests, say)
        try:
            verification.run(quick_only=True)
        except ReporterError as error:
            say(str(error))
        return update_file(self.path, verification.update, self.project, None) or report
