"""Folders for work in progress, in the system's temporary folder."""

import getpass
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

lazy from filelock import FileLock

from py_reporter.errors import InputError
from py_reporter.system.resources import COMMAND


def private_folder() -> Path:
    """The folder that holds all the others, and the caches."""
    owner = str(os.getuid()) if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(tempfile.gettempdir()).resolve() / f"{COMMAND}-{owner}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.is_symlink() or (hasattr(os, "getuid") and folder.stat().st_uid != os.getuid()):
        raise InputError(f"{folder} belongs to someone else. Remove it, or set TMPDIR to another folder.")
    return folder


@contextmanager
def scratch_folder(name: str = "job") -> Iterator[Path]:
    """An empty folder, removed afterwards. One name gives the same path each time, since caches are keyed by it."""
    _clear_abandoned()
    for number in itertools.count():
        folder = private_folder() / f"{name}-{number}.scratch"
        with _if_free(folder) as free:
            if free:
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(exist_ok=True)
                try:
                    yield folder
                finally:
                    shutil.rmtree(folder, ignore_errors=True)
                return


@contextmanager
def _if_free(folder: Path) -> Iterator[bool]:
    """Holds the folder's lock unless someone else does. The system frees a lock when its holder dies."""
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(folder.with_suffix(".lock")).acquire(timeout=0))
        except TimeoutError:
            free = False
        else:
            free = True
        yield free


def _clear_abandoned() -> None:
    for folder in private_folder().glob("*.scratch"):
        with _if_free(folder) as free:
            if free:
                shutil.rmtree(folder, ignore_errors=True)
