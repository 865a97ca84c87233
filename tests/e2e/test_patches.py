import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from py_reporter.source.patch import hunk, patch_header
from py_reporter.source.text import Source
from tests.support.command import SAMPLES, cli, environment, execute
from tests.support.reports import mutant, saved_report
from tests.support.toolchains import corpus_tool, modules_of


def real_mutants(folder, sources, toolchain="corpus"):
    options = ("--all-survive", "--tests", "1", "--modules", modules_of(toolchain))
    env = environment()
    execute("node", corpus_tool("make-report.mjs"), sources, "report.json", *options, cwd=folder, env=env).expect(0)
    cli("convert", "report.json", "--output", "agent.jsonl", cwd=folder).expect(0)


def judged(folder, git_every):
    tool = corpus_tool("check-patches.mjs")
    return execute("node", tool, "report.json", "agent.jsonl", "--git-every", git_every, cwd=folder).expect(0).out


@pytest.mark.parametrize("toolchain", [pytest.param("corpus", marks=pytest.mark.all_versions), "stryker10"])
def test_every_kind_of_hazard_gives_the_program_that_stryker_ran(tmp_path, toolchain):
    real_mutants(tmp_path, SAMPLES / "hazards", toolchain)
    assert re.match(r"0 of \d{3} patches are wrong", judged(tmp_path, 1))


@pytest.mark.parametrize(
    "library",
    [
        "immer/src",  # No semicolons.
        "react-hot-toast/src",  # TSX.
        pytest.param("@tanstack/query-core/src", marks=pytest.mark.all_versions),  # No semicolons, modern TypeScript.
        pytest.param("rxjs/src/internal/operators", marks=pytest.mark.all_versions),
    ],
)
def test_no_patch_of_a_real_library_is_wrong(tmp_path, library):
    real_mutants(tmp_path, modules_of("corpus") / library)
    assert re.match(r"0 of \d{3,} patches are wrong", judged(tmp_path, 50))


def added_text(tmp_path, source, original, replacement, mutator, file="src/a.ts"):
    report = saved_report({file: source}, {file: [mutant(original, replacement, mutator=mutator)]})
    [line] = cli("convert", "-", stdin=json.dumps(report).encode(), cwd=tmp_path).expect(0).kind("survivor")
    return line.get("patch") and "\n".join(row[1:] for row in line["patch"].split("\n")[3:] if row.startswith("+"))


@pytest.mark.parametrize(
    ("source", "original", "replacement", "mutator", "expected"),
    [
        ("x = a && b && c;", "a && b", "a || b", "LogicalOperator", "x = (a || b) && c;"),
        ("x = a || b || c;", "a || b", "a && b", "LogicalOperator", "x = a && b || c;"),
        ("x = a && b || c;", "a && b", "a || b", "LogicalOperator", "x = a || b || c;"),
        ("x = a && b ? c : d;", "a && b", "a || b", "LogicalOperator", "x = a || b ? c : d;"),
        ("if (!(a || b)) f();", "!(a || b)", "a || b", "BooleanLiteral", "if (a || b) f();"),
        ("x = a+-b;", "-b", "+b", "UnaryOperator", "x = a+ +b;"),
        ("f()\na && b && c", "a && b", "a || b", "LogicalOperator", ";(a || b) && c"),
        ("f();\na && b && c", "a && b", "a || b", "LogicalOperator", "(a || b) && c"),
        ("if (x) {}\na && b && c", "a && b", "a || b", "LogicalOperator", "(a || b) && c"),
        ("if (true) f();", "true", "true", "ConditionalExpression", "if (true) f();"),
        ("x = '\ufffd' + a;", "a", "b", "StringLiteral", None),
        ("x = a > b;" + "y;" * 2500, "a > b", "a < b", "EqualityOperator", None),
    ],
    ids=lambda value: str(value)[:25],
)
def test_only_what_the_tree_needs_is_added(tmp_path, source, original, replacement, mutator, expected):
    assert added_text(tmp_path, source, original, replacement, mutator) == expected


@pytest.mark.parametrize(
    ("file", "source", "replacement", "expected"),
    [
        (
            "a.vue",
            "<template>\n<b/>\n</template>\n<script>\nx = a && b && c\n</script>\n",
            "a || b",
            "x = (a || b) && c",
        ),
        (
            "a.vue",
            "<template>\n<b>😀</b>\n</template>\n<script>x = a && b && c</script>\n",
            "a || b",
            "<script>x = (a || b) && c</script>",
        ),
        (
            "a.vue",
            '<template>\u2028<b/>\r</template>\n<script lang="ts">\nx = a && b && c\n</script>\n',
            "a || b",
            "x = (a || b) && c",
        ),
        ("a.svelte", "<p>hi</p>\n<script>x = a && b && c</script>\n", "a || b", "<script>x = (a || b) && c</script>"),
        ("a.svelte", "<script>let a, b, c</script>\n{#if a && b && c}x{/if}\n", "a || b", "{#if (a || b) && c}x{/if}"),
        ("a.svelte", "<script>let a, b</script>\n<p>{a && b}</p>\n", "a || b", "<p>{a || b}</p>"),
    ],
)
def test_vue_and_svelte_patches_are_true(workspace, file, source, replacement, expected):
    workspace.write({f"src/{file}": source})
    real_mutants(workspace.root, "src")
    [line] = [line for line in workspace.lines("survivor", file="agent.jsonl") if line["replacement"] == replacement]
    workspace.execute("git", "apply", "--unidiff-zero", stdin=line["patch"].encode()).expect(0)
    assert line["original"] == "a && b"
    assert expected in workspace.read(f"src/{file}").split("\n")


@given(
    st.lists(st.text("ab -+\\@é😀\r\u2028\f", max_size=4), min_size=3, max_size=3),
    st.lists(st.sampled_from(["", "\n", "x\n", "\n\n", "x\r\n"]), min_size=4, max_size=4),
    st.sampled_from(["a.js", "a b.js", 'q"uote.js', "tab\t.js", "new\nline.js", "é.js"]),
)
def test_a_patch_applies_with_git(tmp_path, texts, breaks, file):
    before, original, after = breaks[0] + texts[0], "o" + breaks[1] + texts[1] + "o", texts[2] + breaks[2] + breaks[3]
    source = Source(file, before + original + after)
    line = len(Source(file, before + "o").lines)
    patch = patch_header(file) + hunk(source, line, len(before), len(before + original), "new")
    (tmp_path / file).write_bytes(source.text.encode())
    execute("git", "apply", "--unidiff-zero", stdin=patch.encode(), cwd=tmp_path).expect(0)
    assert (tmp_path / file).read_bytes().decode() == before + "new" + after
