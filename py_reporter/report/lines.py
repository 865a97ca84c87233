"""The type of each kind of line. docs/format.md says what the fields mean."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, ClassVar

import msgspec
from msgspec import Raw, Struct

from py_reporter.errors import ExitCode
from py_reporter.inputs import Reaching
from py_reporter.model import LineRange, Location, Meaning, Mutant, MutantId, Status
from py_reporter.source.change import describe_change
from py_reporter.source.patch import old_lines, old_text
from py_reporter.system.json_input import decode

SCHEMA_VERSION = "3"
ABSENT = Raw()
Index = Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)]


class Record(Struct, rename="camel", omit_defaults=True, gc=False):
    """A JSON object with camelCase names, from which a field at its default is left out."""


class Line(Record, tag_field="kind"):
    """One record of agent.jsonl."""


class Shard(Record):
    """The part of a run that one job took."""

    index: int
    total: int
    plan: str


class Run(Line, tag="run", kw_only=True):
    """The first line, which says what ran."""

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
    workspace: bool = False


class Kills(Record):
    """The mutants of a scope, by index into its `keys`, that one version of a test file killed."""

    file: str
    mutants: list[Index]
    source_hash: str | None = None


class Skipped(Record):
    """A mutant that a selection left out, and its place among all the mutants of its file."""

    key: str
    lines: LineRange | None
    index: Index


class Scope(Line, tag="scope"):
    """The line that lists all the mutants of one source file."""

    file: str
    source_hash: str | None = None
    keys: list[str] | None = None
    pending: list[str] | None = None
    lines: list[LineRange] | None = None
    killed_by: list[Kills] | None = None
    ranges: list[LineRange] | None = None
    skipped: list[Skipped] | None = None
    stale: list[str] | None = None
    bases: list[Index | None] | None = None
    code_hash: str | None = None
    layout: bytes = b""
    parts: list[tuple[str, list[Index]]] | None = None


class CoveringFile(Record):
    """A test file, with some of its tests that reach a mutant."""

    file: str
    count: int
    names: list[str]


class CoveringTests(Record):
    """A short account of the tests that reach a mutant."""

    total: int
    truncated: bool
    files: list[CoveringFile]


class MutantLine(Line, kw_only=True):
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
    package: str | None = None

    @property
    def id(self) -> MutantId:
        return MutantId(self.file, self.key, self.twin or 1)

    @property
    def lines(self) -> LineRange:
        return LineRange(self.location.start.line, self.location.end.line)

    def as_mutant(self) -> Mutant:
        has_twin = self.twin is not None
        return Mutant(
            self.id, self.mutator_name, self.location, self.lines, self.replacement, self.description, has_twin
        )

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
    def git_lines(self) -> LineRange:
        return old_lines(self.patch or "") or self.lines

    @property
    def covering_tests(self) -> CoveringTests:
        if not self.tests:
            return CoveringTests(total=0, truncated=False, files=[])
        return decode(self.tests, CoveringTests, f"mutant {self.key}", "Write the report anew.")


class Survivor(MutantLine, tag="survivor"):
    """A mutant with which the tests pass."""

    kind = "survivor"


class Unverified(MutantLine, tag="unverified"):
    """A survivor for which not all of the tests ran."""

    kind = "unverified"


class Timeout(MutantLine, tag="timeout"):
    """A mutant with which the tests do not end."""

    kind = "timeout"


class NoCoverage(MutantLine, tag="noCoverage"):
    """A mutant that no test reaches."""

    kind = "noCoverage"


class Ignored(MutantLine, tag="ignored"):
    """A mutant that a comment or the config switches off."""

    kind = "ignored"


class Invalid(MutantLine, tag="invalid"):
    """A mutant that does not compile, or that crashes the runner."""

    kind = "invalid"


class Unknown(MutantLine, tag="unknown"):
    """A mutant whose status is none of the standard ones."""

    kind = "unknown"


MUTANT_KINDS = (Survivor, Unverified, Timeout, NoCoverage, Ignored, Invalid, Unknown)
UNDETECTED = (Survivor, NoCoverage)
OPEN = (Survivor, Unverified, NoCoverage)


class TestFileLine(Line, tag="testFile"):
    """One version of a test file."""

    file: str
    source_hash: str
    fingerprint: bytes
    updated: bool = False


class TestWithoutKills(Line, tag="testWithoutKills"):
    """A test that killed no mutant."""

    name: str
    file: str
    line: int | None = None
    covered_mutants: int | None = None
    bail: bool | None = None


class InputFile(Record):
    """One version of a file, with the hashes of all that results depended on in it."""

    file: str
    hashes: dict[str, list[str]]  # By kind.
    source_hash: str = ""
    optional: bool = False
    fingerprint: bytes = b""
    package: str = ""


class DryRunEntry(Record):
    """A `DryRun`, with its sets as indices."""

    file: str
    sets: list[Index]
    project: str = ""
    sees_all: bool = True
    fails: bool = False


class BasisEntry(Record):
    """A `Basis`, with its sets and its list of dry runs as indices."""

    sets: list[Index]
    dry_runs: Index | None = None
    reaching: list[Reaching] = []


class Inputs(Line, tag="inputs"):
    """What the results depended on. Each list refers to the one before it, so that nothing stands twice."""

    files: list[InputFile]
    sets: list[bytes]
    dry_runs: list[DryRunEntry]
    dry_run_lists: list[list[Index]]
    bases: list[BasisEntry]
    tests: Index | None = None


class Summary(Line, tag="summary"):
    """The last line of a finished run."""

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


class Package(Line, tag="package"):
    """In the report of a workspace, the rest of one package's own report, with its paths as they are there."""

    path: str
    run: Run
    files: list[str]
    tests_without_kills: Index  # How many of those lines are its own.
    test_files: list[TestFileLine]
    summary: Summary | None
    inputs: Inputs | None = None


