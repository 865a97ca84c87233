"""The parts of a change that no mutant speaks for."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from py_reporter.errors import InputError
from py_reporter.gating.verdict import IGNORES_CALLS, Unjudged
from py_reporter.model import LineRange
from py_reporter.project.changes import Changes
from py_reporter.project.config import Config
from py_reporter.project.config_files import MANIFEST, RUNNER_KEYS, runner_configs, stryker_configs
from py_reporter.project.globs import MutatePatterns
from py_reporter.project.project import Project, options_in
from py_reporter.project.test_names import looks_like_test
from py_reporter.project.tree import IgnoreRules, Tree
from py_reporter.report.report import Report
from py_reporter.report.results import results_of
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.system.text import one_line, readable
from py_reporter.tracking.to_mutate import ToMutate
lazy from py_reporter.source.functions import Function, functions_without_mutants

# Type declarations, and the configs and plugins of tools at the project's top.
_NO_SOURCE = re.compile(r"\.d\.[cm]?ts$|^(\.[^/]*|[^/]*\.(config|conf|setup)\.\w+|stryker[^/]*)$")


class UnjudgedParts:
    """What a change does beyond the reach of a report."""

    def __init__(self, report: Report, project: Project, changes: Changes, to_mutate: ToMutate) -> None:
        self._report = report
        self._project = project
        self._changes = changes
        self._to_mutate = to_mutate

    def files(self) -> Iterator[Unjudged]:
        if not self._to_mutate.is_known:
            return
        taken_out = dict(self._taken_out())
        yield from (Unjudged("silenced", readable(file), reason) for file, reason in sorted(taken_out.items()))
        if calls := self._newly_ignored_calls():
            reason = f"{IGNORES_CALLS}: {one_line(', '.join(calls), 300)}"
            yield Unjudged("silenced", self._project.config_file or "", reason)
        for file in filter(self._changes.affects, stryker_configs(self._project)):
            yield Unjudged("configChanged", file, "Stryker's config changed")
        for file in filter(self._changes_runner_config, runner_configs(self._project.config)):
            yield Unjudged("configChanged", file, "the test runner's config changed")
        for file in self.outside_mutate:
            if file not in taken_out:
                yield Unjudged("outsideMutate", readable(file), "it changed, but `mutate` does not select it")

    @cached_property
    def outside_mutate(self) -> list[str]:
        configs = {*stryker_configs(self._project), *runner_configs(self._project.config)}
        return [
            file
            for file in sorted(self._changes.files.keys() - configs)
            if file.endswith(SCRIPT_SUFFIXES) and not (looks_like_test(file) or _NO_SOURCE.search(file))
            if not self._to_mutate.select(file)
            if file not in self._report.scopes or self._to_mutate.has_dropped(file)
        ]

    def functions(self, doubted: Collection[str]) -> Iterator[tuple[str, Function]]:
        """The changed ones without a mutant of their own, in the files that are measured."""
        for file, change in sorted(self._changes.files.items()):
            if not change.spans or file in doubted or not self._to_mutate.select(file):
                continue
            source, spans = self._project.source(file), [result.lines for result in results_of(self._report, file)]
            if source and None not in spans:
                mutants = {LineRange(*map(source.git_line, lines)) for lines in spans if lines}
                yield from ((file, f) for f in functions_without_mutants(file, source.text, mutants, change.touches))

    def _changes_runner_config(self, file: str) -> bool:
        if not self._changes.affects(file) or file != MANIFEST:
            return self._changes.affects(file)
        versions = (self._changes.old_contents.get(file), self._project.read(file))
        then, now = (options_in(file, data or b"{}") or {} for data in versions)
        return any(then.get(key) != now.get(key) for key in RUNNER_KEYS)

    def _taken_out(self) -> Iterator[tuple[str, str]]:
        """Files that the merge base's config would select, under today's name or the one that they had."""
        project, changes = self._project, self._changes
        old_names = {new: old for old, new in changes.renamed.items() if not old.startswith("../")}
        then = self._config_then if self._config_then and "mutate" not in self._config_then.unknown else None
        if then is None and not old_names:
            return
        mutate = then.mutate if then else self._to_mutate.patterns
        patterns, rules = MutatePatterns(mutate, project.root), IgnoreRules((then or project.config).ignore_patterns)
        for file in {*old_names, *(Tree(then, patterns.may_select_in).files if then else ())}:
            old_name = old_names.get(file, file)
            before = file.endswith(SCRIPT_SUFFIXES) and not rules.ignores(old_name) and patterns.select(old_name)
            now = self._to_mutate.select(file)
            if before and not now:
                yield file, "the change takes it out of `mutate`"
            elif isinstance(now, list) and before and (before is True or any(span not in now for span in before)):
                yield file, "the change limits `mutate` to other lines of it"

    def _newly_ignored_calls(self) -> list[str]:
        if self._config_then is None:
            return []
        try:
            known = self._config_then.ignore_calls
        except InputError:  # The change may be what mends it.
            known = []
        return [pattern for pattern in self._project.config.ignore_calls if pattern not in known]

    @cached_property
    def _config_then(self) -> Config | None:
        """None if it is the same."""
        project, changes = self._project, self._changes
        names = stryker_configs(project)
        if not any(map(changes.affects, names)):
            return None
        versions = ((n, changes.old_contents.get(n) if changes.affects(n) else project.read(n)) for n in names)
        options = next((options_in(name, data) for name, data in versions if data is not None), {})
        return Config.from_options(project.root, options)


def without_mutants(file: str, function: Function) -> Unjudged:
    name = function.name and one_line(function.name, 200)
    return Unjudged("noMutants", file, "this changed function has no mutant of its own", function.lines.first, name)
