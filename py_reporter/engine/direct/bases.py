"""From what the runs used to the inputs of each result."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from py_reporter.engine.direct.dry_run import Suite
from py_reporter.engine.direct.marks import Marks
from py_reporter.engine.direct.messages import Ending, Use, Used
from py_reporter.engine.direct.plan import Case
from py_reporter.engine.direct.trial import Detection
from py_reporter.engine.direct.used import UseReader
from py_reporter.engine.sandbox import Sandbox, Stamp
from py_reporter.engine.surroundings import Surroundings
from py_reporter.inputs import Basis, DryRun, Input, InputKind, InputSet, Reaching
from py_reporter.project.project import Project
from py_reporter.source.markup import TYPESCRIPT_SUFFIXES
from py_reporter.tracking.inputs import FOLDER, UNKNOWN, Files

# Which module such an import finds, or whether it finds one, depends on the files that there are.
_SEARCHES_FOR_MODULES = re.compile(
    r"import\.meta\.glob|\brequire\.(?:context|resolve)\b|\b(?:import|require)\s*\(\s*(?![\"'][^\"'\n]*[\"']\s*[,)])"
    r"|\btry\s*\{[^{}]*\b(?:import|require)\s*\(\s*[\"']\.|\bimport\s*\([^()]*\)\s*\.catch"
)


class CopiedFiles(Files):
    """The project's files as they were copied. Of one that has changed since, nothing is known."""

    def __init__(self, project: Project, box: Sandbox) -> None:
        super().__init__(project)
        self._box = box
        self._started = time.time_ns()

    def list_now(self) -> None:
        """Files may come and go during the run."""
        self.listing.under(".")

    def _read(self, file: str) -> bytes | str:
        content = super()._read(file)
        stamp = self._box.stamp_of(file)
        status = os.stat(self.path_of(file)) if isinstance(content, bytes) else None
        if status is None:
            return UNKNOWN if stamp else content
        has_changed = (
            stamp != Stamp(status.st_size, status.st_mtime_ns) if stamp else status.st_ctime_ns > self._started
        )
        return UNKNOWN if has_changed else content


