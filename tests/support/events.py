"""A small saved report, and the same run as the events of the shim."""

from tests.support.gated import FILE, new, old
from tests.support.reports import mutant, saved_report

SOURCE = "function f(a) {\n  if (a > 1) return 1;\n  if (a > 2) return 2;\n}\n"
SAVED = saved_report({FILE: SOURCE}, {FILE: [old(), new(), mutant("a > 2", "true", "NoCoverage")]}, {"t.js": "x"})


def events_of(root):
    tested = SAVED["files"][FILE]["mutants"][1] | {"fileName": f"{root}/{FILE}"}
    planned = tested | {"location": {end: {n: v - 1 for n, v in at.items()} for end, at in tested["location"].items()}}
    return [
        {"type": "start", "options": {"agentReporter": {"partial": True}, "tempDirName": "t"}, "argv": []},
        {"type": "source", "fileName": f"{root}/{FILE}", "source": SOURCE},
        {"type": "dryRun", "tests": [{"id": "0", "name": "t"}]},
        {"type": "plan", "mutants": [{name: planned[name] for name in ("id", "fileName", "location", "mutatorName")}]},
        {"type": "tested", "mutant": tested},
        {"type": "file", "name": FILE, "file": SAVED["files"][FILE]},
        {"type": "report", "report": SAVED | {"files": {}}},
    ]
