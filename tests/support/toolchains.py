"""The npm packages that tests need, installed once from their lock files."""

import os
import shutil
import subprocess
from functools import cache

from filelock import FileLock

from tests.support.command import REPOSITORY

TOOLCHAINS = REPOSITORY / "tests" / "toolchains"
# A runner's private parts change within a major version too, so its first release is tried beside its last.
FIRST_RELEASES = ("jest29.0-vitest3.0", "jest30.0-vitest4.0")


@cache
def node_22_path():
    """A PATH whose Node is 22 or later, if there is one: the default, or that in NODE22_BIN."""
    path = os.pathsep.join(filter(None, [os.environ.get("NODE22_BIN"), os.environ["PATH"]]))
    version = subprocess.check_output([shutil.which("node", path=path), "--version"], text=True)
    return path if int(version[1:].split(".")[0]) >= 22 else None


def path_for(toolchain):
    return node_22_path() if toolchain in ("stryker10", "stryker9-vitest5") else os.environ["PATH"]


@cache
def modules_of(toolchain):
    folder = TOOLCHAINS / toolchain
    stamp, wanted = folder / "node_modules" / ".installed", (folder / "package-lock.json").read_bytes()
    with FileLock(REPOSITORY / ".tools" / f"{toolchain}.lock"):
        if not stamp.exists() or stamp.read_bytes() != wanted:
            command = [shutil.which("npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(command, cwd=folder, check=True, env=os.environ | {"PATH": path_for(toolchain)})
            stamp.write_bytes(wanted)
    return folder / "node_modules"


def corpus_tool(name):
    return modules_of("corpus").parent / name
