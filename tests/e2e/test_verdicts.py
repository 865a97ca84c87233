"""Situations that fool engines: what must be killed, and what must not.

`total(a, b)` returns `a + b`, the mutant is `a - b`, and the first test asserts only `total(2, 0) === 2`. The right
verdict is what the project's own test command says with the mutant's patch applied, for `verify` and `run` alike.
"""

import json
import os
import shutil
import socket
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.support.reference import link_packages
from tests.support.reports import mutant, saved_report
from tests.support.workspace import REPORT, Workspace

FILE = "src/total.js"
SOURCE = "export function total(a, b) {\n  return a + b;\n}\n"
TEST_FILE, NEW_FILE = "test/total.test.js", "test/new.test.js"
IMPORT = "import { total } from '../src/total.js';\n"
FS = "import fs from 'node:fs';\n"
WEAK = "test('test 0', () => expect(total(2, 0)).toBe(2));\n"
STRONG = "test('adds', () => expect(total(2, 3)).toBe(5));\n"
MINUS = mutant("a + b", "a - b", mutator="ArithmeticOperator")
SLEEP = "const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);\n"
# An engine that could not tell is not wrong, as long as it does not pass.
NOT_DETECTED = {("survived", 1), ("broken", 3), ("unmeasured", 3)}


@dataclass
class Judged:
    """What one command made of one mutant."""

    verdict: str
    code: int
    err: str


def vitest_config(**options):
    return {"vitest.config.mjs": f"export default {json.dumps({'test': {'globals': True} | options})};"}


def small(workspace, runner="vitest", toolchain="stryker9", **options):
    """The project, with HOME, TMPDIR and OUTSIDE in scratch folders beside its repository."""
    repository = Path(workspace.git("rev-parse", "--show-toplevel").strip())
    for name in ("HOME", "TMPDIR", "OUTSIDE"):
        workspace.env[name] = str(repository.parent / name.lower())
        os.mkdir(workspace.env[name])
    config = {"testRunner": runner, "mutate": ["src/*"], "reporters": ["json"], "concurrency": 1, "timeoutMS": 2000}
    workspace.write({FILE: SOURCE, TEST_FILE: IMPORT + WEAK, "stryker.config.json": config | options})
    if runner == "jest":
        babel = {"plugins": ["@babel/plugin-transform-modules-commonjs"]}
        workspace.write({"package.json": {"name": "small"}, "babel.config.json": babel})
    else:
        workspace.write({"package.json": {"name": "small", "type": "module"}} | vitest_config())
    return workspace.use(toolchain)


def with_own_modules(project):
    """The toolchain's `node_modules` is shared, so a test that adds to it or endangers it needs its own."""
    modules = project.root / "node_modules"
    shared = modules.resolve()
    modules.unlink()
    link_packages(shared, modules)
    (modules / "@w").mkdir()
    return project


def seed(project, mutants=None, **top):
    """Commit, and write the report that an earlier run would have, which saves that run's time."""
    mutants = mutants or {FILE: [MINUS]}
    config = json.loads(project.read("stryker.config.json"))
    sources = {file: project.read(file) for file in mutants}
    report = saved_report(sources, mutants, {TEST_FILE: project.read(TEST_FILE)}, **config) | top
    project.commit().cli("convert", "-", "--output", REPORT, stdin=json.dumps(report).encode()).expect(0)
    return project


def recorded(project, key):
    if not (project.root / REPORT).exists():
        return "unmeasured"
    lines = project.lines()
    kinds = {"survivor": "survived", "unverified": "unmeasured", "unknown": "unmeasured"}
    for line in lines:
        if line.get("key") == key:
            return kinds.get(line["kind"], line["kind"])
    scopes = [line for line in lines if key in line.get("keys", ())]
    return "killed" if scopes and key not in scopes[0].get("pending", ()) else "unmeasured"


def by_verify(project, key, *arguments):
    done = project.cli("verify", key, "--json", *arguments)
    assert len(done.lines) == 1 and "Traceback" not in done.err, done.err
    [line] = done.lines
    assert "throughStryker" not in line, done.err
    # What was decided is recorded, and "could not tell" leaves the known result.
    assert recorded(project, key) == ("survived" if done.code == 3 else line["verdict"])
    return Judged(line["verdict"], done.code, done.err)


