"""The proof that a loop will not end, held against Node running the loop."""

import json
import random
from collections import Counter

import msgspec
import pytest

from py_reporter.engine.direct.loops.counters import LOCAL_FUNCTIONS, loop_named, loop_wraps
from py_reporter.engine.direct.loops.endless import Fate, fate_of
from py_reporter.engine.direct.messages import ShownValue
from py_reporter.engine.direct.wraps import with_wraps
from py_reporter.source.syntax import Syntax
from py_reporter.system.resources import shipped

# The first loop of each program shows its values in its third turn. After 3,000 turns of all loops it is stopped.
RUN_EACH = """
const { valuesAt } = require(process.argv[1]);
const outcomes = JSON.parse(require('node:fs').readFileSync(0, 'utf8')).map(([code, first]) => {
  let [ticks, turns, shown, ending] = [0, 0, null, 'ended'];
  globalThis.__tick = (loop) => { if (++ticks > 3000) throw 'ran on'; return loop === first && ++turns === 3; };
  globalThis.__showValues = (_loop, ...given) => { shown = valuesAt(...given); };
  try { new Function(code).call({ at: 0, text: 'abc' }); }
  catch (error) { ending = error === 'ran on' ? error : 'threw'; }
  return [shown, ending];
});
console.log(JSON.stringify(outcomes));
"""
ENDLESS = [
    "let i = 0; while (i < 5) {}",
    "for (let i = 0; i < 5; i--) {}",
    "const list = [1]; for (let i = 0; i < list.length; i--) {}",
    "var n = 9; do n = Math.floor(n / 35); while (n <= 455)",
    "let n = 9; while (n++) {}",
    "let i = 9; while (i !== 0) i += 2;",
    "while (this.at < this.text.length) {}",
    "const node = {}; while (node != null && node.next !== null) {}",
    "let a = 'x', b = 'x'; while (a === b) {}",
    "for (let i = 0; ; i++) { if (i < 0) break; if (i % 2) continue; }",
    "let limit; for (let i = 0; ; i++) { const least = i > limit ? 0 : i - limit; if (i < least) return; }",
    "let a = 1; for (; a > 0; ) { const a = -1; }",
    "const list = [1], x = 2; for (let i = 0; i < list.length; i--) if (list[i] === x) return i;",
    "const a = [1], b = [1]; for (let i = 0; i < a.length; i--) if (!Object.is(a[i], b[i])) return;",
    "const list = ['']; for (let i = 0; i >= 0; i++) if (list[i]) break;",
    "const text = 'a'; for (let i = 0; text[i] !== '/'; i++) {}",
    "again: for (let i = 1; i; i *= 2) {}",
]
MAY_THROW = [
    "const list = []; for (let i = 0; i < list.length + 1; i--) list.push(i);",
    "for (let i = 1; i > 0; i++) { for (const each of [1]) if (each) break; }",
    "for (let i = 0; ; i++) if (i > 100) throw i;",
    "const all = [], list = [1]; for (let i = 0; i < list.length; i += 0) all.push(list.slice(i));",
    "const step = () => 1; for (;;) step();",
    "const text = 'ab'; let at = 0; while (at < text.length) text.charAt(at--);",
    "const o = { get x() { return 1; } }; for (;;) o.x;",
]
MAY_END = [
    "for (let i = 0; i < 1e9; i++) {}",
    "let i = 1, n = 0; while (i !== 0) i = ++n > 100 ? 0 : i + 1;",
    "let i = 1; while (i > 0) i = (i + 1e7) | 0;",
    "let x = 1; while (x !== Infinity) x *= 2;",
    "let x = 1; while (x - x === 0) x *= 2;",
    "let x = 1; while (x * 0 === 0) x *= 2;",
    "let x = 1; while (x > 0) x /= 2;",
    "let go = true, n = 0; const step = () => { go = ++n < 100; }; while (go) step();",
    "let go = true, n = 0; const o = { get x() { go = ++n < 100; } }; while (go) o.x;",
    "let go = true, n = 0; const o = { valueOf() { go = ++n < 100; } }; while (go) o + 1;",
    "let n = 0; const o = { get go() { return ++n < 100; } }; while (o.go) {}",
    "let n = 0; const o = new Proxy({ go: true }, { get: () => ++n < 100 }); while (o.go) {}",
    "const a = { n: 100 }, b = a; while (a.n > 0) b.n--;",
    "const list = [], same = list; while (same.length < 100) list.push(1);",
    "const list = []; list[-100] = 1; for (let i = 0; !list[i]; i--) {}",
    "const list = []; for (let i = 0; !list[i]; i--) list[-100] = 1;",
    "const list = []; list[100] = 1; for (let i = 0; !list[i]; i++) {}",
    "const list = []; list[2 ** 32] = 1; for (let i = 1; !list[i]; i *= 2) {}",
    "const list = []; for (let i = 100; !list[i]; i++) list.push(1, 1);",
    "const list = [], same = list; for (let n = 0; !list[50]; n++) if (n > 9) same.push(1);",
    "const list = []; for (let n = 0; !list[50]; n++) if (n > 9) list[50] = 1;",
    "const text = 'a'.repeat(99) + '/'; for (let i = 0; text[i] !== '/'; i++) {}",
    "String.prototype[99] = '/'; const t = 'a'; for (let i = 0; t[i] !== '/'; i++); delete String.prototype[99];",
    "const { ceil } = Math; for (let n = 0; Math.ceil(1); n++) if (n > 99) Math.ceil = () => !(Math.ceil = ceil);",
    "let n = 0; const l = new (class extends Array { x = n++; })(); while (n < 99) l.slice();",
    "const list = Array(100); while (list.length > 0) list.pop();",
    "let n = 0; const Math = { floor: () => ++n < 100 }; while (Math.floor(1)) {}",
    "(function (go) { for (let n = 0; go; n++) arguments[0] = n < 100; })(true);",
    "let go = true; for (let n = 0; go; n++) eval('go = n < 100');",
    "let go = true; for (let n = 0; go; n++) [go] = [n < 100];",
    "let go = true; for (let n = 0; go; n++) for (go of [n < 100]);",
    "var go = true; for (let n = 0; go; n++) { var go = n < 100; }",
    "out: for (let n = 0; ; n++) for (;;) { if (n > 100) break out; break; }",
    "for (let n = 0; ; n++) switch (n) { case 100: return; }",
    "for (let n = 0; ; n++) try { if (n > 100) break; } catch {}",
    "let i = 1; for (let n = 0; i > 0; n++) { if (n > 100) { i = 0; continue; } i++; }",
    "(function* () { for (;;) yield; })().take?.(9).toArray();",
    "let a = 0, b, i = 0; while (a < 100) { i++\n[a, b] = [a + 1, a] }",
    "for (let n = 0; ; n++) { // \u2028 if (n > 100) break;\n}",
    "class Math { static n = 0 }; while (Math.n < 100) Math.n++;",
    "var f = 0, n = 0; while (!f) { if (++n > 100) { function f() {} } }",
    "let go = true, n = 0; while (go) g\\u006f = ++n < 100;",
    "(function (undefined) { for (let n = 0; !undefined; n++) undefined = n > 100; })();",
    "let k = 0; while (k < 100) ({ [k++](k) {} });",
    "const $derived = Boolean, done = $derived(0); while (!done) {}",
    "const end = Date.now() + 1e6; while (Date.now() < end) {}",
]


