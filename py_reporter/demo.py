"""`demo`: the whole loop, with real Stryker, on a small bundled project in a temporary folder."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

from py_reporter.api.reports import read_report
from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.resources import COMMAND, PACKAGE
from py_reporter.stryker.node import last_words, scratch_folder

_BOUNDARY_MUTANT = "cents > FREE_FROM"
_KILLING_TEST = """
test('shipping is free from exactly 5000 cents', () => {
  expect(shippingCost(5000)).toBe(0);
});
"""


def run_demo(show: Callable[[str], None]) -> None:
    with scratch_folder() as scratch:
        root = scratch / "shop"
        shutil.copytree(PACKAGE / "demo_project", root)
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])

        def step(*command: str, shown: bool = True) -> None:
            show(f"\n$ {shlex.join(command)}\n")
            program = (
                [sys.executable, "-P", "-m", "py_reporter"]
                if command[0] == COMMAND
                else [shutil.which(command[0]) or ""]
            )
            if not program[0]:
                raise InputError(f"{command[0]} is not on PATH. Install Node 20 or later.")
            done = subprocess.run(
                [*program, *command[1:]],
                cwd=root,
                env=os.environ | {"PATH": path},
                check=False,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            if done.returncode != 0:
                raise NotMeasuredError(f"the demo failed at `{shlex.join(command)}`:\n{last_words(done.stdout)}")
            show(done.stdout.decode(errors="replace") if shown else "")

        step("npm", "install", "--no-audit", "--no-fund", shown=False)
        step(COMMAND, "init")
        step("npx", "stryker", "run", shown=False)
        step(COMMAND, "survivors")
        key = next(mutant.key for mutant in read_report(folder=root).mutants if mutant.replacement == _BOUNDARY_MUTANT)
        step(COMMAND, "query", "-r", f'select(.key == "{key}") | .patch')
        tests = Path("test/shipping.test.js")
        show(f"\n# Add the test that the hint asks for to {tests.as_posix()}:{_KILLING_TEST}")
        with (root / tests).open("a") as stream:
            stream.write(_KILLING_TEST)
        step(COMMAND, "verify", key)
        step(COMMAND, "gate", "--format", "text")
