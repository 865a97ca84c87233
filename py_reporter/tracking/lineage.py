"""What a mutant of a changed file was called at the merge base."""

from collections.abc import Iterator

from py_reporter.model import Location, MutantId, Position
from py_reporter.project.changes import Changes, FileChange
from py_reporter.report.lines import MutantLine
from py_reporter.source.copies import Copies
from py_reporter.source.text import Source, decode_source

_OCCURRENCES_TRIED = 20


class _FileLineage:
    """A changed file, with its lines then and now."""

    def __init__(self, file: str, change: FileChange, old: Source) -> None:
        self._change = change
        self.old, self.new = Copies(old), Copies(Source(file, decode_source(change.new)))
        self._origins: dict[tuple[str, ...], dict[int, int]] = {}

    def origins(self, rows: tuple[str, ...]) -> dict[int, int]:
        """For each place of some lines, where it was. A place that is left out is a new copy."""
        if rows not in self._origins:
            old, new = self.old.places(rows), self.new.places(rows)
            self._origins[rows] = dict(zip(new, old, strict=True)) if len(old) == len(new) == 1 else self._paired(rows)
        return self._origins[rows]

    def _paired(self, rows: tuple[str, ...]) -> dict[int, int]:
        """By their function first, since a diff takes two swapped functions for edits of each other."""
        old, new = self.old.places(rows), self.new.places(rows)
        origins: dict[int, int] = {}
        for function, now in self.new.places_by_function(rows).items():
            if len(then := self.old.places_by_function(rows).get(function, ())) == len(now):
                origins.update(zip(now, then, strict=True))
        taken = set(origins.values())
        unclaimed = {self.old.source.git_line(line): line for line in old if line not in taken}
        for line in new:
            if line not in origins and (was := self._change.old_line(self.new.source.git_line(line))) in unclaimed:
                origins[line] = unclaimed.pop(was)
        return origins | dict(zip((line for line in new if line not in origins), unclaimed.values(), strict=False))


class Lineage:
    """The past of the mutants in changed files."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._files: dict[str, _FileLineage] = {}
        self._old_sources: dict[str, Source] = {}

    def _old_source(self, file: str) -> Source:
        if file not in self._old_sources:
            self._old_sources[file] = Source(file, decode_source(self._changes.old_contents[file]))
        return self._old_sources[file]

    def former(self, mutant: MutantLine) -> MutantId | None:
        """Its id then. None for a new copy of old lines, which may have taken over their key."""
        change = self._changes.files.get(mutant.file)
        if change is None or change.old_file is None:
            return mutant.id
        if mutant.file not in self._files:
            self._files[mutant.file] = _FileLineage(mutant.file, change, self._old_source(change.old_file))
        lineage = self._files[mutant.file]
        rows = lineage.new.rows(mutant.location)
        if not rows or not lineage.old.places(rows):
            return mutant.id
        origin = lineage.origins(rows).get(mutant.location.start.line)
        if origin is None:
            return None
        old, new = lineage.old.source, lineage.new.source
        shift = origin - mutant.location.start.line
        start, end = (
            Position(at.line + shift, at.column - new.indent(at.line) + old.indent(at.line + shift))
            for at in (mutant.location.start, mutant.location.end)
        )
        key = old.key(Location(start, end), mutant.mutator_name, mutant.replacement)
        return MutantId(old.file, key, mutant.id.twin)

    def lookalikes(self, mutant: MutantLine) -> Iterator[MutantId]:
        """The ids that it would have had wherever its code stood then, if its line was edited or moved."""
        code = mutant.original.replace("\r\n", "\n")
        for file, content in self._changes.old_contents.items():
            if code and code.encode() in content:
                old, start = self._old_source(file), -1
                for _ in range(_OCCURRENCES_TRIED):
                    if (start := old.text.find(code, start + 1)) < 0:
                        break
                    location = Location(old.position(start), old.position(start + len(code)))
                    yield MutantId(file, old.key(location, mutant.mutator_name, mutant.replacement))
