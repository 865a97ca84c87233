"""Which of the project's code a report should cover today."""

import os
from collections.abc import Sequence
from functools import cached_property

from py_reporter.model import LineRange
from py_reporter.project.globs import DEFAULT_MUTATE, MutatePatterns, Selected
from py_reporter.project.project import Project
from py_reporter.project.tree import IgnoreRules, Tree
from py_reporter.project.unselectable import require_utf8_name
from py_reporter.report.importers.producers import STRYKER_JS
from py_reporter.report.lines import Run
from py_reporter.source.markup import SCRIPT_SUFFIXES


class ToMutate:
    """What the project's `mutate` and `ignorePatterns` select now, and what `--mutate` added for a report's run."""

    def __init__(self, run: Run, project: Project) -> None:
        self._run = run
        self._project = project
        self.is_known = run.tool == STRYKER_JS.tool  # Other tools have configs of their own.
        self._selected: dict[str, Selected] = {}

    @cached_property
    def patterns(self) -> Sequence[str]:
        """The project's own. Where its config computes them, only the report can tell."""
        if self._project.config_file is None:
            return DEFAULT_MUTATE
        known = (self._project.own_mutate, self._run.project_mutate, self._run.mutate)
        return next((each for each in known if each is not None), DEFAULT_MUTATE)

    def select(self, file: str) -> Selected:
        if file not in self._selected:
            is_candidate = self.is_known and file.endswith(SCRIPT_SUFFIXES) and not self._ignore_rules.ignores(file)
            self._selected[file] = is_candidate and (self._own.select(file) or self._was_added(file))
            if self._selected[file]:
                require_utf8_name(file)
        return self._selected[file]

    def may_select_in(self, folder: str) -> bool:
        if not self.is_known or self._ignore_rules.ignores(folder, is_folder=True):
            return False
        return self._own.may_select_in(folder) or self._told.may_select_in(folder)

    @cached_property
    def files(self) -> list[str]:
        """Those on disk."""
        return list(filter(self.select, Tree(self._project.config, self.may_select_in).files)) if self.is_known else []

    def has_dropped(self, file: str, lines: LineRange | None = None) -> bool:
        """Whether the config now leaves out a file that is here, or these lines of it."""
        if not self.is_known or self._project.config_file is None or not file.endswith(SCRIPT_SUFFIXES):
            return False
        selected = self.select(file)
        if selected is True:
            return False
        if selected and (not lines or any(s.start.line <= lines.first and lines.last <= s.end.line for s in selected)):
            return False
        is_sure = self._ignore_rules.ignores(file) or (self._project.own_mutate is not None and self._tells_narrowing)
        return is_sure and os.path.exists(self._project.root / file)

    @property
    def _tells_narrowing(self) -> bool:
        """The npm tool has neither field, and does not say whether its `mutate` was the config's."""
        return self._run.project_path is not None or self._run.test_runner is not None

    def _was_added(self, file: str) -> bool:
        """A range on the command line narrows a run, not the project, so it stands for its whole file."""
        return bool(self._told.select(file)) and not self._own_then.select(file)

    @cached_property
    def _ignore_rules(self) -> IgnoreRules:
        return IgnoreRules(self._project.config.ignore_patterns)

    @cached_property
    def _own(self) -> MutatePatterns:
        return MutatePatterns(self.patterns, self._project.root)

    @cached_property
    def _own_then(self) -> MutatePatterns:
        return MutatePatterns(self._run.project_mutate or (), self._project.root)

    @cached_property
    def _told(self) -> MutatePatterns:
        """The run's patterns, unless they were just the config's."""
        run = self._run
        were_own = self._project.config_file and self._tells_narrowing and run.project_mutate is None
        is_same = run.mutate == self.patterns
        return MutatePatterns(() if were_own or is_same else run.mutate or (), self._project.root)
