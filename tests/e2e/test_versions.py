"""The whole loop on each pair of Stryker and test runner."""

import pytest

from tests.e2e import test_verdicts
from tests.support.shop import BOUNDARY, BOUNDARY_TEST, TEST_FILE, make_shop
from tests.support.toolchains import FIRST_RELEASES

USUAL = [
    ("stryker9", "command"),
    ("stryker10", "vitest"),
    ("stryker10", "jest"),
]
ALL = [
    *(
        (toolchain, runner)
        for toolchain in ("stryker8", "stryker9", "stryker10")
        for runner in ("vitest", "jest", "mocha", "command")
    ),
    ("stryker9-vitest4", "vitest"),
]


@pytest.mark.parametrize(
    ("toolchain", "runner"),
    [pytest.param(*pair, marks=() if pair in USUAL else pytest.mark.all_versions) for pair in ALL],
)
def test_run_write_a_test_verify_gate(workspace, toolchain, runner):
    shop = make_shop(workspace, toolchain, runner)
    shop.cli("init").expect(0)
    shop.execute(*shop.stryker).expect(0)
    assert shop.cli("convert").out == shop.report_without_inputs()
    undetected = {line["replacement"]: line["key"] for line in shop.lines("survivor", "noCoverage")}
    assert undetected.keys() == {"2 / 50", BOUNDARY, '""'}
    shop.cli("accept", undetected['""'], "--reason", "wording").expect(0)
    shop.cli("gate").expect(1)
    shop.append(TEST_FILE, BOUNDARY_TEST)
    outcomes = shop.cli("verify", "--json").expect(0).lines
    assert [(o["verdict"], o.get("throughStryker", False)) for o in outcomes] == [
        ("killed", runner in ("mocha", "command"))
    ] * 2
    assert outcomes[0]["test"] == ("All tests" if runner == "command" else "is not large at the limit")
    assert shop.cli("gate").expect(0).lines[-1]["killed"] == 8


@pytest.mark.parametrize("toolchain", ["stryker9", pytest.param("stryker10", marks=pytest.mark.all_versions)])
def test_under_ts_jest_a_type_error_is_no_kill(workspace, toolchain):
    workspace.use(toolchain).write(
        {
            "package.json": {"name": "p", "jest": {"preset": "ts-jest"}},
            "tsconfig.json": {
                "compilerOptions": {"strict": True, "target": "es2020", "module": "commonjs", "types": []}
            },
            "stryker.config.json": {"testRunner": "jest", "reporters": [], "concurrency": 1, "timeoutMS": 30_000},
            "src/a.ts": "export function one() {\n  return 1;\n}\n",
            "a.test.ts": "import { expect, test } from '@jest/globals';\nimport { one } from './src/a';\n"
            "test('calls it', () => {\n  const n: number = one();\n});\n",
        }
    )
    workspace.cli("run").expect(1)
    assert [(o["verdict"], o.get("throughStryker")) for o in workspace.cli("verify", "--json").lines] == [
        ("survived", None)
    ]
    workspace.append("a.test.ts", "test('is one', () => expect(one()).toBe(1));\n")
    assert "killed by a.test.ts > is one" in workspace.cli("verify").expect(0).out


@pytest.mark.parametrize("runner", ["vitest", "jest"])
@pytest.mark.parametrize("toolchain", FIRST_RELEASES)
def test_first_releases_tell_which_test_reaches_a_mutant(workspace, toolchain, runner):
    """If they did not, every mutant would count as static, and `ignoreStatic` would pass them all."""
    project = test_verdicts.small(workspace, runner, toolchain, ignoreStatic=True)
    project.append(test_verdicts.TEST_FILE, "test.skip('skipped', () => total(1, 1));\ntest.todo('later');\n")
    project.cli("run").expect(1)
    [survivor] = project.lines("survivor")
    assert survivor["replacement"] == "a - b"
    assert [entry["names"] for entry in survivor["tests"]["files"]] == [["test 0"]]
