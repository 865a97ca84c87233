"""`make bench`: every command as a whole process, beside Node merely loading the same report."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.bench.timing import medians, peak_megabytes, print_table, seconds
from tests.support.command import COMMAND
from tests.support.reports import saved_report
from tests.support.toolchains import corpus_tool, modules_of
from tests.support.workspace import REPORT, Workspace

SAVED = "reports/mutation/mutation.json"
SIZES = {
    "small": ("rxjs/src/internal/scheduler", "--tests", "100"),
    "usual": ("rxjs/src", "--copies", "4", "--tests", "700"),
    "large": ("rxjs/src", "--copies", "40", "--tests", "700"),
    "other": ("@tanstack/query-core/src", "--copies", "8", "--tests", "350"),
}
CHANGED_FILES = 20


def checkout(root, sources, *options):
    """The report's files in a repository, on a branch that changed a line in some of them."""
    project = Workspace(root).write({SAVED: "", "package.json": {}})
    project.execute("node", corpus_tool("make-report.mjs"), modules_of("corpus") / sources, SAVED, *options).expect(0)
    saved = json.loads(project.read(SAVED))
    texts = {name: file["source"] for name, file in (saved["files"] | saved["testFiles"]).items()}
    earlier = {}
    for name in list(saved["files"])[:: max(1, len(saved["files"]) // CHANGED_FILES)]:
        lines = texts[name].split("\n")
        lines[saved["files"][name]["mutants"][-1]["location"]["start"]["line"] - 1] += " // before"
        earlier[name] = "\n".join(lines)
    project.write(texts | earlier).branch().write({name: texts[name] for name in earlier}).commit()
    project.cli("convert", "--output", REPORT).expect(0)
    shard = '{"kind":"run","shard":{"index":1,"total":1,"plan":"0000000000000000"}'
    lines = project.read(REPORT)
    return project.write({"reports/base.jsonl": lines, "reports/shard.jsonl": lines.replace('{"kind":"run"', shard, 1)})


def ratios(project, rounds):
    key = project.cli("query", "-r", 'select(.kind == "survivor").key').out.split()[0]
    commands = {
        "convert": ("convert", "--output", "reports/out.jsonl"),
        "gate --since": ("gate", "--since", "main"),
        "gate --since --baseline": ("gate", "--since", "main", "--baseline", "reports/base.jsonl"),
        "gate": ("gate",),
        "survivors": ("survivors",),
        "survivors --key": ("survivors", "--key", key),
        "query with a select": ("query", 'select(.kind == "timeout")'),
        "merge": ("merge", "reports/shard.jsonl", "--output", "reports/out.jsonl"),
        "validate": ("validate",),
        "init --dry-run": ("init", "--dry-run"),
        "doctor": ("doctor",),
        "accept": ("accept", key, "--reason", "timing"),
    }
    baseline = ("node", corpus_tool("node-baseline.mjs"), SAVED)
    timer = partial(partial, seconds, cwd=project.root, env=project.env)
    found = {}
    for name, words in commands.items():
        codes = (3,) if name == "doctor" else (0, 1)  # This checkout has no Stryker.
        times = medians(rounds, ours=timer((COMMAND, *words), codes=codes), node=timer(baseline))
        found[f"`{name}`"] = f"{times['ours'] / times['node']:.2f}"
    ours, node = (
        peak_megabytes(each, project.root, project.env) for each in ((COMMAND, *commands["convert"]), baseline)
    )
    scale = {
        "mutants": json.loads(project.cli("query", ".total // empty").out),
        "baseline": f"{times['node']:.2f} s, {node:.0f} MB",
    }
    return scale | found | {"`convert`, peak memory": f"{ours / node:.2f}"}


def placed(line, column, tests=()):
    ends = {"start": {"line": line, "column": column}, "end": {"line": line, "column": column + 5}}
    return lambda _: {
        "mutatorName": "LogicalOperator",
        "replacement": "a||b",
        "status": "Survived",
        "location": ends,
        "coveredBy": tests,
    }


def awkward_shapes(share):
    def one_file(source, mutants, tests=0):
        report = saved_report({"a.js": source}, {"a.js": mutants})
        return report | {"testFiles": {"t.js": {"tests": [{"id": str(n), "name": f"t{n}"} for n in range(tests)]}}}

    many, same, covered = (int(count * share) for count in (20_000, 5_000, 2_000))
    ids = list(map(str, range(2_000)))
    return {
        "20,000 mutants in one file": one_file(
            "".join(f"a &&b&&c{n};\n" for n in range(many)), [placed(n + 1, 1) for n in range(many)]
        ),
        "5,000 identical lines": one_file("a &&b&&c;\n" * same, [placed(n + 1, 1) for n in range(same)]),
        "20,000 mutants on one minified line": one_file(
            "'😀';" + "a &&b&&c;" * many, [placed(1, 6 + 9 * n) for n in range(many)]
        ),
        "2,000 mutants, each covered by 2,000 tests": one_file(
            "a &&b;\n" * covered, [placed(n + 1, 1, ids[n:] + ids[:n]) for n in range(covered)], 2_000
        ),
    }


def growth(project):
    """Twice the input should cost at most twice the time and memory."""
    for name in awkward_shapes(0):
        costs = []
        for share in (1, 2):
            project.write({SAVED: json.dumps(awkward_shapes(share)[name])})
            steps = [
                (COMMAND, "convert", "--output", REPORT),
                (COMMAND, "gate", "--baseline", REPORT),
                (COMMAND, "survivors"),
            ]
            timers = {step[1]: partial(seconds, step, project.root, project.env) for step in steps}
            costs.append([*medians(1, **timers).values(), peak_megabytes(steps[0], project.root, project.env)])
        yield (
            name,
            *(f"{one:.2g} s, {two / one:.1f}x" for one, two in list(zip(*costs, strict=True))[:3]),
            f"{costs[0][3]:.0f} MB, {costs[1][3] / costs[0][3]:.1f}x",
        )


def main(sizes):
    with tempfile.TemporaryDirectory() as folder:
        columns = {
            size: ratios(checkout(Path(folder, size), *SIZES[size]), 3 if size == "large" else 7) for size in sizes
        }
        print_table(
            ["Times the baseline", *columns],
            ([row, *(column[row] for column in columns.values())] for row in columns[sizes[0]]),
        )
        header = [
            "Input, and the cost of doubling it",
            "`convert`",
            "`gate --baseline`",
            "`survivors`",
            "`convert` memory",
        ]
        print_table(header, growth(Workspace(Path(folder, "shapes"))))


if __name__ == "__main__":
    main(sys.argv[1:] or list(SIZES))
