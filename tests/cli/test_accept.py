import pytest

from tests.support.gated import FILE, NEW_LINE, OLD_LINE, SINCE, new, old, on_main, source, with_new_line
from tests.support.reports import measure, mutant

ACCEPTED = "stryker-accepted.jsonl"


def accept(workspace, replacement, reason="equivalent"):
    workspace.cli("accept", workspace.key(replacement), "--reason", reason).expect(0)
    return workspace


@pytest.mark.parametrize("fields", [{}, {"testsCompleted": 0}], ids=["survivor", "unverified"])
def test_an_accepted_mutant_leaves_survivors_and_passes_without_hiding_its_neighbour(workspace, fields):
    accept(with_new_line(on_main(workspace), **fields), "a >= 2")
    assert "Newly accepted (1)" in workspace.cli(*SINCE, "--format", "text").expect(0).out
    assert workspace.cli("survivors").out == "Nothing is left to do.\n"
    measure(workspace, {FILE: [new(**fields), mutant("a > 2", "false")]})
    assert [line["replacement"] for line in workspace.cli(*SINCE).expect(1).kind("survivor")] == ["false"]
    assert workspace.commit().cli("gate", "--since", "HEAD").expect(0).kind("accepted") == []


def test_the_stored_form_of_version_1(workspace):
    accept(accept(on_main(workspace, "Survived"), "a >= 1", "first"), "a >= 1", "second")
    assert workspace.read(ACCEPTED) == (
        f'{{"kind":"accepted","version":1,"file":"src/a.js","key":"{workspace.key("a >= 1")}","reason":"second",'
        '"mutatorName":"EqualityOperator","original":"a > 1","replacement":"a >= 1",'
        '"before":"if (","after":") return 1;","function":"f"}\n'
    )


@pytest.mark.parametrize(
    ("file", "line", "original", "replacement", "code"),
    [
        (FILE, "if (\n  a>1\n) {\n  return 1\n}\n", "a>1", "a >= 1", 0),
        ("src/moved.js", OLD_LINE, "a > 1", "a >= 1", 0),
        (FILE, "  if (a > 5) return 1;\n", "a > 5", "a >= 5", 1),
        (FILE, "  if (a > 1 && b) return 1;\n", "a > 1", "a >= 1", 1),
    ],
    ids=["reformatted", "moved", "changed", "its condition changed"],
)
def test_survives_reformatting_and_moves_and_lapses_with_its_code(workspace, file, line, original, replacement, code):
    accept(on_main(workspace, "Survived"), "a >= 1")
    (workspace.root / FILE).unlink()
    measure(workspace.write({file: source(line)}), {file: [mutant(original, replacement)]})
    assert [line["unused"] for line in workspace.cli("gate").expect(code).kind("accepted")] == [True] * code


def test_two_branches_merge_without_a_conflict(workspace):
    measure(workspace.write({FILE: source(OLD_LINE, NEW_LINE)}).branch(), {FILE: [old("Survived"), new()]})
    accept(workspace, "a >= 1").commit().git("checkout", "-q", "main")
    accept(workspace, "a >= 2").commit().git("merge", "-q", "--no-edit", "feature")
    workspace.cli("gate").expect(0)


def test_several_at_once_lose_no_entry(workspace):
    measure(workspace.write({FILE: "a > 1"}), {FILE: [mutant("a > 1", f"a > {n}") for n in range(6)]})
    keys = [line["key"] for line in workspace.lines("survivor")]
    running = [workspace.start("stryker-agent-reporter", "accept", key, "--reason", "r") for key in keys]
    assert [process.wait(60) for process in running] == [0] * 6
    assert [line["key"] for line in workspace.lines(file=ACCEPTED)] == sorted(keys)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<<<<<<< HEAD\n", "not JSON at line 1"),
        ('{"kind":"accepted"}\n', "line 1: Object missing"),
        ('{"kind":', "cut short"),
    ],
)
def test_a_damaged_file_is_named_and_kept(workspace, content, message):
    key = on_main(workspace, "Survived").write({ACCEPTED: content}).key("a >= 1")
    assert message in workspace.cli("gate").expect(2).err
    workspace.cli("accept", key, "--reason", "r").expect(2)
    assert workspace.read(ACCEPTED) == content


def test_a_killed_mutant_or_an_empty_reason_is_refused(workspace):
    killed, open_key = with_new_line(on_main(workspace)).lines("scope")[0]["keys"]
    assert "is not open" in workspace.cli("accept", open_key, killed, "--reason", "r").expect(2).err
    assert "--reason is empty" in workspace.cli("accept", open_key, "--reason", " ").expect(2).err
    assert not (workspace.root / ACCEPTED).exists()


@pytest.mark.parametrize(("names", "open_lines"), [("g", [2]), ("gf", [2]), ("hfg", [2, 10])])
def test_of_identical_lines_only_the_one_in_that_function_is_accepted(workspace, names, open_lines):
    def measure_functions(names):
        workspace.write({FILE: "".join(source(OLD_LINE).replace(" f(", f" {name}(") for name in names)})
        measure(workspace, {FILE: [old("Survived", nth=nth) for nth in range(len(names))]})

    measure_functions("fg")
    workspace.cli("accept", workspace.lines("survivor")[0]["key"], "--reason", "r").expect(0)
    measure_functions(names)
    assert [line["location"]["start"]["line"] for line in workspace.cli("gate").kind("survivor")] == open_lines


def test_does_not_pass_to_the_same_word_on_a_line_of_its_own_elsewhere(workspace):
    flag = mutant("true", "false", mutator="BooleanLiteral")
    measure(workspace.write({FILE: "log(\n  true,\n);\n"}), {FILE: [flag]})
    accept(workspace, "false").write({FILE: "", "src/b.js": "setAdmin(user,\n  true\n);\n"})
    measure(workspace, {FILE: [], "src/b.js": [flag]})
    workspace.cli("gate").expect(1)
