"""The type of each kind of line. docs/format.md says what the fields mean."""

from collections.abc import Iterable, Mapping
from typing import Annotated, ClassVar

import msgspec
from msgspec import Raw, Struct

from py_reporter.decoding import decode
from py_reporter.source.change import describe_change
from py_reporter.source.patch import old_lines, old_text
from py_reporter.source.text import Location

SCHEMA_VERSION = "3"
ABSENT = Raw()
Index = Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)]


class Record(Struct, rename="camel", omit_defaults=True, gc=False):
    """A JSON object with camelCase names, from which a field at its default is left out."""


class Line(Record, tag_field="kind"):
    pass


class Shard(Record):
    index: int
    total: int
    plan: str


class Run(Line, tag="run", kw_only=True):
    schema_version: str
    tool: str
    stryker_version: str | None = None
    disable_bail: bool
    concurrency: int | float | str | None = None
    mutate: list[str] | None = None
    incremental: bool | None = None
    test_runner: str | None = None
    config_file: str | None = None
    project_path: str | None = None
    project_mutate: list[str] | None = None
    shard: Shard | None = None


class Kills(Record):
    """The mutants of a scope, by index into its `keys`, that one version of a test file killed."""

    file: str
    mutants: list[Index]
    source_hash: str | None = None


class Skipped(Record):
    """A mutant that a selection left out, and its place among all the mutants of its file."""

    key: str
    lines: tuple[int, int] | None
    index: Index


class Scope(Line, tag="scope"):
    file: str
    source_hash: str | None = None
    keys: list[str] | None = None
    pending: list[str] | None = None
    lines: list[tuple[int, int]] | None = None
    killed_by: list[Kills] | None = None
    ranges: list[tuple[int, int]] | None = None
    skipped: list[Skipped] | None = None
    stale: list[str] | None = None


class CoveringFile(Record):
    file: str
    count: int
    names: list[str]


class CoveringTests(Record):
    total: int
    truncated: bool
    files: list[CoveringFile]


class Mutant(Line, kw_only=True):
    """A line about one mutant. Which of the optional fields it has depends on its kind."""

    kind: ClassVar[str]

    key: str
    file: str
    location: Location
    mutator_name: str
    replacement: str | None = None
    original: str
    static: bool | None = None
    tests: Raw = ABSENT  # The bulk of a report, which most readers never need decoded.
    rerun: str | None = None
    rerun_exact: str | None = None
    source_hash: str | None = None
    patch: str | None = None
    reason: str | None = None
    status: str | None = None
    status_reason: str | None = None
    description: str | None = None
    twin: int | None = None

    @property
    def id(self) -> str:
        return mutant_id(self.key, self.twin)

    @property
    def change(self) -> str:
        return self.change_within(60)

    def change_within(self, width: int) -> str:
        new = self.replacement if self.replacement is not None else self.description or self.mutator_name
        return describe_change(self.original, new, width)

    @property
    def surroundings(self) -> tuple[str, str]:
        """The code before and after it on its own lines, as far as its patch tells."""
        old = old_text(self.patch or "")
        column = self.location.start.column - 1
        start = column if old.startswith(self.original, column) else old.find(self.original)
        return (old[:start], old[start + len(self.original) :]) if old and start >= 0 else ("", "")

    @property
    def git_lines(self) -> tuple[int, int]:
        return old_lines(self.patch or "") or (self.location.start.line, self.location.end.line)

    @property
    def covering_tests(self) -> CoveringTests:
        shape = CoveringTests
        return (
            decode(self.tests, shape, f"mutant {self.key}", "Write the report anew.")
            if self.tests
            else shape(0, False, [])
        )


def mutant_id(key: str, twin: int | None) -> str:
    """The key, made unique where different mutants share it."""
    return f"{key}.{twin}" if twin and twin > 1 else key


class Survivor(Mutant, tag="survivor"):
    kind = "survivor"


class Unverified(Mutant, tag="unverified"):
    kind = "unverified"


class Timeout(Mutant, tag="timeout"):
    kind = "timeout"


class NoCoverage(Mutant, tag="noCoverage"):
    kind = "noCoverage"


class Ignored(Mutant, tag="ignored"):
    kind = "ignored"


class Invalid(Mutant, tag="invalid"):
    kind = "invalid"


class Unknown(Mutant, tag="unknown"):
    kind = "unknown"


MUTANT_KINDS = (Survivor, Unverified, Timeout, NoCoverage, Ignored, Invalid, Unknown)
UNDETECTED = (Survivor, NoCoverage)
OPEN = (Survivor, Unverified, NoCoverage)


class TestFile(Line, tag="testFile"):
    file: str
    source_hash: str
    fingerprint: bytes
    updated: bool = False


class TestWithoutKills(Line, tag="testWithoutKills"):
    name: str
    file: str
    line: int | None = None
    covered_mutants: int | None = None
    bail: bool | None = None


class Summary(Line, tag="summary"):
    total: int
    killed: int
    timeout: int
    survived: int
    no_coverage: int
    compile_error: int
    runtime_error: int
    ignored: int
    pending: int
    unverified: int
    mutation_score: int | float | None
    mutation_score_based_on_covered_code: int | float | None
    unknown: dict[str, int] | None = None


class Aborted(Line, tag="aborted"):
    reason: str


# Stryker's statuses in the order of the summary. "Unverified" is ours: a kind of Survived.
STATUSES = ("Killed", "Timeout", "Survived", "NoCoverage", "CompileError", "RuntimeError", "Ignored", "Pending")
UNVERIFIED = "Unverified"
DETECTED = ("Killed", "Timeout")
KIND_OF_STATUS: dict[str, type[Mutant] | None] = {
    "Killed": None,
    "Pending": None,
    "Survived": Survivor,
    UNVERIFIED: Unverified,
    "Timeout": Timeout,
    "NoCoverage": NoCoverage,
    "Ignored": Ignored,
    "CompileError": Invalid,
    "RuntimeError": Invalid,
}
_STATUS_OF_KIND = {kind: status for status, kind in KIND_OF_STATUS.items()}


def status_of(mutant: Mutant) -> str:
    return mutant.status or _STATUS_OF_KIND.get(type(mutant), "unknown")


def summarise(statuses: Mapping[str, int]) -> Summary:
    counts = [statuses.get(status, 0) for status in STATUSES]
    unverified = statuses.get(UNVERIFIED, 0)
    counts[STATUSES.index("Survived")] += unverified
    killed, timeout, survived, uncovered, compile_error, runtime_error, ignored, pending = counts
    detected = killed + timeout
    covered = detected + survived
    valid = covered + uncovered
    return Summary(
        sum(counts),
        killed,
        timeout,
        survived,
        uncovered,
        compile_error,
        runtime_error,
        ignored,
        pending,
        unverified,
        _percent(detected, valid) if valid else None,
        _percent(detected, covered or 1) if valid else None,
        {status: count for status, count in sorted(statuses.items()) if status not in KIND_OF_STATUS} or None,
    )


def _percent(part: int, whole: int) -> int | float:
    value = part / whole * 100
    return int(value) if value.is_integer() else value


def encode(lines: Iterable[object]) -> bytes:
    return msgspec.json.Encoder().encode_lines(lines)
