"""The nouns that every package shares: a mutant, its status, and the tests behind that status."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from msgspec import Struct

from py_reporter.inputs import Basis


class Meaning(Enum):
    """What a status says about the tests."""

    DETECTED = auto()
    UNDETECTED = auto()
    UNSCORED = auto()  # The mutant is no fair test of them.
    UNMEASURED = auto()


class Status(StrEnum):
    """What became of a mutant. The value is its spelling in a Stryker report."""

    meaning: Meaning
    kind: str | None  # The kind of its line in agent.jsonl, if it gets one.
    counter: str | None  # The field of the summary line that counts it.
    verdict: str  # The word that `verify` has for it.

    KILLED = "Killed", Meaning.DETECTED, None, "killed", "killed"
    TIMEOUT = "Timeout", Meaning.DETECTED, "timeout", "timeout", "timeout"
    SURVIVED = "Survived", Meaning.UNDETECTED, "survivor", "survived", "survived"
    NO_COVERAGE = "NoCoverage", Meaning.UNDETECTED, "noCoverage", "no_coverage", "noCoverage"
    COMPILE_ERROR = "CompileError", Meaning.UNSCORED, "invalid", "compile_error", "unmeasured"
    RUNTIME_ERROR = "RuntimeError", Meaning.UNSCORED, "invalid", "runtime_error", "unmeasured"
    IGNORED = "Ignored", Meaning.UNSCORED, "ignored", "ignored", "silenced"
    PENDING = "Pending", Meaning.UNMEASURED, None, "pending", "unmeasured"
    # The rest are ours: a survivor whose tests did not all run, a mutant outside the selection, and any other spelling.
    UNVERIFIED = "Unverified", Meaning.UNMEASURED, "unverified", "survived", "unmeasured"
    SKIPPED = "Skipped", Meaning.UNMEASURED, None, None, "unmeasured"
    UNKNOWN = "Unknown", Meaning.UNMEASURED, "unknown", None, "unmeasured"

    def __new__(cls, spelling: str, *traits: object) -> Status:
        status = str.__new__(cls, spelling)
        status._value_ = spelling
        vars(status).update(zip(("meaning", "kind", "counter", "verdict"), traits, strict=True))
        return status

    @property
    def is_detected(self) -> bool:
        return self.meaning is Meaning.DETECTED

    @property
    def is_measured(self) -> bool:
        return self.meaning is not Meaning.UNMEASURED


class Position(Struct, gc=False, frozen=True, order=True):
    """A place in a source file, counted from 1 as Stryker's reports count."""

    line: int
    column: int


class Location(Struct, gc=False, frozen=True):
    """A stretch of a source file. Its end is exclusive."""

    start: Position
    end: Position


class LineRange(NamedTuple):
    """A run of whole lines, both ends included."""

    first: int
    last: int


class MutantId(Struct, gc=False, frozen=True, order=True):
    """The identity of a mutant. As a string it is what users type: `KEY`, or `KEY.2` for a second twin."""

    file: str
    key: str
    twin: int = 1  # Its number among the mutants that share the key.

    def __str__(self) -> str:
        return self.key if self.twin < 2 else f"{self.key}.{self.twin}"


class Mutant(Struct, gc=False, frozen=True):
    """One change at one place, with no status."""

    id: MutantId
    mutator: str
    location: Location  # As its producer gave it.
    lines: LineRange
    replacement: str | None
    description: str | None = None
    has_twin: bool = False


class TestId(Struct, gc=False, frozen=True, cache_hash=True):
    """A test file and a test in it. The name is empty where the file fails outside any test."""

    file: str
    name: str
    repeat: int = 0  # How many earlier tests of the file have the same name.
    line: int | None = None

    def __str__(self) -> str:
        return " > ".join(filter(None, (self.file, self.name)))


class TestedFile(Struct, frozen=True):
    """A test file as it was when it ran, with its tests."""

    file: str
    source: str | None
    tests: tuple[TestId, ...]


class MutantResult(Struct, gc=False, frozen=True):
    """A mutant, its status and the evidence."""

    mutant: Mutant
    status: Status
    covered_by: frozenset[TestId] | None = None  # None without coverage data.
    killed_by: tuple[TestId, ...] = ()
    static: bool | None = None  # Whether it runs outside any test, as while its module loads.
    reason: str | None = None  # Why it is ignored or invalid, or a remark on the run.
    through_stryker: bool = False
    basis: Basis | None = None


class Undecided(Struct, frozen=True):
    """A mutant that an engine could give no status, and why."""

    mutant: Mutant
    reason: str
    broken_test: TestId | None = None  # A test that fails without any mutant.
    final: bool = False  # No other engine could do better.
