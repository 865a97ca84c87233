"""Hints from what the tests were seen to do with a survivor."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from py_reporter.advice.conditions import other_operand_state
from py_reporter.advice.destinations import call_that_gets_it, cases_labelled_by, dependencies_hook, is_set_at_load
from py_reporter.advice.site import Site, bare
from py_reporter.advice.visibility import can_call, can_watch, is_callback, is_named_as_private, is_private
from py_reporter.advice.ways_out import choice_between_operands, way_out
from py_reporter.report.observations import MASK, Difference, Effect, Observation
from py_reporter.source.comparisons import OPPOSITES, comparison_fed_by
from py_reporter.source.syntax import descendants
from py_reporter.system.text import one_line

_VALUE_WIDTH = 14
_PATH_WIDTH = 24
_TEST_WIDTH = 24
_EXAMPLES = 3
_NEW_INPUT = ("make ", "test ")
_BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_LOGGERS = re.compile(r"(?:console|(?:this\.)?_?log(?:ger)?)\.\w+")


class Advice(NamedTuple):
    """A hint, with the observation behind it."""

    hint: str | None
    observation: Observation
    is_assertion: bool = False  # A test has the input already, and only lacks an assertion.


def advice_from(observations: Sequence[Observation], site: Site, from_syntax: str | None) -> Advice | None:
    """None where nothing certain was seen."""
    if _says_nothing(observations, site):
        return None
    by_effect = {effect: [each for each in observations if each.effect is effect] for effect in Effect}
    for seen in by_effect[Effect.VISIBLE]:
        if public := _public_outcomes(seen, site):
            return _for_an_assertion(_most_telling(public), seen, site)
    differing = [*by_effect[Effect.VISIBLE], *by_effect[Effect.UNSEEN], *by_effect[Effect.HIDDEN]]
    differing += [seen for seen in by_effect[Effect.UNKNOWN] if seen.value]  # The two runs then went different ways.
    for seen in differing:
        if callee := _mock_that_gets_it(site, seen):
            return Advice(f"mock {callee} gets it unchecked{_in_test(seen)}", seen, is_assertion=True)
    if direct := _for_a_direct_call(differing, site):
        return direct
    return _for_other_input(differing, observations, site, from_syntax)


def _for_other_input(
    differing: Sequence[Observation], observations: Sequence[Observation], site: Site, from_syntax: str | None
) -> Advice | None:
    if comparison := comparison_fed_by(site.syntax, site.node):  # Then it was that which was watched.
        site = replace(site, node=comparison, replacement="")
        from_syntax = f"find input where it flips {site.quote(comparison)}{other_operand_state(site)}"
    if differing:
        return Advice(_without_visible_effect(differing[0], observations, site), differing[0])
    if observations and all(seen.effect is Effect.SAME for seen in observations):
        # The callers of a function that no test can call may never pass such input.
        way_back = "" if can_call(site) else ", or accept"
        return Advice(f"{_for_new_input(observations, site, from_syntax)}{way_back}", observations[0])
    if (reached := [seen for seen in observations if seen.hits]) and from_syntax and from_syntax.startswith(_NEW_INPUT):
        return Advice(f"unless a test does: {from_syntax}", reached[0])  # Not every value could be compared.
    return None


def _says_nothing(observations: Sequence[Observation], site: Site) -> bool:
    """That a pattern differs says nothing of what it matches. And a test that loads a module need not use it."""
    is_pattern = site.node.type == "regex" and any(
        seen.value and seen.value.original[0] == "/" for seen in observations
    )
    # A label differs whenever its `switch` comes by it, also on the way to another case.
    is_unused_label = bool(cases := cases_labelled_by(site)) and not any(map(site.runs, cases))
    return is_pattern or is_unused_label or is_set_at_load(site) or bool(dependencies_hook(site))


def _for_an_assertion(telling: Difference, seen: Observation, site: Site) -> Advice:
    change, values = f"{_change(telling)}{_in_test(seen)}", {telling.original, telling.mutated}
    if re.split(r"[.\[]", telling.path)[0] not in ("this", "error", "it") and is_callback(site, seen.function):
        way = way_out(site, seen, [seen]) or "look for what uses that"
        return Advice(f"a callback's {change}; {way}, or accept", seen)
    if values == {"undefined", "absent"}:  # Few callers could tell, so it does not come first.
        return Advice(f"{change}; only toStrictEqual sees it", seen)
    return Advice(
        f"{change}; {'call or compare it' if values == {'[function]'} else 'assert it'}", seen, is_assertion=True
    )


def _for_a_direct_call(differing: Sequence[Observation], site: Site) -> Advice | None:
    for inner in (seen.inner for seen in differing if seen.inner and can_call(site)):
        if public := _public_outcomes(inner, site):
            given = ", ".join(inner.arguments.values())
            call = f"{inner.function}({'…' if MASK in given else one_line(given, _PATH_WIDTH)})"
            return Advice(f"call {call} itself: {_change(_most_telling(public))}", inner, is_assertion=True)
    return None


def _public_outcomes(seen: Observation, site: Site) -> list[Difference]:
    return [each for each in seen.outcomes if _is_public(each.path, site)]


def _is_public(path: str, site: Site) -> bool:
    names = re.findall(r"\.([^.\[]+)", path)
    if any(map(is_named_as_private, names)):
        return False
    if not path.startswith("this."):
        return True
    # A field that this file never names is a base class's, which may well keep it to itself.
    name = re.escape(names[0])
    is_own = re.search(rf"this\.{name}\b|^\s*(?:public |readonly )*{name}\b[?!]?\s*[:=;]", site.syntax.text, re.M)
    return bool(is_own) and not is_private(site, names[0])


def _most_telling(differences: Sequence[Difference]) -> Difference:
    """What is returned or thrown comes before state, and a simple value before one with parts."""
    ending = {each.path.partition(".")[0].partition("[")[0] for each in differences}
    if ending >= {"result", "error"}:
        threw = any(each.path == "error" and each.original != "absent" for each in differences)
        return Difference("it", *("throws", "returns")[:: 1 if threw else -1])
    plain = [each for each in differences if {each.original, each.mutated} != {"undefined", "absent"}] or differences
    return min(plain, key=lambda each: (not each.path.startswith(("result", "error")), "…" in each.original))


def _around_difference(one: str, other: str) -> tuple[str, str]:
    if max(len(one), len(other)) <= _VALUE_WIDTH:
        return one, other
    shared = next(
        (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), min(len(one), len(other))
    )
    start = max(0, min(shared - 4, max(len(one), len(other)) - _VALUE_WIDTH))
    rests = (f"…{text[start:]}" if start > 1 else text for text in (one, other))
    # Spaces are kept as they are, since they may be the difference.
    cut = [rest if len(rest) <= _VALUE_WIDTH else f"{rest[: _VALUE_WIDTH - 1]}…" for rest in rests]
    return cut[0], cut[1]


def _change(difference: Difference) -> str:
    path = difference.path.removeprefix("this.")
    path = path if len(path) <= _PATH_WIDTH else "…" + re.sub(r"^[^.]*(?=\.)", "", path[-_PATH_WIDTH:])
    if difference.original == difference.mutated or "?" in (
        difference.original,
        difference.mutated,
    ):  # The difference lies in what is not shown.
        return f"{path} differs"
    return f"{path} {'→'.join(_around_difference(difference.original, difference.mutated))}"


def _in_test(seen: Observation) -> str:
    name = " ".join(seen.test.split())
    return f' in "{name if len(name) <= _TEST_WIDTH else "…" + name[-_TEST_WIDTH:]}"' if name else ""


def _mock_that_gets_it(site: Site, seen: Observation) -> str | None:
    """The mock whose argument the mutant is, or whose call it removes."""
    if site.node.type.endswith(("_statement", "_block")) or site.replacement.strip() in ("", ";"):
        calls = [node for node in descendants(site.node) if node.type == "call_expression"]
    else:
        calls = list(filter(None, [call_that_gets_it(site)]))
    callees = (re.sub(r"[\s?!]", "", site.syntax.field(call, "function")) for call in calls)
    return next((callee.removeprefix("this.") for callee in callees if callee in seen.mocks), None)


def _without_visible_effect(seen: Observation, observations: Sequence[Observation], site: Site) -> str:
    if seen.effect is Effect.VISIBLE:
        return f"only private {_change(seen.outcomes[0])}{_in_test(seen)}; assert what it controls"
    what, call = "differed" if seen.value else "ran", call_that_gets_it(site)
    callee = call and site.child("function", call)
    name = site.quote(callee)
    if callee and (
        _LOGGERS.fullmatch(name) or (seen.effect is not Effect.HIDDEN and "." in name and can_watch(site, callee))
    ):
        return f"{what}{_in_test(seen)}; watch what {name}() gets"
    way = way_out(site, seen, observations)
    if seen.effect is not Effect.HIDDEN:
        return f"{what}{_in_test(seen)}, effect unseen; {way or 'look for one'}, or accept"
    where = f" at {text}" if (text := _operands_text(site, seen.operands) or _arguments_text(seen)) else ""
    is_untried = way is not None and way.startswith("make ")
    return f"{what}{where}, same result; {way or 'find other input'}{'' if is_untried else ', or accept'}"


def _arguments_text(seen: Observation) -> str:
    return one_line(", ".join(f"{name}={value}" for name, value in seen.arguments.items()), 2 * _VALUE_WIDTH)


def _varying_sides(site: Site) -> list[tuple[int, str]]:
    """The operands that are no literals, each with its place."""
    node = site.node if site.child("left") else site.node.parent
    sides = [side for field in ("left", "right") if node and (side := site.child(field, node))]
    is_literal = ("number", "string", "null", "undefined", "true", "false")
    return [(at, site.quote(side)) for at, side in enumerate(sides) if bare(side).type not in is_literal]


def _operands_text(site: Site, operands: Sequence[tuple[str, str]]) -> str:
    sides = _varying_sides(site) if operands else []
    return ", ".join(
        f"{one_line(name, _PATH_WIDTH)}={one_line(operands[0][at], _VALUE_WIDTH)}" for at, name in sides[:1]
    )


def _listed(values: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(values))
    return ", ".join(one_line(each, _VALUE_WIDTH) for each in distinct[:_EXAMPLES]) + "…" * (len(distinct) > _EXAMPLES)


def _for_new_input(observations: Sequence[Observation], site: Site, from_syntax: str | None) -> str | None:
    operands = [pair for seen in observations for pair in seen.operands]
    sides = _varying_sides(site) if operands else []
    operator = site.operator()
    if sides and _BOUNDARIES.get(operator) == site.new_operator:
        if any(seen.compares_objects for seen in observations) and (choice := choice_between_operands(site)):
            return f"never differed; {choice}"
        constant = [
            at for at in (1, 0) if len({pair[at] for pair in operands}) == 1 and (len(sides) > 1 or at != sides[0][0])
        ]
        # Where the two were equal already, it is the rest of the condition that hides the mutant.
        if constant and all(left != right for left, right in operands):
            at, name = next(side for side in sides if side[0] != constant[0])
            limit = operands[0][constant[0]]
            other = site.part("right" if constant[0] else "left")
            # Any other name may hold something else with new input.
            if len(limit) > _VALUE_WIDTH or not (len(sides) == 1 or other.isupper()):
                limit = f"exactly {other}"
            return f"{name} was {_listed([pair[at] for pair in operands])}; try {limit}{other_operand_state(site)}"
    if sides and operator not in (*OPPOSITES, ">>>") and site.child("left"):
        at, name = sides[-1]
        return f"never differed: {name} was {_listed([pair[at] for pair in operands])}; try another"
    asks_for_input = from_syntax and not from_syntax.startswith(("assert a result that", "tests have"))
    return f"never differed; {from_syntax if asks_for_input else 'try other input'}"