def judged(workspace, programs):
    """For each program, the fate that is claimed for its first loop, and how Node saw it end."""
    jobs, loops = [], []
    for program in programs:
        syntax = Syntax(program, "javascript")
        wraps = list(loop_wraps(syntax, 0, is_markup=False))
        first = min((wrap.opening.split('"')[1] for wrap in wraps if '"' in wrap.opening), key=loop_named)
        jobs.append([f"{with_wraps(program, wraps)}\n{LOCAL_FUNCTIONS}", first])
        loops.append((syntax, loop_named(first)[1]))
    reader = str(shipped("node_shim") / "runtime" / "values.cjs")
    done = workspace.execute("node", "-e", RUN_EACH, reader, stdin=json.dumps(jobs).encode()).expect(0)
    outcomes = msgspec.json.decode(done.out, type=list[tuple[dict[str, ShownValue] | None, str]])
    return {
        program: (Fate.MAY_END if shown is None else fate_of(*loop, shown), ending)
        for program, loop, (shown, ending) in zip(programs, loops, outcomes, strict=True)
    }


def test_each_kind_of_loop_gets_its_fate(workspace):
    expected = {
        program: fate
        for fate, programs in ((Fate.ENDLESS, ENDLESS), (Fate.MAY_THROW, MAY_THROW), (Fate.MAY_END, MAY_END))
        for program in programs
    }
    assert {program: fate for program, (fate, _) in judged(workspace, expected).items()} == expected


