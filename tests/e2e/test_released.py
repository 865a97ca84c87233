"""The plugin and the report of version 0.1.0, under real Stryker."""

from tests.support.released import BOUNDARY, RELEASED, released_project


def test_the_generated_plugin_still_writes_the_report(workspace):
    project = released_project(workspace).use("stryker9")
    project.execute(*project.stryker).expect(0)
    stored = project.lines("survivor", "noCoverage", "summary", file=RELEASED / "agent.jsonl")
    assert project.lines("survivor", "noCoverage", "summary") == stored
    project.cli("doctor").expect(0)


def test_verify_updates_the_stored_report(workspace):
    project = released_project(workspace).use("stryker9")
    project.append("test/shipping.test.js", "\ntest('the limit', () => expect(shipping(5000)).toBe(0));\n")
    assert "killed by test/shipping.test.js > the limit" in project.cli("verify", BOUNDARY).expect(0).out
    assert project.cli("gate").expect(1).lines[-1]["killed"] == 6
