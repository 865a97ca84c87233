"""Recognising earlier mutants among today's, one to one: by key, and what is left by what the mutant is."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import islice
from typing import Protocol

from py_reporter.model import MutantId
from py_reporter.project.changes import Changes
from py_reporter.project.project import Project
from py_reporter.report.lines import MutantLine
from py_reporter.report.report import Report
from py_reporter.source.tokens import BRACKETS, tokens

_NEIGHBOURS = 3
_CANDIDATES_TRIED = 100  # Bounds the work where thousands of mutants look alike.


class Recorded(Protocol):
    """A mutant as a baseline or the accepted file remembers it."""

    key: str
    file: str
    mutator_name: str
    original: str
    replacement: str | None
    description: str | None

    @property
    def id(self) -> MutantId: ...
    @property
    def surroundings(self) -> tuple[str, str]: ...


class Presence(Enum):
    """What a report knows of an earlier mutant."""

    LISTED = auto()  # The report has its key.
    GONE = auto()  # The report knows every mutant of its file, or the file is no more.
    UNKNOWN = auto()  # The run left that part of the project out.


class Shape:
    """A mutant as a formatter leaves it: its tokens, and the nearest ones on either side."""

    def __init__(self, mutant: Recorded, file: str, surroundings: tuple[str, str]) -> None:
        self.mutant = mutant
        self.file = file
        self.original = tokens(mutant.original)
        # Stryker prints a replacement itself, so its parentheses are all needed ones.
        replacement = tuple(tokens(mutant.replacement or "", ";,"))
        self.head = mutant.mutator_name, replacement[:_NEIGHBOURS]
        self.code = mutant.mutator_name, replacement, mutant.description, tuple(self.original)
        self.before = tuple(reversed(tokens(surroundings[0][-300:], BRACKETS)[-_NEIGHBOURS:]))
        self.after = tuple(tokens(surroundings[1][:300], BRACKETS)[:_NEIGHBOURS])

    def fits_beside(self, other: Shape) -> bool:
        """The same neighbours, as far as both lines go: wrapping moves some to other lines."""
        pairs = (*zip(self.before, other.before, strict=False), *zip(self.after, other.after, strict=False))
        return all(one == another for one, another in pairs)

    def shares_a_neighbour(self, other: Shape) -> bool:
        return any(a[:1] == b[:1] != () for a, b in ((self.before, other.before), (self.after, other.after)))

    @property
    def is_distinctive(self) -> bool:
        """Unlike `true` or `[]`, which can stand anywhere."""
        return len(self.original) > 2 or any(token[0] == '"' and len(token) > 3 for token in self.original)

    def is_edited_from(self, other: Shape) -> bool:
        """A mutant of several lines that opens the same way, and still has most of its words."""
        if "\n" not in self.mutant.original and "\n" not in other.mutant.original:
            return False
        ours, theirs = ({t for t in shape.original if t[0].isalnum() or t[0] in '"_$'} for shape in (self, other))
        shared = len(ours & theirs) / (min(len(ours), len(theirs)) or 1)
        return self.fits_beside(other) and shared > (0.5 if self.before and other.before else 0.75)


class Pairs[R: Recorded]:
    """Today's mutants, each with the earlier one that it is."""

    def __init__(self) -> None:
        self._earlier: dict[MutantId, R] = {}
        self._taken: set[MutantId] = set()
        self.leftover: list[R] = []

    def add(self, mutant: Recorded, old: R) -> None:
        self._earlier[mutant.id] = old
        self._taken.add(old.id)

    def of(self, mutant: Recorded) -> R | None:
        return self._earlier.get(mutant.id) if self._earlier else None

    def is_taken(self, old: Recorded) -> bool:
        return old.id in self._taken

    def sweep(
        self,
        news: Sequence[Shape],
        olds: Sequence[tuple[Shape, R]],
        group: Callable[[Shape], Hashable],
        fits: Callable[[Shape, Shape], bool],
    ) -> None:
        """Pair, in order, what is still free, in the same group and fits."""
        waiting: dict[Hashable, deque[tuple[Shape, R]]] = defaultdict(deque)
        for shape, old in olds:
            if not self.is_taken(old):
                waiting[group(shape)].append((shape, old))
        for new in news:
            queue = waiting.get(group(new)) if self.of(new.mutant) is None else None
            for index, (shape, old) in enumerate(islice(queue or (), _CANDIDATES_TRIED)):
                if queue and fits(new, shape):
                    self.add(new.mutant, old)
                    del queue[index]
                    break


