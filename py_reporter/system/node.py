"""Starting and ending Node processes in a project."""

import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec import Struct

from py_reporter.errors import InputError
from py_reporter.system.cancelling import POLL_SECONDS, stop_if_cancelled
from py_reporter.system.json_input import decode, read_json_bytes
from py_reporter.system.packages import CORE, package_folder, uses_plug_and_play
from py_reporter.system.resources import COMMAND, shipped
from py_reporter.system.scratch import private_folder, scratch_folder
from py_reporter.system.text import without_colour

OLDEST = 26
DRIVERS = shipped("node_shim") / "drivers"


def _program(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise InputError(f"{name} is not on PATH. Install Node {OLDEST} or later, and the project's package manager.")
    return found


def version() -> str:
    return subprocess.run([_program("node"), "--version"], capture_output=True, text=True, check=False).stdout.strip()


def node_command(root: Path) -> list[str]:
    return [_program("yarn"), "node"] if uses_plug_and_play(root) else [_program("node")]


def stryker_command(root: Path) -> list[str]:
    if uses_plug_and_play(root):
        return [_program("yarn"), "run", "--binaries-only", "stryker"]
    core = package_folder(root, CORE)
    if core is None:
        raise InputError(f"{CORE} is not installed in {root}. Install it, or go to the project's folder.")
    return [_program("node"), str(core / "bin" / "stryker.js")]


class Launch(Struct, frozen=True):
    """A driver to start: its command, the folder to run in, and the job that it reads from a file."""

    command: Sequence[str]
    folder: Path
    job: Mapping[str, Any]
    variables: Mapping[str, str] = {}


def start(launch: Launch, scratch: Path, output: int | IO[bytes]) -> subprocess.Popen[bytes]:
    """Start a driver in a process group of its own, with the project's commands on PATH."""
    job_file = scratch / "job.json"
    job_file.write_bytes(msgspec.json.encode({**launch.job, "pid": os.getpid()}))
    commands = [str(up / "node_modules" / ".bin") for up in (launch.folder, *launch.folder.parents)]
    variables = {
        "PATH": os.pathsep.join([*commands, os.environ.get("PATH", "")]),
        "PWD": str(launch.folder),
        "STRYKER_AGENT_REPORTER_JOB": str(job_file),
        # It takes a good part off each start of Node, from the second time on.
        "NODE_COMPILE_CACHE": str(private_folder() / "node-cache"),
    }
    return subprocess.Popen(
        launch.command,
        cwd=launch.folder,
        env={**os.environ, **variables, **launch.variables},
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def end(process: subprocess.Popen[bytes], patience: float = 0) -> None:
    """End a driver and all that it started. With `patience` it may first clean up for that many seconds.

    The end of its input asks it to, since Windows has no signal that a process could handle.
    """
    if process.stdin:
        with suppress(OSError):
            process.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(patience)
    kill(process)
    process.wait()


def kill(process: subprocess.Popen[bytes]) -> None:
    if os.name == "nt":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def output_tail(output: bytes, lines: int = 12) -> str:
    """The end of what Node printed, without its stack frames."""
    rows = without_colour(output[-100_000:].decode(errors="replace")).splitlines()
    telling = [row[:300] for row in rows if row.strip() and not row.lstrip().startswith(("at ", "Node.js v"))]
    return "\n".join(telling[-lines:])


def _output_of(process: subprocess.Popen[bytes]) -> bytes:
    while True:
        stop_if_cancelled()
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=POLL_SECONDS)[0]


def ask[T](root: Path, driver: str, job: Mapping[str, Any], shape: type[T], failure: str) -> T:
    """Run a driver that gives one answer."""
    with scratch_folder() as scratch:
        answer = scratch / "answer.json"
        command = [*node_command(root), str(DRIVERS / driver)]
        process = start(Launch(command, root, {**job, "answer": str(answer)}), scratch, subprocess.PIPE)
        try:
            output = _output_of(process)
        finally:
            end(process)
        if not answer.exists():
            said = output_tail(output, 1000).splitlines()
            raise InputError(f"{failure}: " + next((row for row in said if "Error" in row), "\n".join(said[-5:])))
        return decode(read_json_bytes(answer), shape, failure, f"Run `{COMMAND} doctor`.")
