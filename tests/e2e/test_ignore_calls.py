import json

from tests.support.events import events_of
from tests.support.shop import make_shop
from tests.support.workspace import PARTIAL, REPORT


def test_run_and_verify_follow_a_change_to_ignore_calls(workspace):
    make_shop(workspace, mutate=["src/log.js"], reporters=[], agentReporter={"ignoreCalls": ["console.*"]})
    workspace.write({"src/log.js": "export function note() {\n  console.log('hi');\n}\n"}).cli("run").expect(0)
    assert len(workspace.lines("ignored")) == 2
    workspace.configure(agentReporter={}).cli("gate").expect(3)
    workspace.cli("run", "--stale").expect(1)
    block = workspace.key("{}")
    out = workspace.configure(agentReporter={"ignoreCalls": ["console.log"]}).cli("verify", block).expect(3).out
    # The block's key also stands for the string in it.
    assert [row.split(" ", 1)[1] for row in out.splitlines()] == [
        "src/log.js:1 silenced: agentReporter.ignoreCalls has console.log",
        "src/log.js:2 silenced: agentReporter.ignoreCalls has console.log",
    ]


def test_the_live_reporter_ignores_them_in_both_files(workspace):
    events = json.dumps(events_of(workspace.root)).replace("if (a > 2) return 2;", "lg (a > 2);")
    events = json.loads(events.replace('"partial": true', '"ignoreCalls": ["lg"]'))
    workspace.cli("reporter", stdin="".join(f"{json.dumps(event)}\n" for event in events).encode()).expect(0)
    assert [len(workspace.lines("ignored", file=file)) for file in (PARTIAL, REPORT)] == [1, 2]