class Aborted(Line, tag="aborted"):
    """The last line of the partial file, if the run did not finish."""

    reason: str


class Outcome(Line, tag="outcome"):
    """The line with what `verify` found out about one mutant."""

    key: str
    file: str
    line: int | None
    verdict: str  # That of a `Status`, or one of the two below.
    test: str | None = None
    test_file: str | None = None
    message: str | None = None
    through_stryker: bool = False
    hint: str | None = None

    BROKEN: ClassVar[str] = "broken"
    GONE: ClassVar[str] = "gone"

    @property
    def exit_code(self) -> ExitCode:
        meaning = next((status.meaning for status in Status if status.verdict == self.verdict), None)
        if meaning is Meaning.DETECTED:
            return ExitCode.OK
        return ExitCode.GAP if meaning is Meaning.UNDETECTED else ExitCode.NOT_MEASURED


KIND_OF_STATUS = {status: kind for status in Status for kind in MUTANT_KINDS if kind.kind == status.kind}
# Where several statuses share a kind, the line spells its own out.
_STATUS_OF_LINE: dict[tuple[type[MutantLine], str | None], Status] = {
    (kind, spelling): status for status, kind in KIND_OF_STATUS.items() for spelling in (None, status.value)
}


def status_of(line: MutantLine) -> Status:
    return _STATUS_OF_LINE.get((type(line), line.status)) or Status.UNKNOWN


def summarise(statuses: Counter[Status], unknown: Counter[str]) -> Summary:
    """`unknown` counts the mutants of unknown status by its spelling."""
    counts = dict.fromkeys((status.counter for status in Status if status.counter), 0)
    for status, count in statuses.items():
        if status.counter:
            counts[status.counter] += count
    detected = sum(count for status, count in statuses.items() if status.is_detected)
    covered = detected + counts["survived"]
    valid = covered + statuses[Status.NO_COVERAGE]
    return Summary(
        total=sum(counts.values()),
        unverified=statuses[Status.UNVERIFIED],
        mutation_score=_percent(detected, valid) if valid else None,
        mutation_score_based_on_covered_code=_percent(detected, covered or 1) if valid else None,
        unknown=dict(sorted(unknown.items())) or None,
        **counts,
    )


def unknown_spellings(lines: Iterable[MutantLine]) -> list[str]:
    return [line.status or Unknown.kind for line in lines if status_of(line) is Status.UNKNOWN]


def _percent(part: int, whole: int) -> int | float:
    value = part / whole * 100
    return int(value) if value.is_integer() else value


def encode(lines: Iterable[object]) -> bytes:
    return msgspec.json.Encoder().encode_lines(lines)
