"""What runs do to the disk: reading their journals, and undoing it. `node_shim/runtime/disk.cjs` writes them."""

import json
import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from py_reporter.engine.direct.messages import NO_MUTANT, OUTSIDE_TESTS, Reach, Traces, Use
from py_reporter.engine.sandbox import Sandbox
from py_reporter.system.files import write_atomically
from py_reporter.system.json_input import decode
from py_reporter.system.resources import shipped
from py_reporter.system.scratch import private_folder


class _Entry(Struct):
    """One line of a journal."""

    kind: str
    path: str = ""
    copy: str = ""
    site: int = 0
    test: int = 0
    use: str = ""
    asker: str = ""


class Disk:
    """The paths that the unmutated tests change, and that a mutant therefore may."""

    def __init__(self, box: Sandbox) -> None:
        self._box = box
        self._lock = threading.Lock()
        self._written: set[str] = set()
        self._replaced: set[str] = set()  # Made or removed, with all that is in them.
        self._short_lived: set[str] = set()  # The tests make these, and remove them again.
        self._litter: set[str] = set()  # Only mutants made these.
        self._places = box.scratch / "places.json"
        self.publish()

    def publish(self) -> None:
        places = {
            "copy": str(self._box.top),
            "own": str(private_folder()),
            "deferred": [str(self._box.top / path) for path in self._box.deferred],
            "written": self._written,
            "replaced": self._replaced,
        }
        write_atomically(self._places, [msgspec.json.encode(places)])

    def variables(self, journal: Path, mutant: int, **more: object) -> dict[str, str]:
        """The environment in which Node keeps a journal, and has switches. See `node_shim/runtime/run.cjs`."""
        preload = json.dumps(str(shipped("node_shim") / "runtime" / "preload.cjs"), ensure_ascii=False)
        paths = {"journal": str(journal), "folder": str(journal.parent), "places": str(self._places)}
        return {
            "NODE_OPTIONS": f"--require {preload} {os.environ.get('NODE_OPTIONS', '')}".strip(),
            "STRYKER_AGENT_REPORTER_RUN": json.dumps(
                {"mutant": mutant, "guarded": mutant != NO_MUTANT, "test": OUTSIDE_TESTS, **paths, **more}
            ),
        }

    def settle(self, journal: Path, guarded: bool, undoes: bool = True) -> Traces:
        """Read and empty a journal. With `undoes`, the next run finds the files as this one did."""
        entries = _take_entries(journal)
        traces = Traces()
        if not entries:
            return traces
        by_kind: dict[str, list[_Entry]] = defaultdict(list)
        for entry in entries:
            by_kind[entry.kind].append(entry)
        paths = defaultdict(set, {kind: {entry.path for entry in listed} for kind, listed in by_kind.items()})
        traces.reach = [Reach(entry.test, [entry.site]) for entry in by_kind["reach"]]
        traces.written = paths["made"] | paths["written"] | paths["removed"] | paths["temporary"]
        traces.uses = {Use(each.path, each.use, each.asker) for each in by_kind["used"]}
        traces.unseen = bool(by_kind["unseen"])
        traces.needed = paths["needed"]
        traces.shares = bool(by_kind["shares"] or traces.written - paths["temporary"])
        traces.redirected = bool(by_kind["standIn"])
        with self._lock:
            if not guarded:
                self._learn(paths)
            if undoes:
                self._undo(paths, by_kind["kept"], guarded)
        return traces

    def _learn(self, paths: Mapping[str, set[str]]) -> None:
        known = len(self._written), len(self._replaced)
        self._written |= paths["written"]
        self._replaced |= paths["made"] | paths["removed"]
        self._short_lived |= {path for path in paths["made"] if not os.path.lexists(path)}
        self._litter -= self._replaced
        if (len(self._written), len(self._replaced)) != known:
            self.publish()

    def _undo(self, paths: Mapping[str, set[str]], kept: Sequence[_Entry], guarded: bool) -> None:
        for path in paths["temporary"]:
            _remove(path)
        for path in paths["made"]:
            if Path(path).is_relative_to(self._box.top) or (guarded and path in self._short_lived):
                _remove(path)
            elif path not in self._replaced:
                self._litter.add(path)
        for entry in reversed(kept):
            if os.path.lexists(entry.copy):
                _remove(entry.path)
                os.makedirs(os.path.dirname(entry.path), exist_ok=True)
                shutil.move(entry.copy, entry.path)

    def remove_litter(self) -> None:
        for path in self._litter:
            _remove(path)


def _take_entries(journal: Path) -> list[_Entry]:
    try:
        lines = journal.read_bytes().split(b"\n")[:-1]
    except FileNotFoundError:
        return []
    journal.unlink()
    return [decode(line, _Entry, "a worker's journal", "Run the command again.") for line in lines]


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            os.unlink(path)
