"""From what was noted with a mutant and without it to an observation. Nothing here starts a process."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from py_reporter.engine.direct.dry_run import Suite
from py_reporter.engine.direct.messages import NotedCall, Watched
from py_reporter.report.observations import Difference, Effect, Observation

_UNSEEN, _MOCK, _ABSENT = "?", "[mock]", "undefined"
_FUNCTION = "[function]"
_NOISE = "noise"
_EXAMPLES = 4
_ARGUMENT_CHARACTERS = 80

Parts = Mapping[str, str]  # The simple values in a value, by their paths.


def _shown(text: str) -> str:
    return text.partition("\0")[0]


def _is_opaque(text: str) -> bool:
    """Two such values may differ, though their texts are the same."""
    return text in (_UNSEEN, "[promise]") or text.startswith(_FUNCTION)


def _result_parts(call: NotedCall) -> Parts:
    return {path: text for path, text in call.outcome.items() if re.match(r"result\b", path)}


def _differences(plain: Parts, again: Parts, mutated: Parts) -> Iterator[Difference]:
    """A part that differs between two runs without the mutant, such as a time, says nothing."""
    unseen = tuple(path for parts in (plain, mutated) for path, text in parts.items() if _shown(text) == _UNSEEN)
    for path in {**plain, **mutated}:
        one, other = plain.get(path), mutated.get(path)
        is_cut_off = None in (one, other) and any(path != each and path.startswith(each) for each in unseen)
        texts = {_shown(each) for each in (one, other) if each}
        is_unseen = _UNSEEN in texts and None not in (one, other) and texts <= {_UNSEEN, "{…}", "[…]"}
        if one != other and other != _NOISE and one == again.get(path) and not is_cut_off and not is_unseen:
            yield Difference(path, _shown(one or "absent"), _shown(other or "absent"))


def brief(parts: Parts, path: str) -> str:
    """A value on one line, as far as there is room."""
    text = parts.get(path, _ABSENT)
    if text not in ("{…}", "[…]"):
        return _shown(text)
    steps = (found[1] for each in parts if (found := re.fullmatch(rf"{re.escape(path)}(\.[^.\[]+|\[\d+\])", each)))
    items = [
        brief(parts, path + step) if step[0] == "[" else f"{step[1:]}: {brief(parts, path + step)}"
        for step in list(steps)[: _EXAMPLES * 2]
        if (step, text) != (".length", "[…]")
    ]
    inside = ", ".join(items)
    return text[0] + (inside if len(inside) < _ARGUMENT_CHARACTERS else inside[:_ARGUMENT_CHARACTERS] + "…") + text[-1]


def _some[T](items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))[: _EXAMPLES + 1]


def _operands(parts: Parts) -> list[tuple[str, str]]:
    return [(brief(parts, "left"), brief(parts, "right"))] if "right" in parts else []


def observed(suite: Suite, plain: Watched, again: Watched, mutated: Watched) -> Observation:
    """`plain` and `again` are two runs without the mutant."""
    found = Observation(effect=Effect.UNKNOWN, test_file=suite.file, hits=len(plain.values))
    if not plain.values or not mutated.values:
        return found
    _name_test(found, suite, plain.values[0].test)
    first = 0  # A statement has no value, so whenever it runs it may differ.
    if plain.values[0].value:
        triples = enumerate(zip(plain.values, again.values, mutated.values, strict=False))
        differing = ((at, list(_differences(*(each.value for each in three)))) for at, three in triples)
        first, differences = next((pair for pair in differing if pair[1]), (-1, []))
        if not differences:
            return _without_difference(found, plain, mutated)
        values = (brief(each.values[first].value, "") for each in (plain, mutated))
        found.value = Difference("", *values)
        found.operands = _operands(plain.values[first].operands)
        found.values = [] if plain.are_values_cut else _some(_shown(each.value[""]) for each in plain.values)
        _name_test(found, suite, plain.values[first].test)
    calls = [three for three in zip(plain.calls, again.calls, mutated.calls, strict=False) if three[0].hits > first]
    is_alike = plain.are_calls_cut or mutated.are_calls_cut or len(plain.calls) == len(mutated.calls)
    found = _with_calls(found, suite, calls, is_alike and _are_results_comparable(plain, mutated))
    if found.effect in (Effect.HIDDEN, Effect.UNSEEN):
        found.inner = _inner_difference(found, suite, zip(plain.nearest, again.nearest, mutated.nearest, strict=False))
    # A predicate that answers as before lets nothing through, though the call around it returns nothing.
    answers = [[call.outcome.get("result") for call in run.nearest] for run in (plain, mutated)]
    answers_alike = calls and answers[0] and answers[0] == answers[1]
    if found.effect is Effect.UNSEEN and answers_alike and set(answers[0]) <= {"true", "false"}:
        found.effect = Effect.HIDDEN
    return found


def _are_results_comparable(plain: Watched, mutated: Watched) -> bool:
    """Of the calls in which the mutant made a difference. What the others return does not matter."""
    is_in_step = len(plain.values) == len(mutated.values) or plain.are_values_cut
    pairs = zip(plain.values, mutated.values, strict=False)
    is_same = [is_in_step and bool(one.value) and one.value == other.value for one, other in pairs]
    starts = [0, *(call.hits for call in plain.calls)]
    affected = [call for start, call in zip(starts, plain.calls, strict=False) if not all(is_same[start : call.hits])]
    return bool(affected) and not any(
        result.get("result") == _ABSENT or any(map(_is_opaque, result.values()))
        for result in map(_result_parts, affected)
    )


def _inner_difference(outer: Observation, suite: Suite, calls: Iterable[Sequence[NotedCall]]) -> Observation | None:
    inner = _with_calls(replace(outer), suite, list(calls), is_comparable=False)
    # If its arguments differed as well, the result says nothing about the mutant.
    is_in_result = all(re.match(r"(?:result|error)\b", each.path) for each in inner.outcomes)
    return inner if inner.effect is Effect.VISIBLE and inner.function and is_in_result else None


def without_noise(mutated: Watched, again: Watched) -> Watched:
    """Runs without the mutant lie between these two, so a part that tells the time differs here too."""
    for one, other in (
        *zip(mutated.calls, again.calls, strict=False),
        *zip(mutated.nearest, again.nearest, strict=False),
    ):
        one.outcome = {path: text if other.outcome.get(path) == text else _NOISE for path, text in one.outcome.items()}
    return mutated


def _without_difference(found: Observation, plain: Watched, mutated: Watched) -> Observation:
    values = [[each.value for each in run.values] for run in (plain, mutated)]
    is_seen = not any(_is_opaque(text) for value in values[0] for text in value.values())
    if values[0] == values[1] and is_seen and not (plain.are_values_cut or mutated.are_values_cut):
        found.effect = Effect.SAME
        found.values = _some(brief(value, "") for value in values[0][:100])
        found.operands = _some(pair for each in plain.values[:100] for pair in _operands(each.operands))
        if plain.calls:
            _name_call(found, plain.calls[0])
    return found


def _with_calls(
    found: Observation, suite: Suite, calls: Sequence[Sequence[NotedCall]], is_comparable: bool
) -> Observation:
    for plain, again, mutated in calls:
        if (plain.function, plain.test) != (mutated.function, mutated.test):
            return found  # The two runs have gone different ways.
        if differences := list(_differences(plain.outcome, again.outcome, mutated.outcome)):
            found.effect, found.outcomes = Effect.VISIBLE, differences[: _EXAMPLES * 3]
            _name_test(found, suite, plain.test)
            _name_call(found, plain)
            return found
    if calls:
        _name_call(found, calls[0][0])
    found.effect = Effect.HIDDEN if calls and is_comparable else Effect.UNSEEN
    return found


def _name_test(found: Observation, suite: Suite, test: int) -> None:
    found.test = suite.tests[test].name if 0 <= test < len(suite.tests) else ""


def _name_call(found: Observation, call: NotedCall) -> None:
    names = [path for path in call.outcome if re.fullmatch(r"[\w$]+", path) and path not in ("result", "error", "this")]
    found.function, found.arguments = call.function, {name: brief(call.outcome, name) for name in names}
    found.mocks = [path for path, text in call.outcome.items() if text == _MOCK]
