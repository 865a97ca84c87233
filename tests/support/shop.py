"""A small project for real Stryker runs, in the manner of each test runner."""

SOURCE = """\
const LIMIT = 2 * 50;

export function isLarge(total) {
  return total > LIMIT;
}

export function label(name) {
  return name ?? 'guest';
}
"""
TESTS = """\
import { isLarge, label } from '../src/shop.js';

describe('shop', () => {
  it('tells large from small', () => {
    assert.equal(isLarge(500), true);
    assert.equal(isLarge(0), false);
  });

  it('uses the name', () => {
    assert.equal(label('Ada'), 'Ada');
  });
});
"""
BOUNDARY_TEST = "\nit('is not large at the limit', () => {\n  assert.equal(isLarge(100), false);\n});\n"
TEST_FILE = "test/shop.test.js"
BOUNDARY = "total >= LIMIT"
_IMPORTS = {
    "vitest": "import { describe, it } from 'vitest';\n",
    "command": "import { describe, it } from 'node:test';\n",
}


def make_shop(workspace, toolchain="stryker9", runner="vitest", **options):
    package = {"name": "shop", "private": True, "type": "module"}
    config = {"testRunner": runner, "reporters": ["json"], "concurrency": 1, "timeoutMS": 3000}
    tests = "import assert from 'node:assert';\n" + _IMPORTS.get(runner, "") + TESTS
    workspace.write({"src/shop.js": SOURCE, TEST_FILE: tests})
    if runner == "command":
        config["commandRunner"] = {"command": f"node {TEST_FILE}"}
    if runner == "jest":
        del package["type"]
        workspace.write({"babel.config.json": {"plugins": ["@babel/plugin-transform-modules-commonjs"]}})
    return workspace.use(toolchain).write({"package.json": package, "stryker.config.json": config | options})
