"""What users stored with version 0.1.0 keeps opening."""

from tests.support.released import ACCEPTED, BOUNDARY, RELEASED, released_project
from tests.support.workspace import REPORT


def test_the_report_and_the_accepted_file_open_whole(workspace):
    project = released_project(workspace)
    project.cli("validate").expect(0)
    project.cli("validate", "stryker-accepted.jsonl").expect(0)
    done = project.cli("gate").expect(1)
    assert [line["key"] for line in done.kind("survivor", "noCoverage")] == [BOUNDARY, "d0127b1fce10", "c2abd01918c0"]
    assert (done.lines[-1]["killed"], done.lines[-1]["judgedScore"]) == (5, 62.5)
    tasks = project.cli("survivors").expect(0).out
    assert (BOUNDARY in tasks, ACCEPTED in tasks) == (True, False)


def test_the_report_serves_as_a_baseline(workspace):
    project = released_project(workspace)
    project.cli("gate", "--baseline", RELEASED / "agent.jsonl").expect(0)
    project.cli("gate", "--since", "main", "--baseline", RELEASED / "agent.jsonl").expect(0)


def test_its_fingerprints_still_tell_a_changed_test(workspace):
    project = released_project(workspace)
    project.replace("test/shipping.test.js", "toBe(499)", "toBeDefined()")
    assert "test/shipping.test.js" in project.cli("gate").expect(3).err


def test_the_shards_merge(workspace):
    project = released_project(workspace)
    project.cli("merge", RELEASED / "shard-2.jsonl", RELEASED / "shard-1.jsonl", "--output", REPORT).expect(0)
    stored = project.lines("survivor", "noCoverage", "summary", file=RELEASED / "agent.jsonl")
    assert project.lines("survivor", "noCoverage", "summary") == stored
    project.cli("gate").expect(1)


def test_accepting_another_mutant_keeps_the_stored_entry(workspace):
    project = released_project(workspace)
    stored = project.read("stryker-accepted.jsonl")
    project.cli("accept", BOUNDARY, "--reason", "rounding").expect(0)
    assert project.read("stryker-accepted.jsonl").endswith(stored)
