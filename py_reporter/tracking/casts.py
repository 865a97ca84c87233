"""Mutants inside TypeScript casts, which a baseline from Stryker alone cannot know."""

from py_reporter.project.project import Project
from py_reporter.report.lines import MutantLine
from py_reporter.report.report import Report
from py_reporter.source.copies import Copies
from py_reporter.source.edits import MutatedFile
from py_reporter.source.markup import TYPED_SUFFIXES
from py_reporter.source.text import Source, decode_source, has_hash
from py_reporter.system import git
from py_reporter.tracking.sources import MeasuredSources
lazy from py_reporter.source.syntax import with_ancestors

_VERSIONS_TRIED = 50


class UnmeasuredCasts:
    """The code in casts that was there already when a baseline was made."""

    def __init__(self, report: Report, baseline: Report, project: Project) -> None:
        self._baseline = baseline
        self._project = project
        self._sources = MeasuredSources(report, project)
        self._old_sources: dict[str, Copies | None] = {}

    def is_old(self, mutant: MutantLine) -> bool:
        """For a mutant that the baseline lacks: whether it is in a cast, on lines that the baseline's source had."""
        copies = self._sources.of(mutant) if mutant.file.endswith(TYPED_SUFFIXES) else None
        if copies is None or mutant.file not in self._baseline.scopes:
            return False
        code = copies.syntax.node_around(*MutatedFile(copies.source).span(mutant.location))
        if not any(outer.type == "as_expression" for outer in with_ancestors(code.parent)):
            return False
        rows, old = copies.rows(mutant.location), self._old_source(mutant.file)
        return old is not None and len(old.places(rows)) >= len(copies.places(rows))

    def _old_source(self, file: str) -> Copies | None:
        """The version with the baseline's hash: the one on disk, or one in git's history."""
        if file not in self._old_sources:
            wanted = self._baseline.scopes[file].source_hash or ""
            data = self._project.read(file) or b""
            versions = (
                [data] if has_hash(data, wanted) else git.earlier_versions(self._project.root, file, _VERSIONS_TRIED)
            )
            found = next((version for version in versions if has_hash(version, wanted)), None)
            self._old_sources[file] = None if found is None else Copies(Source(file, decode_source(found)))
        return self._old_sources[file]
