"""What `survivors` says of a mutant, and where it says that the mutant is."""

import json

from tests.support.gated import BASELINE, FILE, SINCE, on_main
from tests.support.reports import measure, mutant

STRING, BLOCK, CONDITION = "StringLiteral", "BlockStatement", "ConditionalExpression"
SAME, DEAD, HIDDEN = "likely equivalent: ", "dead code, as ", "assert a result that depends on "


def text(code, status="Survived"):
    return mutant(code, '""', status, STRING)


def condition(code, new="false", status="Survived"):
    return mutant(code, new, status, CONDITION)


def block(code, status):
    return mutant(code, "{}", status, BLOCK)


# The body of an exported function, its mutants, and the hint for the first of them.
HINTS = [
    (
        "switch (k) { case 'a': return 1; default: return 2; }",
        [text("'a'"), condition("case 'a': return 1;", "case 'a':", "Killed")],
        "assert that it returns 1",
    ),
    (
        "switch (k) { case 'a': return 1; default: return 2; }",
        [text("'a'"), condition("case 'a': return 1;", "case 'a':", "NoCoverage")],
        "hit case 'a'; assert that it returns 1",
    ),
    (
        "if (k.big) { go(); }",
        [condition("k.big"), block("{ go(); }", "Killed")],
        "tests have k.big truthy; assert what the other branch would change",
    ),
    ("if (k.big) { go(); }", [condition("k.big"), block("{ go(); }", "NoCoverage")], "make k.big truthy"),
    (
        "function pad(sep = 'x') { return sep; } return pad(k);",
        [text("'x'", "NoCoverage")],
        f"get a caller to omit sep, or accept if none does; {HIDDEN}this 'x'",
    ),
    ("this._mask = 'x';", [text("'x'")], f"{HIDDEN}this._mask"),
    ("this.mask = 'x';", [text("'x'")], 'assert this.mask has "x"'),
    ("const sep = 'x'; return k.join(sep);", [text("'x'")], f"{HIDDEN}sep"),
    ("switch (k) { case 'a': default: return 2; }", [text("'a'")], f"{SAME}this case does what default does"),
    (
        "switch (k) { case 1: go(); break; default: go(); }",
        [condition("case 1: go(); break;", "case 1:")],
        f"{SAME}this case does what default does",
    ),
    (
        "switch (k) { case 1: go(); default: go(); }",
        [condition("case 1: go();", "case 1:")],
        "assert the effect of go()",
    ),
    (
        "let s = 'x'; if (k) { s = 1; } else s = 2; return s;",
        [text("'x'")],
        f"{SAME}s is always set again before it is read",
    ),
    ("let s = 'x'; if (k) { s = 1; } return s;", [text("'x'")], f"{HIDDEN}s"),
    ("let s = 'x'; try { s = go(); } catch {} return s;", [text("'x'")], f"{HIDDEN}s"),
    (
        "return class { n = 'x'; constructor() { this.m = 1; this.n = 2; } };",
        [text("'x'")],
        f"{SAME}n is always set again before it is read",
    ),
    (
        "return class { n = 'x'; m = 1; go() { return this.m; } constructor() { this.n = this.go(); } };",
        [text("'x'")],
        f"{SAME}n is always set again before it is read",
    ),
    (
        "return class { n = 'x'; go() { return this.n; } constructor() { this.n = this.go(); } };",
        [text("'x'")],
        'assert n has "x"',
    ),
    ("return class { n = 'x'; constructor() { this.go(); this.n = 2; } };", [text("'x'")], 'assert n has "x"'),
    (
        "if (k > 9) k = 9; return k;",
        [mutant("k > 9", "k >= 9")],
        f"{SAME}where k equals 9, either way gives that value",
    ),
    ("return k > 9 ? 8 : k;", [mutant("k > 9", "k >= 9")], "test k at exactly 9"),
    ("if (k.a) return k; return k;", [condition("k.a")], f"{SAME}the function returns the same without this branch"),
    (
        "if (!k) return; return k?.a;",
        [mutant("k?.a", "k.a", mutator="OptionalChaining")],
        f"{SAME}an earlier check leaves k truthy",
    ),
    (
        "if (!k) return; return k || 'x';",
        [text("'x'", "NoCoverage")],
        f"{DEAD}an earlier check leaves k truthy; delete it",
    ),
    ("if (!k) return; k = go(); return k || 'x';", [text("'x'", "NoCoverage")], 'make k falsy; assert result has "x"'),
    ("return 1; go('x');", [text("'x'", "NoCoverage")], f"{DEAD}it follows a return; delete it"),
    (
        "function one() { two(); } function two() { go('x'); one(); }",
        [text("'x'", "NoCoverage")],
        f"{DEAD}nothing calls two; delete it",
    ),
    ("return two(); function two() { go('x'); }", [text("'x'", "NoCoverage")], 'assert go() argument has "x"'),
]


