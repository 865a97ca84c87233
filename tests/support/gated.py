"""The small project of the gate's tests: one tested line on main, and a branch that adds another."""

from tests.support.reports import measure, mutant

FILE = "src/a.js"
TEST_FILE = "test/a.test.js"
OLD_LINE = "  if (a > 1) return 1;\n"
NEW_LINE = "  if (a > 2) return 2;\n"
TESTS = (
    "import { f } from '../src/a.js';\n\ntest('one', () => {\n  expect(f(1)).toBe(0);\n  expect(f(2)).toBe(1);\n});\n"
)


def source(*lines):
    return "export function f(a) {\n" + "".join(lines) + "  return 0;\n}\n"


def old(status="Killed", **fields):
    return mutant("a > 1", "a >= 1", status, **fields)


def new(status="Survived", **fields):
    return mutant("a > 2", "a >= 2", status, **fields)


def on_main(workspace, status="Killed", file=FILE):
    """Also leaves that state's report as the baseline, `reports/base.jsonl`."""
    workspace.write({file: source(OLD_LINE), TEST_FILE: TESTS, "README.md": "a\n"}).branch()
    measure(workspace, {file: [old(status)]}, "reports/base.jsonl")
    measure(workspace, {file: [old(status)]})
    return workspace


def with_new_line(workspace, status="Survived", file=FILE, **fields):
    workspace.write({file: source(OLD_LINE, NEW_LINE)})
    measure(workspace, {file: [old(), new(status, **fields)]})
    return workspace


SINCE = ("gate", "--since", "main")
BASELINE = ("--baseline", "reports/base.jsonl")
