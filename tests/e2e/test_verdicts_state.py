"""State that outlives a module: in packages, in Node itself and in the DOM. No run may meet what another left there."""

import json
from pathlib import Path

import pytest

from tests.e2e.test_verdicts import FS, IMPORT, TEST_FILE, WEAK, seed, small, vitest_config, with_own_modules

OTHER_MUTATORS = [
    *("ArrayDeclaration", "ArrowFunction", "BooleanLiteral", "CallExpression"),
    *("EqualityOperator", "ObjectLiteral", "StringLiteral"),
]
REGISTRY = """\
const names = new Set();
const has = (name) => names.has(name);
function add(name) {
  if (has(name)) throw new Error('added twice');
  names.add(name);
}
"""
PACKAGES = {
    "node_modules/@w/old/package.json": {"name": "@w/old"},
    "node_modules/@w/old/index.js": "module.exports = require('./registry.js');",
    "node_modules/@w/old/registry.js": REGISTRY + "module.exports = { add, has };",
    "node_modules/@w/new/package.json": {"name": "@w/new", "type": "module", "main": "index.js"},
    "node_modules/@w/new/index.js": "export * as default from './registry.js';",
    "node_modules/@w/new/registry.js": REGISTRY + "export { add, has };",
}


def statuses(project):
    """Of a whole run, by line and replacement."""
    done = project.cli("run")
    assert "Stryker" not in done.err and "flaky" not in done.err, done.err
    [file] = json.loads(project.read("reports/mutation/mutation.json"))["files"].values()
    tested = [each for each in file["mutants"] if each["status"] != "Ignored"]
    return {(each["location"]["start"]["line"], each["replacement"]): each["status"] for each in tested}


def with_source(workspace, runner, source, tests, kept=()):
    excluded = [name for name in OTHER_MUTATORS if name not in kept]
    project = small(workspace, runner, mutator={"excludedMutations": excluded})
    return project.write({"src/total.js": source, TEST_FILE: "import * as source from '../src/total.js';\n" + tests})


def on_toolchain(project, toolchain):
    (project.root / "node_modules").unlink()
    return with_own_modules(project.use(toolchain))


@pytest.mark.parametrize(
    ("runner", "toolchain", "package"),
    [
        ("vitest", "stryker9", "old"),
        pytest.param("vitest", "stryker9-vitest5", "old", marks=pytest.mark.all_versions),
        ("vitest", "stryker9-vitest5", "new"),
        ("jest", "stryker9", "old"),
    ],
)
def test_a_package_remembers_nothing_of_an_earlier_run(workspace, runner, toolchain, package):
    source = f"""import registry from '@w/{package}';
if (!registry.has('model')) registry.add('model');
export function plugIn() {{ registry.add('plugin'); }}
"""
    tests = f"""import registry from '@w/{package}';
test('has its model', () => expect(registry.has('model')).toBe(true));
test('plugs in', () => {{ source.plugIn(); expect(registry.has('plugin')).toBe(true); }});
"""
    project = on_toolchain(with_source(workspace, runner, source, tests), toolchain).write(PACKAGES)
    assert statuses(project) == {(2, "true"): "Survived", (2, "false"): "Killed", (3, "{}"): "Killed"}


WORKER_FIXTURE = """import { test as base } from 'vitest';
const test = base.extend({
  sum: [async ({}, use) => { await use(source.add(2, 3)); expect(source.twice(3)).toBe(6); }, { scope: 'worker' }],
});
test('adds', ({ sum }) => expect(sum).toBe(5));
"""


@pytest.mark.parametrize(("toolchain", "in_tear_down"), [("stryker9", "Killed"), ("stryker9-vitest4", "Survived")])
def test_a_workers_fixture_is_made_and_torn_down_for_each_run(workspace, toolchain, in_tear_down):
    """Only Vitest 3 fails for an error while it tears one down."""
    source = "export const add = (a, b) => a + b;\nexport const twice = (n) => n * 2;\n"
    project = on_toolchain(with_source(workspace, "vitest", source, WORKER_FIXTURE), toolchain)
    assert statuses(project) == {(1, "a - b"): "Killed", (2, "n / 2"): in_tear_down}