def test_hints_ask_only_for_what_is_missing_and_what_no_test_can_kill_comes_last(workspace):
    files = {f"src/{n}.js": f"export function f(k) {{\n  {code}\n}}\n" for n, (code, _, _) in enumerate(HINTS)}
    measure(workspace.write(files | {"test/a.test.js": "x"}), {f: row[1] for f, row in zip(files, HINTS, strict=True)})
    tasks = json.loads(workspace.cli("survivors", "--format", "json").expect(0).out)["tasks"]
    entries = [(task["file"], entry) for task in tasks for entry in task["mutants"]]
    hints = {file: e["hint"] for file, e in entries if not e["change"].startswith(("{", "case 'a'"))}
    assert [(row[0], hints[file]) for file, row in zip(files, HINTS, strict=True)] == [(r[0], r[2]) for r in HINTS]
    assert [entry.get("likely") for _, entry in entries] == [None] * 18 + ["equivalent"] * 8 + ["unreachable"] * 3


def test_a_long_change_keeps_the_part_that_changed(workspace):
    old = "!this.isValid || !duration.isValidAsWell || duration.as('milliseconds') === 0"
    new = '(!this.isValid || !duration.isValidAsWell) && duration.as("milliseconds") === 0'
    measure(workspace.write({FILE: old}), {FILE: [mutant(old, new)]})
    change = "…duration.isValidAsWell || duration.as(… → …duration.isValidAsWell) && duration.as…"
    assert change in workspace.cli("survivors").out


def test_key_has_the_mocks_hooks_and_helpers_that_the_test_needs(workspace):
    needed = "jest.mock('./db');\nconst SIZE = 2;\nfunction make() { return SIZE; }\nafterEach(() => reset());\n"
    others = "const table = (n) => it(n, go);\ntable('one');\nwithClock('two', () => expect(1));\n"
    tests = f"{needed}const unused = 1;\nit('works', () => f(make()));\n{others}"
    measure(workspace.write({FILE: "a > 1", "test/a.test.js": tests}), {FILE: [mutant("a > 1", "a >= 1")]})
    assert f"Set-up\n{needed}\nA test to follow" in workspace.cli("survivors", "--key", workspace.key("a >= 1")).out


def test_key_shows_who_calls_a_private_function_and_what_its_statement_calls(workspace):
    caller, callee = "export function api(a) { return check(a); }", "function wrap(check) { return [check]; }"
    code = f"{caller}\nfunction check(a) {{ return wrap(far(a > 1)); }}\n{callee}\nimport {{ far }} from './all.js';\n"
    workspace.write({"src/all.js": "export * from './far.js';", "src/far.js": "export const far = (c) => c;"})
    measure(workspace.write({FILE: code}), {FILE: [mutant("a > 1", "a >= 1")]})
    out = workspace.cli("survivors", "--key", workspace.key("a >= 1")).out
    assert f"Used in, {FILE}:1\n{caller}\n\nCalls, {FILE}:3\n{callee}\n" in out
    assert "Calls, src/far.js:1\nexport const far = (c) => c;\n" in out


def test_after_an_edit_and_a_rename_places_are_those_of_today(workspace):
    key = on_main(workspace, "Survived").key("a >= 1")
    workspace.git("mv", FILE, "src/b.js")
    workspace.write({"src/b.js": "go();\n" + workspace.read("src/b.js")})
    out = workspace.cli("survivors", "--key", key).expect(0).out
    assert out.startswith(f"src/b.js f (changed since the run)\n  {key} 3: ")
    assert ("+++ b/src/b.js\n@@ -3,1 " in out, out.endswith("Then: stryker-agent-reporter run --stale\n")) == (
        True,
        True,
    )

    workspace.cli("accept", key, "--reason", "same").expect(0)
    measure(workspace.commit(), {"src/b.js": [mutant("a > 1", "a >= 1")]})
    key = workspace.key("a >= 1")
    assert f"Newly accepted (1)\n  src/b.js {key} " in workspace.cli(*SINCE, "--format", "text").out
    measure(workspace, {"src/b.js": [mutant("a > 1", "a >= 1", "Killed")]})
    assert f"Fixed (1)\n  src/b.js:3 {key} " in workspace.cli(*SINCE, *BASELINE, "--format", "text").out
