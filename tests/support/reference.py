"""The slow judge: a mutant's patch in a copy of the project, and the project's own tests in a fresh process."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.command import cli, execute

SAVED = "reports/mutation/mutation.json"
# Coverage is off, since a missed threshold is no failing test.
_VITEST = ("node", "node_modules/vitest/vitest.mjs", "run", "--coverage.enabled=false", "--bail=1")
# Jest may run tests in its own process, where a flag on the command line would reach those that parse `process.argv`.
_JEST = """process.env.NODE_ENV ??= 'test';
require(process.cwd() + '/node_modules/jest').run(['--coverage=false', '--bail']);
"""
# Jest reads its docblock only at the very start of a file.
_PREAMBLE = re.compile(rb"\A(?:#![^\n]*\n)?(?:\s*/\*.*?\*/)?", re.DOTALL)


@dataclass(frozen=True)
class Mutant:
    """A mutant of a saved report, with the status that its producer gave it."""

    file: str
    line: int
    original: str
    replacement: str
    status: str
    patch: str | None

    @property
    def detected(self):
        return self.status in ("Killed", "Timeout")

    def __str__(self):
        change = " ".join(f"{self.original} → {self.replacement}".split())
        return f"{self.file}:{self.line} {change}"


def _identity(file, mutant):
    """Tools number their mutants and lay out replacements differently, so neither is compared."""
    start, end = mutant["location"]["start"], mutant["location"]["end"]
    replacement = "".join(mutant.get("replacement", "").split())
    return file, start["line"], start["column"], end["line"], end["column"], mutant["mutatorName"], replacement


def read_mutants(saved: Path, project: Path):
    """Every mutant of a mutation.json, under an identity that holds across tools."""
    report = json.loads(saved.read_bytes())
    statuses = {}
    for file, entry in report["files"].items():
        for mutant in entry["mutants"]:
            statuses[_identity(file, mutant)] = mutant["status"]
            # A killed mutant has no line, and so no patch.
            mutant["status"] = "Survived"
    converted = cli("convert", "-", stdin=json.dumps(report).encode(), cwd=project).expect(0)
    mutants = {}
    for line in converted.kind("survivor", "unverified"):
        identity = _identity(line["file"], line)
        mutants[identity] = Mutant(
            file=line["file"],
            line=line["location"]["start"]["line"],
            original=line["original"],
            replacement=line.get("replacement", ""),
            status=statuses[identity],
            patch=line.get("patch"),
        )
    assert mutants.keys() == statuses.keys()
    return mutants


def link_packages(modules: Path, target: Path):
    """Make `target` a real folder of links, so that what is cached or added there does not reach `modules`."""
    target.mkdir()
    for entry in modules.resolve().iterdir():
        if entry.name == ".bin" or not entry.name.startswith("."):
            (target / entry.name).symlink_to(entry)


class Reference:
    """Judges the mutants of one self-contained package. It guards nothing but HOME and TMPDIR against wrong code."""

    def __init__(self, project: Path, runner, scratch: Path, env):
        self.project, self.runner = project, runner
        self.copy, self.log = scratch / "copy", scratch / "tests.log"
        folders = {"HOME": scratch / "home", "TMPDIR": scratch / "tmp"}
        for folder in folders.values():
            folder.mkdir(parents=True)
        self.env = env | {name: str(folder) for name, folder in folders.items()}
        (scratch / "jest.cjs").write_text(_JEST)
        self.command = {"vitest": _VITEST, "jest": ("node", scratch / "jest.cjs")}[runner]
        self._prepare(None)
        started = time.monotonic()
        assert self._test(600) == "survived", f"The tests fail without a mutant:\n{self.log.read_text()[-3000:]}"
        self.limit = 4 * (time.monotonic() - started) + 5

    def verdict(self, mutant: Mutant):
        """`killed` or `timeout` if the tests detect it, else `survived`."""
        assert mutant.patch, f"{mutant} has no patch"
        self._prepare(mutant.patch)
        return self._test(self.limit)

    def _prepare(self, patch):
        def left_out(folder, _names):
            return ("node_modules", "reports", ".stryker-tmp") if Path(folder) == self.project else ()

        shutil.rmtree(self.copy, ignore_errors=True)
        shutil.copytree(self.project, self.copy, symlinks=True, ignore=left_out)
        if patch:
            # Inside some other repository, git would skip the patch without a word.
            env = self.env | {"GIT_CEILING_DIRECTORIES": str(self.copy.parent)}
            execute("git", "apply", "--unidiff-zero", stdin=patch.encode(), cwd=self.copy, env=env).expect(0)
        if self.runner == "jest":
            self._disable_type_checks()
        link_packages(self.project / "node_modules", self.copy / "node_modules")

    def _disable_type_checks(self):
        """ts-jest fails a file for a type error, which is no test's doing."""
        for path in (*self.copy.rglob("*.ts"), *self.copy.rglob("*.tsx")):
            if path.is_file() and not path.is_symlink():
                path.write_bytes(_PREAMBLE.sub(rb"\g<0>// @ts-nocheck\n", path.read_bytes(), count=1))

    def _test(self, seconds):
        with self.log.open("wb") as log:
            process = subprocess.Popen(
                self.command,
                cwd=self.copy,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            return "killed" if process.wait(seconds) else "survived"
        except subprocess.TimeoutExpired:
            return "timeout"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
