"""Where the value of a mutated expression goes."""

from collections.abc import Collection

from tree_sitter import Node

from py_reporter.advice.site import Site, function_around
from py_reporter.advice.visibility import can_see, can_see_result, can_watch
from py_reporter.source.syntax import FUNCTIONS, parts, with_ancestors

_PASSING_ON = (
    *("ternary_expression", "binary_expression", "array", "object", "template_substitution", "template_string"),
    *("as_expression", "satisfies_expression"),
)
_SEARCHES = ("every", "filter", "find", "findIndex", "findLast", "findLastIndex", "some")
_CALL_BACK_AT_ONCE = (*_SEARCHES, "flatMap", "forEach", "map", "reduce", "sort", "toSorted")
_HOOKS_WITH_DEPENDENCIES = ("useCallback", "useEffect", "useImperativeHandle", "useLayoutEffect", "useMemo")
_AROUND_AN_ARGUMENT = ("pair", "object", "array", "template_substitution", "template_string", "ternary_expression")


def sorted_by(site: Site) -> str | None:
    return _items_of_callback(site, ("sort", "toSorted"))


def searched_by(site: Site) -> str | None:
    return _items_of_callback(site, _SEARCHES)


def dependencies_hook(site: Site) -> Node | None:
    """The call of a React hook, if the mutant is its list of dependencies."""
    call = site.node.parent.parent if site.node.type == "array" and site.node.parent else None
    name = site.part("function", call).removeprefix("React.") if call and call.type == "call_expression" else ""
    return call if name in _HOOKS_WITH_DEPENDENCIES else None


def _items_of_callback(site: Site, methods: Collection[str]) -> str | None:
    """The list that one of these methods is called on, if the mutant is the function that it is given, or is in it."""
    function = function_around(site.node)
    if function is None or _method_given(site, function) not in methods:
        return None
    call = next(node for node in with_ancestors(function) if node.type == "call_expression")
    items = site.child("object", site.child("function", call))
    while items and (earlier := site.child("function", items)) and (source := site.child("object", earlier)):
        items = source  # The start of a chain of calls is what a test gives.
    return site.quote(items)


def destination(site: Site) -> tuple[str, bool]:
    """What a value becomes: the name that holds it, or the call that gets it. And whether a caller can see that."""
    keys: list[str] = []
    for holder in site.holders():
        if holder.type == "pair":
            keys.insert(0, site.part("key", holder))
        elif holder.type not in _PASSING_ON:
            name, is_visible = _receiver(site, holder)
            is_table = holder.type == "variable_declarator" and name.isidentifier()
            return ".".join([name, *keys]) if is_table else ".".join(keys) or name, is_visible
        elif site.is_in("condition", holder):
            break
    return ".".join(keys), False


def cases_labelled_by(site: Site) -> list[Node]:
    """The `case` whose label the mutant is, first, and then the others that share its statements."""
    clause = site.node.parent
    if clause is None or clause.type != "switch_case" or not site.is_in("value", clause) or clause.parent is None:
        return []
    group: list[Node] = []
    for each in parts(clause.parent):
        group.append(each)
        if site.child("body", each):
            if clause in group:
                break
            group = []
    return sorted(group, key=lambda each: each != clause)


def entry_around(site: Site) -> Node | None:
    """The `key: value` or `[key, value]` whose value the mutant is."""
    holder = next(iter(site.holders()), None)
    is_row = (
        holder is not None and holder.type == "array" and holder.parent is not None and holder.parent.type == "array"
    )
    return holder if holder and (holder.type == "pair" or is_row) else None


def is_set_at_load(site: Site) -> bool:
    """Then no test can choose the values that go into it."""
    functions = (node for node in with_ancestors(site.node) if node.type in (*FUNCTIONS, "class_body"))
    return site.in_file and all(_method_given(site, function) in _CALL_BACK_AT_ONCE for function in functions)


def constant_computed_by(site: Site) -> str | None:
    """The constant whose value a callback helps to compute while its module loads."""
    around = list(with_ancestors(site.node))
    declared = next((node for node in reversed(around) if node.type == "variable_declarator"), None)
    is_in_callback = any(node.type in FUNCTIONS for node in around)
    return site.part("name", declared) if declared and is_in_callback and is_set_at_load(site) else None


def _method_given(site: Site, function: Node) -> str:
    call = function.parent.parent if function.parent and function.parent.type == "arguments" else None
    callee = call and site.child("function", call)
    return site.part("property", callee) if callee else ""


def call_that_gets_it(site: Site) -> Node | None:
    outer = (each for each in site.holders() if each.type not in _AROUND_AN_ARGUMENT and site.operator(each) != "+")
    holder = next(outer, None)
    return holder.parent if holder and holder.type == "arguments" else None


def _receiver(site: Site, holder: Node) -> tuple[str, bool]:
    if holder.type in ("variable_declarator", "assignment_expression") or holder.type.endswith("field_definition"):
        target = site.child("name", holder) or site.child("left", holder) or site.child("property", holder)
        return site.quote(target), target is not None and can_see(site, target)
    call = holder.parent if holder.type == "arguments" else None
    if callee := call and (site.child("function", call) or site.child("constructor", call)):
        name = site.quote(callee)
        if name.endswith("Error"):
            return f"{name} message", True
        return (f"{name}() argument", True) if can_watch(site, callee) else ("", False)
    if holder.type in ("return_statement", "arrow_function") and can_see_result(site):
        return "result", True
    return "", False
