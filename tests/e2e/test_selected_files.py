"""What `mutate` and `ignorePatterns` select, beside the project's real Stryker."""

import json
import os

from py_reporter.project.config import Config
from py_reporter.project.globs import MutatePatterns
from py_reporter.project.tree import Tree
from tests.e2e.test_verdicts import small

FILES = "a.js dist/a.js dist/keep.js dist/in/a.js src/a.js src/.b.js src/dist/a.js src/x/a.js src/x/y/keep.js".split()
IGNORE_PATTERNS = [
    *(["dist"], ["dist/"], ["/dist"], ["./dist"], ["DIST"], ["dist/**"], ["**/dist/"], ["{dist,src/x}"], ["a.js/"]),
    *(["src/*/"], ["src/*"], ["src/**/"], ["*/"], ["/*.js"], ["*.js", "!keep.js"], ["x/y"], [""]),
    *(["dist", "!keep.js"], ["dist", "!dist/keep.js"], ["dist/**", "!dist/keep.js"], ["dist", "!**/keep.js"]),
    *(["**", "!src/**/*.js"], ["**", "!src"], ["**", "!/src/**"], ["src", "!{src/x,b}/y/keep.js"], ["!dist", "dist"]),
]
MUTATE = [
    *(["ROOT/src/**/*.js"], ["../project/src/*.js"], ["../*/dist/**"], ["../**/keep.js"], ["../other/**"]),
    *(["**/*.js", "!ROOT/dist/**"], ["**/*.js", "!../project/src/x/**"], ["src/../dist/*.js"], ["./{src/x,dist}/*"]),
    *(["src/.*.js"], ["src/**/!(a).js"], ["src"], ["ROOT/src/a.js:1-1"]),
]
READER = """
import fs from 'node:fs';
import path from 'node:path';
await import(process.argv[1] + '/dist/src/index.js'); // Its modules load only in this order.
const { ProjectReader } = await import(process.argv[1] + '/dist/src/fs/project-reader.js');
const quiet = new Proxy({}, { get: () => () => false });
const output = { fileName: 'output' };
const others = { tempDirName: 't', incrementalFile: 'i', htmlReporter: output, jsonReporter: output };
const answers = [];
for (const options of JSON.parse(fs.readFileSync(0))) {
  const project = await new ProjectReader(fs.promises, quiet, { ...others, ...options }).read();
  answers.push([...project.filesToMutate.keys()].map((file) => path.relative('.', file)).sort());
}
console.log(JSON.stringify(answers));
"""


def test_the_same_files_as_strykers_own_reader(workspace):
    root = workspace.use("stryker9").write(dict.fromkeys(FILES, "")).root
    cases = [{"mutate": ["**/*.js"], "ignorePatterns": patterns} for patterns in IGNORE_PATTERNS]
    cases += [{"mutate": [p.replace("ROOT", str(root)) for p in each], "ignorePatterns": []} for each in MUTATE]
    command = ("node", "--input-type=module", "-e", READER, root / "node_modules/@stryker-mutator/core")
    answers = json.loads(workspace.execute(*command, stdin=json.dumps(cases).encode()).expect(0).out)

    def ours(options):
        patterns = MutatePatterns(options["mutate"], root)
        return list(filter(patterns.select, Tree(Config.from_options(root, options), patterns.may_select_in).files))

    assert [
        (case, ours(case), theirs) for case, theirs in zip(cases, answers, strict=True) if ours(case) != theirs
    ] == []


def test_a_run_follows_the_config_and_its_mutation_json_has_the_whole_projects_verdict(workspace):
    project = small(workspace, mutator="javascript", agentReporter={"fileName": 5})
    project.write({"src/b.js": "export const b = 1;\n", os.fsdecode(b"caf\xe9.js"): "1;\n"}).branch()
    project.cli("run", "--file", "src/b.js").expect(0)
    project.cli("gate", "reports/mutation/mutation.json").expect(3)
    project.cli("run", "--stale").expect(1)
    project.cli("run", "--file", "src/b.js").expect(0)
    project.cli("gate", "reports/mutation/mutation.json").expect(1)
    project.configure(mutate=["src/b.js"]).cli("run", "--stale").expect(0)
    assert [line["file"] for line in project.lines("scope")] == ["src/b.js"]
    project.cli("gate").expect(0)


def test_every_function_that_the_gate_misses_in_a_cast_gets_mutants(workspace):
    casts = (
        "export const a = ((n) => {\n  return n;\n}) as F;\n"
        "export const b = {\n  c() {\n    go();\n  },\n  d: () =>\n    go(),\n} as unknown as G;\n"
        "export const e = [\n  function* () {\n    yield 1;\n  },\n] as const;\n"
        "export const f = wrap(\n  class {\n    get g() {\n      return 1;\n    }\n  },\n) as H;\n"
    )
    project = small(workspace).branch().write({"src/casts.ts": casts})
    assert "Not judged" not in project.cli("run", "--since", "main").expect(1).out