class Bases:
    """The maker of the bases of one pass through the engine."""

    def __init__(self, files: Files, marks: Marks, reader: UseReader, suites: Sequence[Suite]) -> None:
        self._files = files
        self._marks = marks
        self._reader = reader
        self._suites = suites
        self._surroundings = Surroundings(files)
        self._module_sets: dict[tuple[frozenset[str], frozenset[str]], InputSet] = {}
        self._runner_sets: dict[frozenset[Use], InputSet] = {}
        self._dry_runs: dict[tuple[Suite, Used], DryRun] = {}
        self._searching: dict[str, bool] = {}
        self._equal: dict[InputSet, InputSet] = {}
        self._lists: dict[tuple[DryRun, ...], tuple[DryRun, ...]] = {}

    @property
    def shared(self) -> tuple[InputSet, ...]:
        uses = self._reader.by_runner
        if uses not in self._runner_sets:
            loaded = (self._files.input(each.path, InputKind.CODE) for each in uses if each.use == "content")
            others = self._of_uses(each for each in uses if each.use != "content")
            known = {each.file for each in self._surroundings.shared} | {self._files.project.config_file}
            more = {each for each in (*loaded, *others) if each.file not in known}
            self._runner_sets[uses] = self._surroundings.shared | self._inlined | more
        return self._runner_sets[uses], *([self.everything] if self._reader.runner_is_unseen else [])

    @cached_property
    def _inlined(self) -> InputSet:
        """TypeScript may write the values of a `const enum` into other modules, without loading it."""
        is_typescripts_work = self._files.project.config.test_runner == "jest"  # Vite compiles each file by itself.
        typed = (
            file for file in self._files.listing.files if is_typescripts_work and file.endswith(TYPESCRIPT_SUFFIXES)
        )
        files = (file for file in typed if "const enum " in (self._files.text(file) or ""))
        return frozenset(self._files.input(file, InputKind.OUTLINE) for file in files)

    @cached_property
    def everything(self) -> InputSet:
        return self._surroundings.everything({suite.file for suite in self._suites})

    def of_detection(self, suite: Suite, detection: Detection) -> Basis:
        """The run with the mutant, and as much of the dry run as is its control."""
        tests = [failure.test for failure in detection.failures]
        used = suite.used_until(max(tests) if tests and min(tests) >= 0 else None) | detection.used
        if detection.ending is not Ending.FINISHED:  # That run could not say what it had entered.
            used = replace(used, outlines=frozenset(), marks=frozenset(), wholes=used.wholes | used.outlines)
        return Basis((*self.shared, *self._sets(used, suite.file, InputKind.TESTS)))

    def of_undetected(self, case: Case, reaching: Iterable[Reaching]) -> Basis:
        dry_runs = tuple(
            self.dry_run(suite) if suite.used and suite not in case.spared else case.spared[suite]
            for suite in self._suites
            if suite.used or suite in case.spared
        )
        sets = (*self.shared, self._surroundings.scripts, *case.kept_sets, *self._sets(case.used))
        return Basis(tuple(dict.fromkeys(sets)), self._lists.setdefault(dry_runs, dry_runs), tuple(reaching))

    def of_tests(self, dry_runs: Sequence[DryRun]) -> Basis:
        """Only with a dry run of every test file does it say that there are no others."""
        scripts = [self._surroundings.scripts] if len(dry_runs) == len(self._suites) else []
        return Basis((*self.shared, *scripts), tuple(dry_runs))

    def dry_run(self, suite: Suite) -> DryRun:
        used = suite.used or Used()
        if (suite, used) not in self._dry_runs:
            sets = self._sets(used, suite.file, InputKind.CODE)
            self._dry_runs[suite, used] = DryRun(suite.file, suite.test_file.project, sets, not used.unseen)
        return self._dry_runs[suite, used]

    def _sets(self, used: Used, test_file: str = "", kind: InputKind = InputKind.CODE) -> tuple[InputSet, ...]:
        files = self._files
        # A source with its tests inside it counts whole.
        own = {files.input(test_file, kind), *self._searches([test_file])} if test_file else set()
        own.update(files.function(*function) for function in self._marks.functions(used.marks))
        own.update(self._of_uses(used.uses))
        sets = [self._modules(used.outlines - {test_file}, used.wholes - {test_file}), frozenset(own)]
        sets += [self.everything] if used.unseen else []
        return tuple(self._equal.setdefault(each, each) for each in sets if each)

    def _modules(self, outlines: frozenset[str], wholes: frozenset[str]) -> InputSet:
        if (outlines, wholes) not in self._module_sets:
            self._module_sets[outlines, wholes] = frozenset(
                [
                    *(self._files.input(file, InputKind.OUTLINE) for file in outlines),
                    *(self._files.input(file, InputKind.CODE) for file in wholes),
                    *self._surroundings.settings_above(outlines | wholes),
                    *self._searches(outlines | wholes),
                ]
            )
        return self._module_sets[outlines, wholes]

    def _searches(self, modules: Iterable[str]) -> Iterator[Input]:
        if self._reader.searches_widely or any(map(self._is_searching, modules)):
            yield self._files.input(".", InputKind.MODULE_NAMES)

    def _is_searching(self, module: str) -> bool:
        if module not in self._searching:
            self._searching[module] = bool(_SEARCHES_FOR_MODULES.search(self._files.text(module) or ""))
        return self._searching[module]

    def _of_uses(self, uses: Iterable[Use]) -> Iterator[Input]:
        files = self._files
        for path, use, _ in uses:
            found = files.input(path, InputKind.SNAPSHOTS if path.endswith(".snap") else InputKind.BYTES)
            yield found
            if use in ("names", "all") and found.hash == FOLDER:
                yield files.input(path, InputKind.NAMES)
                if use == "all":
                    yield from (files.input(f"{path}/{name}", InputKind.BYTES) for name in files.listing.walk(path))
