"""Which test files are likely to kill a mutant. It only decides the order in which they are tried."""

from collections.abc import Collection
from pathlib import Path

from py_reporter.engine.selection import Selection
from py_reporter.model import MutantId
from py_reporter.project.project import Project
from py_reporter.project.test_names import TestsByName
from py_reporter.source.text import has_hash

_EDITED_TRIED_FIRST = 3


class LikelyTests:
    """The project's test files, with what their names, their times and an earlier report say of them."""

    def __init__(self, project: Project, files: Collection[str], selection: Selection | None) -> None:
        self._files = files
        self._by_name = TestsByName(files)
        self._selection = selection
        earlier = selection.earlier if selection else None
        seen = {test.file: test.source_hash for test in earlier.test_files if not test.updated} if earlier else {}
        edited = [file for file in files if seen and not has_hash(project.read(file) or b"", seen.get(file, ""))]
        self._edited = sorted(edited, key=lambda file: -_modified(project.root / file))

    def of(self, mutant: MutantId) -> list[str]:
        result = self._selection.earlier_result(mutant) if self._selection else None
        killers = [killer.file for killer in result.killers] if result else []
        covering = [entry.file for entry in result.line.covering_tests.files] if result and result.line else []
        nearby = [*self._by_name.of(mutant.file), *covering]
        edited = sorted(self._edited, key=lambda file: file not in nearby)[:_EDITED_TRIED_FIRST]
        return [file for file in dict.fromkeys([*killers, *edited, *nearby]) if file in self._files]


def _modified(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0
