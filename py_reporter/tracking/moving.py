"""Finding a report's mutants again in a source that has changed around them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from py_reporter.model import Location, Mutant, MutantId
from py_reporter.project.project import Project
from py_reporter.report.builder import LineBuilder, LineContext
from py_reporter.report.lines import MutantLine, Scope, status_of
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, results_of
from py_reporter.report.test_index import TestIndex
from py_reporter.report.update import FileResults, Place
from py_reporter.source.edits import MutatedFile
from py_reporter.source.layout import MovedLines
from py_reporter.source.text import Source, decode_source, has_hash
lazy from py_reporter.source.outline import Outline


def in_same_places(old: FileResults, places: Sequence[Place]) -> list[StoredResult | None]:
    """For each mutant of a file as it is now, its earlier result, if its function is still the same."""
    old_places = old.code.places if old.code else []
    earlier = dict(zip(old_places, old.results, strict=False))
    # `mutate` may have selected other lines of a function.
    then, now = (Counter(place.part for place in each) for each in (old_places, places))
    return [earlier.get(place) if then[place.part] == now[place.part] else None for place in places]


def may_be_among(
    old_ids: Collection[MutantId], old_report: Report, file: str, now: FileResults, is_changed: bool
) -> set[MutantId]:
    """The mutants of a file that may be some of an earlier report's. In an edited function, any may."""
    if not is_changed:
        return {result.id for result in now.results if result.id in old_ids}
    earlier = in_same_places(FileResults.of(old_report, file), now.code.places) if now.code else []
    return {result.id for result, then in zip_longest(now.results, earlier) if then is None or then.id in old_ids}


def found_by_key(line: MutantLine, source: Source) -> Mutant | None:
    for found in re.finditer(f"(?={re.escape(line.original)})", source.text) if line.original else ():
        location = Location(source.position(found.start()), source.position(found.start() + len(line.original)))
        if source.key(location, line.mutator_name, line.replacement) == line.key:
            return replace(line, location=location).as_mutant()
    return None


def line_now(line: MutantLine, file: MutatedFile) -> MutantLine | None:
    """A mutant's line with its place in a file that was edited or renamed. None if its own lines were edited."""
    source = file.source
    mutant = found_by_key(line, source if source.file == line.file else Source(line.file, source.text))
    if mutant is None:
        return None
    key = source.key(mutant.location, line.mutator_name, line.replacement)
    mutant = replace(mutant, id=replace(mutant.id, file=source.file, key=key))
    stored = StoredResult(line.id, line.lines, status_of(line), line)
    return LineBuilder(file, LineContext(TestIndex())).moved(stored, mutant).line


def follow_layout(report: Report, project: Project) -> None:
    """Bring a report in memory up to date with the sources in which only comments or layout have changed."""
    for scope in report.scopes.values():
        data = project.read(scope.file) if scope.layout else None
        if data is not None and not has_hash(data, scope.source_hash or ""):
            _follow(report, scope, Source(scope.file, decode_source(data)))


def _follow(report: Report, scope: Scope, source: Source) -> None:
    moved = MovedLines(scope.layout, source)
    if not moved.fits or Outline(source.file, source.text).code_hash != scope.code_hash:
        return
    found = [(r, r.line, found_by_key(r.line, source)) for r in results_of(report, scope.file) if r.line]
    # A mutant with a line of its own needs its key, and that changes with its lines. Only the instrumenter knows how.
    if not all(mutant and _lies_in(mutant, moved, line) for _, line, mutant in found):
        return
    builder = LineBuilder(MutatedFile(source), LineContext(TestIndex()))
    for result, line, mutant in found:
        if mutant and (new := builder.moved(result, mutant).line):
            line.location, line.patch, line.source_hash = new.location, new.patch, new.source_hash
    scope.source_hash, scope.lines = source.hash, scope.lines and list(map(moved.now, scope.lines))
    for skipped in scope.skipped or ():
        skipped.lines = skipped.lines and moved.now(skipped.lines)


def _lies_in(mutant: Mutant, moved: MovedLines, old: MutantLine) -> bool:
    lines = moved.now(old.lines)
    return lines.first <= mutant.lines.first <= lines.last
