import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from py_reporter.model import Location, Position
from py_reporter.source.text import Source
from tests.support.command import SAMPLES, cli

VECTORS = [json.loads(line) for line in (SAMPLES / "key-vectors.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("vector", VECTORS, ids=[vector["note"] for vector in VECTORS])
def test_key_and_hash_equal_the_vector(vector, tmp_path):
    start, end = (dict(zip(("line", "column"), vector[side], strict=True)) for side in ("start", "end"))
    mutant = {"mutatorName": "M", "replacement": vector["replacement"], "status": "Survived"}
    file = {"source": vector["source"], "mutants": [mutant | {"location": {"start": start, "end": end}}]}
    report = json.dumps({"files": {vector["file"]: file}}).encode()
    [line] = cli("convert", "-", stdin=report, cwd=tmp_path).expect(0).kind("survivor")
    assert (line["key"], line["sourceHash"]) == (vector["key"], vector["sourceHash"])


def key_at(lines, first, last, indent=0, line_end="\n"):
    source = Source("a.js", line_end.join(" " * indent + line for line in lines))
    return source.key(Location(Position(first, indent + 1), Position(last, indent + 2)), "M", "x")


other_lines = st.lists(st.text("ab {};é😀", max_size=6), max_size=6)


@given(other_lines, other_lines, st.integers(0, 8), st.sampled_from(["\n", "\r\n"]))
def test_a_key_survives_edits_elsewhere(above, below, indent, line_end):
    own = ["if (x) {", "y }"]
    assert key_at([*above, *own, *below], len(above) + 1, len(above) + 2, indent, line_end) == key_at(own, 1, 2)


@given(st.lists(st.sampled_from("ab"), min_size=4, max_size=14), st.integers(0, 2), st.randoms())
def test_a_key_is_the_same_whichever_other_mutants_are_selected(lines, extra, random):
    starts = list(range(1, len(lines) - extra + 1))
    random.shuffle(starts)
    shared = Source("a.js", "\n".join(lines))
    together = [shared.key(Location(Position(n, 1), Position(n + extra, 2)), "M", "x") for n in starts]
    assert together == [key_at(lines, n, n + extra) for n in starts]
    assert len(set(together)) == len(starts)
