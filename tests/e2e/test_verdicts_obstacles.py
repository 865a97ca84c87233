"""What must not get in the way of a verdict, and the damage that a mutant or a killed run must not do."""

import json
import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.e2e.test_verdicts import (
    FILE,
    FS,
    IMPORT,
    MINUS,
    NEW_FILE,
    SLEEP,
    SOURCE,
    STRONG,
    TEST_FILE,
    WEAK,
    Case,
    assert_both,
    by_both,
    by_run,
    by_verify,
    cases,
    noting,
    recorded,
    seed,
    small,
    strong_after,
    with_own_modules,
)
from tests.support.command import COMMAND, wait_until
from tests.support.reports import mutant

FACTORS = range(11, 31)
MANY = {"src/many.js": f"export const many = (a) => [{', '.join(f'a * {n}' for n in FACTORS)}];\n"}
MANY_MUTANTS = {"src/many.js": [mutant(f"a * {n}", f"a / {n}", mutator="ArithmeticOperator") for n in FACTORS]}
IMPORT_MANY = "import { many } from '../src/many.js';\n"


def test_a_failing_test_that_never_loads_the_file_leaves_the_mutant_its_verdict(workspace):
    project = Case({NEW_FILE: "test('is wrong', () => expect(1).toBe(2));\n"}).build(workspace)
    verified, ran = by_both(project)
    assert (verified.verdict, verified.code, ran.verdict) == ("survived", 1, "survived")
    assert ran.err.count("is wrong") == 1


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_failing_test_leaves_unmeasured_what_it_reaches_even_if_another_test_would_kill_it(workspace, runner):
    failing = {NEW_FILE: IMPORT + "test('is wrong', () => expect(total(2, 3)).toBe(6));\n"}
    project = Case(failing, runner=runner).build(workspace)
    verified, ran = by_both(project)
    assert (verified.verdict, verified.code, ran.verdict, ran.code) == ("broken", 3, "unmeasured", 3)
    assert "test/new.test.js > is wrong fails without any mutant" in ran.err
    assert project.cli("gate").code != 0


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_file_that_exits_on_import_is_named_once_and_the_rest_is_judged(workspace, runner):
    project = seed(small(workspace, runner).write(MANY), MANY_MUTANTS | {FILE: [MINUS]})
    project.write({"test/exits.test.js": IMPORT_MANY + "process.exit(1);\ntest('never runs', () => many(1));\n"})
    key, reached = project.key("a - b"), project.key("a / 11")
    done = project.cli("verify", "--json").expect(3)
    assert sorted((line["file"], line["verdict"]) for line in done.lines) == [
        *[("src/many.js", "broken")] * 20,
        (FILE, "survived"),
    ]
    ran = by_run(project, key)
    assert (ran.verdict, ran.code, recorded(project, reached)) == ("survived", 3, "unmeasured")
    assert [err.count("test/exits.test.js") for err in (done.err, ran.err)] == [1, 1]


@pytest.mark.parametrize(("check", "tried", "code"), [("many(1)", 0, 3), ("String(many).length > 900", 20, 1)])
def test_a_whole_run_tries_no_mutant_that_a_broken_test_leaves_unmeasured(workspace, check, tried, code):
    """The second test fails only on instrumented code, so there the switches go back in."""
    project = small(workspace, mutator={"excludedMutations": ["ArrowFunction", "ArrayDeclaration", "BlockStatement"]})
    tests = f"test('calls', () => void many(1));\ntest('is wrong', () => expect({check}).toBe(false));\n"
    project.write(MANY | {NEW_FILE: IMPORT_MANY + tests}).append(TEST_FILE, STRONG)
    assert ("is wrong fails without any mutant: expected" in project.cli("run").expect(code).err) == (code == 3)
    log = project.read("reports/mutation/.stryker-agent-reporter/run.log")
    [summary] = project.lines("summary")
    assert (log.count(f" with {NEW_FILE}"), summary["survived"], summary["killed"]) == (tried, tried, 1)


@pytest.mark.parametrize(
    ("runner", "header", "a", "b", "verdict"),
    [
        ("vitest", "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html", 2, 0, "survived"),
        ("jest", "// Jest Snapshot v1, https://goo.gl/fbAQLP", 2, 3, "killed"),
    ],
    ids=["vitest", "jest"],
)
def test_an_obsolete_snapshot_changes_no_verdict(workspace, runner, header, a, b, verdict):
    snapshots = f"{header}\n\nexports[`gone 1`] = `0`;\n\nexports[`pins 1`] = `{a + b}`;\n"
    files = {
        NEW_FILE: IMPORT + f"test('pins', () => expect(total({a}, {b})).toMatchSnapshot());\n",
        "test/__snapshots__/new.test.js.snap": snapshots,
    }
    assert_both(Case(files, runner=runner).build(workspace), verdict, int(verdict == "survived"))