def setting(statements_and_checks):
    """A function for each statement, and a test that its check holds afterwards."""
    pairs = list(enumerate(statements_and_checks.items()))
    source = "".join(f"export function set{number}() {{ {statement}; }}\n" for number, (statement, _) in pairs)
    tests = "".join(
        f"test('sets {number}', () => {{ source.set{number}(); expect({check}).toBeTruthy(); }});\n"
        for number, (_, check) in pairs
    )
    return source, tests, {(number + 1, "{}"): "Killed" for number, _ in pairs}


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_node_and_the_runner_remember_nothing_of_an_earlier_run(workspace, runner):
    source, tests, expected = setting(
        {
            "process.exitCode = 0": "process.exitCode === 0",
            "process.argv.push('--loud')": "process.argv.includes('--loud')",
            "events.defaultMaxListeners = 77": "events.defaultMaxListeners === 77",
            "http.globalAgent.maxSockets = 3": "http.globalAgent.maxSockets === 3",
            "http.get = null": "http.get === null",
            "expect.extend({ toBeOdd: Boolean })": "(() => { try { return expect(1).toBeOdd; } catch {} })()",
            "expect.extend({ toBeEven: Boolean })": "expect.toBeEven",
            "BigInt.prototype.toJSON = String": "BigInt.prototype.toJSON",
            "expect.addSnapshotSerializer({ test: Array.isArray, print: String })": (
                "expect([1]).toMatchInlineSnapshot(`1`) ?? true"
            ),
        }
    )
    imports = "import events from 'node:events';\nimport http from 'node:http';\n"
    assert statuses(with_source(workspace, runner, source + imports, imports + tests)) == expected


@pytest.mark.parametrize(
    "statements",
    [
        {
            "document.title = 'Shop'": "document.title",
            "document.cookie = 'cart=1'": "document.cookie",
            "document.documentElement.classList.add('dark')": "document.documentElement.className",
            "document.documentElement.append(document.createElement('aside'))": "document.querySelector('aside')",
            "Element.prototype.scrollIntoView = String": "document.body.scrollIntoView",
            "window.innerWidth = 500": "innerWidth === 500",
            "document.isShop = true": "document.isShop",
            "addEventListener('buy', (event) => event.preventDefault())": (
                "!dispatchEvent(new Event('buy', { cancelable: true }))"
            ),
        },
        pytest.param(
            {"customElements.define('x-cart', class extends HTMLElement {})": "customElements.get('x-cart')"},
            marks=pytest.mark.all_versions,
        ),
    ],
    ids=["put back", "new process"],
)
def test_the_page_remembers_nothing_of_an_earlier_run(workspace, statements):
    source, tests, expected = setting(statements)
    project = on_toolchain(with_source(workspace, "vitest", source, tests), "stryker9-vitest4")
    assert statuses(project.write(vitest_config(environment="jsdom"))) == expected


GIVEN = {"APP": {"flags": {"debug": False}}}


@pytest.mark.parametrize(
    ("runner", "config", "name"),
    [
        ("jest", {"jest.config.json": {"globals": GIVEN}}, "APP"),
        ("vitest", vitest_config(provide=GIVEN), "inject('APP')"),
    ],
    ids=["jest", "vitest"],
)
def test_an_object_of_the_config_remembers_nothing_of_an_earlier_run(workspace, runner, config, name):
    source, tests, expected = setting({f"{name}.flags.debug = true": f"{name}.flags.debug"})
    imports = "import { inject } from 'vitest';\n" if runner == "vitest" else ""
    assert statuses(with_source(workspace, runner, source + imports, imports + tests).write(config)) == expected


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_test_that_waits_for_work_which_node_hides_is_not_ended_as_idle(workspace, runner):
    source = """const isQuick = true;
export const pause = () => new Promise((done) => { AbortSignal.timeout(isQuick ? 1 : 700).onabort = done; });
"""
    project = with_source(workspace, runner, source, "test('ends', source.pause, 1500);\n", kept=["BooleanLiteral"])
    assert statuses(project) == {(1, "false"): "Survived", (2, "{}"): "Killed"}


SERVING = """\
import { once } from 'node:events';
import http from 'node:http';
test('answers', async () => {
  const server = http.createServer(source.answer).listen(0);
  await once(http.get({ port: server.address().port, agent: false }), 'response');
  server.close();
}, 20000);
"""


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_request_that_its_own_server_never_answers_is_not_waited_for_but_a_late_answer_is(workspace, runner):
    source = """const isQuick = true;
export function answer(request, response) {
  AbortSignal.timeout(isQuick ? 1 : 700).onabort = response.end.bind(response, 'hello', 'utf8');
}
"""
    project = with_source(workspace, runner, source, SERVING, kept=["BooleanLiteral"])
    assert statuses(project) == {(1, "false"): "Survived", (2, "{}"): "Killed"}