def by_run(project, key):
    """From nothing, so that neither the report nor a test's own traces of an earlier command decide."""
    shutil.rmtree(project.root / "reports", ignore_errors=True)
    shutil.rmtree(project.env["OUTSIDE"])
    os.mkdir(project.env["OUTSIDE"])
    done = project.cli("run")
    assert "Traceback" not in done.err, done.err
    return Judged(recorded(project, key), done.code, done.err)


def by_both(project, replacement="a - b", original=None):
    key, before = project.key(replacement, original), project.snapshot()
    both = by_verify(project, key), by_run(project, key)
    assert project.snapshot() == before
    return both


def assert_both(project, verdict, code):
    both = by_both(project)
    assert [(each.verdict, each.code) for each in both] == [(verdict, code)] * 2, both
    return both


def noting(value):
    """A test's first lines: `times` is how often any process has seen this `value`, now included."""
    return f"""
  const log = process.env.OUTSIDE + '/log', value = String({value});
  fs.appendFileSync(log, value + '\\n');
  const seen = fs.readFileSync(log, 'utf8').trim().split('\\n');
  const times = seen.filter((line) => line === value).length;
"""


@dataclass
class Case:
    """The files written after the earlier report, and what the project had before it."""

    new: dict
    old: dict = field(default_factory=dict)
    runner: str = "vitest"
    options: dict = field(default_factory=dict)

    def build(self, workspace):
        return seed(small(workspace, self.runner, **self.options).write(self.old)).write(self.new)


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table.keys())


def spawning(options):
    return {
        "print.mjs": "import { total } from './src/total.js';\nconsole.log(String(total(2, 3)));\n",
        NEW_FILE: "import { execFileSync } from 'node:child_process';\n"
        f"const print = () => String(execFileSync(process.execPath, ['print.mjs'], {options}));\n"
        "test('prints', () => expect(print()).toBe('5\\n'));\n",
        "test/newest.test.js": "test('is unrelated', () => {});\n",
    }


CACHING = {FILE: "const sums = {};\nexport function total(a, b) {\n  return (sums[[a, b]] ??= a + b);\n}\n"}
WARMING = {TEST_FILE: IMPORT + WEAK + "test('fills the cache', () => { total(2, 3); });\n" + STRONG}
ON_LOAD = {NEW_FILE: IMPORT + "const sum = total(2, 3);\ntest('adds', () => expect(sum).toBe(5));\n"}
LATE = {
    NEW_FILE: f"import assert from 'node:assert';\n{IMPORT}"
    "test('adds', () => void setTimeout(() => assert.equal(total(2, 3), 5)));\n"
}
ROWS = FS + IMPORT + "const rows = JSON.parse(fs.readFileSync('test/rows.json', 'utf8'));\n"
ROWS += "test('test 0', () => rows.forEach(([a, b, sum]) => expect(total(a, b)).toBe(sum)));\n"
COMMON_JS = {FILE: "exports.total = function (a, b) {\n  return a + b;\n};\n"}
GLOBAL_SETUP = (
    "import { total } from './src/total.js';\nexport default (project) => project.provide('sum', total(2, 3));"
)
WORKER = {
    "worker.mjs": "import { parentPort } from 'node:worker_threads';\nimport { total } from './src/total.js';\n"
    "parentPort.postMessage(total(2, 3));\n",
    NEW_FILE: "import { once } from 'node:events';\nimport { Worker } from 'node:worker_threads';\n"
    "test('posts', async () => expect(await once(new Worker('./worker.mjs'), 'message')).toEqual([5]));\n",
}
BUILT = {
    ".gitignore": "reports/\nnode_modules\ndist/\n",
    "build.cjs": "require('fs').cpSync('src', 'dist', { recursive: true });",
    "dist/total.js": SOURCE,
    TEST_FILE: IMPORT.replace("src", "dist") + WEAK,
}
# The toolchains have no jsdom, and any environment that only the preset names shows the same.
PRESET = {
    "package.json": {"name": "small", "jest": {"preset": "./preset/jest-preset.js"}},
    "preset/jest-preset.js": "module.exports = { testEnvironment: require.resolve('./browser.js') };",
    "preset/browser.js": "module.exports = class extends require('jest-environment-node').TestEnvironment {\n"
    "  async setup() { await super.setup(); this.global.document = { title: 'page' }; }\n};\n",
}