@pytest.mark.parametrize(
    ("code", "fate"),
    [
        ("namespace Pump { let on = true; function run(step) { while (on!) step(); } }", Fate.MAY_THROW),
        ("namespace Pump { export let on = true; function run(step) { while (on) step(); } }", Fate.MAY_END),
        ("declare const on: boolean; while (on) step();", Fate.MAY_END),
        ("const on = true; while (on as boolean) if (-2 >= 3 < on) break;", Fate.MAY_END),
    ],
)
def test_what_typescript_compiles_or_its_grammar_misreads_is_no_ground_for_a_proof(code, fate):
    assert fate_of(Syntax(code, "typescript"), code.index("while"), {"on": ShownValue("simple", "true")}) is fate


def a_loop(draw):
    def either(*choices):
        return draw.choice(choices)

    def value(depth):
        if depth == 0 or draw.random() < 0.3:
            return either("a", "b", "c", "a", "b", "c", "0", "1", "2", "40", "1e300", "null", "box.n", "list.length")
        one, other, name = value(depth - 1), value(depth - 1), either(*"abc")
        sign = either(*"+ - * / + - * % | < <= > === !== == != && || ??".split())
        return either(
            *[f"({one} {sign} {other})"] * 6,
            *(f"({value(0)} ? {one} : {other})", f"!{one}", f"(-{one})", f"Math.{either('floor', 'ceil')}({one})"),
            *(
                f"({name}++)",
                f"(--{name})",
                f"({name} {either(*'+-*/')}= {one})",
                f"({name} = {one})",
                f"call({one})",
                f"list[{one}]",
                f"({one} {either('===', '!==')} '7')",
                f"Object.is({one}, {other})",
            ),
        )

    def statement(depth):
        simple = (f"{either(*'abc')} {either('', *'+-*/')}= {value(1)};", f"{value(2)};", f"{either(*'abc')}++;")
        if depth == 0:
            return either(
                *simple,
                *simple,
                "break;",
                "continue;",
                "box.n--;",
                "list.pop();",
                "list.push(a);",
                "{ let a = b; a++; }",
            )
        return either(*simple, f"if ({value(2)}) {statement(depth - 1)} else {{ {statement(depth - 1)} }}")

    starts = ("0", "1", "-3", "50", "0.5", "NaN", "undefined", "true", "Infinity", "'7'")
    return (
        f"let a = {either(*starts)}, b = {either(*starts)}, c = {either(*starts)};"
        "const box = { n: 20 }, list = Array(20).fill(1), call = (x) => { c--; box.n--; return x; };"
        f"for (; {value(2)}; {value(1)}) {{ {statement(2)} {statement(1)} }}"
    )


def test_no_random_loop_ends_that_was_proved_not_to(workspace):
    draw = random.Random(1)
    found = judged(workspace, [a_loop(draw) for _ in range(1000)])
    impossible = [(Fate.ENDLESS, "ended"), (Fate.ENDLESS, "threw"), (Fate.MAY_THROW, "ended")]
    assert [program for program, outcome in found.items() if outcome in impossible] == []
    counts = Counter(fate for fate, _ in found.values())
    assert min(counts[fate] for fate in Fate) > 10
