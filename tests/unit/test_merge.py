import random

from hypothesis import given
from hypothesis import strategies as st

import py_reporter
from py_reporter.report.lines import Shard, encode
from py_reporter.report.merge import NamedReport, merged
from py_reporter.report.report import parse_report
from py_reporter.report.update import Update, assembled
from tests.support.command import SAMPLES


@given(st.integers(1, 5), st.integers(0, 1000))
def test_merging_any_shards_in_any_order_equals_the_full_run(total, seed):
    content = py_reporter.convert(SAMPLES / "awkward/mutation.json")
    chance = random.Random(seed)
    full = parse_report(content, "full")
    owners = {key: chance.randrange(total) for scope in full.scopes.values() for key in scope.keys}
    shards = []
    for index in range(total):
        report = parse_report(content, "shard")
        files = Update.of(report).files
        for file in files.values():
            file.results = [r if owners[r.id.key] == index else r.untested() for r in file.results]
        report.run.shard = Shard(index + 1, total, "0" * 16)
        shards.append(
            NamedReport(
                "shard", parse_report(encode(assembled(report.run, Update(files, report.test_files)).lines()), "shard")
            )
        )
    chance.shuffle(shards)
    full.tests_without_kills = []
    assert encode(merged(shards).lines()) == encode(full.lines())
