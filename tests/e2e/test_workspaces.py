"""Every command at the root of a workspace whose packages differ in their runner."""

import json
import shutil

import pytest

from tests.support.reference import link_packages
from tests.support.toolchains import modules_of
from tests.support.workspace import PARTIAL, REPORT, Workspace

LIB, APP, TWIN = "packages/lib", "packages/app", "packages/twin"
SOURCE = "exports.total = (a, b) => a + b;\nexports.half = (a) => a / 2;\n"
WEAK = "const { total } = require('../src/math.js');\ntest('adds', () => expect(total(2, 0)).toBe(2));\n"
APP_TEST = f"{APP}/test/price.test.js"
CONFIG = {"mutate": ["src/*"], "concurrency": 1, "reporters": [], "mutator": {"excludedMutations": ["ArrowFunction"]}}
VITEST = {
    "stryker.config.json": CONFIG | {"testRunner": "vitest"},
    "vitest.config.mjs": "export default { test: { globals: true } };",
}
PACKAGES = {
    LIB: {"package.json": {"name": "@w/lib", "main": "src/math.js"}, "src/math.js": SOURCE, "test/math.test.js": WEAK}
    | VITEST,
    TWIN: {
        "package.json": {"name": "@w/twin"},
        "src/math.js": SOURCE,
        "test/math.test.js": WEAK,
        "stryker.config.json": CONFIG | {"testRunner": "jest"},
    },
    APP: {
        "package.json": {"name": "@w/app", "dependencies": {"@w/lib": "*"}},
        "src/price.js": "const { total } = require('@w/lib');\nexports.price = (a) => total(a * 2, 1);\n",
        "test/price.test.js": "test('prices', () => expect(require('../src/price.js').price(2)).toBe(5));\n",
        "stryker.config.json": CONFIG | {"testRunner": "jest"},
    },
}


@pytest.fixture(scope="module")
def _measured(tmp_path_factory):
    root = Workspace(tmp_path_factory.mktemp("workspace") / "project")
    root.write({"package.json": {"private": True}, "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n"})
    root.write({f"{path}/{name}": text for path, files in PACKAGES.items() for name, text in files.items()})
    link_packages(modules_of("stryker9"), root.root / "node_modules")
    (root.root / "node_modules/@w").mkdir()
    (root.root / "node_modules/@w/lib").symlink_to("../../packages/lib")
    root.branch().cli("run").expect(1)
    return root


@pytest.fixture
def root(_measured, tmp_path):
    shutil.copytree(_measured.root, tmp_path / "project", symlinks=True)
    return Workspace(tmp_path / "project")


def gaps(lines):
    return [(line["file"], line["replacement"]) for line in lines if line["kind"] in ("survivor", "noCoverage")]


def key_of(root, replacement):
    [key] = {line["key"] for line in root.lines() if line.get("replacement") == replacement}
    return key


def test_one_verdict_with_a_row_for_each_package_and_paths_from_the_root(root):
    expected = [(f"{TWIN}/src/math.js", "a - b"), (f"{LIB}/src/math.js", "a * 2"), (f"{TWIN}/src/math.js", "a * 2")]
    gate = root.cli("gate").expect(1)
    assert gaps(gate.lines) == gaps(root.lines()) == expected
    assert sorted(gaps(root.lines(file=PARTIAL))) == sorted(expected)
    assert [(line["path"], line["verdict"]) for line in gate.kind("packageVerdict")] == [
        (APP, "pass"),
        (LIB, "fail"),
        (TWIN, "fail"),
    ]
    assert f"- ✅ `{APP}`: the tests detect the 1 mutant" in root.cli("gate", "--format", "markdown").out
    assert len({each["fingerprint"] for each in json.loads(root.cli("gate", "--format", "gitlab").out)}) == 3
    root.execute("git", "apply", "--unidiff-zero", "--check", stdin=root.lines("survivor")[0]["patch"].encode()).expect(
        0
    )
    root.cli("gate", "--min-score", "40").expect(0)


