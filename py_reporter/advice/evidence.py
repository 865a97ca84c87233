"""The observations of a report's survivors, as far as the tests are still those that were observed."""

import re
from functools import cached_property

from py_reporter.model import MutantId
from py_reporter.project.project import Project
from py_reporter.report.lines import MutantLine, Record, Survivor
from py_reporter.report.observations import Difference, Effect, Observation, Observations
from py_reporter.report.report import Report
from py_reporter.report.results import results_of
from py_reporter.tracking.staleness import Staleness

_TITLE = re.compile(r"""(?:\b(?:it|test)(?:\.\w+)*|[)`])\(\s*(["'`])((?:\\.|(?!\1).)*)\1""")
_PLACEHOLDER = re.compile(r"%\w|\$\{[^}]*\}|\$[\w.]+|\\.")


class Evidence(Record, kw_only=True):
    """The call that shows most of a survivor, and the test that made it."""

    effect: Effect
    test_file: str
    test: str | None = None
    test_line: int | None = None
    function: str | None = None
    arguments: dict[str, str] | None = None
    value: Difference | None = None  # Of the mutated expression.
    outcomes: list[Difference] | None = None


class Evidences:
    """A reader of the private cache."""

    def __init__(self, report: Report, project: Project) -> None:
        self._report = report
        self._project = project
        self._cache = Observations(project.config.report)
        self._by_file: dict[str, dict[MutantId, list[Observation]]] = {}
        self._titles: dict[str, list[tuple[re.Pattern[str], int]]] = {}

    @cached_property
    def _staleness(self) -> Staleness:
        return Staleness(self._report, self._project)

    def observations(self, mutant: MutantLine) -> list[Observation]:
        if self._report.inputs is None or type(mutant) is not Survivor or self._cache.is_empty:
            return []
        if mutant.file not in self._by_file:
            survivors = (result for result in results_of(self._report, mutant.file) if type(result.line) is Survivor)
            valid = (result for result in survivors if not self._staleness.of_result(result))
            self._by_file[mutant.file] = {result.id: self._cache.of(result.id, result.basis) for result in valid}
        return self._by_file[mutant.file].get(mutant.id, [])

    def of(self, seen: Observation) -> Evidence:
        return Evidence(
            effect=seen.effect,
            test_file=seen.test_file,
            test=seen.test or None,
            test_line=self._line_of(seen.test_file, seen.test),
            function=seen.function or None,
            arguments=seen.arguments or None,
            value=seen.value,
            outcomes=seen.outcomes or None,
        )

    def _line_of(self, file: str, test: str) -> int | None:
        """That of the longest title with which the test's name ends. None if two fit alike."""
        if file not in self._titles:
            text = self._staleness.comparison.files.text(file) or ""
            self._titles[file] = [
                (_pattern_of(found[2]), text.count("\n", 0, found.start(1)) + 1) for found in _TITLE.finditer(text)
            ]
        fitting = sorted(
            (-len(title.pattern), line) for title, line in self._titles[file] if test and title.search(test)
        )
        return fitting[0][1] if fitting and (len(fitting) == 1 or fitting[0][0] != fitting[1][0]) else None


def _pattern_of(title: str) -> re.Pattern[str]:
    pieces = _PLACEHOLDER.split(title, maxsplit=3)
    return re.compile(".*".join(map(re.escape, pieces)) + r"\Z", re.DOTALL)
