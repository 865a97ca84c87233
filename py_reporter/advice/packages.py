"""The tasks of all the packages of a workspace."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from py_reporter.advice.detail import Detail
from py_reporter.advice.tasks import Entry, Task, TaskList
from py_reporter.report.packages import from_root


class WorkspaceTasks:
    """The open mutants of several packages, best first, with paths from the root."""

    def __init__(self, lists: Mapping[str, TaskList], keys: Counter[str]) -> None:
        """`keys` says how many packages have each key."""
        self._lists = lists
        self._keys = keys
        self.total = sum(tasks.total for tasks in lists.values())
        self.notes = [f"{path}: {note}" for path, tasks in lists.items() for note in tasks.notes]

    def __iter__(self) -> Iterator[Task]:
        return (task for _, task in heapq.merge(*map(self._ranked, self._lists), key=lambda pair: -pair[0]))

    def _ranked(self, package: str) -> Iterator[tuple[int, Task]]:
        move = from_root(package)
        for rank, task in self._lists[package].ranked():
            mutants = [_unmistakable(entry, package, self._keys) for entry in task.mutants]
            yield (
                rank,
                replace(task, file=move(task.file), test_file=task.test_file and move(task.test_file), mutants=mutants),
            )


def _unmistakable(entry: Entry, package: str, keys: Counter[str]) -> Entry:
    def spelled(key: str) -> str:
        return f"{package}:{key}" if keys[key.partition(".")[0]] > 1 else key

    seen = entry.observed
    entry = replace(entry, observed=seen and replace(seen, test_file=from_root(package)(seen.test_file)))
    return replace(entry, key=spelled(entry.key), inner_keys=entry.inner_keys and list(map(spelled, entry.inner_keys)))


def detail_from_root(detail: Detail, package: str, keys: Counter[str]) -> Detail:
    move = from_root(package)
    return replace(
        detail,
        file=move(detail.file),
        mutant=_unmistakable(detail.mutant, package, keys),
        calls=detail.calls and [replace(each, file=each.file and move(each.file)) for each in detail.calls],
        others=[_unmistakable(entry, package, keys) for entry in detail.others],
        test_file=detail.test_file and move(detail.test_file),
        example_file=detail.example_file and move(detail.example_file),
    )
