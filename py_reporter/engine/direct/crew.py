"""The copy of a project with its workers. They can be got ready while the mutants are still being listed."""

import shutil
import threading
from collections.abc import Collection
from contextlib import ExitStack, suppress
from pathlib import Path

from py_reporter.engine.direct.bases import CopiedFiles
from py_reporter.engine.direct.channel import WorkerError
from py_reporter.engine.direct.disk import Disk
from py_reporter.engine.direct.marks import Marks
from py_reporter.engine.direct.pool import worker_count
from py_reporter.engine.direct.used import UseReader
from py_reporter.engine.direct.worker import StoppedError, Worker, Workshop
from py_reporter.engine.log import Log
from py_reporter.engine.sandbox import sandbox
from py_reporter.project.listing import is_script, is_setting
from py_reporter.project.project import Project
from py_reporter.project.scripts import passes_without_tests
from py_reporter.project.test_names import is_named_as_test
from py_reporter.system.cancelling import POLL_SECONDS, stop_if_cancelled
from py_reporter.system.text import short_hash


class Crew(ExitStack):
    """A filled copy, and workers of which the first `launched` are starting. To close it ends them all."""

    def __init__(self, project: Project, log: Log, launched: int) -> None:
        super().__init__()
        self._config = project.config
        self._starting: dict[Worker, threading.Thread] = {}
        with ExitStack() as unless_done:
            unless_done.push(self)
            box = self.enter_context(sandbox(project))
            self.marks, self.files = Marks(), CopiedFiles(project, box)
            self.shop = Workshop(project, box, Disk(box), log, UseReader(box, self.marks), {})
            self.shop.uses.runner_is_unseen = bool(self._config.build_command)
            self.workers = [Worker(self.shop, number) for number in range(worker_count(self._config))]
            self.callback(self._end_workers)
            self.launch(launched)
            with log.timed("the copy"):
                self._fill()
            unless_done.pop_all()

    def launch(self, count: int) -> None:
        for worker in self.workers[:count]:
            worker.launch()

    def start_runners(self) -> None:
        """In the background, on the sources as they are. If that fails, it will fail again when it counts."""

        def start(worker: Worker) -> None:
            with suppress(WorkerError, StoppedError):
                worker.listing()

        for worker in self.workers:
            if worker.is_launched and not self._config.build_command:
                self._starting[worker] = threading.Thread(target=start, args=(worker,), daemon=True)
                self._starting[worker].start()

    def settle_runners(self, rewritten: Collection[str], has_fetched: bool) -> None:
        """A runner that started early is of no use if it has read a source that has been rewritten since."""
        for worker, thread in list(self._starting.items()):
            while thread.is_alive():
                stop_if_cancelled()
                thread.join(POLL_SECONDS)
            del self._starting[worker]
            worker.note_start()
            if has_fetched or any(use.path in rewritten for use in self.shop.uses.by_runner):
                worker.end_runner()

    def _end_workers(self) -> None:
        for worker, thread in self._starting.items():
            worker.stop()
            thread.join()
        for worker in self.workers:
            worker.close()
        self.shop.disk.remove_litter()

    def _fill(self) -> None:
        box = self.shop.box
        self.files.list_now()
        box.fill()
        if self._config.build_command:  # What a build reads or writes cannot be watched.
            box.fetch(box.top / path for path in list(box.deferred) if box.in_project(path) is not None)
        self.shop.disk.publish()
        cache = self._transform_cache()
        self.shop.uses.keep_in(cache)
        self.shop.start_options.update(
            cache=str(cache),
            checksTypes=self._config.disable_type_checks is False,
            passWithNoTests=passes_without_tests(self.shop.project.root),
        )

    def _transform_cache(self) -> Path:
        """A folder that outlives the copy. Jest's lasts until a config or the lock file changes.

        Vitest misses what a plugin reads, so its folder lasts only while nothing but the content of test files changes.
        """
        box = self.shop.box
        stamps = sorted(
            item for item in box.stamps.items() if self._config.test_runner == "vitest" or is_setting(item[0])
        )
        state = [(path, None if is_script(path) and is_named_as_test(path) else stamp) for path, stamp in stamps]
        caches = box.scratch.with_suffix(".cache")
        cache = caches / short_hash(repr(state).encode(errors="replace"))
        if not cache.exists():
            shutil.rmtree(caches, ignore_errors=True)
        return cache