def strong_after(statements, header=""):
    return {NEW_FILE: header + IMPORT + f"test('adds', () => {{ {statements}; expect(total(2, 3)).toBe(5); }});\n"}


KILLED = {
    "cache": Case(WARMING, CACHING),
    "cache, jest": Case(WARMING, CACHING, "jest"),
    "error just after the last test": Case(LATE),
    "error just after the last test, jest": Case(LATE, runner="jest"),
    "on load": Case(ON_LOAD),
    "on load, ignoreStatic": Case(ON_LOAD, options={"ignoreStatic": True}),
    "on load, not isolated": Case(ON_LOAD, vitest_config(isolate=False, fileParallelism=False)),
    "global set-up": Case(
        {NEW_FILE: "import { inject } from 'vitest';\ntest('adds', () => expect(inject('sum')).toBe(5));\n"},
        {"setup.js": GLOBAL_SETUP} | vitest_config(globalSetup="setup.js"),
    ),
    "child process": Case(spawning("{}")),
    "child process, jest": Case(spawning("{}"), COMMON_JS, "jest"),
    "child process without variables": Case(spawning("{ env: {} }")),
    "worker thread": Case(WORKER),
    "row of a fixture": Case(
        {"test/rows.json": "[[2, 0, 2], [2, 3, 5]]"}, {"test/rows.json": "[[2, 0, 2]]", TEST_FILE: ROWS}
    ),
    "built files": Case({TEST_FILE: BUILT[TEST_FILE] + STRONG}, BUILT, options={"buildCommand": "node build.cjs"}),
    "git": Case(strong_after("execSync('git rev-parse HEAD')", "import { execSync } from 'node:child_process';\n")),
    "fixture named mutation.json": Case(
        strong_after("fs.readFileSync('test/mutation.json')", FS), {"test/mutation.json": {}}
    ),
    "chdir": Case(strong_after("process.chdir('test'); process.chdir('..')")),
    "time zone": Case(strong_after("expect(new Date(0).getHours()).toBe(9)"), vitest_config(env={"TZ": "Asia/Tokyo"})),
    "environment of a preset": Case(strong_after("expect(document.title).toBe('page')"), PRESET, "jest"),
}


@cases(KILLED)
def test_a_test_that_tells_the_difference_kills(workspace, case):
    assert_both(case.build(workspace), "killed", 0)


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_code_behind_a_workspace_link_is_reached(workspace, runner):
    project = with_own_modules(small(workspace, runner, mutate=[FILE]))
    (project.root / "node_modules/@w/lib").symlink_to("../../src")
    package = {"name": "@w/lib", "main": "total.js", "type": "module" if runner == "vitest" else "commonjs"}
    project.write({"src/package.json": package, TEST_FILE: "import { total } from '@w/lib';\n" + WEAK})
    seed(project).append(TEST_FILE, STRONG)
    assert_both(project, "killed", 0)


def test_files_above_and_beside_the_package_are_in_reach(tmp_path):
    root = Workspace(tmp_path / "repository").write({"data.json": "2", "packages/other/three.js": "export default 3;"})
    project = small(Workspace(tmp_path / "repository/packages/small", root.root))
    config = """import { resolve } from 'node:path';
import { compilerOptions } from './tsconfig.json';
const alias = Object.entries(compilerOptions.paths).map(([find, [to]]) => ({ find, replacement: resolve(to) }));
export default { resolve: { alias }, test: { globals: true } };
"""
    paths = {"three": ["../other/three.js"]}
    seed(project.write({"tsconfig.json": {"compilerOptions": {"paths": paths}}, "vitest.config.mjs": config}))
    test = "test('adds', () => expect(total(Number(fs.readFileSync('../../data.json')), three)).toBe(5));\n"
    assert_both(project.write({NEW_FILE: FS + IMPORT + "import three from 'three';\n" + test}), "killed", 0)


