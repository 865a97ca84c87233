"""Whether a report still speaks for the sources and tests on disk."""

from collections import defaultdict

from py_reporter.git import Changes
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.lines import Timeout
from py_reporter.jsonl.results import Killer, Result, results_of
from py_reporter.project import Project, stays_inside
from py_reporter.source.fingerprint import only_gained
from py_reporter.source.text import decode_source, has_hash


class TestVersions:
    def __init__(self, report: Report, project: Project, changes: Changes | None = None) -> None:
        self._project = project
        self._renamed = changes.renamed if changes else {}
        self._fingerprints: dict[str, dict[str, bytes]] = defaultdict(dict)
        for test in report.test_files:
            self._fingerprints[test.file][test.source_hash] = test.fingerprint
        self._intact: dict[Killer, bool] = {}

    def is_intact(self, killer: Killer) -> bool:
        """Whether a test file has at most gained tests since it had this hash, or any hash on record."""
        if killer not in self._intact:
            self._intact[killer] = self._compare(*killer)
        return self._intact[killer]

    def _compare(self, file: str, source_hash: str | None) -> bool:
        versions = {h: lines for h, lines in self._fingerprints[file].items() if source_hash in (h, None)}
        if not versions or not stays_inside(file):
            return True
        data = self._project.read(self._renamed.get(file, file))
        return data is not None and any(
            has_hash(data, known) or only_gained(lines, file, decode_source(data)) for known, lines in versions.items()
        )

    def weakened(self, result: Result) -> list[str]:
        """The test files that detected a mutant, if none of them is still what it was."""
        witnesses = witnesses_of(result)
        return [] if any(map(self.is_intact, witnesses)) else [file for file, _ in witnesses]


def witnesses_of(result: Result) -> tuple[Killer, ...]:
    """No test kills a mutant that times out, but one of those that cover it ran into the loop."""
    if result.status == "Timeout" and result.mutant:
        return tuple((entry.file, None) for entry in result.mutant.covering_tests.files)
    return result.killers


def kills_in_doubt(baseline: Report, project: Project, changes: Changes) -> dict[str, dict[str, list[str]]]:
    """The baseline's kills that a change to their tests may have undone: file, then id, then those tests."""
    versions = TestVersions(baseline, project, changes)
    fingerprinted = {test.file for test in baseline.test_files}

    def in_doubt(killer: Killer) -> bool:
        return changes.affects(killer[0]) and (killer[0] not in fingerprinted or not versions.is_intact(killer))

    doubted: dict[str, dict[str, list[str]]] = defaultdict(dict)
    with_timeouts = {mutant.file for mutant in baseline.mutants if isinstance(mutant, Timeout)}
    if not any(map(changes.affects, fingerprinted)):
        with_timeouts.clear()
    for file, scope in baseline.scopes.items():
        if file in with_timeouts or any(in_doubt((kills.file, kills.source_hash)) for kills in scope.killed_by or ()):
            for result in results_of(baseline, file):
                if (witnesses := witnesses_of(result)) and all(map(in_doubt, witnesses)):
                    doubted[changes.renamed.get(file, file)][result.id] = [test for test, _ in witnesses]
    return dict(doubted)
