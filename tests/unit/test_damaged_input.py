"""Whatever is wrong with a file, it gives a sound result or a clear error."""

import io
import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import py_reporter
from py_reporter.engine.live import report_live
from py_reporter.errors import ReporterError
from py_reporter.formats import tasks
from py_reporter.formats.gate import github, gitlab, jsonl, markdown, sarif, text
from py_reporter.report.validation import faults
from tests.support.events import SAVED, SOURCE, events_of
from tests.support.gated import FILE
from tests.support.workspace import PARTIAL, REPORT

JUNK = st.sampled_from(
    [None, True, -1, 0, 7, 2**70, 1.5, "", "x", "\0", "../x", "a" * 300, [], [1], [[]], {}, {"a": 1}]
)


def places(value):
    for name in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, name
        yield from places(value[name])


def damaged(values, data):
    """JSON Lines with one value swapped or removed, or with some bytes cut."""
    values = json.loads(json.dumps(values))
    holder, name = data.draw(st.sampled_from(list(places(values))))
    way = data.draw(st.sampled_from(["swap", "swap", "swap", "remove", "cut"]))
    if way == "swap":
        holder[name] = data.draw(JUNK)
    elif way == "remove":
        del holder[name]
    content = "".join(json.dumps(value) + "\n" for value in values).encode()
    at = data.draw(st.integers(0, len(content)))
    return content[:at] + content[at + 5 :] if way == "cut" else content


def refusals_and_results(check):
    """Run a check on many damaged inputs. It would prove nothing if they were all refused, or none."""
    counts = Counter()

    @given(st.data())
    def attempt(data):
        try:
            check(data)
            counts["result"] += 1
        except ReporterError as error:
            assert error.exit_code in (2, 3) and str(error).count(". ") >= 1, "an error names a cause and a cure"
            counts["refusal"] += 1

    attempt()
    assert min(counts["result"], counts["refusal"]) >= 15, counts


def test_a_damaged_report_gives_a_clear_error_or_valid_lines(tmp_path):
    def check(data):
        (tmp_path / "r.json").write_bytes(damaged([SAVED], data))
        assert faults(py_reporter.convert("r.json", folder=tmp_path), "lines") == []

    refusals_and_results(check)


@pytest.fixture
def write_damaged_lines(tmp_path):
    for name, content in {FILE: SOURCE, "t.js": "x", "r.json": json.dumps(SAVED)}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    lines = list(map(json.loads, py_reporter.convert("r.json", REPORT, folder=tmp_path).splitlines()))
    return lambda data: (tmp_path / REPORT).write_bytes(damaged(lines, data))


def test_a_damaged_line_gives_a_clear_error_or_a_verdict(tmp_path, write_damaged_lines):
    def check(data):
        write_damaged_lines(data)
        baseline = data.draw(st.sampled_from([None, "r.json", REPORT]))
        verdict = py_reporter.gate(baseline=baseline, folder=tmp_path)
        assert baseline or verdict.exit_code != 0, "one damaged value cannot hide both gaps"
        assert all(isinstance(each.render(verdict), str) for each in (github, gitlab, jsonl, markdown, sarif, text))

    refusals_and_results(check)


def test_a_damaged_line_gives_a_clear_error_or_tasks(tmp_path, write_damaged_lines):
    def check(data):
        write_damaged_lines(data)
        found = py_reporter.survivors(folder=tmp_path)
        assert found.total >= 1 and tasks.render(found, "text", None)
        key = next(iter(found)).mutants[0].key
        assert tasks.render_detail(py_reporter.mutant_detail(key, folder=tmp_path), "text")

    refusals_and_results(check)


def test_a_damaged_event_gives_a_clear_error_and_the_partial_file_an_end(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(data):
        try:
            report_live(io.BytesIO(damaged(events_of(tmp_path), data)))
        finally:
            if (tmp_path / PARTIAL).exists():
                assert json.loads((tmp_path / PARTIAL).read_bytes().splitlines()[-1])["kind"] in ("summary", "aborted")

    refusals_and_results(check)
