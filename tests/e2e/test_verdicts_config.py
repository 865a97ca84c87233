"""The project's Stryker config still holds under the direct engine, and what that cannot run goes to Stryker."""

import json
from pathlib import Path

import pytest

from tests.e2e.test_verdicts import (
    FILE,
    IMPORT,
    NEW_FILE,
    SOURCE,
    STRONG,
    TEST_FILE,
    WEAK,
    Case,
    by_both,
    by_verify,
    seed,
    small,
    vitest_config,
)
from tests.support.reference import SAVED
from tests.support.workspace import REPORT

BLOCK, MINUS = "{}", "a - b"
LOGS = "reports/mutation/.stryker-agent-reporter"


def statuses(report):
    files = json.loads(report)["files"].values()
    return {mutant["replacement"]: mutant["status"] for file in files for mutant in file["mutants"]}


def plugin(kind, members):
    return {
        "plugin.mjs": "import fs from 'node:fs';\n"
        f"export const strykerPlugins = [{{ kind: '{kind}', name: 'mine', factory: () => ({{ {members} }}) }}];\n"
    }


SILENCED = {
    "excludedMutations": ({}, {"mutator": {"excludedMutations": ["ArithmeticOperator"]}}),
    "comment": ({FILE: SOURCE.replace("  return", "  // Stryker disable next-line all: later\n  return")}, {}),
    "ignorer": (
        plugin("Ignore", "shouldIgnore: (path) => (path.isReturnStatement() ? 'later' : undefined)"),
        {"ignorers": ["mine"], "appendPlugins": ["./plugin.mjs"]},
    ),
}


@pytest.mark.parametrize(("files", "options"), SILENCED.values(), ids=SILENCED.keys())
def test_a_mutant_that_is_switched_off_is_ignored(workspace, files, options):
    project = seed(small(workspace)).write(files).configure(**options)
    [line] = project.cli("verify", project.key(MINUS), "--json").expect(3).lines
    assert (line["verdict"], line.get("throughStryker")) == ("silenced", None)
    project.cli("run").expect(0)
    assert statuses(project.read(SAVED)) == {BLOCK: "Killed", MINUS: "Ignored"}


def test_ignore_static_leaves_out_what_runs_only_on_load(workspace):
    project = small(workspace, ignoreStatic=True).write({FILE: SOURCE + "export const LIMIT = 2 * 50;\n"})
    project.cli("run").expect(1)
    assert statuses(project.read(SAVED)) == {BLOCK: "Killed", MINUS: "Survived", "2 / 50": "Ignored"}


def test_a_failing_build_command_never_passes(workspace):
    project = Case({NEW_FILE: IMPORT + STRONG}, options={"buildCommand": "node missing.cjs"}).build(workspace)
    assert project.cli("verify", project.key(MINUS)).code in (2, 3)
    assert project.cli("run").code in (2, 3)


def test_the_checker_decides_what_compiles_and_the_tests_run_here(workspace):
    verdict = "m.replacement === '{}' ? { status: 'compileError', reason: 'no value' } : { status: 'passed' }"
    checker = plugin("Checker", f"init() {{}}, check: (all) => Object.fromEntries(all.map((m) => [m.id, {verdict}]))")
    project = small(workspace, checkers=["mine"], appendPlugins=["./plugin.mjs"]).write(checker)
    # Stryker would force the tests into threads, where this throws.
    project.append(TEST_FILE, "test('moves', () => process.chdir('.'));\n")
    project.cli("run").expect(1)
    assert statuses(project.read(SAVED)) == {BLOCK: "CompileError", MINUS: "Survived"}
    assert [line["statusReason"] for line in project.lines("invalid")] == ["no value"]
    project.append(TEST_FILE, STRONG)
    project.append(FILE, "// The checker has not seen this version.\n")
    assert by_verify(project, project.key(MINUS)).verdict == "killed"


def test_the_json_and_html_files_hold_the_whole_project_after_a_narrowed_run_and_after_verify(workspace):
    project = small(workspace, reporters=["json", "html"]).write({"src/twice.js": "export const twice = 2 * 3;\n"})

    def assert_whole(minus, division):
        assert statuses(project.read(SAVED)) == {BLOCK: "Killed", MINUS: minus, "2 / 3": division}
        for saved in (SAVED, "reports/mutation/mutation.html"):
            assert project.cli("convert", saved).expect(0).kind("summary") == project.lines("summary")

    project.cli("run").expect(1)
    assert_whole("Survived", "NoCoverage")
    project.write({NEW_FILE: "import { twice } from '../src/twice.js';\ntest('six', () => expect(twice).toBe(6));\n"})
    project.cli("run", "--file", "src/twice.js").expect(0)
    assert_whole("Survived", "Killed")
    project.append(TEST_FILE, STRONG)
    project.cli("verify", project.key(MINUS)).expect(0)
    assert_whole("Killed", "Killed")
    assert {"run.log", "verify.log"} <= {path.name for path in (project.root / LOGS).iterdir()}


def test_a_narrowed_first_run_leaves_no_json_file_that_looks_whole(workspace):
    project = small(workspace).write({"src/twice.js": "export const twice = 2 * 3;\n"})
    project.cli("run", "--file", FILE).expect(1)
    assert not (project.root / SAVED).exists() or "2 / 3" in statuses(project.read(SAVED))


