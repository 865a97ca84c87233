"""Starting Node in a project, and finding the project's packages."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec

from py_reporter.decoding import decode
from py_reporter.errors import InputError
from py_reporter.files import read_json_bytes
from py_reporter.report.paths import without_colour
from py_reporter.resources import COMMAND, shipped

T = TypeVar("T")
DRIVERS = shipped("node_shim") / "drivers"
CORE = "@stryker-mutator/core"


def package_folder(root: Path, name: str) -> Path | None:
    """Where Node would find a package, in the project or hoisted above it."""
    candidates = (folder / "node_modules" / name for folder in (root, *root.parents))
    return next((folder for folder in candidates if (folder / "package.json").is_file()), None)


def package_version(root: Path, name: str) -> tuple[int, ...] | None:
    folder = package_folder(root, name)
    if folder is None:
        return None
    version = json.loads((folder / "package.json").read_bytes()).get("version", "0")
    return tuple(int(part) for part in version.split("-")[0].split(".") if part.isdigit())


def uses_plug_and_play(root: Path) -> bool:
    """Yarn's default layout, which has no node_modules: only `yarn node` can find a package."""
    return not package_folder(root, CORE) and any((up / ".pnp.cjs").is_file() for up in (root, *root.parents))


def _program(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise InputError(f"{name} is not on PATH. Install Node 20 or later, and the project's package manager.")
    return found


def node_command(root: Path) -> list[str]:
    return [_program("yarn"), "node"] if uses_plug_and_play(root) else [_program("node")]


def stryker_command(root: Path) -> list[str]:
    if uses_plug_and_play(root):
        return [_program("yarn"), "run", "--binaries-only", "stryker"]
    core = package_folder(root, CORE)
    if core is None:
        raise InputError(f"{CORE} is not installed in {root}. Install it, or go to the project's folder.")
    return [_program("node"), str(core / "bin" / "stryker.js")]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=f"{COMMAND}-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def start(
    command: Sequence[str],
    folder: Path,
    job: Mapping[str, Any],
    scratch: Path,
    output: int | IO[bytes],
    **variables: str,
) -> "subprocess.Popen[bytes]":
    """Start a driver on a job, in a process group of its own, with the project's commands on PATH."""
    job_file = scratch / "job.json"
    job_file.write_bytes(msgspec.json.encode({**job, "pid": os.getpid()}))
    commands = [str(up / "node_modules" / ".bin") for up in (folder, *folder.parents)]
    path = os.pathsep.join([*commands, os.environ.get("PATH", "")])
    return subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, "PATH": path, "PWD": str(folder), "STRYKER_AGENT_REPORTER_JOB": str(job_file), **variables},
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def end(process: "subprocess.Popen[bytes]", patience: float = 0) -> None:
    """End a driver and all that it started. With `patience` it may first clean up for that many seconds."""
    if patience and process.poll() is None:
        _signal_group(process, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(patience)
    _signal_group(process, getattr(signal, "SIGKILL", signal.SIGTERM))
    process.wait()
    if process.stdin:
        with suppress(OSError):
            process.stdin.close()


def _signal_group(process: "subprocess.Popen[bytes]", number: int) -> None:
    if os.name == "nt":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


def last_words(output: bytes, lines: int = 12) -> str:
    """The end of what Node printed, without its stack frames."""
    rows = without_colour(output[-100_000:].decode(errors="replace")).splitlines()
    telling = [row[:300] for row in rows if row.strip() and not row.lstrip().startswith(("at ", "Node.js v"))]
    return "\n".join(telling[-lines:])


def ask(root: Path, driver: str, job: Mapping[str, Any], shape: type[T], failure: str) -> T:
    """Run a driver that gives one answer."""
    with scratch_folder() as scratch:
        answer = scratch / "answer.json"
        command = [*node_command(root), str(DRIVERS / driver)]
        process = start(command, root, {**job, "answer": str(answer)}, scratch, subprocess.PIPE)
        try:
            output, _ = process.communicate()
        finally:
            end(process)
        if not answer.exists():
            said = last_words(output, 1000).splitlines()
            raise InputError(f"{failure}: " + next((row for row in said if "Error" in row), "\n".join(said[-5:])))
        return decode(read_json_bytes(answer), shape, failure, f"Run `{COMMAND} doctor`.")
