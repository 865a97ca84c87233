"""All that it takes to write the test for one mutant, without opening another file."""

from tree_sitter import Node

from py_reporter.advice.excerpts import LINES_AROUND, SHORT_LINES, Excerpt, excerpt_of, shortened
from py_reporter.advice.ranking import ASSERTION
from py_reporter.advice.related_code import callees_of, uses_of
from py_reporter.advice.set_up import is_import, set_up_of
from py_reporter.advice.tasks import Describer, Entry, TaskList, test_file_for
from py_reporter.project.project import Project
from py_reporter.report.lines import MutantLine, Record
from py_reporter.report.report import Report
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.symbols import Symbol
from py_reporter.source.syntax import Syntax, descendants, parts, with_ancestors
from py_reporter.source.text import decode_source
from py_reporter.system.resources import COMMAND

_MAX_BODY_LINES = 120


class Detail(Record, kw_only=True):
    """One mutant, with the code and the test that its own test can follow."""

    file: str
    function: str | None = None
    stale: bool = False  # The file changed after the run.
    mutant: Entry
    patch: str | None = None
    body: Excerpt | None = None
    used_in: list[Excerpt] | None = None  # For a constant, a method or a private function, its first uses.
    calls: list[Excerpt] | None = None  # The first functions that are called from its statement on.
    others: list[Entry]
    test_file: str | None = None
    create: bool = False
    example_file: str | None = None  # Where the imports and the test come from, if not from `test_file`.
    imports: str | None = None
    set_up: str | None = None
    nearby_test: Excerpt | None = None
    verify: str | None = None


def _body(describer: Describer, mutant: MutantLine, symbol: Symbol | None) -> Excerpt | None:
    now, file = describer.places.of(mutant)
    if file is None:
        return None
    first, last = now.git_lines
    top, bottom = max(1, first - LINES_AROUND), last + LINES_AROUND
    if placed := describer.placed(mutant):
        nodes = list(with_ancestors(placed[0].node_around(*placed[1])))
        whole = symbol.declaration if symbol else nodes[max(0, len(nodes) - 2)]
        if whole.parent:
            top, bottom = whole.start_point.row + 1, whole.end_point.row + 1
    top = max(top, min(first - _MAX_BODY_LINES // 2, bottom - _MAX_BODY_LINES))
    return excerpt_of(file.mutated.source.text, top, min(bottom, top + _MAX_BODY_LINES))


def _is_test(syntax: Syntax, node: Node) -> bool:
    callee = syntax.field(node, "function") if node.type == "call_expression" else ""
    is_statement = node.parent is not None and node.parent.type == "expression_statement"
    return is_statement and callee.partition(".")[0] in ("it", "test") and not callee.endswith((".skip", ".todo"))


def _test_at(syntax: Syntax, line: int | None) -> Node | None:
    tests = (node for node in descendants(syntax.root) if _is_test(syntax, node)) if line else ()
    return next((test for test in tests if test.start_point.row < (line or 0) <= test.end_point.row + 1), None)


def _nearby_test(syntax: Syntax, names: list[str], word: str) -> Node | None:
    """A short test that covers the mutant and calls its function, as far as there is one."""

    def nearness(test: Node) -> tuple[bool, bool, bool, int]:
        code, arguments = syntax.source(test), test.child_by_field_name("arguments")
        title = syntax.source(next(iter(parts(arguments)), None))[1:-1] if arguments else ""
        covers = bool(title) and any(name.endswith(title) for name in names)
        return code.count("\n") < SHORT_LINES, f"{word}(" in code, covers, -len(code)

    return max((node for node in descendants(syntax.root) if _is_test(syntax, node)), key=nearness, default=None)


def _set_up(syntax: Syntax, test: Node) -> str | None:
    # Statements that share a line have the same excerpt.
    excerpts = (shortened(syntax, node, _MAX_BODY_LINES) for node in set_up_of(syntax, test))
    return "\n".join({excerpt.line: excerpt.text for excerpt in excerpts}.values()) or None


def _imports(syntax: Syntax) -> str | None:
    statements = (syntax.source(node) for node in parts(syntax.root) if is_import(syntax, node))
    return "\n".join(statements).replace("\r", "") or None


def detail_of(report: Report, project: Project, mutant: MutantLine, open_mutants: list[MutantLine]) -> Detail:
    tasks = TaskList(report, project, [m for m in open_mutants if m is not mutant and m.file == mutant.file])
    now, file = tasks.describer.places.of(mutant)
    stale = tasks.is_stale(mutant)
    is_gone = stale and (file is None or now.file != mutant.file)  # Its key is no more.
    holders = list(tasks.describer.symbols(mutant))
    function = holders[0].name if holders else None
    # A closure makes no sense without the function whose variables it uses.
    fitting = [s for s in holders if not s.is_class and s.node.end_point.row - s.node.start_point.row < _MAX_BODY_LINES]
    shown = next(iter(fitting[-1:] or holders), None)
    others = [entry for _, task in tasks.tasks_of(mutant.file) for entry in task.mutants]
    first, last = now.git_lines.first - LINES_AROUND, now.git_lines.last + LINES_AROUND
    if shown:
        first, last = shown.node.start_point.row + 1, shown.node.end_point.row + 1
    others = [entry for entry in others if first <= entry.line <= last]
    entry = tasks.describer.entry(mutant)
    seen, rank = entry.observed, tasks.describer.rank(mutant)
    test_file, exists = test_file_for(mutant.file, tasks.tests.for_source(mutant.file, [mutant]), [(rank, entry)])
    detail = Detail(
        file=now.file,
        stale=stale,
        function=function,
        mutant=entry,
        patch=None if stale and file is None else now.patch,
        body=_body(tasks.describer, mutant, shown),
        others=others,
        test_file=test_file,
        create=bool(test_file) and not exists,
        verify=f"{COMMAND} run --stale" if is_gone and mutant.rerun_exact else mutant.rerun_exact,
    )
    if (placed := tasks.describer.placed(mutant)) and rank != ASSERTION:
        syntax, code = placed[0], placed[0].node_around(*placed[1])
        detail.used_in = uses_of(syntax, code, shown) or None
        detail.calls = (shown and callees_of(project, now.file, syntax, code, shown)) or None
    example = test_file if exists else tasks.tests.example()
    if example and example.endswith(SCRIPT_SUFFIXES) and (data := project.read(example)):
        syntax = Syntax.of_file(example, decode_source(data))
        names = [name for entry in mutant.covering_tests.files if entry.file == example for name in entry.names]
        detail.example_file = None if exists else example
        detail.imports = _imports(syntax)
        if test := _test_at(syntax, seen.test_line if seen and seen.test_file == example else None) or _nearby_test(
            syntax, names, (function or "").rpartition(".")[2]
        ):
            detail.nearby_test, detail.set_up = shortened(syntax, test), _set_up(syntax, test)
    return detail
