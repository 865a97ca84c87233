"""Recognising earlier mutants among today's, one to one: by key, and what is left by what the mutant is."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from py_reporter.git import Changes
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.lines import Mutant
from py_reporter.project import Project
from py_reporter.source.tokens import tokens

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
    def id(self) -> str: ...
    @property
    def surroundings(self) -> tuple[str, str]: ...


R = TypeVar("R", bound=Recorded)


class Presence(Enum):
    LISTED = auto()  # The report has its key.
    GONE = auto()  # The report knows every mutant of its file, or the file is no more.
    UNKNOWN = auto()  # The run left that part of the project out.


class Shape:
    def __init__(self, mutant: Recorded) -> None:
        self.mutant = mutant
        self.original = tokens(mutant.original)
        # Stryker prints a replacement itself, so its parentheses are all needed ones.
        replacement = tuple(tokens(mutant.replacement or "", ";,"))
        self.kind = mutant.mutator_name, replacement, mutant.description
        self.code = self.kind, tuple(self.original)
        before, after = mutant.surroundings
        self.before = tuple(reversed(tokens(before[-300:])[-_NEIGHBOURS:]))
        self.after = tuple(tokens(after[:300])[:_NEIGHBOURS])

    def fits_beside(self, other: "Shape") -> bool:
        """The same neighbours, as far as both lines go: wrapping moves some to other lines."""
        pairs = (*zip(self.before, other.before, strict=False), *zip(self.after, other.after, strict=False))
        return all(one == another for one, another in pairs)

    @property
    def is_distinctive(self) -> bool:
        """Unlike `true` or `[]`, which can stand anywhere."""
        return len(self.original) > 2 or any(token[0] == '"' and len(token) > 3 for token in self.original)


class Matcher:
    def __init__(self, report: Report, project: Project, changes: Changes | None) -> None:
        self._report = report
        self._project = project
        self._changes = changes
        self._renamed = changes.renamed if changes else {}
        self._keys: dict[str, set[str]] = {}

    def file_now(self, file: str) -> str:
        return self._renamed.get(file, file)

    def presence(self, old: Recorded) -> Presence:
        return self.presence_of(self.file_now(old.file), old.key)

    def presence_of(self, file: str, key: str) -> Presence:
        scope = self._report.scopes.get(file)
        if scope is None:
            gone = not (self._project.root / file).exists() if self._has_checkout else self._is_whole_run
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

    def _is_on_changed_lines(self, mutant: Mutant) -> bool:
        change = self._changes.files.get(mutant.file) if self._changes else None
        return bool(change and change.touches(*mutant.git_lines))

    def _is_copy(self, mutant: Mutant) -> bool:
        """A line copied above itself takes over the key of its original."""
        change = self._changes.files.get(mutant.file) if self._changes else None
        return bool(change and change.touches(*mutant.git_lines) and change.is_copy(*mutant.git_lines))

    def pair(self, current: Sequence[Mutant], earlier: Sequence[R], through_edits: bool) -> "Pairs[R]":
        """`through_edits` also pairs a mutant whose line, or whose own block, was edited."""
        pairs = Pairs[R]()
        by_id: dict[tuple[str, str], list[R]] = defaultdict(list)
        for old in earlier:
            by_id[old.file, old.id].append(old)
        unpaired = []
        for mutant in current:
            same = by_id.get((mutant.file, mutant.id))
            if same and not self._is_copy(mutant):
                pairs.add(mutant, same.pop(0))
            else:
                unpaired.append(mutant)
        leftover = [old for same in by_id.values() for old in same]
        if unpaired and leftover:
            self._pair_by_shape(pairs, unpaired, leftover, through_edits)
        pairs.leftover = [old for old in earlier if not pairs.is_taken(old)]
        return pairs

    def _pair_by_shape(self, pairs: "Pairs[R]", unpaired: list[Mutant], leftover: list[R], through_edits: bool) -> None:
        def exact(shape: Shape) -> Hashable:
            return self.file_now(shape.mutant.file), shape.code, shape.before, shape.after

        def in_file(shape: Shape) -> Hashable:
            return self.file_now(shape.mutant.file), shape.code

        def same_head(shape: Shape) -> Hashable:
            return self.file_now(shape.mutant.file), shape.kind[0], shape.kind[1][:_NEIGHBOURS]

        def sweep(
            news: list[Mutant], olds: list[R], group: Callable[[Shape], Hashable], fits: Callable[[Shape, Shape], bool]
        ) -> None:
            waiting: dict[Hashable, list[R]] = defaultdict(list)
            for old in reversed(olds):
                if not pairs.is_taken(old):
                    waiting[group(shapes[id(old)])].append(old)
            for mutant in news:
                queue = waiting.get(group(shapes[id(mutant)]), []) if pairs.of(mutant) is None else []
                for index in range(len(queue) - 1, max(-1, len(queue) - _CANDIDATES_TRIED), -1):
                    if fits(shapes[id(mutant)], shapes[id(queue[index])]):
                        pairs.add(mutant, queue.pop(index))
                        break

        presence = {id(old): self.presence(old) for old in leftover}
        gone = [old for old in leftover if presence[id(old)] is Presence.GONE]
        # Where git vouches that a line is old, its key may have passed to a copy or come from one.
        old_code = [mutant for mutant in unpaired if self._changes and not self._is_on_changed_lines(mutant)]
        files = {mutant.file for mutant in old_code}
        shifted = [
            old
            for old in leftover
            if self.file_now(old.file) in files and old.file in (self._changes.files if self._changes else ())
        ]
        mutators = {old.mutator_name for old in (*gone, *shifted)}
        unpaired, old_code = ([m for m in side if m.mutator_name in mutators] for side in (unpaired, old_code))
        everyone: list[Recorded] = [*unpaired, *gone, *shifted]
        shapes = {id(mutant): Shape(mutant) for mutant in everyone}
        sweep(old_code, shifted, exact, lambda *_: True)
        sweep(unpaired, gone, exact, lambda *_: True)
        sweep(unpaired, gone, in_file, Shape.fits_beside)
        sweep(unpaired, gone, lambda shape: (shape.code, shape.before, shape.after), lambda *_: True)
        sweep(unpaired, gone, lambda shape: shape.code, lambda new, old: new.is_distinctive and new.fits_beside(old))
        if through_edits:
            sweep(unpaired, gone, in_file, lambda new, _: new.is_distinctive)
            sweep(unpaired, gone, same_head, _is_edited_block)


def _is_edited_block(new: Shape, old: Shape) -> bool:
    """A mutant of several lines that opens the same way, and is still mostly the same code."""
    if "\n" not in new.mutant.original and "\n" not in old.mutant.original:
        return False
    ours, theirs = set(new.original), set(old.original)
    shared = len(ours & theirs) / (min(len(ours), len(theirs)) or 1)
    return new.fits_beside(old) and shared >= (0.5 if new.before and old.before else 0.8)


class Pairs(Generic[R]):
    def __init__(self) -> None:
        self._earlier: dict[int, R] = {}
        self._taken: set[int] = set()
        self.leftover: list[R] = []

    def add(self, mutant: Mutant, old: R) -> None:
        self._earlier[id(mutant)] = old
        self._taken.add(id(old))

    def of(self, mutant: Mutant) -> R | None:
        return self._earlier.get(id(mutant))

    def is_taken(self, old: R) -> bool:
        return id(old) in self._taken
