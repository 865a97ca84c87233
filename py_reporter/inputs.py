"""The nouns for what a result depended on. `tracking/inputs.py` says whether an input has changed."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct


class InputKind(StrEnum):
    """What of a file an input is. The value is its spelling in agent.jsonl."""

    BYTES = "bytes"  # All of it, or that it is missing, or a folder.
    CODE = "code"  # A script, or JSON, without its comments and layout.
    OUTLINE = "outline"  # The same without the bodies of its functions.
    FUNCTION = "function"  # One of those bodies.
    TESTS = "tests"  # A test file, which may gain tests at its end.
    SNAPSHOTS = "snapshots"  # A file of them, which may gain more.
    LINK = "link"  # Where a symbolic link leads.
    OPTIONS = "options"  # Those of Stryker's options that can change a status.
    NODE = "node"  # Its version. Only a command that starts Node can check it.
    # The rest are lists of names, of the files in a folder and below it.
    NAMES = "names"
    SCRIPT_NAMES = "scriptNames"  # Any of them could be a test file.
    TEST_NAMES = "testNames"
    MODULE_NAMES = "moduleNames"  # All that an import could find, but for tests.
    DATA_NAMES = "dataNames"
    SETTING_NAMES = "settingNames"  # Files that act without being imported, such as configs and mocks.


class Input(Struct, gc=False, frozen=True, order=True, cache_hash=True):
    """Something that a result depended on, with its hash."""

    file: str  # From the project's folder. It may lead up to the root of the repository.
    kind: InputKind
    hash: str
    source_hash: str = ""  # Of the whole file. While that is the same, nothing need be parsed.
    optional: bool = False  # Git ignores the file, so a checkout may lack it.
    fingerprint: bytes = b""  # Only of `TESTS` and `SNAPSHOTS`.
    package: str = ""  # The way to another package of the workspace, if `file` starts there.


# Many results have much in common, such as the config or the modules of one test file. Each such part is one set.
InputSet = frozenset[Input]


class DryRun(Struct, frozen=True, cache_hash=True):
    """What one test file depended on without any mutant."""

    file: str
    project: str  # The runner's.
    sets: tuple[InputSet, ...]
    sees_all: bool = True  # Otherwise it started a process, say, and its inputs are just all that could matter.
    fails: bool = False


class Reaching(NamedTuple):
    """A test file that reaches a mutant, and in how many of its tests."""

    file: str
    tests: int


class Basis(Struct, frozen=True, cache_hash=True):
    """All the inputs of one result.

    A kill needs only the run that killed. That no test kills a mutant also depends on every test file.
    """

    sets: tuple[InputSet, ...]
    dry_runs: tuple[DryRun, ...] = ()
    reaching: tuple[Reaching, ...] = ()

    def all_sets(self) -> Iterator[InputSet]:
        yield from self.sets
        for dry_run in self.dry_runs:
            yield from dry_run.sets
