"""Saved reports with chosen verdicts, for situations that real runs would be slow to bring about."""

import json
import tempfile

import py_reporter
from tests.support.workspace import REPORT


def _position(source, offset):
    before = source[:offset]
    return {"line": before.count("\n") + 1, "column": len(before.rpartition("\n")[2].encode("utf-16-le")) // 2 + 1}


def mutant(original, replacement, status="Survived", mutator="EqualityOperator", nth=0, **fields):
    """A mutant of the `nth` occurrence of `original`. Test "0" covers it, and kills it if it is Killed."""

    def placed(source):
        start = -1
        for _ in range(nth + 1):
            start = source.index(original, start + 1)
        verdict = {"coveredBy": [] if status == "NoCoverage" else ["0"], "testsCompleted": 1}
        verdict |= {"killedBy": ["0"]} if status == "Killed" else {}
        location = {"start": _position(source, start), "end": _position(source, start + len(original))}
        identity = {"id": "1", "mutatorName": mutator, "replacement": replacement, "location": location}
        return identity | {"status": status} | verdict | fields

    return placed


def saved_report(sources, mutants, tests=None, **config):
    return {
        "schemaVersion": "1.0",
        "framework": {"name": "StrykerJS", "version": "9.6.1"},
        "projectRoot": "/project",
        "config": {"mutate": ["src/**/*.{js,ts}"], "testRunner": "vitest"} | config,
        "files": {
            file: {"language": "javascript", "source": sources[file], "mutants": [m(sources[file]) for m in listed]}
            for file, listed in mutants.items()
        },
        "testFiles": {
            file: {"source": source, "tests": [{"id": str(number), "name": f"test {number}"}]}
            for number, (file, source) in enumerate((tests or {}).items())
        },
    }


def measure(workspace, mutants, output=REPORT, **config):
    """Write the agent.jsonl of a run on the workspace's files as they are now."""
    sources = {file: workspace.read(file) for file in mutants}
    tests = {f"test/{path.name}": path.read_text() for path in sorted(workspace.root.glob("test/*"))}
    with tempfile.NamedTemporaryFile("w") as saved:
        json.dump(saved_report(sources, mutants, tests, **config), saved)
        saved.flush()
        py_reporter.convert(saved.name, output, folder=workspace.root)


def as_the_npm_tool_wrote_it(workspace, file=REPORT):
    additions = ("lines", "killedBy", "testRunner", "projectPath", "bail")
    lines = [line for line in workspace.lines(file=file) if line["kind"] != "testFile"]
    stripped = ({name: value for name, value in line.items() if name not in additions} for line in lines)
    workspace.write({file: "".join(json.dumps(line) + "\n" for line in stripped)})
