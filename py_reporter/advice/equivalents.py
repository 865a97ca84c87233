"""Survivors that probably no test can kill, as far as syntax shows it."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from py_reporter.advice.conditions import condition_around
from py_reporter.advice.destinations import dependencies_hook
from py_reporter.advice.guards import checked_before, never_true, used_before
from py_reporter.advice.site import JUMPS, Site, bare, statements_after, statements_in
from py_reporter.source.syntax import FUNCTIONS, descendants, parts, with_ancestors

_CLAUSES = ("switch_case", "switch_default")
_EFFECTS = ("call_expression", "new_expression", "await_expression", "yield_expression", "update_expression")
_CALLS_FOLLOWED = 2
_BOUNDARIES = ({"<", "<="}, {">", ">="})


def _code(site: Site, node: Node | None) -> str:
    return " ".join(site.syntax.source(node and bare(node)).split()).removesuffix(";")


def _is_pure(node: Node) -> bool:
    return not any(each.type in _EFFECTS or "assignment" in each.type for each in descendants(node))


def _run_from(site: Site, clauses: Sequence[Node]) -> list[str]:
    """The statements that a switch runs from the first of these clauses on."""
    found = []
    for statement in (s for clause in clauses for b in clause.children_by_field_name("body") for s in statements_in(b)):
        if _code(site, statement) == "break":
            break
        found.append(_code(site, statement))
        if statement.type in JUMPS:
            break
    return found


def _same_case(site: Site) -> str | None:
    clause = site.node if site.node.type in _CLAUSES else site.node.parent
    if clause is None or clause.type not in _CLAUSES or clause.parent is None:
        return None
    clauses = parts(clause.parent)
    at = clauses.index(clause)
    own = _run_from(site, clauses[at:])
    if clause == site.node:  # Without its body, it falls through.
        if own != _run_from(site, clauses[at + 1 :]):
            return None
        if not own:
            return "this case does nothing"
        return f"this case does what {'default' if clauses[at + 1].type == 'switch_default' else 'the next'} does"
    labels = [_code(site, site.child("value", each)).strip("'\"") for each in clauses if each.type == "switch_case"]
    if site.node != site.child("value", clause) or site.node.type != "string" or "" in labels:
        return None
    default = next((number for number, each in enumerate(clauses) if each.type == "switch_default"), len(clauses))
    if own != _run_from(site, clauses[default:]):
        return None
    return "this case does what default does" if own else "this case does nothing"


def _sets_first(site: Site, statements: Sequence[Node], name: str, may_read: Callable[[Node], bool]) -> bool:
    """Whether every way through some statements sets a name, or throws, before anything may read it."""
    for statement in statements:
        value = next(iter(parts(statement)), statement)
        if value.type == "assignment_expression" and statement.type == "expression_statement":
            left, right = site.child("left", value), site.child("right", value)
            if _code(site, left) == name and right:
                return not may_read(right)
        fields = {"if_statement": ("consequence", "alternative"), "try_statement": ("body", "handler")}
        ways = [site.child(field, statement) for field in fields.get(statement.type, ())]
        others = [part for part in parts(statement) if part not in ways]
        if ways and not any(map(may_read, others)):
            bodies = [parts(way)[-1] if way and way.type.endswith("_clause") else way for way in ways]
            if all(body and _sets_first(site, statements_in(body), name, may_read) for body in bodies):
                return True
        if may_read(statement):
            return False
        if statement.type == "throw_statement":
            return True
    return False


def _overwritten(site: Site) -> str | None:
    holders = (node for node in with_ancestors(site.node) if node.type in FUNCTIONS or site.child("value", node))
    holder = next((node for node in holders if node.type != "pair"), None)
    value = holder and site.child("value", holder)
    if not (holder and value and holder.parent and site.is_in("value", holder) and _is_pure(value)):
        return None
    target = site.child("name", holder) or site.child("property", holder)
    name = site.syntax.source(target)
    if holder.type == "variable_declarator" and target and target.type == "identifier":
        is_overwritten = _is_local_overwritten(site, holder, name)
    else:
        is_overwritten = holder.type.endswith("field_definition") and _is_field_overwritten(site, holder, name)
    return f"{name} is always set again before it is read" if is_overwritten else None


def _is_local_overwritten(site: Site, declarator: Node, name: str) -> bool:
    def mentions(node: Node) -> bool:
        return bool(re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", site.syntax.source(node)))

    declaration = declarator.parent
    scope = declaration and declaration.parent
    if not (declaration and scope and scope.type == "statement_block" and declaration.type == "lexical_declaration"):
        return False
    closures = (node for node in descendants(scope) if node.type in FUNCTIONS)
    beside = (other for other in parts(declaration) if other != declarator)
    is_set = _sets_first(site, statements_after(declaration), name, mentions)
    return is_set and not any(map(mentions, (*closures, *beside)))


def _is_field_overwritten(site: Site, field: Node, name: str) -> bool:
    members = parts(field.parent) if field.parent else []
    by_name = {site.part("name", each) or site.part("property", each): each for each in members}

    def may_read(node: Node, callers: tuple[str, ...] = ()) -> bool:
        code = site.syntax.source(node)
        used = re.findall(r"\bthis\b(?!\.#?[\w$]+\s*=[^=])(?:\.(#?[\w$]+))?", code)
        leaves = re.search(r"\bsuper\.", code) or (not callers and re.search(r"\breturn\b", code))
        return bool(leaves) or any(leads_to_it(member, callers) for member in {*used} - {*callers})

    def leads_to_it(member: str, callers: tuple[str, ...]) -> bool:
        if member == name or member not in by_name or len(callers) > _CALLS_FOLLOWED:
            return True
        return member != "constructor" and may_read(by_name[member], (*callers, member))

    constructor = next((each for each in members if site.syntax.field(each, "name") == "constructor"), None)
    body = constructor and site.child("body", constructor)
    earlier = [each for each in members if each.type.endswith("field_definition")]
    earlier += filter(None, [constructor and site.child("parameters", constructor)])
    has_setter = any(child.type == "set" for member in members for child in member.children)
    if body is None or has_setter or any(map(may_read, earlier)) or "static" in (c.type for c in field.children):
        return False
    return _sets_first(site, parts(body), f"this.{name}", may_read)


def _same_at_the_boundary(site: Site) -> str | None:
    """As in `a > b ? a : b`, and `if (a > max) a = max`."""
    sides = [site.child("left"), site.child("right")]
    holder = condition_around(site)
    if holder is None or not _is_pure(site.node) or any(site.operator(each) in ("||", "!") for each in site.holders()):
        return None
    # Two properties are often objects, such as dates, which can be equal in order and differ otherwise.
    is_plain = any(side and side.type in ("identifier", "number") for side in sides)
    if not is_plain or {site.operator(), site.new_operator} not in _BOUNDARIES:
        return None
    left, right = (_code(site, side) for side in sides)
    then, otherwise = site.child("consequence", holder), site.child("alternative", holder)
    if holder.type == "ternary_expression":
        while otherwise and bare(otherwise).type == "ternary_expression":  # A clamp's other limit comes between.
            otherwise = site.child("alternative", bare(otherwise))
        is_same = {_code(site, then), _code(site, otherwise)} == {left, right}
    else:
        done = [_code(site, each) for each in statements_in(then)] if then and not otherwise else []
        is_same = done in ([f"{left} = {right}"], [f"{right} = {left}"]) or _returns_either(site, holder, left, right)
    return f"where {site.part('left')} equals {site.part('right')}, either way gives that value" if is_same else None


def _returns_either(site: Site, branch: Node, left: str, right: str) -> bool:
    then = site.child("consequence", branch)
    if then is None or site.child("alternative", branch):
        return False
    done = [_code(site, each) for each in (*statements_in(then), *statements_after(branch)[:1])]
    return sorted(done) == sorted([f"return {left}", f"return {right}"])


def _same_either_way(site: Site) -> str | None:
    """An early return of just what the next statement returns, or of nothing at a function's end."""
    branch = next((node for node in site.holders() if node.type == "if_statement"), None)
    then, condition = branch and site.child("consequence", branch), branch and site.child("condition", branch)
    if not (branch and then and condition) or site.child("alternative", branch):
        return None
    if site.node != then and not (site.node == bare(condition) and _is_pure(condition)):
        return None
    done, after = ([_code(site, s) for s in each] for each in (statements_in(then), statements_after(branch)[:1]))
    owner = branch.parent.parent if branch.parent and branch.parent.type == "statement_block" else None
    if not after and owner and owner.type in FUNCTIONS:
        after = ["return"]
    is_same = done == after and bool(done) and bool(re.match(r"return\b", done[0]))
    return "the function returns the same without this branch" if is_same else None


def _checked_again(site: Site) -> str | None:
    links = [child for child in site.node.children if child.type in ("optional_chain", "?.")]
    if links and site.replacement.count("?.") < site.syntax.source(site.node).count("?."):
        return checked_before(site.syntax, site.node.children[0]) or used_before(site.syntax, site.node.children[0])
    if site.node.type == "string":
        return never_true(site.syntax, site.node.parent)
    return never_true(site.syntax, site.node) if site.replacement == "false" else None


def _same_dependencies(site: Site) -> str | None:
    return "a constant dependency never changes either" if dependencies_hook(site) and not parts(site.node) else None


def why_equivalent(site: Site) -> str | None:
    if not site.in_file:
        return None
    kinds = (_same_case, _overwritten, _same_at_the_boundary, _same_either_way, _checked_again, _same_dependencies)
    return next(filter(None, (kind(site) for kind in kinds)), None)