class Matcher:
    """A matcher of earlier mutants with those of a report."""

    def __init__(self, report: Report, project: Project, changes: Changes | None) -> None:
        self._report = report
        self._project = project
        self._renamed = changes.renamed if changes else {}
        self._keys: dict[str, set[str]] = {}

    def file_now(self, file: str) -> str:
        return self._renamed.get(file, file)

    def presence(self, old: Recorded) -> Presence:
        return self.presence_of(self.file_now(old.file), old.key)

    def presence_of(self, file: str, key: str) -> Presence:
        scope = self._report.scopes.get(file)
        if scope is None:
            gone = not os.path.exists(self._project.root / file) if self._has_checkout else self._is_whole_run
            return Presence.GONE if gone else Presence.UNKNOWN
        if file not in self._keys:
            self._keys[file] = {*(scope.keys or ()), *(skipped.key for skipped in scope.skipped or ())}
        if key in self._keys[file]:
            return Presence.LISTED
        return Presence.GONE if scope.ranges is None else Presence.UNKNOWN

    @cached_property
    def _has_checkout(self) -> bool:
        return any(self._project.read(file) is not None for file in self._report.scopes)

    @property
    def _is_whole_run(self) -> bool:
        run = self._report.run
        named_files = run.mutate is not None and not any("*" in pattern for pattern in run.mutate)
        return run.project_mutate is None and run.shard is None and not named_files

    def pair[R: Recorded](
        self,
        current: Sequence[MutantLine],
        earlier: Sequence[R],
        *,
        former: Callable[[MutantLine], MutantId | None],
        surroundings: Callable[[MutantLine], tuple[str, str]],
        through_edits: bool,
    ) -> Pairs[R]:
        """`former` gives the id that a mutant had. `through_edits` sees past edits around and in it."""
        pairs = Pairs[R]()
        free: dict[MutantId | None, R] = {old.id: old for old in earlier}
        unpaired = []
        for mutant in current if earlier else ():
            if same := free.pop(former(mutant), None):
                pairs.add(mutant, same)
            else:
                unpaired.append(mutant)
        gone = [old for old in free.values() if unpaired and self.presence(old) is Presence.GONE]
        mutators = {old.mutator_name for old in gone}
        news = [Shape(m, m.file, surroundings(m)) for m in unpaired if m.mutator_name in mutators]
        olds = [(Shape(old, self.file_now(old.file), old.surroundings), old) for old in gone] if news else []

        def moved(new: Shape, old: Shape) -> bool:
            exact = (new.before, new.after) == (old.before, old.after)
            with_its_file = old.file not in self._report.scopes
            return new.fits_beside(old) and (
                new.is_distinctive or (exact and (with_its_file or new.shares_a_neighbour(old)))
            )

        pairs.sweep(news, olds, lambda shape: (shape.file, shape.code, shape.before, shape.after), lambda *_: True)
        pairs.sweep(news, olds, lambda shape: (shape.file, shape.code), Shape.fits_beside)
        pairs.sweep(news, olds, lambda shape: (shape.code, shape.before, shape.after), moved)
        pairs.sweep(news, olds, lambda shape: shape.code, moved)
        if through_edits:
            pairs.sweep(
                news, olds, lambda s: (s.file, s.code), lambda n, o: n.is_distinctive and n.shares_a_neighbour(o)
            )
            pairs.sweep(news, olds, lambda shape: (shape.file, shape.head), Shape.is_edited_from)
        pairs.leftover = [old for old in free.values() if not pairs.is_taken(old)]
        return pairs
