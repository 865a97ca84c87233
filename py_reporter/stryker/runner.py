"""The project's Vitest or Jest, kept warm in one Node process inside a sandbox."""

import queue
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec
from msgspec import Struct

from py_reporter.files import read_json_bytes
from py_reporter.project import Project
from py_reporter.stryker import node
from py_reporter.stryker.options import Options
from py_reporter.stryker.sandbox import Sandbox

T = TypeVar("T")
_MARKER = "stryker-agent-reporter: answered"
_RUNS_PER_PROCESS = 60  # Jest never frees the modules of a test file that it ran in band.


class RunnerError(Exception):
    """The runner crashed, or cannot be driven this way."""


class RunnerTimeoutError(RunnerError):
    pass


class TestResult(Struct):
    name: str
    failure: str | None = None


class FileResult(Struct):
    file: str
    tests: list[TestResult]
    error: str | None = None  # The file could not be loaded.


class RunResult(Struct):
    files: list[FileResult]
    error: str | None = None  # Thrown outside any test.
    seconds: float = 0


def can_drive(project: Project, options: Options) -> bool:
    if options.in_place or options.build_command or options.test_files or options.ignorers:
        return False
    if options.test_runner == "jest" and options.jest.get("projectType", "custom") != "custom":
        return False
    oldest = {"vitest": (3,), "jest": (29,)}.get(options.test_runner)
    version = node.package_version(project.root, options.test_runner) if oldest else None
    return bool(oldest and version and version >= oldest)


class Runner:
    def __init__(self, box: Sandbox, options: Options) -> None:
        self._box = box
        self._options = options
        self._answer = box.scratch / "answer.json"
        self._output: deque[bytes] = deque(maxlen=50)
        self._slowest = 0.0
        self._start()

    def _start(self) -> None:
        name = self._options.test_runner
        settings = self._options.vitest if name == "vitest" else self._options.jest
        job = {"runner": name, "options": settings, "answer": str(self._answer), "marker": _MARKER}
        command = [*node.node_command(self._box.root), *self._options.test_runner_node_args]
        command.append(str(node.DRIVERS / "run-tests.mjs"))
        # Node's compile cache takes a good part off the runner's start, from the second time on.
        cache = str(self._box.scratch.parent.parent / "node-cache")
        self._process = node.start(
            command,
            self._box.root,
            job,
            self._box.scratch,
            subprocess.PIPE,
            NODE_ENV="test",
            NO_COLOR="1",
            STRYKER_MUTATOR_WORKER="0",
            NODE_COMPILE_CACHE=cache,
        )
        self._answered: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._runs = 0
        threading.Thread(target=self._listen, args=(self._process.stdout, self._answered), daemon=True).start()

    def _listen(self, stream: IO[bytes], answered: "queue.SimpleQueue[bool]") -> None:
        with stream:
            while line := stream.readline(65536):
                if line.strip() == _MARKER.encode():
                    answered.put(True)
                else:
                    self._output.append(line)
        answered.put(False)

    def _request(self, shape: type[T], limit: float | None = None, **request: Any) -> T:
        with suppress(OSError):  # A dead process is noticed below.
            assert self._process.stdin
            self._process.stdin.write(msgspec.json.encode(request) + b"\n")
            self._process.stdin.flush()
        try:
            answered = self._answered.get(timeout=limit or self._options.dry_run_timeout_minutes * 60)
        except queue.Empty:
            node.end(self._process)
            raise RunnerTimeoutError("the tests did not end") from None
        if not answered:
            node.end(self._process)
            raise RunnerError(node.last_words(b"".join(self._output), 5))
        return msgspec.json.decode(read_json_bytes(self._answer), type=shape)

    def revive(self) -> None:
        """Start afresh after a timeout or a crash. Call it while the sandbox is whole."""
        if self._runs >= _RUNS_PER_PROCESS:
            self.close()
        if self._process.poll() is not None:
            self._start()
            self.test_files()  # Wait for it, so that its start does not count against a mutant's time.

    def _absolute(self, files: Iterable[str]) -> list[str]:
        return [(self._box.root / file).as_posix() for file in files]

    def _relative(self, path: str) -> str:
        if not Path(path).is_relative_to(self._box.root):
            raise RunnerError(f"the runner looks for tests outside the project, such as {path}")
        return Path(path).relative_to(self._box.root).as_posix()

    def test_files(self) -> list[str]:
        return sorted(
            set(map(self._relative, self._request(list[str], method="list", cache=str(self._box.transform_cache()))))
        )

    def importing(self, source: str, files: Sequence[str]) -> list[str]:
        """Those of the test files that import a source file, directly or not."""
        options = self._options
        if not (options.vitest.get("related", True) and options.jest.get("enableFindRelatedTests", True)):
            return list(files)
        found = self._request(
            list[str], method="related", source=self._absolute([source])[0], files=self._absolute(files)
        )
        related = set(map(self._relative, found))
        return [file for file in files if file in related]

    def run(self, files: Sequence[str], changed: Iterable[str], limit: float | None = None) -> RunResult:
        if limit and not self._runs:  # A new process must first fill its caches again.
            limit += self._slowest
        self._runs += 1
        started = time.monotonic()
        result = self._request(
            RunResult, limit, method="run", files=self._absolute(files), changed=self._absolute(changed)
        )
        result.seconds = time.monotonic() - started
        self._slowest = max(self._slowest, result.seconds)
        for file in result.files:
            file.file = self._relative(file.file)
        return result

    def close(self) -> None:
        """The end of its input lets the runner undo its global set-up."""
        with suppress(OSError, subprocess.TimeoutExpired):
            assert self._process.stdin
            self._process.stdin.close()
            self._process.wait(10)
        node.end(self._process)