def weak_after(statements):
    test = f"test('is moody', async () => {{ {statements}; expect(total(2, 0)).toBe(2); }});\n"
    return {NEW_FILE: FS + IMPORT + SLEEP + test}


FIRST_WITH_THE_MUTANT = noting("total(2, 3)") + "if (value === '-1' && times === 1)"
ORDERED = "let a;\ntest('prepares', () => { a = 2; });\ntest('needs it', () => expect(total(a, 0)).toBe(2));\n"
WATCHING = "afterEach(() => { expect(globalThis.__stryker__?.activeMutant).toBeUndefined(); });\n"
SURVIVED = {
    "stalls once": Case(weak_after(FIRST_WITH_THE_MUTANT + " sleep(5000)"), options={"timeoutMS": 1000}),
    "needs the test before it": Case({NEW_FILE: IMPORT + ORDERED}),
    "needs the test before it, jest": Case({NEW_FILE: IMPORT + ORDERED}, runner="jest"),
    "watches the active mutant": Case({TEST_FILE: IMPORT + WATCHING + WEAK}),
    "fails every third time": Case(weak_after(noting("'run'") + "expect(times % 3).not.toBe(2)")),
}


@cases(SURVIVED)
def test_a_failure_that_is_not_the_mutants_doing_kills_nothing(workspace, case):
    assert_both(case.build(workspace), "survived", 1)


FLAKY = {
    "without the mutant": Case(weak_after(noting("'run'") + "expect(times % 3).not.toBe(1)")),
    "with the mutant": Case(weak_after(FIRST_WITH_THE_MUTANT + " throw new Error('bad luck')")),
}


@cases(FLAKY)
def test_a_flaky_test_is_named_and_kills_nothing(workspace, case):
    for judged in assert_both(case.build(workspace), "survived", 1):
        assert "is moody" in judged.err


UNSTEADY = {
    "passes only once": Case(weak_after("fs.mkdirSync(process.env.OUTSIDE + '/once')")),
    "slow after the dry run": Case(
        weak_after(noting("'run'") + "if (times > 1) sleep(2000)"), options={"timeoutMS": 1000}
    ),
    "worker killed": Case(weak_after(FIRST_WITH_THE_MUTANT + " process.kill(process.pid, 'SIGKILL')")),
}


@cases(UNSTEADY)
def test_an_unsteady_machine_never_makes_the_gate_pass(workspace, case):
    project = case.build(workspace)
    both = by_both(project)
    assert {(judged.verdict, judged.code) for judged in both} <= NOT_DETECTED, both
    assert project.cli("gate").code in (1, 3)


def listening():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    return f"""
  const server = (await import('node:net')).createServer().unref();
  await new Promise((resolve, reject) => server.on('error', reject).listen({port}, '127.0.0.1', resolve))"""


def test_a_port_that_a_test_leaves_open_kills_nothing(workspace):
    assert_both(Case(weak_after(listening())).build(workspace), "survived", 1)


@pytest.mark.parametrize("shared", ["lock", "port"])
def test_files_that_must_not_run_at_once_kill_nothing(workspace, shared):
    lock = "const lock = process.env.OUTSIDE + '/lock'; fs.mkdirSync(lock); sleep(200); fs.rmdirSync(lock)"
    [test] = weak_after(lock if shared == "lock" else listening() + "; sleep(200); server.close()").values()
    files = {NEW_FILE: test, "test/other.test.js": test}
    case = Case(files, vitest_config(fileParallelism=False), options={"concurrency": 4})
    assert_both(case.build(workspace), "survived", 1)


def test_state_that_one_mutant_spoils_does_not_kill_the_next(workspace):
    source = (
        "let open = 1;\nexport function total(a, b) {\n  const was = open++;\n  open--;\n  return was * (a + b);\n}\n"
    )
    spoiler = mutant("open--", "open++", mutator="UpdateOperator")
    project = seed(small(workspace).write({FILE: source}), {FILE: [spoiler, MINUS]})
    keys = project.key("open++"), project.key("a - b")
    assert [line["verdict"] for line in project.cli("verify", *keys, "--json").expect(1).lines] == ["survived"] * 2
    assert (by_run(project, keys[0]).verdict, recorded(project, keys[1])) == ("survived", "survived")
