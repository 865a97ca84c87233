"""`run` at the root of a workspace: one package after the other, and one verdict."""

import dataclasses
import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from msgspec.structs import replace

from py_reporter.commands.gate import unchanged_packages, unmeasured_package
from py_reporter.commands.opening import path_in
from py_reporter.commands.packages import Packages
from py_reporter.commands.run_project import RunRequest, check_size, run_project, selection_in_project
from py_reporter.engine.recorder import Listener, Progress
from py_reporter.engine.selection import Selection
from py_reporter.engine.symbol_search import NoSuchSymbolError
from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.gating.judge import Criteria, changes_for
from py_reporter.gating.packages import combined
from py_reporter.gating.verdict import Verdict
from py_reporter.project.config import partial_path
from py_reporter.report.packages import from_root, line_from_root, root_run
from py_reporter.report.partial import writing_partial
from py_reporter.system.resources import COMMAND


@contextmanager
def _naming(package: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{package}: {error}") from error


class PackagesRun:
    """A request, shared out among the packages that it concerns."""

    def __init__(self, request: RunRequest, packages: Packages) -> None:
        self._request = request
        self._packages = packages
        packages.hand_out()
        changes = changes_for(None, packages.root, request.since)
        self._criteria = Criteria(changes, baseline_name=str(request.baseline or ""))
        self._unchanged = unchanged_packages(packages, self._criteria)
        self._requests: dict[str, RunRequest] = {}
        self._selections: dict[str, Selection] = {}
        lacking: dict[str, list[NoSuchSymbolError]] = {symbol: [] for symbol in request.symbols}
        wanted = {p: files for p, files in packages.files_by_package(request.files).items() if p not in self._unchanged}
        for path, files in wanted.items():
            with _naming(path):
                self._select(path, files, lacking)
        for errors in lacking.values():
            if wanted and len(errors) == len(wanted):
                raise errors[0]
        check_size(request, sum(len(selection.to_test) for selection in self._selections.values()))

    def _select(self, path: str, files: list[str], lacking: dict[str, list[NoSuchSymbolError]]) -> None:
        request, packages = self._request, self._packages
        own = dataclasses.replace(
            request,
            folder=packages.projects[path].root,
            files=files,
            baseline=request.baseline and path_in(packages.root, request.baseline),
            max_mutants=None,
            place=packages.place_of(path, self._criteria.baseline_name),
        )
        symbols = []
        for typed in request.symbols:
            try:
                selection_in_project(dataclasses.replace(own, symbols=[typed.removeprefix(f"{path}/")]))
                symbols.append(typed.removeprefix(f"{path}/"))
            except NoSuchSymbolError as error:
                lacking[typed].append(error)
        if symbols or not request.symbols:
            self._requests[path] = dataclasses.replace(own, symbols=symbols)
            self._selections[path] = selection_in_project(self._requests[path])

    def selection(self) -> Selection:
        whole = Selection()
        for path, selection in self._selections.items():
            move = from_root(path)
            whole.files |= {move(file): selected for file, selected in selection.files.items()}
            whole.mutants += [replace(m, id=replace(m.id, file=move(m.id.file))) for m in selection.to_test]
        return whole

    def verdict(self, listener: Listener, say: Callable[[str], None]) -> Verdict:
        root, verdicts = self._packages.root, dict(self._unchanged)
        total, done = sum(len(selection.mutants) for selection in self._selections.values()), 0
        with ExitStack() as cleanup:
            partial = cleanup.enter_context(writing_partial(partial_path(root.config.report)))
            partial.write([root_run(root.path_in_repository)])
            for path in self._requests:

                def passing_on(progress: Progress | None, path: str = path, done: int = done) -> None:
                    line = progress and progress.line and line_from_root(progress.line, path)
                    if line:
                        partial.write([line])
                    listener(progress and progress._replace(done=done + progress.done, total=total, line=line))

                try:
                    verdicts[path] = self._run(path, passing_on, say)
                finally:
                    whole = self._packages.join(self._requests if self._request.shard else self._packages.projects)
                done += len(self._selections[path].mutants)
            if not self._requests:
                whole = self._packages.join(() if self._request.shard else self._packages.projects)
            verdict = combined(dict(sorted(verdicts.items())), self._packages.workspace, self._criteria)
            if whole.summary and not verdict.doubts:
                partial.write([whole.summary])
        return verdict

    def _run(self, path: str, listener: Listener, say: Callable[[str], None]) -> Verdict:
        try:
            with _naming(path):
                return run_project(self._requests[path], listener, lambda message: say(f"{path}: {message}"))
        except NotMeasuredError as error:
            again = shlex.join([COMMAND, *self._request.arguments()])
            return unmeasured_package(self._criteria, str(error), f"mend that, then {again}")