def test_a_server_whose_port_another_process_knows_is_not_taken_for_idle(workspace):
    test = """import { spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
const server = net.createServer();
const call = (port) => `setTimeout(() => require('net').connect(${port}).end(), ${source.isQuick ? 0 : 1500})`;
test('is called', async () => {
  const script = call(server.listen(0).address().port);
  await once(spawn('sh', ['-c', `node -e "${script}" &`], { stdio: 'ignore' }), 'exit');
  await once(server, 'connection');
  server.close();
}, 20000);
"""
    project = with_source(workspace, "vitest", "export const isQuick = true;\n", test, kept=["BooleanLiteral"])
    assert statuses(project.configure(timeoutMS=5000)) == {(1, "false"): "Survived"}


def test_a_test_may_remove_the_temporary_files_that_it_makes(workspace):
    test = """test('cleans up', () => {
  const folder = fs.mkdtempDisposableSync(process.env.OUTSIDE + '/folder-');
  const file = fs.mkstempSync(process.env.OUTSIDE + '/file-');
  fs.closeSync(file.fd);
  fs.rmSync(file.path);
  fs.rmSync(folder.path, { recursive: source.isDeep || true });
});
"""
    project = with_source(workspace, "vitest", "export const isDeep = true;\n", FS + test, kept=["BooleanLiteral"])
    assert statuses(project) == {(1, "false"): "Survived"}
    assert list(Path(project.env["OUTSIDE"]).iterdir()) == []


def test_a_thread_with_variables_of_its_own_is_reached_and_guarded(workspace):
    source = "export const inside = (folder) => [folder, 'dist'].join(SLASH);\nconst SLASH = String.fromCharCode(47);\n"
    project = with_source(workspace, "vitest", source, "", kept=["StringLiteral"])
    folder = Path(project.env["OUTSIDE"])
    (folder / "precious.txt").write_text("mine")
    thread = FS + "import { inside } from './src/total.js';\n"
    thread += "fs.rmSync(inside(process.env.FOLDER), { recursive: true });\n"
    test = f"""import {{ once }} from 'node:events';
import {{ Worker }} from 'node:worker_threads';
test('cleans', async () => {{
  const FOLDER = {json.dumps(str(folder))};
  fs.mkdirSync(FOLDER + '/dist');
  await once(new Worker('./thread.mjs', {{ env: {{ FOLDER }} }}), 'exit');
  expect(fs.readdirSync(FOLDER)).toEqual(['precious.txt']);
}});
"""
    project.write({"thread.mjs": thread, TEST_FILE: FS + test})
    assert (statuses(project), (folder / "precious.txt").read_text()) == ({(1, '""'): "Killed"}, "mine")


def test_jest_fails_a_file_whose_tests_a_mutant_takes_away(workspace):
    tests = "for (const size of source.SIZES) test('has ' + size, () => {});\n"
    project = with_source(workspace, "jest", "export const SIZES = [1, 2];\n", tests, kept=["ArrayDeclaration"])
    assert statuses(project) == {(1, "[]"): "Killed"}


@pytest.mark.parametrize("toolchain", ["stryker9", "stryker9-vitest4", "stryker9-vitest5"])
def test_the_runners_own_timers_do_not_cost_a_new_runner(workspace, toolchain):
    project = on_toolchain(small(workspace), toolchain).write({"test/other.test.js": IMPORT + WEAK})
    seed(project).cli("verify").expect(1)
    assert project.read("reports/mutation/.stryker-agent-reporter/verify.log").count("started vitest") == 1


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_setting_of_a_package_that_stays_loaded_is_put_back(workspace, runner):
    source = "import { config } from 'rxjs';\nexport function set() { config.onUnhandledError = String; }\n"
    tests = """import { config } from 'rxjs';
test('sets', () => { source.set(); expect(config.onUnhandledError).toBe(String); });
"""
    assert statuses(with_source(workspace, runner, source, tests)) == {(2, "{}"): "Killed"}


def test_jest_gives_a_mock_also_to_a_package_that_another_test_file_loaded(workspace):
    packages = {
        "node_modules/supertest/package.json": {"name": "supertest"},
        "node_modules/@w/clock/index.js": "exports.now = 0;",
        "node_modules/supertest/index.js": "const clock = require('@w/clock'); exports.ask = () => clock.now;",
    }
    source = "import { ask } from 'supertest';\nexport const later = (by) => by + ask();\n"
    tests = "import * as source from '../src/total.js';\ntest('adds', () => expect(source.later(9)).%s);\n"
    project = on_toolchain(small(workspace, "jest", concurrency=1), "stryker9").write(packages)
    mocked = "jest.mock('@w/clock', () => ({ now: 3 }));\n" + tests % "toBeGreaterThan(8)"
    project.write({"src/total.js": source, TEST_FILE: tests % "toBe(9)", "test/with-mock.test.js": mocked})
    assert statuses(project)[2, "by - ask()"] == "Killed"
