"""The sources in the copy: with switches, as they were, or with one patch."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from py_reporter.engine.chain import EngineContext
from py_reporter.engine.direct.disk import Disk
from py_reporter.engine.direct.instrument import Weight, instrumented, without_type_checks
from py_reporter.engine.direct.loops.counters import loop_named
from py_reporter.engine.direct.loops.endless import Fate, fate_of
from py_reporter.engine.direct.marks import Marks, files_to_mark
from py_reporter.engine.direct.messages import NO_MUTANT, PATCHED, ShownValue, Used
from py_reporter.engine.direct.plan import Case
from py_reporter.engine.direct.wraps import Wrap, with_wraps
from py_reporter.engine.sandbox import Sandbox
from py_reporter.model import Mutant
from py_reporter.source.edits import MutatedFile
from py_reporter.source.markup import TYPESCRIPT_SUFFIXES
from py_reporter.source.syntax import Syntax
from py_reporter.system import node
from py_reporter.system.node import output_tail
from py_reporter.tracking.inputs import Files

_POLL_SECONDS = 0.02
_SKIP = re.compile(rb"\bskip\b")


class BuildError(Exception):
    """The failure of the project's `buildCommand`. Its message is what that printed."""


class Sources:
    """The writer of the copy's source files, which builds the project after each change if the config says so."""

    def __init__(self, context: EngineContext, box: Sandbox, disk: Disk, marks: Marks) -> None:
        self._marks = marks
        self._context = context
        self._box = box
        self._disk = disk
        self._reached_in_build: set[int] = set()
        self._config = context.project.config
        self._changed: set[str] = set()
        self._switched: dict[str, bytes] = {}
        self._marked: set[str] = set()  # Of the files with switches.
        self._only_marked: list[str] = []
        self._by_load_site: dict[int, tuple[MutatedFile, Sequence[Wrap]]] = {}  # With its marks.

    def instrument(self, mutants: Sequence[Mutant], files: Files) -> list[Case]:
        by_file: dict[str, dict[int, Mutant]] = defaultdict(dict)
        for site, mutant in enumerate(mutants):
            by_file[mutant.id.file][site] = mutant
        self._switch_type_checks_off()
        marks = self._marks_by_file(files)
        cases = []
        for load_site, (file, sites) in enumerate(by_file.items(), len(mutants)):
            mutated, its_marks = self._context.selection.files[file].file, marks.pop(file, [])
            self._by_load_site[load_site] = mutated, its_marks
            text, unplaced, watches = instrumented(mutated, sites, load_site, its_marks)
            self._switched[file] = without_type_checks(file, text.encode())
            cases += [
                Case(mutant, site, load_site, has_switch=site not in unplaced, watch=watches.get(site, site))
                for site, mutant in sites.items()
            ]
        self._only_marked = [file for file, wraps in marks.items() if wraps]
        for file in self._only_marked:
            self._box.write(file, without_type_checks(file, with_wraps(files.text(file) or "", marks[file]).encode()))
        self._marked = self._marks.files & self._switched.keys()
        self.put_switches_in()
        for case in cases:
            case.note_set_up(self._reached_in_build)
        return cases

    def lighter(self, case: Case, reached: Collection[int], weight: Weight) -> dict[Path, bytes]:
        """The files whose load sites are among the reached, with no switch but one mutant's."""
        contents = {}
        for load_site, (file, marks) in self._by_load_site.items():
            if load_site in reached:
                sites = {case.site: case.mutant} if load_site == case.load_site else {}
                name, text = file.source.file, instrumented(file, sites, load_site, marks, weight).text
                contents[(self._box.root / name).resolve()] = without_type_checks(name, text.encode())
        return contents

    def fate_of_loop(self, mutant: Mutant, name: str, shown: dict[str, ShownValue]) -> Fate:
        """Of a loop that has shown its values while a mutant's switch was on."""
        load_site, start = loop_named(name)
        file, _ = self._by_load_site[load_site]
        edit = file.edit(mutant) if mutant.id.file == file.source.file else None
        if edit and edit.start <= start:
            start += len(edit.text) - (edit.end - edit.start)
        text = edit.applied_to(file.source.text) if edit else file.source.text
        return fate_of(Syntax.of_file(file.source.file, text), start, shown)

    def may_call_skip(self, used: Used) -> bool:
        """Whether the code that ran has the name of Vitest's `skip`. A test of Jest cannot skip itself."""
        files = used.wholes | {function.file for function in self._marks.functions(used.marks)}
        texts = (self._box.original(file) or b"" for file in files)
        return self._config.test_runner == "vitest" and any(map(_SKIP.search, texts))

    def put_switches_in(self) -> None:
        for file, content in self._switched.items():
            self._write(file, content)
        self._marks.files = self._marks.files | self._marked
        self._build()

    def _marks_by_file(self, files: Files) -> dict[str, list[Wrap]]:
        if self.are_built:  # What a build makes of the sources cannot be followed.
            return {}
        selection = self._context.selection
        for file, selected in selection.files.items():
            if selected.outline:
                files.take_as(file, selected.outline)
        copied = filter(None, map(self._box.in_project, self._box.stamps))
        mutated = {*selection.files, *(selection.earlier.scopes if selection.earlier else ())}
        return {
            file: list(self._marks.wraps(file, files.outline(file)))
            for file in files_to_mark(copied, mutated)
            if "\ufffd" not in (files.text(file) or "\ufffd")  # Other encodings would not come back the same.
        }

    def remove_marks(self) -> bool:
        """From the files that have no switches. True if there were any."""
        files, self._only_marked = self._only_marked, []
        self._marks.files = self._marks.files - set(files)
        for file in files:
            self._box.write(file, self._box.original(file) or b"")
        return bool(files)

    def patch(self, mutant: Mutant | None) -> None:
        """Leave only this mutant's patch in the sources, or none."""
        self._marks.files = self._marks.files - self._changed
        files = self._context.selection.files
        texts = {file: files[file].file.source.text for file in self._changed}
        if mutant and (edit := files[mutant.id.file].file.edit(mutant)):
            texts[mutant.id.file] = edit.applied_to(files[mutant.id.file].file.source.text)
        for file, text in texts.items():
            self._write(file, without_type_checks(file, text.encode()) if self._builds_unchecked else text.encode())
        self._changed = {mutant.id.file} if mutant else set()
        self._build(is_patched=mutant is not None)

    @property
    def are_built(self) -> bool:
        return bool(self._config.build_command)

    @property
    def _builds_unchecked(self) -> bool:
        return self.are_built and self._config.disable_type_checks is not False

    def _switch_type_checks_off(self) -> None:
        """A mutant can change a type that other files rely on, and the build would stop at that."""
        for path in list(self._box.stamps) if self._builds_unchecked else ():
            if path.endswith(TYPESCRIPT_SUFFIXES):
                file = os.path.relpath(self._box.top / path, self._box.root).replace(os.sep, "/")
                self._box.write(file, without_type_checks(file, self._box.original(file) or b""))

    def _write(self, file: str, content: bytes) -> None:
        self._box.write(file, content)
        self._changed.add(file)

    def _build(self, is_patched: bool = False) -> None:
        command = self._config.build_command
        if not command:
            return
        # Code that runs during the build needs its switches, and a mutant among it must be guarded.
        folder = self._box.scratch / "build"
        folder.mkdir(exist_ok=True)
        journal, output = folder / "journal.jsonl", folder / "output.log"
        variables = self._disk.variables(journal, PATCHED if is_patched else NO_MUTANT)
        driver = [*node.node_command(self._box.root), str(node.DRIVERS / "build.mjs")]
        with self._context.log.timed(command), output.open("wb") as stream:
            process = node.start(node.Launch(driver, self._box.root, {"command": command}, variables), folder, stream)
            try:
                while process.poll() is None:
                    self._context.heartbeat()
                    time.sleep(_POLL_SECONDS)
            finally:
                node.end(process)
        traces = self._disk.settle(journal, is_patched, undoes=False)
        self._reached_in_build = {site for reach in traces.reach for site in reach.sites}
        if process.returncode != 0 and not is_patched and self._box.fetch_all():
            self._disk.publish()
            self._build()
        elif process.returncode != 0:
            raise BuildError(f"`{command}` failed: {output_tail(output.read_bytes(), 5)}")