# On a busy disk, Stryker's modules arrive in any order. Here the one that must not be evaluated first is the quickest.
SLOW_DISK = {
    "slow.mjs": "import { register } from 'node:module';\n"
    "if (process.argv[1]?.endsWith('replay.mjs')) register('./slow-hooks.mjs', import.meta.url);\n",
    "slow-hooks.mjs": """import { setTimeout } from 'node:timers/promises';
export async function resolve(name, context, next) {
  if (context.parentURL?.endsWith('/job.mjs') && /core.dist.src.(di|config)/.test(name)) await setTimeout(500);
  return next(name, context);
}
""",
}


def test_any_other_reporter_gets_a_whole_runs_results_in_whatever_order_strykers_modules_load(workspace):
    members = """
  onMutantTested: ({ status }) => fs.appendFileSync(process.env.OUTSIDE + '/tested', status + ' '),
  onMutationTestReportReady: (report) => fs.writeFileSync(process.env.OUTSIDE + '/report', JSON.stringify(report)),
"""
    project = small(workspace, reporters=["mine"], appendPlugins=["./plugin.mjs"]).write(plugin("Reporter", members))
    project.write(SLOW_DISK).cli("run", NODE_OPTIONS=f"--import={project.root}/slow.mjs").expect(1)
    outside = Path(project.env["OUTSIDE"])
    assert statuses((outside / "report").read_text()) == {BLOCK: "Killed", MINUS: "Survived"}
    assert sorted((outside / "tested").read_text().split()) == ["Killed", "Survived"]


def test_a_function_in_a_cast_is_mutated_and_is_new_only_if_its_line_changed(workspace):
    cast = "type Scale = (n: number) => number;\nexport const scale = ((n: number) => n * 2) as Scale;\n"
    project = small(workspace).write({"src/scale.ts": cast, TEST_FILE: IMPORT + STRONG}).branch()
    project.cli("init").expect(0)
    project.execute(*project.stryker).expect(0)
    assert statuses(project.read(SAVED)) == {BLOCK: "Killed", MINUS: "Killed"}
    project.write({"reports/base.jsonl": project.read("reports/mutation/agent.jsonl")})
    baseline = ("--baseline", "reports/base.jsonl")
    project.cli("run").expect(1)
    assert [line["replacement"] for line in project.lines("noCoverage", "survivor")] == ["() => undefined", "n / 2"]
    assert [line["new"] for line in project.cli("gate", *baseline).expect(0).kind("noCoverage")] == [False, False]
    project.cli("gate", "--since", "main", *baseline).expect(0)
    project.write({"src/scale.ts": "// moved\n" + cast}).cli("run").expect(1)
    project.cli("gate", *baseline).expect(0)
    project.replace("src/scale.ts", "n * 2", "n * 3")
    project.cli("run").expect(1)
    gaps = project.cli("gate", "--since", "main", *baseline).expect(1).kind("noCoverage")
    assert [line["new"] for line in gaps] == [True, True]


def test_the_stryker_engine_can_be_asked_for(workspace):
    project = small(workspace)
    # Only Stryker's own sandbox is in this folder.
    project.append(TEST_FILE, "test('is under Stryker', () => expect(process.cwd()).toContain('.stryker-tmp'));\n")
    project.cli("run", "--engine", "stryker").expect(1)
    assert statuses(project.read(SAVED)) == {BLOCK: "Killed", MINUS: "Survived"}
    assert project.cli("convert").kind("survivor") == project.lines("survivor", file=REPORT)


def test_mocha_goes_to_stryker_with_one_line_that_says_so(workspace):
    test = "import assert from 'node:assert';\n" + IMPORT + "it('adds', () => assert.equal(total(2, 0), 2));\n"
    project = small(workspace, "mocha").write({TEST_FILE: test})
    done = project.cli("run").expect(1)
    assert len([row for row in done.err.splitlines() if "Stryker" in row]) == 1
    project.append(TEST_FILE, "it('adds more', () => assert.equal(total(2, 3), 5));\n")
    [line] = project.cli("verify", project.key(MINUS), "--json").expect(0).lines
    assert (line["verdict"], line["throughStryker"]) == ("killed", True)


def test_an_older_node_goes_to_stryker(workspace):
    pretence = "Object.defineProperty(process.versions, 'node', { value: '24.11.0' });\n"
    project = small(workspace, testRunnerNodeArgs=["--require", "./old.cjs"]).write({"old.cjs": pretence})
    done = project.write({TEST_FILE: IMPORT + "test('adds', () => expect(total(2, 3)).toBe(5));\n"}).cli("run")
    assert "the direct engine cannot honour a Node before 26" in done.expect(0).err


@pytest.mark.parametrize(("pool", "main"), [("threads", "false"), ("forks", "true"), ("vmThreads", "false")])
def test_tests_run_in_the_projects_own_pool(workspace, pool, main):
    header = "import { isMainThread } from 'node:worker_threads';\n" + IMPORT
    test = f"test('adds', () => expect([isMainThread, total(2, 3)]).toEqual([{main}, 5]));\n"
    old = vitest_config(pool=pool) | {FILE: SOURCE + "export const LIMIT = 2 * 50;\n"}
    project = Case({TEST_FILE: header + WEAK + test}, old).build(workspace)
    assert [judged.verdict for judged in by_both(project)] == ["killed"] * 2
    assert statuses(project.read(SAVED)) == {BLOCK: "Killed", MINUS: "Killed", "2 / 50": "Survived"}
