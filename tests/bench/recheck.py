"""`make bench-verify`: `verify` beside Stryker, for speed and for truth, and what the live reporter costs."""

import json
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from tests.bench.libraries import ramda, zod
from tests.bench.timing import medians, print_table, seconds
from tests.support.command import COMMAND
from tests.support.workspace import PARTIAL, REPORT, Workspace

SAVED = "reports/mutation/mutation.json"
NEWEST = "stryker10"
KILLING_TEST = "test('equal bounds', () => expect(R.clamp(5, 5, 9)).toEqual(5));\n"
CLOCK = """
const onMutantTested = ({ status }) => status === 'Killed' || console.log(`clock ${Date.now()}`);
export const strykerPlugins = [{ kind: 'Reporter', name: 'clock', factory: () => ({ onMutantTested }) }];
"""


def time_one(project):
    """The mutant is `min > max` to `min >= max` in clamp, and one test file was edited to kill it."""
    project.cli("run", "--file", "src/clamp.js").expect(1)
    report, lines = project.read(REPORT), project.lines("survivor", "noCoverage")
    [line] = [line for line in lines if line["replacement"] == "min >= max"]
    start, end = line["location"].values()
    span = f"src/clamp.js:{start['line']}:{start['column'] - 1}-{end['line']}:{end['column'] - 1}"
    keys = [line["key"], *(key for key in project.lines("scope")[0]["keys"] if key != line["key"])][:10]
    # Ten open mutants: the killed ones are put back as survivors of the same tests.
    saved = json.loads(project.read(SAVED))
    for mutant in saved["files"]["src/clamp.js"]["mutants"]:
        mutant |= {"status": "Survived", "testsCompleted": 9} if mutant["status"] == "Killed" else {}
    all_open = project.cli("convert", "-", stdin=json.dumps(saved).encode()).expect(0).out
    tests = project.read("test/clamp.test.js")

    def verify(content, added, *arguments):
        project.write({REPORT: content, "test/clamp.test.js": tests + added})
        return seconds((COMMAND, "verify", *arguments), project.root, project.env)

    stryker = ("npx", "stryker", "run", "--force", "--mutate", span, "--reporters", "clear-text")
    times = medians(
        3,
        alive=partial(verify, report, "test('idle', () => {});\n", line["key"]),
        ten=partial(verify, all_open, KILLING_TEST, *keys),
        one=partial(verify, report, KILLING_TEST, line["key"]),
        stryker=partial(seconds, stryker, project.root, project.env),
    )
    ratios = times["stryker"] / times["one"], times["stryker"] / times["alive"], times["ten"] / times["one"]
    return f"{times['stryker']:.1f} s", f"{times['one']:.2f} s", *(f"{ratio:.1f}" for ratio in ratios)


def speed(folder):
    shapes = [
        ("vitest", 10, False),
        ("vitest", 40, True),
        ("vitest", 150, True),
        ("jest", 10, False),
        ("jest", 40, True),
    ]
    rows = (
        (
            f"{runner}, {count}{', barrel' * barrel}",
            *time_one(ramda(Workspace(folder / f"{runner}{count}"), NEWEST, runner, count, barrel)),
        )
        for runner, count, barrel in shapes
    )
    print_table(["Runner, test files", "Stryker", "`verify`", "Times faster", "If it survives", "Ten keys / one"], rows)


def compare(project):
    """`verify` starts from a report that tells it nothing: no coverage, no tests, and every mutant open."""
    project.execute(*project.stryker).expect(0)
    saved = json.loads(project.read(SAVED)) | {"testFiles": {}}
    mutants = [mutant for file in saved["files"].values() for mutant in file["mutants"]]
    for mutant in mutants:
        mutant |= {"status": "NoCoverage", "coveredBy": [], "killedBy": []}
    blank = project.cli("convert", "-", stdin=json.dumps(saved).encode()).expect(0).out
    theirs = {
        line["key"]: line["kind"]
        for line in project.lines("survivor", "unverified", "timeout", "noCoverage", "invalid")
    }
    outcomes = project.write({REPORT: blank}).cli("verify", "--json").lines
    names = {"survivor": "survived", "invalid": "unmeasured"}
    pairs = Counter((names.get(kind := theirs.get(o["key"], "killed"), kind), o["verdict"]) for o in outcomes)
    differences = "; ".join(f"{count} {one} / {other}" for (one, other), count in pairs.items() if one != other)
    static, uncovered = sum(bool(m.get("static")) for m in mutants), pairs["noCoverage", "noCoverage"]
    same = sum(count for (one, other), count in pairs.items() if one == other)
    return len(outcomes), static, uncovered, same, sum("throughStryker" in o for o in outcomes), differences or "none"


def truth(folder):
    zod_files = ["src/ZodError.ts", "src/helpers/parseUtil.ts", "src/helpers/util.ts"]
    projects = {
        "Zod, Vitest": lambda root: zod(root, NEWEST, ("error", "parseUtil", "set"), zod_files),
        "Ramda, Jest": lambda root: ramda(root, NEWEST, "jest", 25, False),
    }
    rows = ((name, *compare(make(Workspace(folder / name[:3])))) for name, make in projects.items())
    print_table(
        ["Code", "Mutants", "Static", "Uncovered", "Same verdict", "Asked Stryker", "Differences (Stryker / ours)"],
        rows,
    )


def overhead(folder):
    project = ramda(Workspace(folder / "overhead"), NEWEST, "vitest", 25, False)
    timers = {
        name: partial(seconds, (*project.stryker, "--reporters", name), project.root, project.env)
        for name in ("dots", "dots,agent")
    }
    plain, ours = medians(5, **timers).values()
    delays = line_delays(project)
    row = f"{plain:.1f} s", f"{ours / plain:.3f}", f"{statistics.median(delays):.0f} ms", f"{max(delays):.0f} ms"
    print_table(["Stryker alone", "With the reporter, times that", "Median delay of a line", "Longest"], [row])


def line_delays(project):
    """From Stryker's event to the line in the partial file, in milliseconds."""
    project.write({"clock.mjs": CLOCK, PARTIAL: ""})
    run = project.start(
        *project.stryker, "--appendPlugins", "./clock.mjs,./stryker-agent-reporter.mjs", "--reporters", "clock,agent"
    )
    arrivals = []
    with (project.root / PARTIAL).open("rb") as stream:
        while run.poll() is None:
            arrivals += [time.time() * 1000 for line in stream if b'"mutatorName"' in line]
            time.sleep(0.002)
    events = re.findall(r"^clock (\d+)", run.stdout.read().decode(), re.MULTILINE)
    return [arrival - int(event) for arrival, event in zip(arrivals, events, strict=True)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (speed, truth, overhead):
            if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                part(Path(scratch))
