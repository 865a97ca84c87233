"""One warm Node process with the project's runner in it, and the test process that it keeps."""

import os
import shutil
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from py_reporter.engine.direct.channel import Channel, Door, WorkerError
from py_reporter.engine.direct.disk import Disk
from py_reporter.engine.direct.messages import (
    NO_MUTANT,
    OUTSIDE_TESTS,
    PATCHED,
    Ending,
    Failure,
    Listing,
    Request,
    TestFile,
    TestRun,
    Traces,
    Use,
)
from py_reporter.engine.direct.used import UseReader
from py_reporter.engine.log import Log
from py_reporter.engine.sandbox import Sandbox
from py_reporter.project.project import Project
from py_reporter.project.scripts import runner_variables
from py_reporter.system import node
from py_reporter.system.files import write_atomically
from py_reporter.system.node import output_tail
from py_reporter.system.resources import shipped
from py_reporter.system.text import one_line

_RUNS_PER_PROCESS = 1500  # Both runners keep a little of every run.
_HEAP_GROWTH_BYTES = 400 << 20
_SECONDS_TO_TEAR_DOWN = 10
_OUTPUT_LINES_KEPT = 50


class Isolation(IntEnum):
    """How little of earlier runs a run may meet. The project's modules are always evaluated anew."""

    WARM = 0
    NEW_PROCESS = 1
    NEW_RUNNER = 2  # Also new transforms, and the global set-up once more.


class StoppedError(Exception):
    """The end of all work, which has reached a worker in the middle of its own."""


class Workshop(NamedTuple):
    """What all the workers of one command share."""

    project: Project
    box: Sandbox
    disk: Disk
    log: Log
    uses: UseReader
    start_options: dict[str, object]  # Known only once the copy is filled.


