"""Which test file belongs to a source file, going by their names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

_TEST_MARK = re.compile(r"[._-](?:test|spec)s?$|(?<=[a-z0-9])(?:Test|Spec)s?$|^test[_-]")
_PLAIN_FOLDERS = {"src", "lib", "test", "tests", "__tests__", "spec", "unit"}


def _subject(file: str) -> str:
    folder, name = posixpath.split(file)
    stem = _TEST_MARK.sub("", posixpath.splitext(name)[0])
    named_folder = next((part for part in reversed(folder.split("/")) if part not in _PLAIN_FOLDERS), "")
    return re.sub(r"[-_]", "", named_folder if stem == "index" and named_folder else stem).lower()


def is_named_as_test(file: str) -> bool:
    return bool(_TEST_MARK.search(posixpath.splitext(posixpath.basename(file))[0]))


def looks_like_test(file: str) -> bool:
    return is_named_as_test(file) or bool(re.search(r"(^|/)(tests?|__tests__|spec)/", file))


class TestsByName:
    """Some test files, looked up by the name of the source file that they test."""

    def __init__(self, test_files: Iterable[str]) -> None:
        self._by_subject = defaultdict(list)
        for file in sorted(test_files):
            self._by_subject[_subject(file)].append(file)

    def of(self, source: str) -> list[str]:
        """The test files named like a source file, the one that shares most of its folders first."""
        folders = set(source.split("/")[:-1]) - _PLAIN_FOLDERS
        candidates = self._by_subject.get(_subject(source), [])
        return sorted(candidates, key=lambda test: len((set(test.split("/")[:-1]) - _PLAIN_FOLDERS) ^ folders))
