from tests.support.gated import BASELINE, FILE, SINCE
from tests.support.reports import measure, mutant

SOURCE = """\
export function f(a) {
  if (a > 1) { console.log('big', a + 1); }
  if (a > 2) { this.logger?.warn('huge'); go(); }
  job.catch((e) => console.error(e));
  myconsole.log('kept');
}
"""
IGNORED = ["{ console.log('big', a + 1); }", "console.log('big', a + 1);", "'big'", "a + 1", "'huge'"]
IGNORED += ["(e) => console.error(e)"]
KEPT = ["a > 1", "{ this.logger?.warn('huge'); go(); }", "'kept'"]
MUTANTS = {FILE: [mutant(code, "x") for code in (*IGNORED, *KEPT)]}


def ignoring(*patterns):
    return {"stryker.config.json": {"agentReporter": {"ignoreCalls": patterns}}}


def test_convert_ignores_the_calls_and_the_gate_shows_that_as_silencing(workspace):
    workspace.write({FILE: SOURCE, "test/a.test.js": "x", "stryker.config.json": {}}).branch()
    measure(workspace, MUTANTS, "reports/base.jsonl")
    measure(workspace.write(ignoring("console.*", "logger.*")), MUTANTS)
    assert [line["original"] for line in workspace.lines("ignored")] == IGNORED
    assert workspace.lines("ignored")[4]["reason"] == "agentReporter.ignoreCalls has logger.*"
    out = workspace.cli(*SINCE, *BASELINE, "--format", "text").expect(0).out
    assert out.startswith(
        "Silenced, not fixed (7)\n"
        "  stryker.config.json (the change adds to `agentReporter.ignoreCalls`: console.*, logger.*)\n"
    )
    assert out.endswith("PASS: no mutable code changed; the change adds to `agentReporter.ignoreCalls`.\n")


def test_a_pattern_that_is_no_name_is_refused(workspace):
    done = workspace.write(ignoring("console.log()")).cli("convert", "-", stdin=b'{"files": {}}').expect(2)
    assert "ignoreCalls must be a list of names" in done.err
