"""Hints from what the tests were seen to do with each survivor, and the tests that kill nothing."""

import json

import pytest

from tests.e2e.test_verdicts import FILE, TEST_FILE, small
from tests.support.workspace import REPORT

SOURCE = """\
export const isFree = (cents) => cents >= 5000;
export function clamp(i) {
  return Math.abs(-i) + Math.abs(i * 1);
}
export class Account {
  balance = 731;
  withdraw(amount) {
    this.balance -= amount;
    this._count = amount + 1;
  }
  get trap() { throw this; }
}
export function send(mailer, token) {
  mailer.post('subject');
  return { token: token + '!', at: Date.now() };
}
"""
TESTS = """\
import { Account, clamp, isFree, send } from '../src/total.js';
test('ships', () => expect([isFree(1234), isFree(9876)]).toEqual([false, true]));
test('clamps', () => expect(clamp(3)).toBe(6));
test('withdraws', () => {
  new Account().withdraw(111);
});
test('sends', () => {
  send({ post: (globalThis.vi ?? jest).fn() }, process.env.SECRET_TOKEN);
});
"""
SECRET = "hunter2-hunter2"


def observed(workspace, runner):
    project = small(workspace, runner).write({FILE: SOURCE, TEST_FILE: TESTS})
    project.env["SECRET_TOKEN"] = SECRET
    project.cli("run").expect(1)
    return project


def entries(project):
    tasks = json.loads(project.cli("survivors", "--format", "json").out)["tasks"]
    return {entry["change"]: entry for task in tasks for entry in task["mutants"]}


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_each_survivor_gets_the_hint_for_its_case(workspace, runner):
    project = observed(workspace, runner)
    found = entries(project)
    expected = {
        "this.balance -= amount → this.balance += amount": 'balance 620→842 in "withdraws"; assert it',
        "amount + 1 → amount - 1": 'only private _count 112→110 in "withdraws"; assert what it controls',
        "'subject' → \"\"": 'mock mailer.post gets it unchecked in "sends"',
        "'!' → \"\"": 'result.token "***!"→"***" in "sends"; assert it',
        "cents >= 5000 → cents > 5000": "cents was 1234, 9876; try 5000",
        "i * 1 → i / 1": "never differed: i was 3; try another",
        "-i → +i": "differed at i=3, same result; find input where Math.abs() needs it, or accept",
    }
    assert {change: found[change]["hint"] for change in expected} == expected
    assert next(iter(found.values()))["observed"]["effect"] == "unasserted"

    key = found["this.balance -= amount → this.balance += amount"]["key"]
    evidence = f"Observed in {TEST_FILE}:4, withdraws\n  Account.withdraw(amount: 111)\n"
    assert evidence in project.cli("survivors", "--key", key).out
    kept = "".join(path.read_text() for path in project.root.glob("reports/**/*.json*"))
    assert (SECRET in kept, "9876" in project.read(REPORT) + project.cli("gate").out) == (False, False)

    # Once the tests have changed, only a new look may say what they do.
    project.append(TEST_FILE, "test('ships more', () => expect(isFree(4999)).toBe(false));\n")
    boundary = entries(project)["cents >= 5000 → cents > 5000"]
    assert boundary["hint"] == "test cents at exactly 5000"
    assert project.cli("verify", boundary["key"]).out.endswith("alive # cents was 1234, 9876, 4999; try 5000\n")
    project.cli("accept", boundary["key"], "--reason", "either will do").expect(0)
    assert project.cli("verify", boundary["key"]).out.endswith("alive # it is accepted, so the gate lets it pass\n")


def test_a_test_is_named_only_if_it_kills_none_of_the_mutants_that_it_reaches(workspace):
    tests = """import { total } from '../src/total.js';
test('first', () => expect(total(2, 3)).toBe(5));
test('would kill too', () => expect(total(1, 3)).toBe(4));
test('only calls', () => void total(1, 1));
test('is about something else', () => expect(1).toBe(1));
"""
    project = small(workspace).write({TEST_FILE: tests})
    project.cli("run").expect(0)
    assert len(project.lines("testWithoutKills")) == 3
    [table] = project.cli("score", "--by", "test", "--format", "json").expect(0).lines
    assert table["tests"] == [{"file": TEST_FILE, "name": "only calls", "mutants": 2}]


