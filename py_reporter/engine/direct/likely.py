"""Which test files are likely to kill a mutant. It only decides the order in which they are tried."""

from collections.abc import Collection
from pathlib import Path

from py_reporter.model import MutantId
from py_reporter.project.project import Project
from py_reporter.project.test_names import TestsByName
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, results_of
from py_reporter.source.text import has_hash

_EDITED_TRIED_FIRST = 3


class LikelyTests:
    """The project's test files, with what their names, their times and an earlier report say of them."""

    def __init__(self, project: Project, files: Collection[str], earlier: Report | None) -> None:
        self._files = files
        self._by_name = TestsByName(files)
        self._earlier = earlier
        self._results: dict[str, dict[MutantId, StoredResult]] = {}
        seen = {test.file: test.source_hash for test in earlier.test_files if not test.updated} if earlier else {}
        edited = [file for file in files if seen and not has_hash(project.read(file) or b"", seen.get(file, ""))]
        self._edited = sorted(edited, key=lambda file: -_modified(project.root / file))

    def of(self, mutant: MutantId) -> list[str]:
        result = self._earlier_result(mutant)
        killers = [killer.file for killer in result.killers] if result else []
        covering = [entry.file for entry in result.line.covering_tests.files] if result and result.line else []
        nearby = [*self._by_name.of(mutant.file), *covering]
        edited = sorted(self._edited, key=lambda file: file not in nearby)[:_EDITED_TRIED_FIRST]
        return [file for file in dict.fromkeys([*killers, *edited, *nearby]) if file in self._files]

    def _earlier_result(self, mutant: MutantId) -> StoredResult | None:
        if self._earlier and mutant.file not in self._results:
            self._results[mutant.file] = {result.id: result for result in results_of(self._earlier, mutant.file)}
        return self._results.get(mutant.file, {}).get(mutant)


def _modified(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0
