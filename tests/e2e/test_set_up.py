"""From `init` to results, with the tests run as the `test` script runs them."""

import pytest

from tests.support.shop import SOURCE, make_shop

HOUR = "export const hour = (time) => new Date(time).getHours();\n"
HOUR_TEST = """\
import { hour } from '../app/hour.js';

test('is local', () => expect([hour(0), process.env.GREETING]).toEqual([9, 'hello $you']));
"""


def timed_project(workspace, script):
    scripts = {"test": "TZ=Asia/Tokyo npm run unit", "unit": f"cross-env GREETING='hello $you' {script}"}
    package = {"type": "module", "scripts": scripts}
    return workspace.use("stryker9").write(
        {"package.json": package, "app/hour.js": HOUR, "test/hour.test.js": HOUR_TEST}
    )


@pytest.mark.all_versions
def test_vitest_gets_the_variables_and_flags_in_both_engines(workspace):
    project = timed_project(workspace, "vitest run --globals")
    project.write({"vitest.config.js": "export default () => ({ test: { include: ['test/*'] } });"})
    project.cli("init").expect(0)
    for engine in ("direct", "stryker"):
        assert "asking Stryker" not in project.cli("run", "--engine", engine).expect(0).err
        assert project.lines()[-1]["killed"] == 1


def test_doctor_finds_that_jest_cannot_load_modules_until_the_script_allows_them(workspace):
    project = timed_project(workspace, "jest").write({"app/shop.js": SOURCE})
    project.cli("init").expect(0)
    checks = {check["name"]: check for check in project.cli("doctor", "--json").expect(3).lines}
    assert checks["mutate"]["message"] == "it selects 2 files with 10 mutants"
    assert checks["tests"]["message"].startswith("test/hour.test.js fails without any mutant")
    assert "--experimental-vm-modules" in checks["tests"]["cure"]
    project.replace("package.json", " jest", " NODE_OPTIONS=--experimental-vm-modules jest")
    assert (
        "ok      tests: the direct engine ran test/hour.test.js: 1 test passed" in project.cli("doctor").expect(0).out
    )


def test_doctor_lets_stryker_run_the_tests_of_another_runner(workspace):
    shop = make_shop(workspace, runner="mocha")
    assert "ok      tests: Stryker ran test/shop.test.js\n" in shop.cli("doctor").expect(0).out
    assert not (shop.root / ".stryker-tmp").exists()