def test_a_test_that_fails_only_on_instrumented_code_is_named_and_left_out(workspace):
    test = "test('stays short', () => expect(String(total).length).toBeLessThan(60));\n"
    for judged in assert_both(Case({TEST_FILE: IMPORT + WEAK + test}).build(workspace), "survived", 1):
        assert "stays short" in judged.err


def test_a_test_of_a_sources_size_kills_nothing(workspace):
    test = "test('stays small', () => expect(fs.statSync('src/total.js').size).toBeLessThan(60));\n"
    assert_both(Case({TEST_FILE: FS + IMPORT + WEAK + test}).build(workspace), "survived", 1)


def test_a_syntax_error_is_given_by_file_and_line(workspace):
    project = Case({FILE: SOURCE + "const = 1;\n"}).build(workspace)
    for arguments in (("verify", project.key("a - b")), ("run",)):
        assert f"{FILE}:4" in project.cli(*arguments).expect(2).err


def test_another_tools_mutants_are_tested_from_their_patches_and_stay_when_the_source_changes(workspace):
    foreign = [mutant("a + b", text, mutator="OperandRemoval") for text in ("a", "a + b + 0")]
    project = seed(small(workspace), {FILE: [*foreign, MINUS]}, framework={"name": "oxmutate"})
    dropped, same, minus = (project.key(text) for text in ("a", "a + b + 0", "a - b"))
    project.append(TEST_FILE, STRONG)
    assert [by_verify(project, key).verdict for key in (dropped, same)] == ["killed", "survived"]
    project.append(FILE, "// A comment.\n")
    assert by_verify(project, minus).verdict == "killed"
    [scope] = project.lines("scope")
    assert (sorted(scope["stale"]), recorded(project, same)) == (sorted([dropped, same]), "survived")


def test_a_timeout_of_a_named_test_is_recorded_as_it_is_printed(workspace):
    spinning = {NEW_FILE: IMPORT + "test('waits for five', () => { while (total(2, 3) < 5); });\n"}
    project = Case(spinning, options={"timeoutMS": 1000}).build(workspace)
    key = project.key("a - b")
    both = by_verify(project, key, "--test", NEW_FILE), by_run(project, key)
    assert [(judged.verdict, judged.code) for judged in both] == [("timeout", 0)] * 2


CRASHES = {
    "on load": Case({NEW_FILE: IMPORT + "new Array(total(2, 3));\ntest('loads', () => {});\n"}),
    "unhandled rejection": Case(
        {
            NEW_FILE: IMPORT + "test('forgets a promise', async () => {\n"
            "  if (total(2, 3) < 0) Promise.reject(new Error('negative'));\n"
            "  await new Promise((resolve) => setTimeout(resolve, 5));\n});\n"
        }
    ),
}


@cases(CRASHES)
def test_a_crash_outside_any_assertion_is_a_kill(workspace, case):
    assert_both(case.build(workspace), "killed", 0)


def test_a_source_file_as_an_argument_is_not_imported_as_a_config(workspace):
    project = small(workspace).write({"src/a.js": FS + "fs.writeFileSync(process.env.OUTSIDE + '/imported', '');\n"})
    assert "--file" in project.cli("run", "src/a.js").expect(2).err
    assert os.listdir(project.env["OUTSIDE"]) == []


def test_a_large_ignored_folder_and_a_large_asset_can_be_read(workspace):
    old = {f"data/{number % 20}/{number}.txt": str(number) for number in range(3000)}
    old |= {".gitignore": "reports/\nnode_modules\ndata/\n", "assets/film.bin": bytes(20_000_000) + b"\x07"}
    reads = "expect(fs.readFileSync('data/19/2999.txt', 'utf8')).toBe('2999');"
    reads += "expect(fs.readFileSync('assets/film.bin').at(-1)).toBe(7)"
    assert_both(Case(strong_after(reads, FS), old).build(workspace), "killed", 0)


def stalling(workspace):
    """Each of twenty mutants is killed, until the fifteenth that is tried stalls for good and says where."""
    test = f"""test('multiplies', () => {{
  {noting("JSON.stringify(many(2))")}
  fs.writeFileSync(log + '.folder', process.cwd());
  if (new Set(seen).size > 15 && !process.env.HURRY) sleep(600000);
  expect(many(2)).toEqual({[2 * n for n in FACTORS]});
}});
"""
    project = seed(small(workspace, timeoutMS=600_000, mutate=["src/many.js"]).write(MANY), MANY_MUTANTS)
    return project.write({TEST_FILE: FS + IMPORT_MANY + SLEEP + test.replace("\n});", "\n}, 600000);")}).commit()


@contextmanager
def stalled(project, command):
    log, process = Path(project.env["OUTSIDE"], "log"), project.start(COMMAND, command)
    try:
        wait_until(lambda: process.poll() is not None or (log.exists() and len(set(log.read_text().split())) > 15))
        assert process.poll() is None, process.stdout.read()
        yield process
    finally:
        # If the test fails, a stalled worker would stay for ten minutes.
        for pid, _ in project.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.communicate()


