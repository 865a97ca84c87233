"""`demo`: the whole loop on a small bundled project in a temporary folder."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

from py_reporter.commands.opening import read_report
from py_reporter.errors import ExitCode, InputError, NotMeasuredError
from py_reporter.system import node
from py_reporter.system.node import output_tail
from py_reporter.system.resources import COMMAND, PACKAGE
from py_reporter.system.scratch import scratch_folder

_BOUNDARY_MUTANT = "cents > FREE_FROM"
_KILLING_TEST = """
test('shipping is free from exactly 5000 cents', () => {
  expect(shippingCost(5000)).toBe(0);
});
"""


def _step(root: Path, *command: str) -> str:
    """Run a command in the demo's project, and give back what it printed."""
    program = [sys.executable, "-P", "-m", "py_reporter"] if command[0] == COMMAND else [shutil.which(command[0]) or ""]
    if not program[0]:
        raise InputError(f"{command[0]} is not on PATH. Install Node {node.OLDEST} or later.")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    done = subprocess.run(
        [*program, *command[1:]],
        cwd=root,
        env=os.environ | {"PATH": path},
        check=False,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    found_the_gap = command[:2] == (COMMAND, "run") and done.returncode == ExitCode.GAP
    if done.returncode != 0 and not found_the_gap:
        raise NotMeasuredError(f"the demo failed at `{shlex.join(command)}`:\n{output_tail(done.stdout)}")
    return done.stdout.decode(errors="replace")


def run_demo(show: Callable[[str], None]) -> None:
    with scratch_folder("demo") as scratch:
        root = scratch / "shop"
        shutil.copytree(PACKAGE / "demo_project", root)

        def step(*command: str, shown: bool = True) -> None:
            show(f"\n$ {shlex.join(command)}\n")
            output = _step(root, *command)
            show(output if shown else "")

        step("npm", "install", "--no-audit", "--no-fund", shown=False)
        step(COMMAND, "init")
        step(COMMAND, "run")
        step(COMMAND, "survivors")
        key = next(mutant.key for mutant in read_report(folder=root).mutants if mutant.replacement == _BOUNDARY_MUTANT)
        step(COMMAND, "query", "-r", f'select(.key == "{key}") | .patch')
        tests = Path("test/shipping.test.js")
        show(f"\n# Add the test that the hint asks for to {tests.as_posix()}:{_KILLING_TEST}")
        with (root / tests).open("a") as stream:
            stream.write(_KILLING_TEST)
        step(COMMAND, "verify", key)
        step(COMMAND, "gate", "--format", "text")