def test_shared_and_large_values_mislead_no_hint(workspace):
    source = """\
const locale = { name: 'en' };
export const ends = (a, b) => [{ locale }, { locale: a > b ? locale : { name: 'en' } }];
export function starts(span) {
  if (!span.valid) return false;
  return span.start === 0;
}
"""
    tests = """\
import { ends, starts } from '../src/total.js';
test('ends', () => expect([ends(1, 2), ends(2, 1)].flat()).toEqual(Array(4).fill({ locale: { name: 'en' } })));
test('large', () => {
  for (let n = 0; n < 40; n++) expect(starts({ valid: true, start: 0, ...Array(120).fill(n) })).toBe(true);
});
test('invalid', () => expect(starts({ valid: false })).toBe(false));
"""
    project = small(workspace).write({FILE: source, TEST_FILE: tests})
    project.cli("run").expect(1)
    found = entries(project)
    assert (
        found["a > b → true"]["hint"]
        == "differed at a=1, same result; find such input where locale is wrong, or accept"
    )
    assert (
        found["!span.valid → false"]["hint"]
        == 'differed in "invalid", effect unseen; find input that the code below would spoil, or accept'
    )


def test_a_difference_that_is_lost_comes_with_a_way_to_show_it(workspace):
    source = """\
export const isBlank = (text) => text === '';
export function shout(text) {
  if (isBlank(text)) return text;
  return text.toUpperCase();
}
export const fits = (box) => box.width < 10 && box.isOpen;
export const earlier = (a, b) => (a < b ? a : b);
export const isBig = (n) => n + 1 > 100;
export const sorted = (list) => list.sort((a, b) => a - b);
export function save(options, size) {
  if (size !== undefined) options.size = size;
  return 'saved';
}
"""
    tests = """\
import { earlier, fits, isBig, save, shout, sorted } from '../src/total.js';
test('shouts', () => expect([shout(''), shout('a')]).toEqual(['', 'A']));
test('fits', () => expect(fits({ width: 1, isOpen: true })).toBe(true));
test('is shut', () => expect(fits({ width: 20, isOpen: false })).toBe(false));
test('picks', () => expect(+earlier(new Date(1), new Date(2))).toBe(1));
test('is small', () => expect(isBig(5)).toBe(false));
test('sorts', () => expect(sorted([1, 2])).toEqual([1, 2]));
test('saves', () => expect(save({ size: undefined })).toBe('saved'));
"""
    project = small(workspace).write({FILE: source, TEST_FILE: tests})
    project.cli("run").expect(1)
    found = entries(project)
    expected = {
        "text === '' → false": 'call isBlank("") itself: result true→false',
        "isBlank(text) → false": 'differed at text="", same result; '
        "find input that the code below would spoil, or accept",
        "box.width < 10 → true": "never differed; make box.width >= 10 with box.isOpen truthy",
        "a < b → a <= b": "never differed; give a and b the same value as two objects; assert which is kept",
        "n + 1 → n - 1": "never differed; find input where it flips n + 1 > 100",
        "a - b → a + b": "differed at a=2, same result; find input where list must be reordered, or accept",
        "size !== undefined → size === undefined": "differed at size=undefined, same result; make size !== undefined",
    }
    assert {change: found[change]["hint"] for change in expected} == expected
    listed = project.cli("survivors", "--max-tokens", "0").out
    assert [line["key"] for line in project.lines("survivor") if line["key"] not in listed] == []