# After `verify`, the mutants that it did not get to keep their earlier result, which may be a plain failure.
@pytest.mark.parametrize(("command", "gate"), [("run", {3}), ("verify", {1, 3})], ids=["run", "verify"])
def test_sigterm_keeps_the_results_that_were_decided(workspace, command, gate):
    project = stalling(workspace)
    with stalled(project, command) as process:
        process.terminate()
        assert process.wait(60) != 0
        wait_until(lambda: not project.processes(), 30)
    assert 0 < project.lines()[-1]["killed"] < 20
    assert project.cli("gate").code in gate


@pytest.mark.parametrize("command", ["run", "verify"])
def test_nothing_outlives_sigkill_and_the_next_run_clears_the_disk(workspace, command):
    project = stalling(workspace)
    before = project.snapshot()
    with stalled(project, command) as process:
        process.kill()
        process.wait()
        wait_until(lambda: not project.processes(), 30)
    copy = Path(Path(project.env["OUTSIDE"], "log.folder").read_text())
    assert (project.snapshot(), project.git("status", "--porcelain")) == (before, "")
    project.cli("run", HURRY="1").expect(0)
    assert (copy.exists(), list(Path(project.env["TMPDIR"]).rglob("many.js"))) == (False, [])


CLEAN = """\
import { rmSync } from 'node:fs';
import { join } from 'node:path';

export const clean = (base) => rmSync(join(base, 'dist'), { recursive: true });
"""


@pytest.mark.parametrize(
    ("place", "verdict"),
    [("link", "killed"), ("modules", "killed"), ("home", "killed"), ("home", "survived"), ("temporary", "killed")],
)
def test_a_mutant_deletes_nothing_real_and_still_gets_its_verdict(workspace, tmp_path, place, verdict):
    project = with_own_modules(small(workspace, mutate=["src/clean.js"]))
    (project.root / "node_modules/@w/lib").symlink_to(tmp_path / "lib")
    # The scratch paths are spelled out: `os.tmpdir()` would be the machine's own if a variable got lost.
    real, base = {
        "link": (tmp_path / "lib", "fs.realpathSync('node_modules/@w/lib')"),
        "modules": (project.root / "node_modules/.cache", "'node_modules/.cache'"),
        "home": (Path(project.env["HOME"], ".cache"), None),
        "temporary": (Path(project.env["TMPDIR"]), None),
    }[place]
    real.mkdir(exist_ok=True)
    (real / "precious.txt").write_text("mine")
    check = "expect(fs.existsSync(base + '/precious.txt')).toBe(true);" if verdict == "killed" else ""
    test = f"""import {{ clean }} from '../src/clean.js';
test('test 0', () => {{
  const base = {base or json.dumps(str(real))};
  fs.mkdirSync(base + '/dist', {{ recursive: true }});
  clean(base);
  expect(fs.existsSync(base + '/dist')).toBe(false);
  {check}
}});
"""
    project.write({"src/clean.js": CLEAN, TEST_FILE: FS + test})
    key = seed(project, {"src/clean.js": [mutant("'dist'", '""', mutator="StringLiteral")]}).key('""')
    for judge in (by_verify, by_run):
        judged = judge(project, key)
        assert ((real / "precious.txt").read_text(), judged.verdict) == ("mine", verdict), judged


OVERWRITES = """\
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { backup } from '../src/backup.js';

test('test 0', async () => {
  const path = backup(process.env.HOME + '/notes');
  const holds = (text) => expect(fs.readFileSync(path, 'utf8')).toBe(text);
  fs.writeFileSync(path, 'a');
  fs.appendFileSync(path, 'b');
  holds('ab');
  await writeFile(path, 'c');
  holds('c');
  await once(fs.createWriteStream(path).end('d'), 'close');
  holds('d');
  fs.closeSync(fs.openSync(path, 'w'));
  holds('');
  fs.copyFileSync('package.json', path);
  fs.truncateSync(path, 1);
  holds('{');
  fs.renameSync(path, path + '.old');
  fs.renameSync(path + '.old', path);
  fs.unlinkSync(path);
  expect(fs.existsSync(path)).toBe(false);
});
"""


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_mutant_overwrites_nothing_real_and_is_not_killed_for_trying(workspace, runner):
    project = small(workspace, runner, mutate=["src/backup.js"])
    notes = Path(project.env["HOME"], "notes")
    notes.write_text("mine")
    test = OVERWRITES.replace("process.env.HOME + '/notes'", json.dumps(str(notes)))
    project.write({"src/backup.js": "export const backup = (path) => path + '.bak';\n", TEST_FILE: FS + test})
    key = seed(project, {"src/backup.js": [mutant("'.bak'", '""', mutator="StringLiteral")]}).key('""')
    for judge in (by_verify, by_run):
        judged = judge(project, key)
        assert (notes.read_text(), judged.verdict) == ("mine", "survived"), judged
