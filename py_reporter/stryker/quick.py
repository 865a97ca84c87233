"""Testing mutants with the project's own runner: unmutated once, then once for each mutant."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import msgspec

from py_reporter.jsonl.document import Report
from py_reporter.jsonl.results import Result
from py_reporter.jsonl.update import Update
from py_reporter.project import Project
from py_reporter.report.builder import MutatedFile, RunContext
from py_reporter.report.coverage import TestIndex
from py_reporter.report.model import ReportedTest, ReportedTestFile
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.producers import STRYKER_JS
from py_reporter.source.syntax import Syntax
from py_reporter.source.text import decode_source
from py_reporter.stryker import probes
from py_reporter.stryker.discovery import Target, fill_in
from py_reporter.stryker.options import Options
from py_reporter.stryker.order import TestOrder
from py_reporter.stryker.runner import FileResult, Runner, RunnerError, RunnerTimeoutError, RunResult
from py_reporter.stryker.sandbox import Sandbox, sandbox

Test = tuple[str, str]  # A file and a name.


@dataclass
class Broken:
    file: str
    test: str | None
    message: str
    certain: bool  # False where our sandbox, and not the test, may be at fault.


@dataclass(eq=False)
class Trial:
    """One mutant on its way to a verdict. Without a `status` at the end, Stryker must be asked."""

    target: Target
    earlier: Result | None
    status: str | None = None
    reason: str | None = None
    killers: list[Test] = field(default_factory=list)
    covering: set[Test] = field(default_factory=set)
    reached_in: set[str] = field(default_factory=set)
    static: bool = False
    withstood: bool = False  # Tests ran with the mutant loaded, and passed.
    broken: Broken | None = None
    obstacle: str | None = None  # Why the quick way gave up on it.


class Session:
    def __init__(self, box: Sandbox, runner: Runner, options: Options, trials: Sequence[Trial]) -> None:
        self._box = box
        self._runner = runner
        self._options = options
        self._trials = trials
        self._log = box.scratch / "hits.jsonl"
        self._touched: set[str] = set()
        self._seconds: dict[str, float] = {}
        self._files = {t.target.file: MutatedFile(t.target.source) for t in trials}
        self.paths = ProjectPaths(str(box.root), ())
        self.unmutated: dict[str, FileResult] = {}
        self._broken: dict[str, Broken] = {}
        self._probed = self._probed_sources()

    def _probed_sources(self) -> dict[str, str]:
        syntaxes = {name: Syntax.of_file(name, file.source.text) for name, file in self._files.items()}
        found: dict[str, dict[int, list[tuple[int, int, str]]]] = defaultdict(dict)
        for site, trial in enumerate(self._trials):
            file = trial.target.file
            probe = probes.probe_for(syntaxes[file], site, *self._files[file].span(trial.target.mutant.location))
            if probe and file in self._box.files:
                found[file][site] = probe
            else:
                trial.obstacle = "no probe fits around this code"
        return {f: probes.with_reach_probes(f, syntaxes[f].text, sites, self._log) for f, sites in found.items()}

    def _run(self, sources: dict[str, str], tests: Sequence[str], limit: float | None = None) -> RunResult:
        self._restore()
        for file, text in sources.items():
            self._box.write(file, text)
        changed, self._touched = self._touched | sources.keys(), set()
        probes.read_hits(self._log)
        return self._runner.run(tests, changed, limit)

    def _restore(self) -> None:
        self._touched.update(self._box.restore())
        self._runner.revive()

    def importing(self, source: str, tests: Sequence[str]) -> list[str]:
        self._restore()
        return self._runner.importing(source, tests)

    def settle(self, batches: dict[Trial, Iterator[list[str]]], changed: set[str]) -> None:
        while alive := [trial for trial in batches if not trial.status and not trial.obstacle]:
            turn = {trial: next(batches[trial], []) for trial in alive}
            if new := sorted({test for tests in turn.values() for test in tests} - self.unmutated.keys()):
                self._run_unmutated(new, changed)
            for trial, tests in turn.items():
                if tests:
                    self._try(trial, tests)
                else:
                    self._conclude(trial)

    def _run_unmutated(self, tests: list[str], changed: set[str]) -> None:
        run = self._run(self._probed, tests)
        hits = probes.read_hits(self._log)
        if run.error or {result.file for result in run.files} != set(tests):
            raise RunnerError(run.error or "the runner skipped a test file")
        # Tests that leave files behind may fail a second time, which would look like a kill. And the
        # probes alter function names and source text, which a test may check.
        again = tests if self._box.adopt() else sorted({result.file for result in run.files if _first_failure(result)})
        if again and _failures(self._run({}, again).files).keys() != _failures(run.files).keys():
            raise RunnerError("the tests do not give the same result twice")
        for result in run.files:
            # Two projects of one config can both run a file.
            known = self.unmutated.setdefault(result.file, FileResult(result.file, []))
            known.tests += result.tests
            known.error = known.error or result.error
            self._seconds[result.file] = run.seconds
            if failure := _first_failure(result):
                others_load = any(not other.error for other in (*self.unmutated.values(), *run.files))
                text = decode_source(self._box.originals.get(result.file, b""))
                own_fault = not result.error or others_load or Syntax.of_file(result.file, text).root.has_error
                message = self.paths.cleaned(failure[1])
                self._broken[result.file] = Broken(
                    result.file, failure[0], message, own_fault and result.file in changed
                )
        for site, path, name in hits:
            trial, file = self._trials[site], self.paths.relative(path or "")
            trial.reached_in.update([file] if file in tests else tests)
            trial.static |= name is None
            if name and file in tests:
                trial.covering.add((file, name.replace(" > ", " ")))

    def _try(self, trial: Trial, tests: list[str]) -> None:
        for test in tests:
            trial.broken = trial.broken or self._broken.get(test)
        tests = [t for t in tests if t in trial.reached_in and self.unmutated[t].tests and not self.unmutated[t].error]
        file = self._files[trial.target.file]
        edit = file.edit(trial.target.mutant)
        if edit is None:
            trial.obstacle = "it has no patch"
        if not tests or edit is None:
            return
        start, end, new = edit
        text = probes.with_load_probe(
            trial.target.file, file.source.text[:start] + new + file.source.text[end:], start, self._log
        )
        usual = sum({self._seconds[test] for test in tests})
        try:
            run = self._run(
                {trial.target.file: text}, tests, usual * self._options.timeout_factor + self._options.timeout_ms / 1000
            )
        except RunnerTimeoutError:
            trial.status = "Timeout"
            return
        except RunnerError:
            trial.obstacle = "it crashes the test runner"
            return
        failures = _failures(run.files)
        already = _failures(self.unmutated[test] for test in tests)
        trial.killers = [(file, name) for file, name in failures if name is not None and (file, name) not in already]
        error = run.error or next((result.error for result in run.files if result.error), None)
        if trial.killers:
            trial.status = "Killed"
        elif error:
            trial.status, trial.reason = "RuntimeError", self.paths.cleaned(error)
        elif not probes.read_hits(self._log) or not any(result.tests for result in run.files):
            trial.obstacle = "the tests did not load the mutated file"
        else:
            trial.withstood = True

    def _conclude(self, trial: Trial) -> None:
        was_reached = trial.earlier and trial.earlier.status != "NoCoverage" and not trial.earlier.stale
        if trial.broken:
            trial.obstacle = f"{trial.broken.file} fails without the mutant"
        elif not trial.withstood and (trial.reached_in or was_reached):
            trial.obstacle = "no test reaches it in the copy"
        else:
            trial.status = "Survived" if trial.reached_in else "NoCoverage"


def _failures(files: Iterable[FileResult]) -> dict[tuple[str, str | None], str]:
    found: dict[tuple[str, str | None], str] = {}
    for result in files:
        found |= {(result.file, None): result.error} if result.error else {}
        found |= {(result.file, test.name): test.failure for test in result.tests if test.failure}
    return found


def _first_failure(result: FileResult) -> tuple[str | None, str] | None:
    return next(((name, message) for (_, name), message in _failures([result]).items()), None)


def run_trials(
    project: Project,
    options: Options,
    report: Report,
    trials: Sequence[Trial],
    tests: Sequence[str],
    update: Update,
    argument: str | None,
) -> None:
    """Give each trial what verdict can be had, and put it in `update`."""
    checks_types = options.test_runner == "jest" and options.disable_type_checks is not False
    with (
        sandbox(project, options, probes.without_type_checks if checks_types else lambda _, data: data) as box,
        closing(Runner(box, options)) as runner,
    ):
        box.fill()
        session = Session(box, runner, options, trials)
        try:
            order = TestOrder(project, report, runner.test_files(), session.importing)
            box.adopt()
            order.check_named(tests)
            batches = {t: iter([list(tests)]) if tests else order.batches(t.target.file, t.earlier) for t in trials}
            session.settle(batches, order.changed)
        except RunnerError as error:
            for trial in trials:
                trial.obstacle = trial.obstacle or session.paths.cleaned(str(error)) or "the test runner stopped"
        # Some of the tests can prove a kill, but not that no test kills.
        _record([t for t in trials if t.status and (not tests or t.status == "Killed")], session, box, update, argument)


def _record(trials: Sequence[Trial], session: Session, box: Sandbox, update: Update, argument: str | None) -> None:
    def test_id(test: Test) -> str:
        return "#".join(test)

    index = TestIndex(
        {
            file: ReportedTestFile(
                [ReportedTest(test_id((file, name)), name) for name in names],
                decode_source(box.originals.get(file, b"")),
            )
            for file, result in session.unmutated.items()
            if (names := {test.name for test in result.tests} | {n for t in trials for f, n in t.killers if f == file})
        }
    )
    context = RunContext(STRYKER_JS, session.paths, index, argument)
    results = defaultdict(list)
    for trial in trials:
        results[trial.target.file].append(
            trial.target.judged(
                context,
                status=trial.status,
                status_reason=trial.reason,
                static=trial.static,
                covered_by=msgspec.Raw(msgspec.json.encode(list(map(test_id, trial.covering)))),
                killed_by=list(map(test_id, trial.killers)),
            )
        )
    fill_in(update, results)
    update.test_files += index.fingerprints
    update.tests_without_kills += index.without_kills(False, [index.tally])
