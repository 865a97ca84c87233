"""The npm packages that tests need, installed once from their lock files."""

import shutil
import subprocess
from functools import cache

from filelock import FileLock

from tests.support.command import REPOSITORY

TOOLCHAINS = REPOSITORY / "tests" / "toolchains"
# A runner's private parts change within a major version too, so its first release is tried beside its last.
FIRST_RELEASES = ("jest29.0-vitest3.0", "jest30.0-vitest4.0")


@cache
def modules_of(toolchain):
    folder = TOOLCHAINS / toolchain
    stamp, wanted = folder / "node_modules" / ".installed", (folder / "package-lock.json").read_bytes()
    with FileLock(REPOSITORY / ".tools" / f"{toolchain}.lock"):
        if not stamp.exists() or stamp.read_bytes() != wanted:
            command = [shutil.which("npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(command, cwd=folder, check=True)
            stamp.write_bytes(wanted)
    return folder / "node_modules"


def corpus_tool(name):
    return modules_of("corpus").parent / name
