"""What was seen of each survivor. The values are the user's data, so they are kept beside the report, not in it."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import field

from py_reporter.inputs import Basis, InputSet
from py_reporter.model import MutantId
from py_reporter.report.lines import Record
from py_reporter.system.files import WORK_FOLDER, locked, work_folder, write_atomically
from py_reporter.system.json_input import DECODE_ERRORS
from py_reporter.system.text import short_hash

MASK = "***"  # As in `describe.cjs`, for the value of an environment variable.


class Effect(StrEnum):
    """How far a mutant made a difference, from least to most."""

    SAME = "neverDiffered"
    UNKNOWN = "unknown"
    HIDDEN = "sameResult"
    UNSEEN = "effectUnseen"  # The value differed, and its function returns nothing that could be compared.
    VISIBLE = "unasserted"


class Difference(Record):
    """A part of a value, without the mutant and with it."""

    path: str
    original: str
    mutated: str


class Observation(Record, kw_only=True):
    """What the tests of one file did with one mutant."""

    effect: Effect
    test_file: str
    test: str = ""  # The one in which the difference came, or else the first to reach the mutant.
    hits: int = 0
    # Where the value differed, or else some of those that it had.
    operands: list[tuple[str, str]] = field(default_factory=list)
    values: list[str] = field(default_factory=list)  # Some of those that it had without the mutant.
    value: Difference | None = None
    function: str = ""
    arguments: dict[str, str] = field(default_factory=dict)
    outcomes: list[Difference] = field(default_factory=list)  # In the result, the error, the arguments or `this`.
    mocks: list[str] = field(default_factory=list)  # The paths at which the function's arguments and `this` hold one.
    inner: Observation | None = None  # The function right around the mutant, if only its result differed.

    @property
    def compares_objects(self) -> bool:
        """Two of these can be equal in order, and differ all the same."""
        return any(left.startswith(("{", "Date(")) for left, _ in self.operands)


class _Entry(Record):
    """The observations that belong to one result."""

    basis: str
    observations: list[Observation]


class Observations:
    """A private cache, which may be deleted at any time. An entry is tied to its result by that result's inputs."""

    def __init__(self, report: Path) -> None:
        self._report = report
        self._path = report.parent / WORK_FOLDER / f"{report.stem}.observed.json"
        self._hashes: dict[InputSet, str] = {}
        self._of_bases: dict[Basis, str] = {}

    @cached_property
    def _entries(self) -> dict[str, _Entry]:
        with suppress(OSError, *DECODE_ERRORS):
            return msgspec.json.decode(self._path.read_bytes(), type=dict[str, _Entry])
        return {}

    @property
    def is_empty(self) -> bool:
        return not self._entries

    def _hash(self, basis: Basis) -> str:
        if basis not in self._of_bases:
            for inputs in set(basis.all_sets()) - self._hashes.keys():
                self._hashes[inputs] = short_hash(repr(sorted((e.file, e.kind, e.hash) for e in inputs)).encode())
            self._of_bases[basis] = short_hash("".join(map(self._hashes.__getitem__, basis.all_sets())).encode())
        return self._of_bases[basis]

    def of(self, mutant: MutantId, basis: Basis | None) -> list[Observation]:
        entry = self._entries.get(f"{mutant.file}:{mutant}")
        return entry.observations if entry and basis and entry.basis == self._hash(basis) else []

    def keep(
        self, new: Mapping[MutantId, tuple[Basis, Sequence[Observation]]], done: Collection[MutantId] | None
    ) -> None:
        """What was seen of the `done` mutants before is dropped. None stands for all."""
        if not new and not self._path.exists():
            return
        with locked(self._report):
            entries = {} if done is None else Observations(self._report)._entries
            for mutant in done or ():
                entries.pop(f"{mutant.file}:{mutant}", None)
            entries |= {f"{m.file}:{m}": _Entry(self._hash(basis), list(seen)) for m, (basis, seen) in new.items()}
            write_atomically(work_folder(self._report) / self._path.name, [msgspec.json.encode(entries)])
