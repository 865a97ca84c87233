"""Which test files were seen not to reach which mutants, kept for as long as nothing but other test files changes.

A survivor needs every test file that could reach it. Without this, each `verify` of one would run them all.
"""

import os
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from py_reporter.engine.direct.dry_run import Suite
from py_reporter.engine.direct.plan import Case
from py_reporter.engine.direct.worker import Workshop
from py_reporter.engine.sandbox import Stamp
from py_reporter.model import MutantId
from py_reporter.system.files import write_atomically
from py_reporter.system.json_input import DECODE_ERRORS
from py_reporter.system.scratch import private_folder
from py_reporter.system.text import short_hash

_COMMANDS_REMEMBERED = 8


class _Seen(Struct, array_like=True):
    """One dry run of a test file."""

    stamp: Stamp
    reached: set[int]  # Indices into the mutants of its command.


class _Command(Struct):
    """The dry runs of one command."""

    mutants: list[MutantId]
    suites: dict[str, _Seen]


class _Saved(Struct):
    """The whole file."""

    state: str
    commands: list[_Command]


class ReachMemory:
    """A cache in the temporary folder, which may vanish at any time."""

    def __init__(self, shop: Workshop, suites: Sequence[Suite]) -> None:
        self._box = shop.box
        self._suites = suites
        self._path = private_folder() / f"{short_hash(os.fsencode(shop.project.root))}.reach"
        self._stamps = {str(shop.box.top / path): stamp for path, stamp in shop.box.stamps.items()}
        self._test_paths = {suite.test_file.path for suite in suites}
        self._deferred = len(shop.box.deferred)
        others = {path: stamp for path, stamp in sorted(self._stamps.items()) if path not in self._test_paths}
        self._state = short_hash(repr((others, shop.project.config)).encode(errors="replace"))
        try:
            saved = msgspec.msgpack.decode(self._path.read_bytes(), type=_Saved)
        except (OSError, *DECODE_ERRORS):
            saved = _Saved("", [])
        self._commands = saved.commands if saved.state == self._state else []

    def recall(self, cases: Sequence[Case]) -> None:
        by_id = {case.mutant.id: case for case in cases}
        for command in self._commands:
            unchanged = {suite: seen for suite in self._suites if (seen := self._still_true(command, suite))}
            for index, mutant in enumerate(command.mutants):
                if case := by_id.get(mutant):
                    case.out_of_reach = {
                        *case.out_of_reach,
                        *(s for s, seen in unchanged.items() if index not in seen.reached),
                    }

    def _still_true(self, command: _Command, suite: Suite) -> _Seen | None:
        seen = command.suites.get(_name(suite))
        return seen if seen and seen.stamp == self._stamps.get(suite.test_file.path) else None

    def keep(self, cases: Sequence[Case], known: Sequence[Suite]) -> None:
        if len(self._box.deferred) != self._deferred:
            return  # A test uses files whose changes the state does not show.
        indices = {case.site: index for index, case in enumerate(cases)}
        anywhere = {indices[case.site] for case in cases if case.needs_patch or case.hides_when_warm}
        suites = {
            _name(suite): _Seen(stamp, anywhere | {indices[site] for site in suite.covering if site in indices})
            for suite in known
            if (stamp := self._stamps.get(suite.test_file.path)) and self._depends_on_no_other_test(suite)
        }
        commands = [_Command([case.mutant.id for case in cases], suites), *self._commands]
        commands.sort(key=lambda command: -len(command.mutants) * len(command.suites))
        write_atomically(self._path, [msgspec.msgpack.encode(_Saved(self._state, commands[:_COMMANDS_REMEMBERED]))])

    def _depends_on_no_other_test(self, suite: Suite) -> bool:
        return not suite.left_out and not self._test_paths.intersection(suite.loaded) - {suite.test_file.path}


def _name(suite: Suite) -> str:
    return f"{suite.test_file.project}:{suite.file}"