class Worker:
    """A runner that is started, and started again, whenever a run needs it."""

    def __init__(self, shop: Workshop, number: int) -> None:
        self._shop = shop
        self._number = number
        self._folder = shop.box.scratch / f"worker-{number}"
        self._folder.mkdir(exist_ok=True)
        self._journal, self._host_journal = self._folder / "run.jsonl", self._folder / "host.jsonl"
        self._patience = shop.project.config.dry_run_timeout_minutes * 60
        self._door = Door()
        self._starting = threading.Lock()
        self._stopped = False
        self._process: subprocess.Popen[bytes] | None = None
        self._output: deque[bytes] = deque(maxlen=_OUTPUT_LINES_KEPT)
        self._host: Channel | None = None
        self._tests: Channel | None = None
        self._listing: Listing | None = None
        self._set_up: Traces | None = None
        self._start_traces = Traces()
        self._group = ""
        self._runs = 0
        self._runs_in_process = 0
        self._first_heap = 0
        self._is_spent = False  # Its test process can still repeat tests, but not start a file afresh.
        self._is_worn = False  # The same, but the runner itself has to be replaced.
        self._is_patched = False
        self._mutant_may_act = False
        self._swaps = 0  # How many files have been swapped so far.
        self._has_swaps = False
        self.last_file: TestFile | None = None

    @property
    def is_launched(self) -> bool:
        return self._process is not None

    def launch(self) -> None:
        """Start Node, which loads the runner while the copy is still being filled."""
        if self._process:
            return
        project, config = self._shop.project, self._shop.project.config
        mutant = PATCHED if self._is_patched else NO_MUTANT
        variables = self._shop.disk.variables(
            self._host_journal, mutant, port=self._door.port, secret=self._door.secret
        )
        variables |= {"NODE_ENV": os.environ.get("NODE_ENV", "test"), "STRYKER_MUTATOR_WORKER": str(self._number)}
        variables = runner_variables(project, self._shop.box.root, variables)
        host = shipped("node_shim") / "runners" / "host.mjs"
        command = [*node.node_command(project.root), *config.test_runner_node_args, str(host)]
        job = {
            "runner": config.test_runner,
            "options": getattr(config, config.test_runner),
            "project": str(project.root),
            "oldestNode": node.OLDEST,
        }
        with self._starting:
            if self._stopped:
                raise StoppedError
            self._shop.log.note(f"worker {self._number}: started {config.test_runner}")
            launch = node.Launch(command, self._shop.box.root, job, variables)
            self._process = node.start(launch, self._folder, subprocess.PIPE)
        self._output.clear()
        threading.Thread(target=self._keep_output, args=(self._process.stdout,), daemon=True).start()

    def _keep_output(self, stream: IO[bytes]) -> None:
        with stream:
            self._output.extend(iter(lambda: stream.readline(1 << 16), b""))

    def listing(self) -> Listing:
        if self._listing is None:
            self.launch()
            with self._as_worker_error():
                self._host = self._door.wait(self._patience, self._has_died)
                self._host.send("start", folder=str(self._folder), **self._shop.start_options)
                self._listing = self._host.receive(Listing, self._patience)
        return self._listing

    def note_start(self) -> None:
        """Take in what the runner has done since it was launched."""
        traces = self._host_traces()
        self._start_traces.reach += traces.reach
        self._start_traces.needed |= traces.needed
        configs = (Use(file, "content", "runner") for file in (self._listing.config_files if self._listing else ()))
        self._shop.uses.searches_widely |= bool(self._listing and self._listing.searches_widely)
        self._shop.uses.note_start([*configs, *traces.uses])

    def set_up(self) -> Traces:
        """Run the project's global set-up, if this runner has not yet."""
        if self._set_up is None:
            self.listing()
            assert self._host
            self.note_start()
            before, self._start_traces = self._start_traces, Traces()
            with self._as_worker_error():
                self._host.send("setUp")
                self._host.receive(object, self._patience)
            self._set_up = self._host_traces()
            self._set_up.reach += before.reach
            self._set_up.needed |= before.needed
            self._shop.uses.note_start(self._set_up.uses)
            # A compiler starts helpers too, so only what counts as shared tells of the set-up's own programs.
            self._shop.uses.runner_is_unseen |= self._set_up.unseen and self._set_up.shares
            return self._set_up
        return Traces()

    def _host_traces(self) -> Traces:
        return self._shop.disk.settle(self._host_journal, self._is_patched, undoes=False)

    def run(self, file: TestFile, request: Request, isolation: Isolation, seconds: float | None = None) -> TestRun:
        """`seconds` is the time limit, which does not count the start of a process."""
        # A dry run is not guarded, so nothing that a mutant started may still be going on.
        is_unsafe = request.record and self._mutant_may_act
        if self._is_worn or is_unsafe or (isolation is Isolation.NEW_RUNNER and self._runs):
            self.end_runner()
        elif self._tests and (isolation > Isolation.WARM or self._is_spent or file.group != self._group):
            self._end_test_process()
        set_up = self.set_up()
        tests = self._tests or self._start_test_process(file)
        self.last_file = file
        started = time.monotonic()
        tests.send("run", file=file.path, journal=str(self._journal), **msgspec.to_builtins(request))
        result = self._answer(TestRun, seconds or self._patience)
        if isinstance(result, Ending):
            message = self._last_output() if result is Ending.CRASHED else "the tests did not end"
            result = TestRun([Failure(OUTSIDE_TESTS, "", message or "the test process ended")], ending=result)
        result.was_first = self._runs_in_process == 0
        result.seconds = time.monotonic() - started
        result.traces = self._settle(guarded=not request.record)
        self._mutant_may_act |= not request.record and result.has_work_left
        host = self._host_traces()
        result.traces.needed |= host.needed | set_up.needed
        result.reach_in_set_up = {site for reach in (*host.reach, *set_up.reach) for site in reach.sites}
        result.used = self._shop.uses.of(result, host.uses)
        self._renew_if_worn(result)
        if result.must_run_again and not result.traces.needed:
            return self.run(file, request, isolation, seconds)
        return result

    def repeat(self, request: Request, mutants: Sequence[int], seconds: float) -> list[bool]:
        """Run some tests of the last run again, on its modules. For each of the mutants in turn: was it detected?"""
        if self._tests is None:
            return []
        self._tests.send("repeat", mutants=mutants, journal=str(self._journal), **msgspec.to_builtins(request))
        detected = self._answer(list[bool], seconds)
        self._settle(guarded=True)
        return [] if isinstance(detected, Ending) else detected

    def _answer[T](self, shape: type[T], seconds: float) -> T | Ending:
        assert self._tests
        try:
            return self._tests.receive(shape, seconds)
        except (TimeoutError, EOFError, WorkerError) as error:
            if isinstance(error, WorkerError):
                self._output.append(f"{error}\n".encode())
            self.end_runner(gently=False)
            if self._stopped:
                raise StoppedError from error
            ending = Ending.TIMED_OUT if isinstance(error, TimeoutError) else Ending.CRASHED
            self._shop.log.note(f"worker {self._number} {ending.value}: {one_line(self._last_output(), 300)}")
            return ending

    def _settle(self, guarded: bool) -> Traces:
        traces = self._shop.disk.settle(self._journal, guarded)
        if traces.written or traces.redirected:
            shutil.rmtree(self._folder / "aside", ignore_errors=True)
        return traces

    def _renew_if_worn(self, result: TestRun) -> None:
        self._runs += 1
        self._runs_in_process += 1
        self._first_heap = self._first_heap or result.heap
        self._is_worn = result.heap > self._first_heap + _HEAP_GROWTH_BYTES
        # After a redirect the runner may remember as missing what is only hidden.
        if result.traces.redirected:
            self.end_runner()
        self._is_spent = result.spent or self._runs_in_process >= _RUNS_PER_PROCESS

    def _start_test_process(self, file: TestFile) -> Channel:
        host = self._host
        assert host
        with self._as_worker_error():
            host.send("open", file=file)
            try:
                self._tests = self._door.wait(self._patience, lambda: host.has_news)
            except EOFError:
                raise WorkerError(host.receive(str, self._patience)) from None
        self._group, self._runs_in_process = file.group, 0
        return self._tests

    def _end_test_process(self) -> None:
        if self._tests and self._host:
            self._tests.close()
            self._tests = None
            try:
                self._host.receive(object, _SECONDS_TO_TEAR_DOWN)
            except TimeoutError, EOFError, WorkerError:
                self.end_runner(gently=False)

    def swap_sources(self, contents: Mapping[Path, bytes]) -> None:
        """From its next run on, this worker alone finds these contents in these files."""
        if not contents and not self._has_swaps:
            return
        self._is_spent, self._has_swaps, pairs = True, bool(contents), []
        for file, content in contents.items():
            self._swaps += 1  # A new name tells the runner that the content is new.
            stand_in = self._folder / f"swap-{self._swaps}"
            stand_in.write_bytes(content)
            pairs.append((str(file), str(stand_in)))
        write_atomically(self._folder / "swaps.json", [msgspec.json.encode(pairs)])

    def use_patch(self, is_patched: bool) -> None:
        """The files have changed, and a mutant now is, or no longer is, in them."""
        self.end_runner()
        self._is_patched = is_patched

    def end_runner(self, gently: bool = True) -> None:
        """Gently, the project's global set-up is torn down first."""
        process, tears_down = self._process, gently and self._listing and self._listing.has_set_up
        for channel in filter(None, (self._tests, self._host)):
            channel.close()
        if process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_TEAR_DOWN if tears_down else 0)
            node.end(process)
        self._process = self._tests = self._host = self._listing = self._set_up = None
        self._runs = self._first_heap = 0
        self._mutant_may_act = self._is_worn = False

    def stop(self) -> None:
        """For another thread: whatever the worker is waiting for ends in `StoppedError`."""
        with self._starting:
            self._stopped = True
            if process := self._process:
                node.kill(process)

    def close(self) -> None:
        self.end_runner()
        self._settle(guarded=True)
        self._door.close()

    def _has_died(self) -> bool:
        return self._process is None or self._process.poll() is not None

    def _last_output(self) -> str:
        return output_tail(b"".join(list(self._output)), 5)

    @contextmanager
    def _as_worker_error(self) -> Iterator[None]:
        try:
            yield
        except (TimeoutError, EOFError, WorkerError) as error:
            self.end_runner(gently=False)
            if self._stopped:
                raise StoppedError from error
            said = output_tail(str(error).encode(), 5) or self._last_output()
            raise WorkerError(said or "the test runner did not start") from error
