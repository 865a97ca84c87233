"""Joining the shards of a run."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from py_reporter.errors import NotMeasuredError
from py_reporter.report.packages import joined, parts
from py_reporter.report.report import Report
from py_reporter.report.update import Update, with_shard
from py_reporter.system.resources import COMMAND


class NamedReport(NamedTuple):
    """A report, with the name that messages call it by."""

    name: str
    report: Report


def merged(shards: Sequence[NamedReport]) -> Report:
    """The report of one full run, from all of its named shards."""
    if not any(report.run.workspace for _, report in shards):
        return _merged_project(shards)
    by_package = defaultdict(list)
    for name, report in shards:
        for path, part in parts(report).items():
            by_package[path].append(NamedReport(f"{path} in {name}", part))
    return joined({path: _merged_project(each) for path, each in by_package.items()}, shards[0].report.run.project_path)


def _merged_project(shards: Sequence[NamedReport]) -> Report:
    again = f"Run every shard on one commit, with the same options: `{COMMAND} run --shard I/N`."
    by_index: dict[int, Report] = {}
    expected = shards[0].report.run.shard
    test_hashes: dict[str, str] = {}
    for name, report in shards:
        shard = report.run.shard
        if shard is None or expected is None:
            raise NotMeasuredError(f"{name} is not a shard. {again}")
        same_tests = all(test_hashes.setdefault(t.file, t.source_hash) == t.source_hash for t in report.test_files)
        if (shard.total, shard.plan) != (expected.total, expected.plan) or not same_tests:
            raise NotMeasuredError(f"{name} and {shards[0].name} are shards of different runs. {again}")
        if by_index.setdefault(shard.index, report) is not report:
            raise NotMeasuredError(f"shard {shard.index}/{shard.total} is given twice. Pass each shard once.")
    total = expected.total if expected else 0
    if missing := next((index for index in range(1, total + 1) if index not in by_index), None):
        raise NotMeasuredError(
            f"shard {missing}/{total} is missing. Pass it, or `{COMMAND} run --shard {missing}/{total}`."
        )
    whole = Report(replace(by_index[1].run, shard=None))
    for _, report in sorted(by_index.items()):
        whole = with_shard(whole, Update.of(report))
    return whole
