"""A cache of the instrumenter's answers, which spares starting it for a source that has not changed."""

import os
from collections.abc import Mapping
from contextlib import suppress

import msgspec

from py_reporter.project.project import Project
from py_reporter.system.files import write_atomically
from py_reporter.system.json_input import DECODE_ERRORS
from py_reporter.system.packages import CORE, package_version
from py_reporter.system.scratch import private_folder
from py_reporter.system.text import short_hash

_Saved = dict[str, tuple[str, msgspec.Raw]]  # By file, the hash of what was asked, and the answer.


class KnownMutants:
    """A file in the temporary folder, which may vanish at any time."""

    def __init__(self, project: Project) -> None:
        self._path = private_folder() / f"{short_hash(os.fsencode(project.root))}.mutants"
        self._settings = package_version(project.root, CORE), project.config.mutator
        self._is_usable = not project.config.ignorers  # They are code, which may decide by anything.
        self._saved: _Saved = {}
        with suppress(OSError, *DECODE_ERRORS):
            self._saved = msgspec.json.decode(self._path.read_bytes(), type=_Saved) if self._is_usable else {}

    def _hash(self, question: Mapping[str, object]) -> str:
        return short_hash(msgspec.json.encode((question, self._settings)))

    def answer_to(self, file: str, question: Mapping[str, object]) -> msgspec.Raw | None:
        asked, answer = self._saved.get(file, ("", None))
        return answer if asked == self._hash(question) else None

    def keep(self, questions: Mapping[str, Mapping[str, object]], answers: Mapping[str, msgspec.Raw]) -> None:
        if self._is_usable:
            self._saved |= {file: (self._hash(questions[file]), answer) for file, answer in answers.items()}
            write_atomically(self._path, [msgspec.json.encode(self._saved)])
