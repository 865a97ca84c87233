"""A seeded random walk through edits and commands. After each step, the gate is held against a fresh whole run.

python -m tests.support.walk RUNNER SEED STEPS
"""

import random
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support import cart
from tests.support.cart import FIXTURE, FORMAT, FORMAT_TESTS, HELPER, PRICE, PRICE_TESTS, RATE, SET_UP, SNAPSHOT
from tests.support.workspace import Workspace

GAPS = ("survivor", "noCoverage")
# Each is made if its old text is there, and otherwise taken back. None makes a test fail.
SWAPS = [
    (HELPER, "expect(actual).toBe(expected);", "return [actual, expected];"),
    (FIXTURE, "[[3, 6]]", "[[0, 0]]"),
    (SET_UP, "AMOUNT = 4", "AMOUNT = 0"),
    (RATE, "return 2", "return 1"),
    (PRICE, "return a + b;", "return a > 9 ? b + a : a + b;"),
    (PRICE, "return amount * 2;", "return amount + amount;"),
    (PRICE, "export function fee(", "// The fee.\n\nexport function fee ("),
    (PRICE, "from './rate.js';\n\n", "from './rate.js';\nexport const unused = () => 1 + 1;\n"),
    (FORMAT, "  return amount / 2;", "    return (amount/2)"),
    (PRICE_TESTS, "test('adds'", "test.skip('adds'"),
    (PRICE_TESTS, "  same(total", "  if (AMOUNT) return;\n  /* Early. */ same (total"),
    (PRICE_TESTS, "  }\n});\n", "  };\n});\ntest('adds more', () => expect(total(10, 1)).toBe(11));\n"),
    ("README.md", "A cart", "The cart"),
    (
        "stryker.config.json",
        '"reporters": []',
        '"reporters": [ ], "mutator": {"excludedMutations": ["BlockStatement"]}',
    ),
    ("stryker.config.json", '"src/*.js",', '"src/p*.js", "src/extra.js" ,'),
    ("package-lock.json", "{}", "{ }"),
]
OPTIONAL_FILES = {
    "src/extra.js": "export const less = (a) => a - 1;\n",
    "test/strong.test.js": """\
import * as cart from '../src/index.js';
import { rate } from '../src/rate.js';
test('all', () => expect([cart.total(1, 2), cart.half(6), cart.twice(5), cart.fee(7)]).toEqual([3, 3, 10, 7 * rate()]));
""",
    "test/weak.test.js": "import { half } from '../src/format.js';\ntest('calls', () => void half(1));\n",
}


class Walk:
    """A project, and a second folder for the fresh runs of it."""

    def __init__(self, folder, runner, seed):
        self.random, self.runner = random.Random(seed), runner
        self.project = cart.make_cart(Workspace(folder / "walked"), runner).branch()
        self.fresh_folder = folder / "fresh"
        self.fresh_results = {}
        self.counts = Counter()
        self.project.cli("run").expect(0)

    def exists(self, file):
        return (self.project.root / file).exists()

    def swap(self):
        file, old, new = self.random.choice(SWAPS)
        file = file if self.exists(file) else file.replace(".test", "-moved.test")
        self.project.replace(file, *((new, old) if new in self.project.read(file) else (old, new)))
        return f"{file}: {new}"

    def add_or_delete(self):
        file = self.random.choice(sorted(OPTIONAL_FILES))
        (self.project.root / file).unlink() if self.exists(file) else self.project.write({file: OPTIONAL_FILES[file]})
        return file

    def rename(self):
        names = sorted([PRICE_TESTS, PRICE_TESTS.replace(".test", "-moved.test")], key=self.exists, reverse=True)
        (self.project.root / names[0]).rename(self.project.root / names[1])

    def change_snapshot(self):
        is_strong = "half(8)" in self.project.read(FORMAT_TESTS)
        self.project.replace(FORMAT_TESTS, *("half(8)", "half(0)")[:: 1 if is_strong else -1])
        self.project.replace(SNAPSHOT, *("`4`", "`0`")[:: 1 if is_strong else -1])

    def leave_out_or_take_in(self):
        [config] = cart.runner_config(self.runner)
        left_out = [] if FORMAT_TESTS in self.project.read(config) else [FORMAT_TESTS]
        self.project.write(cart.runner_config(self.runner, left_out))

    def back_to_main(self):
        """Otherwise the gate would nearly always fail, and a false pass could not show."""
        self.project.git("checkout", "-q", "main", "--", ".")
        self.project.git("clean", "-qfd")

    def command(self):
        keys = [line["key"] for line in self.project.lines(*GAPS)]
        choices = [["run"], ["run", "--file", PRICE], ["run", "--since", "main"], ["run", "--stale"], ["verify"]]
        if keys:
            key = self.random.choice(keys)
            choices += [["verify", key], ["verify", key], ["accept", key, "--reason", "known"]]
        arguments = self.random.choice(choices)
        assert "Traceback" not in self.project.cli(*arguments).err
        return shlex.join(arguments)

    def fresh(self):
        """The verdicts of a whole run in another checkout, and the lines of its mutants."""
        state = repr(sorted(self.project.snapshot().items()))
        if state not in self.fresh_results:
            shutil.rmtree(self.fresh_folder, ignore_errors=True)
            skipped = shutil.ignore_patterns("reports")
            shutil.copytree(self.project.root, self.fresh_folder, symlinks=True, ignore=skipped)
            fresh = Workspace(self.fresh_folder)
            codes = {(): fresh.cli("run").code, ("--since", "main"): fresh.cli("gate", "--since", "main").code}
            assert set(codes.values()) <= {0, 1}
            self.fresh_results[state] = codes, fresh.lines(*GAPS, "timeout", "ignored", "summary")
        return self.fresh_results[state]

    def check(self):
        codes, lines = self.fresh()
        options = self.random.choice([(), (), ("--since", "main")])
        gate = self.project.cli("gate", *options)
        self.counts[f"gate {gate.code}"] += 1
        if gate.code != 3:
            gate.expect(codes[options])
            return
        cures = {line["cure"] for line in gate.kind("stale", "unmeasured")}
        for cure in sorted(cures):
            self.project.execute(*shlex.split(cure))
        self.project.cli("gate", *options).expect(codes[options])
        if "stryker-agent-reporter run --stale" in cures:
            assert self.project.lines(*GAPS, "timeout", "ignored", "summary") == lines

    def step(self):
        kinds = [self.swap, self.add_or_delete, self.rename, self.change_snapshot, self.leave_out_or_take_in]
        weights = [12, 3, 1, 1, 1]
        edits = self.random.choices([*kinds, self.back_to_main], [*weights, 4], k=self.random.choice([0, 1, 1, 1, 2]))
        for action in [*edits, *[self.command] * (not edits or self.random.random() < 0.25)]:
            print(action.__name__, action() or "", flush=True)
        self.check()


def walk(folder, runner, seed, steps):
    """Returns how often the gate gave each exit code, before any cure."""
    walker = Walk(folder, runner, seed)
    for number in range(steps):
        print("step", number, dict(walker.counts), flush=True)
        walker.step()
    return walker.counts


if __name__ == "__main__":
    scratch = Path(tempfile.mkdtemp(prefix="walk-"))  # It stays if the walk fails.
    print(scratch)
    print(walk(scratch, sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
    shutil.rmtree(scratch)
