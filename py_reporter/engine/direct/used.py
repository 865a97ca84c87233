"""What a run was seen to use, by its paths in the project."""

import os
import shutil
import threading
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path

import msgspec

from py_reporter.engine.direct.marks import Marks
from py_reporter.engine.direct.messages import Ending, TestRun, Use, Used
from py_reporter.engine.sandbox import Sandbox, Stamp
from py_reporter.project.listing import is_script
from py_reporter.system.files import write_atomically
from py_reporter.system.json_input import DECODE_ERRORS
from py_reporter.system.resources import shipped


class UseReader:
    """A reader of runs. What their runner read for itself is collected here, since it may bear on any result."""

    def __init__(self, box: Sandbox, marks: Marks) -> None:
        self._box = box
        self._marks = marks
        self._ours = str(shipped("node_shim"))
        self._files: dict[str, str | None] = {}
        self.by_runner: frozenset[Use] = frozenset()
        self.runner_is_unseen = False
        self.searches_widely = False
        self._memory: Path | None = None
        self._lock = threading.Lock()

    def keep_in(self, cache: Path) -> None:
        """A compiler reads nothing for a module that is in its cache, so what it read is kept with that cache.

        If any of it has changed, such as a plugin of the project's own, the cache is emptied. No runner sees to that.
        """
        self._memory = cache / "uses.json"
        with suppress(OSError, *DECODE_ERRORS):
            stamps = msgspec.json.decode(self._memory.read_bytes(), type=list[tuple[Use, Stamp | None]])
            if all(self._box.stamp_of(use.path) == stamp for use, stamp in stamps):
                self.by_runner = frozenset(use for use, _ in stamps)
            else:
                shutil.rmtree(cache)

    def _note(self, uses: Set[Use]) -> None:
        with self._lock:
            is_new = not uses <= self.by_runner
            self.by_runner |= uses
            if self._memory and is_new:
                stamps = [(use, self._box.stamp_of(use.path)) for use in self.by_runner]
                write_atomically(self._memory, [msgspec.json.encode(stamps)])

    def _file(self, path: str) -> str | None:
        """None for a path outside the copy."""
        if path not in self._files:
            is_inside = f"{path}{os.sep}".startswith(f"{self._box.top}{os.sep}")
            self._files[path] = os.path.relpath(path, self._box.root).replace(os.sep, "/") if is_inside else None
        return self._files[path]

    def _in_project(self, uses: Iterable[Use]) -> frozenset[Use]:
        return frozenset(Use(file, each.use, each.asker) for each in uses if (file := self._file(each.path)))

    def note_start(self, uses: Iterable[Use]) -> None:
        """Of the runner's start and the global set-up. All that they load counts whole."""
        self._note(self._in_project(uses))

    def of(self, run: TestRun, of_host: Iterable[Use]) -> Used:
        modules = frozenset(filter(None, map(self._file, run.loaded)))
        # A link has led out of the repository, or to a native addon.
        foreign = (path for path in run.loaded if self._file(path) is None and not path.startswith(self._ours))
        uses = self._in_project(run.traces.uses)
        of_runner = {each for each in uses if each.asker != "tests"} | self._in_project(of_host)
        # A compiler looks for many files, and may read every script for its types.
        read = {each for each in of_runner if each.use == "content" and each.path not in modules}
        self._note({each for each in read if each.asker == "node" or not is_script(each.path)})
        marked = modules & self._marks.files if run.ending is Ending.FINISHED else frozenset()
        own = frozenset(each for each in uses if each.asker == "tests")
        return Used(marked, frozenset(run.entered), modules - marked, own, run.traces.unseen or any(foreign))
