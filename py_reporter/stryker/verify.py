"""`verify`: testing chosen mutants again, the quick way where that is sound and through Stryker where not."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from py_reporter.errors import InputError, ReporterError
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.lines import UNVERIFIED, Ignored, Invalid
from py_reporter.jsonl.results import Result
from py_reporter.jsonl.update import FileResults, Update
from py_reporter.project import Project
from py_reporter.report.convert import report_argument
from py_reporter.report.model import ReportedMutant
from py_reporter.resources import COMMAND
from py_reporter.stryker.discovery import Discovered, Target, context_for, discover, fill_in
from py_reporter.stryker.launch import Launch
from py_reporter.stryker.options import Options
from py_reporter.stryker.outcome import FINDING_OF_STATUS, Finding, Outcome
from py_reporter.stryker.quick import Trial, run_trials
from py_reporter.stryker.runner import can_drive
from py_reporter.stryker.sandbox import sandbox


@dataclass(eq=False)
class Request:
    """A mutant to test, and the report that knows it."""

    report: Report
    file: str
    result: Result


class Verification:
    def __init__(
        self, project: Project, options: Options, path: Path, requests: Sequence[Request], say: Callable[[str], None]
    ) -> None:
        self._project = project
        self._options = options
        self._path = path
        self._requests = requests
        self._say = say
        self._discovered: dict[str, Discovered] = {}
        self._outcomes: dict[tuple[str, str], Outcome] = {}
        self.update = Update()

    def run(self, tests: Sequence[str] = (), quick_only: bool = False) -> list[Outcome]:
        quick = can_drive(self._project, self._options)
        if tests and not quick:
            raise InputError("--test needs Vitest 3+ or Jest 29+, without inPlace or a build command. Leave it out.")
        trials = self._find_targets()
        if self._options.checkers:
            # Only Stryker's checker can say whether a mutant that it has not seen in this source compiles.
            for trial in trials:
                if trial.earlier is None or trial.earlier.stale or not trial.earlier.measured:
                    trial.obstacle = "the checker has not seen it"
        if quick and (clear := [trial for trial in trials if not trial.obstacle]):
            argument = report_argument(self._project, None, self._path)
            run_trials(self._project, self._options, self._requests[0].report, clear, tests, self.update, argument)
        for trial in trials:
            self._conclude(trial, bool(tests))
        if waiting := [trial for trial in trials if (trial.target.file, trial.target.id) not in self._outcomes]:
            if tests or quick_only:
                for trial in waiting:
                    self._give_up(
                        trial, f"{trial.obstacle or 'no test reaches it'}{'; leave out --test' * bool(tests)}"
                    )
            else:
                if quick:
                    self._say(f"asking Stryker, since the quick way cannot tell: {waiting[0].obstacle}")
                self._ask_stryker(waiting)
        return [self._outcomes[request.file, request.result.id] for request in self._requests]

    def _record(self, file: str, result: Result, verdict: Finding, message: str | None = None) -> Outcome:
        line = result.lines[0] if result.lines and verdict != "gone" else None
        outcome = self._outcomes[file, result.id] = Outcome(result.id, file, line, verdict, message=message)
        return outcome

    def _find_targets(self) -> list[Trial]:
        """A line of the report is enough while the source is the same. Otherwise the instrumenter must look."""
        by_file = defaultdict(list)
        for request in self._requests:
            by_file[request.file].append(request)
        unchanged = {}
        for file, requests in by_file.items():
            scopes = (request.report.scopes.get(file) for request in requests)
            hashes = {scope.source_hash if scope else None for scope in scopes}
            unchanged[file] = all(self._project.still_has(file, each) for each in hashes)
        unknown = [
            f for f, rs in by_file.items() if not unchanged[f] or any(r.result.stale or not r.result.mutant for r in rs)
        ]
        self._discovered = discover(self._project, self._options, unknown)
        trials = []
        for file, requests in by_file.items():
            targets = self._targets_in(file, requests, file in unknown)
            for request in requests:
                target, earlier = targets.get(request.result.id), request.result
                if target is None:
                    self._record(
                        file, earlier, "gone", f"the source changed; `{COMMAND} run --stale` finds its mutants"
                    )
                elif target.mutant.status == "Ignored" or (unchanged[file] and isinstance(earlier.mutant, Ignored)):
                    reason = target.mutant.status_reason or (earlier.mutant.reason if earlier.mutant else None)
                    fill_in(
                        self.update,
                        {file: [target.judged(context_for(self._project), status="Ignored", status_reason=reason)]},
                    )
                    self._record(file, target.result, "silenced", reason)
                elif unchanged[file] and isinstance(earlier.mutant, Invalid) and earlier.status == "CompileError":
                    self._record(file, earlier, "unmeasured", "it does not compile")
                else:
                    trials.append(Trial(target, replace(earlier, stale=earlier.stale or not unchanged[file])))
        return trials

    def _targets_in(self, file: str, requests: Sequence[Request], discovered: bool) -> dict[str, Target]:
        source = self._project.source(file)
        if source is None or (discovered and file not in self._discovered):
            return {}
        if discovered:
            self.update.files[file] = self._discovered[file].unmeasured()
            return {target.id: target for target in self._discovered[file].targets}
        known = FileResults.of(requests[0].report, file)
        blanks = {result.id: result.skipped() for result in known.results}
        self.update.files[file] = FileResults(known.source_hash, list(blanks.values()), known.ranges)
        return {
            line.id: Target(
                source, ReportedMutant(line.mutator_name, line.location, replacement=line.replacement), blanks[line.id]
            )
            for request in requests
            if (line := request.result.mutant)
        }

    def _conclude(self, trial: Trial, some_tests_only: bool) -> None:
        target = trial.target
        if trial.status == "RuntimeError":
            self._record(target.file, target.result, "unmeasured", f"it crashes outside any test: {trial.reason}")
        elif trial.status and not (some_tests_only and trial.status == "NoCoverage"):
            outcome = self._record(target.file, target.result, FINDING_OF_STATUS[trial.status])
            outcome.test_file, outcome.test = trial.killers[0] if trial.killers else (None, None)
            if trial.broken:
                outcome.message = f"but {trial.broken.test or trial.broken.file} is broken: {trial.broken.message}"
        elif trial.broken and trial.broken.certain:
            self._give_up(trial, "")

    def _give_up(self, trial: Trial, why: str) -> None:
        target, broken = trial.target, trial.broken
        outcome = self._record(
            target.file, target.result, "broken" if broken else "unmeasured", broken.message if broken else why
        )
        if broken:
            outcome.test_file, outcome.test = broken.file, broken.test

    def _ask_stryker(self, trials: Sequence[Trial]) -> None:
        launch = Launch(self._project, self._options, self._path, quiet=True)
        earlier = {file: list(entry.results) for file, entry in self.update.files.items()}
        try:
            with ExitStack() as cleanup:
                if not self._options.in_place:
                    box = cleanup.enter_context(sandbox(self._project, self._options))
                    box.fill()
                    box.link_surroundings()
                    launch.copy = box.root
                ran = launch.run_selected([trial.target for trial in trials], self.update)
        except ReporterError as error:
            for trial in trials:
                self._give_up(trial, str(error))
            return
        loaded = {test.file for test in ran.test_files} if ran else set()
        killers = {(each.file, each.id): each for each in launch.progress}
        for trial in trials:
            file, key = trial.target.file, trial.target.id
            result = next(result for result in self.update.files[file].results if result.id == key)
            if trial.broken and trial.broken.file not in loaded and result.status != "Killed":
                # Some versions of Stryker pass over a test file that does not load.
                fill_in(self.update, {file: [blank for blank in earlier[file] if blank.id == key]})
                self._give_up(trial, "")
                continue
            outcome = self._record(
                file, result, FINDING_OF_STATUS.get(result.status, "unmeasured"), _explanation(result)
            )
            outcome.through_stryker = True
            if killer := killers.get((file, key)):
                outcome.test, outcome.test_file = killer.test, killer.test_file


def _explanation(result: Result) -> str | None:
    if result.status == UNVERIFIED:
        return "Stryker ran none or only some of the tests that reach it"
    if isinstance(result.mutant, Invalid):
        return f"{result.status}: {result.mutant.status_reason or ''}"
    return result.mutant.reason if result.mutant else None