def test_a_result_that_holds_functions_is_never_called_the_same(workspace):
    source = """\
export function merged(hooks) {
  return { run: hooks.length > 1 ? () => hooks.map((hook) => hook()) : hooks[0] };
}
export function adder(step) {
  const by = step * 2;
  return { add: (n) => n + by };
}
export function track(job, busy) {
  const done = () => busy.size > 9;
  job.then(done);
}
export function parts(span) {
  if (span.empty) return [];
  return span.items.map((item) => () => item);
}
export const ODD = [1, 2].filter((n) => n % 2 === 1);
export const rules = () => ({ id: /^\\d+$/ });
"""
    tests = """\
import { adder, merged, parts, rules, track } from '../src/total.js';
test('merges', () => void merged([() => 1]));
test('adds', () => void adder(3));
test('tracks', async () => await track(Promise.resolve(), new Set()));
test('splits', () => void [parts({ empty: true, items: [] }), parts({ items: [1] })]);
test('has rules', () => expect(rules().id.test('1')).toBe(true));
"""
    project = small(workspace).write({FILE: source, TEST_FILE: tests})
    project.cli("run").expect(1)
    found = entries(project)
    expected = {
        "hooks.length > 1 → true": 'result.run differs in "merges"; call or compare it',
        "step * 2 → step / 2": 'differed in "adds", effect unseen; look for an effect through by, or accept',
        "span.empty → false": "differed at span={empty: true, items: […, same result; "
        "find input that the code below would spoil, or accept",
        "n % 2 === 1 → true": "assert a result that depends on ODD",
        "busy.size > 9 → true": 'a callback\'s result false→true in "tracks"; look for what uses that, or accept',
        r"/^\d+$/ → /\d+$/": 'try "a1", which only the mutant matches',
    }
    assert {change: found[change]["hint"] for change in expected} == expected


def test_no_hint_misreads_a_label_a_masked_value_a_joined_message_or_the_handler_of_a_proxy(workspace):
    source = """\
export function month(name) {
  switch (name) {
    case 'march': return 3;
    case 'none': return 0;
    case 'may':
    case 'mai': return 5;
    default: return 0;
  }
}
export function check(n) {
  console.warn('too big, ' + 'try less');
  return n;
}
const handler = { get(node, key) { node.reads += 1; return key; } };
export const isPin = (text) => text === '4711';
export const ask = (text) => void isPin(text);
export const tracked = () => new Proxy({ reads: 0 }, handler);
"""
    tests = """\
import { ask, check, month, tracked } from '../src/total.js';
test('names', () => expect([month('none'), month('mai')]).toEqual([0, 5]));
test('checks', () => expect(check(1)).toBe(1));
test('asks', () => ask('4711'));
test('reads', () => expect(tracked().size).toBe('size'));
"""
    project = small(workspace).write({FILE: source, TEST_FILE: tests})
    project.cli("run", PIN="4711").expect(1)
    found = entries(project)
    masked = found["text === '4711' → false"]
    assert masked["hint"] == "call isPin(…) itself: result true→false"
    assert "*** hides a text" in project.cli("survivors", "--key", masked["key"]).out
    expected = {
        "'march' → \"\"": "hit case 'march'; assert that it returns 3",
        "'may' → \"\"": "differed at name=\"mai\", same result; unless a test does, hit case 'may', or accept",
        "'try less' → \"\"": 'differed in "checks"; watch what console.warn() gets',
        "node.reads += 1 → node.reads -= 1": 'a callback\'s node.reads 1→-1 in "reads"; '
        "look for what uses that, or accept",
    }
    assert {change: found[change]["hint"] for change in expected} == expected


def test_what_is_noted_of_a_statement_in_a_long_loop_is_bounded(workspace):
    source = "export function spin(list) {\n  for (const each of list) {\n    Math.abs(each);\n  }\n}\n"
    tests = "import { spin } from '../src/total.js';\ntest('spins', () => spin(Array(100_000).fill(1)));\n"
    project = small(workspace).write({FILE: source, TEST_FILE: tests})
    project.cli("run").expect(1)
    [cache] = project.root.glob("reports/**/*.observed.json")
    hits = [seen["hits"] for entry in json.loads(cache.read_text()).values() for seen in entry["observations"]]
    assert max(hits) == 1500
