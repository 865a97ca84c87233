"""A small project whose tests lean on a helper, a fixture, a snapshot, a set-up file and each other's sources."""

from tests.support.workspace import Workspace

PRICE, FORMAT, RATE = "src/price.js", "src/format.js", "src/rate.js"
PRICE_TESTS, FORMAT_TESTS = "test/price.test.js", "test/format.test.js"
HELPER, FIXTURE, SET_UP = "test/helper.js", "test/cases.json", "test/set-up.js"
SNAPSHOT = "test/__snapshots__/format.test.js.snap"
SNAPSHOT_HEADERS = {
    "vitest": "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n",
    "jest": "// Jest Snapshot v1, https://goo.gl/fbAQLP\n",
}
FILES = {
    "README.md": "A cart.\n",
    "src/index.js": "export * from './price.js';\nexport * from './format.js';\n",
    RATE: "export function rate() {\n  return 2;\n}\n",
    PRICE: """\
import { rate } from './rate.js';

export function total(a, b) {
  return a + b;
}

export function fee(amount) {
  return amount * rate();
}

export function twice(amount) {
  return amount * 2;
}
""",
    FORMAT: "export function half(amount) {\n  return amount / 2;\n}\n",
    HELPER: "export function same(actual, expected) {\n  expect(actual).toBe(expected);\n}\n",
    FIXTURE: "[[3, 6]]\n",
    SET_UP: "globalThis.AMOUNT = 4;\n",
    PRICE_TESTS: """\
import { readFileSync } from 'node:fs';
import { fee, total, twice } from '../src/index.js';
import { rate } from '../src/rate.js';
import { same } from './helper.js';

test('adds', () => {
  same(total(2, 3), 5);
});

test('charges', () => {
  expect(fee(AMOUNT)).toBe(AMOUNT * rate());
});

test('doubles', () => {
  for (const [given, expected] of JSON.parse(readFileSync('test/cases.json', 'utf8'))) {
    expect(twice(given)).toBe(expected);
  }
});
""",
    FORMAT_TESTS: """\
import { half } from '../src/index.js';

test('halves', () => {
  expect(half(8)).toMatchSnapshot();
});
""",
}


def runner_config(runner, left_out=()):
    if runner == "jest":
        return {"jest.config.json": {"setupFiles": [f"./{SET_UP}"], "testPathIgnorePatterns": list(left_out)}}
    options = f"globals: true, setupFiles: ['{SET_UP}'], exclude: {['node_modules', *left_out]}"
    return {"vitest.config.mjs": f"export default {{ test: {{ {options} }} }};\n"}


def make_cart(workspace: Workspace, runner="vitest", **options):
    """The tests kill each of its mutants."""
    config = {"testRunner": runner, "mutate": ["src/*.js", f"!{RATE}"], "reporters": [], "concurrency": 1}
    snapshot = SNAPSHOT_HEADERS[runner] + "\nexports[`halves 1`] = `4`;\n"
    workspace.write(FILES | runner_config(runner) | {SNAPSHOT: snapshot, "stryker.config.json": config | options})
    if runner == "jest":
        workspace.write({"babel.config.json": {"plugins": ["@babel/plugin-transform-modules-commonjs"]}})
    package = {"name": "cart"} | ({"type": "module"} if runner == "vitest" else {})
    return workspace.write({"package.json": package, "package-lock.json": "{}\n"}).use("stryker9")