def test_a_key_is_the_same_inside_its_package_and_never_confused_with_a_twin(root):
    key, inside = key_of(root, "a * 2"), Workspace(root.root / LIB, root.root)
    assert inside.key("a * 2") == key
    assert f"  {LIB}:{key} 2 uncovered" in root.cli("survivors").expect(0).out
    assert f"Then: stryker-agent-reporter verify {TWIN}:{key}" in root.cli("survivors", "--key", f"{TWIN}:{key}").out
    assert f"Write {LIB}:{key} or {TWIN}:{key}." in root.cli("accept", key, "--reason", "x").expect(2).err
    root.cli("accept", f"{LIB}:{key}", "--reason", "unused").expect(0)
    inside.cli("gate").expect(0)
    root.append(
        f"{TWIN}/test/math.test.js", "test('more', () => expect(require('../src/math.js').half(total(1, 3))).toBe(2));"
    )
    assert root.cli("verify").expect(0).out.count(f"killed by {TWIN}/test/math.test.js > more") == 2
    root.cli("gate").expect(0)
    root.cli("gate", REPORT).expect(0)


def test_a_librarys_kill_by_its_user_depends_on_that_users_tests(root):
    root.write({"reports/baseline.jsonl": root.read(REPORT)}).replace(APP_TEST, ".toBe(5)", ".toBeDefined()")
    [stale] = [line for line in root.cli("gate").expect(3).kind("stale") if line["file"].startswith(LIB)]
    assert stale["reason"] == "1 result depended on what has changed since: ../app/test/price.test.js"
    said = root.cli("run", "--since", "main", "--baseline", "reports/baseline.jsonl").expect(1).out
    assert (said.count(f"used to be killed by {APP_TEST}"), f"{TWIN}: pass" in said) == (2, True)


def test_a_user_that_imports_the_build_gets_the_mutant_built(root):
    build = "node -e \"require('fs').cpSync('src', 'dist', { recursive: true })\""
    root.write({f"{LIB}/package.json": {"name": "@w/lib", "main": "dist/math.js", "scripts": {"build": build}}})
    root.cli("run", "--file", LIB).expect(1)
    assert (f"{LIB}/src/math.js", "a - b") not in gaps(root.lines())


def test_since_leaves_the_other_packages_alone_and_needs_no_report_of_them(root):
    for folder in ("", LIB, APP, TWIN):
        shutil.rmtree(root.root / folder / "reports")
    root.append(f"{TWIN}/src/math.js", "exports.less = (a) => a - 1;\n")
    root.write({"packages/new/package.json": {}, "packages/new/index.js": "exports.a = 1 + 1;\n"})
    assert root.cli("gate", "--since", "main").expect(3).kind("unmeasured")[0]["file"] == f"{TWIN}/src/math.js"
    assert "packages/new/index.js (it changed, but is in no package" in root.cli("run", "--since", "main").expect(1).out
    assert [path.parent.name for path in root.root.glob("packages/*/reports")] == ["twin"]
    assert gaps(root.cli("gate", "--since", "main").expect(1).lines) == [(f"{TWIN}/src/math.js", "a + 1")]
    root.cli("gate").expect(3)


def test_shards_merge_and_the_joined_report_is_all_that_another_job_needs(root):
    whole, own = root.read(REPORT), root.read(f"{LIB}/{REPORT}")
    for index in (1, 2):
        root.cli("run", "--shard", f"{index}/2")
        root.write({f"reports/{index}.jsonl": root.read(REPORT)})
    assert "shard 2/2 is missing" in root.cli("merge", "reports/1.jsonl", "--output", "-").expect(3).err
    root.cli("merge", "reports/1.jsonl", "reports/2.jsonl", "--output", REPORT).expect(0)
    assert gaps(root.cli("gate").expect(1).lines) == gaps(root.lines())
    for package in PACKAGES:
        shutil.rmtree(root.root / package / "reports")
    root.write({REPORT: whole}).cli("run", "--stale").expect(1)
    assert (root.read(REPORT), root.read(f"{LIB}/{REPORT}")) == (whole, own)


def test_selectors_find_their_package(root):
    assert root.cli("run", "--dry-run", "--symbol", "price").out.endswith("1 mutant in 1 file\n")
    assert root.cli("run", "--dry-run", "--file", "packages").out.endswith("5 mutants in 3 files\n")
    assert "there is no symbol nothing" in root.cli("run", "--symbol", "nothing").expect(2).err
    assert "5 mutants are selected" in root.cli("run", "--max-mutants", "4").expect(2).err


def test_a_librarys_task_names_its_own_test_file(root):
    root.replace(APP_TEST, ".toBe(5)", ".toBeDefined()")
    root.write({f"{LIB}/test/math.test.js": "test('none', () => {});"})
    root.cli("run", "--file", f"{LIB}/src/math.js").expect(1)
    tasks = json.loads(root.cli("survivors", "--format", "json").out)["tasks"]
    assert {task["testFile"] for task in tasks if task["file"].startswith(LIB)} == {f"{LIB}/test/math.test.js"}
