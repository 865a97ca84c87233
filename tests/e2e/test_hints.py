import json

from tests.support.toolchains import corpus_tool, modules_of
from tests.support.workspace import REPORT

HINTS = [
    ("return total > 100;", "total >= 100", "test total at exactly 100"),
    ("return 0 < size;", "0 <= size", "test size at exactly 0"),
    ("return a && b;", "a || b", "make exactly one of a, b true"),
    ("return a ?? b;", "a && b", "assert the result with a nullish, and with it set"),
    ("if (ok && n === 3) g();", "n !== 3", "assert what follows from n === 3, and from the opposite, with ok truthy"),
    ("return x || n < 3;", "false", "make n < 3 with x falsy"),
    ("return user?.name;", "user.name", "make user null or undefined"),
    ("return done?.(1);", "done(1)", "make done null or undefined"),
    ("this.count = 0;", "{}", "assert the new this.count"),
    ("const area = w * h;", "w / h", "assert a result that depends on area with w not 0 and h not 1"),
    ("sum += price;", "sum -= price", "assert a result that depends on the new sum with price not 0"),
    ("n++;", "n--", "assert a result that depends on n going up"),
    ("return -x;", "+x", "assert the sign with x not 0"),
    (
        "return flags & mask;",
        "flags | mask",
        "assert the exact result with some bits shared by flags, mask and some not",
    ),
    ("return !open;", "open", "assert the outcome with open truthy, and falsy"),
    ("g({ retry: true });", "false", "assert retry is true"),
    ("g({ retry, wait: 1 });", "{}", "assert g() argument has retry, wait"),
    ("return list ?? [];", '["Stryker was here"]', "assert result starts empty"),
    ("throw new RangeError('too big');", '""', 'assert RangeError message has "too big"'),
    ("if (!data) return false;", "{}", "assert that it returns false"),
    ("if (!data) { return 'none'; }", '""', 'assert result has "none"'),
    ("n > max && fail();", "n >= max", "test n at exactly max"),
    ("return a && b && c;", "a || b", "make exactly one of a, b true with c truthy"),
    ("if (bad) { return; } out.push(x);", "true", "tests have bad falsy; assert what the other branch would change"),
    ("return 10 / a;", "10 * a", "assert the exact result with a not 1"),
    ("return name || 'anon';", "false", "assert the exact result, with name set and unset"),
    ("return xs.slice();", "xs", "assert that xs itself is left unchanged"),
    ("return new Array(3);", "new Array()", "assert result has the length 3"),
    ("return cache.clear();", "{}", "assert the result or effect of cache.clear()"),
    ("void go();", "{}", "assert the effect of go()"),
    ("return mode === 'dark';", '""', "make mode equal 'dark'"),
    ("g((x) => x.id);", "() => undefined", "assert something that needs x.id"),
    ("return name.trim();", "name", "pad name with spaces"),
    ("return /^ab/;", "/ab/", 'try "aab", which only the mutant matches'),
    ("return /a\\d+/;", "/a\\d/", 'try "a11": it matches "a11", the mutant "a1"'),
    ("return /^a{1,2}$/.test(s);", "/^a$/", 'try "aa", which the mutant does not match'),
    ("return /a+/.test(s);", "/a/", "no text was found that tells the two patterns apart; it may be equivalent"),
    ("return /(a)\\1{1,2}/;", "/(a)\\1/", "match 2 of \\1"),
    ("return /(.)\\1[\\s,]/;", "/(.)\\1[\\S,]/", "match a \\s character with [\\s,]"),
    (
        "return user === null || user.isGuest;",
        "user !== null",
        "assert what follows from user === null, and from the opposite",
    ),
    ("return a && b > 1 && c;", "b >= 1", "test b at exactly 1 with a truthy and c truthy"),
    ("return ip.replace('::', x);", '""', "put '::' in ip"),
    ("return words.join('-');", '""', "give words two or more items"),
    ("return [...xs];", "[]", "put an item in xs; assert result holds it"),
    ("return xs.map(f).sort((a, b) => a - b);", "a + b", "pass xs unsorted; assert the order"),
    ("const T = { day: { hours: 2 * 12 } };", "2 / 12", "assert a result that depends on T.day.hours"),
    ("return user && user.name;", "user || user.name", "make user falsy"),
    ("Object.entries({ k: 'v' });", '""', "assert a result that depends on the entry k: 'v'"),
    (
        "return max && n > max ? max : n < min ? min : n;",
        "n >= max",
        "likely equivalent: where n equals max, either way gives that value",
    ),
    ("return `${name || ''}()`;", '"Stryker was here!"', "assert the exact result"),
    ("useEffect(g, [id]);", "[]", "render again with id changed; assert that the new one is used"),
    ("useMemo(g, []);", '["Stryker was here"]', "likely equivalent: a constant dependency never changes either"),
    ("const o = g(); h(o.a); return o?.b;", "o.b", "likely equivalent: an earlier use of o would have thrown"),
    ("const o = g(); if (k) h(o.a); return o?.b;", "o.b", "make o null or undefined"),
    ("return n >>> 2;", "n >> 2", "make n negative, or 2**31 and more"),
    (
        "const h = g(); if (!h) return; return h === '';",
        '"Stryker was here!"',
        "likely equivalent: an earlier check leaves h truthy",
    ),
    ("return xs[xs?.length - 1];", "xs.length", "make xs null or undefined"),
    ("save(user);", ";", "assert the effect of save()"),
    ("switch (k) { case 1: return x; }", "case 1:", "assert that it returns x"),
]


def test_every_mutator_gets_a_hint_from_its_own_code(workspace):
    workspace.write({"src/a.js": "".join(f"function f{n}() {{ {code} }}\n" for n, (code, _, _) in enumerate(HINTS))})
    tool = (corpus_tool("make-report.mjs"), "src", "r.json", "--all-survive", "--modules", modules_of("stryker10"))
    workspace.execute("node", *tool).expect(0)
    workspace.cli("convert", "r.json", "--output", REPORT).expect(0)
    tasks = json.loads(workspace.cli("survivors", "--format", "json").out)["tasks"]
    hints = {entry["key"]: entry.get("hint") for task in tasks for entry in task["mutants"]}
    lines = workspace.lines("survivor")
    found = {(line["location"]["start"]["line"] - 1, line["replacement"]): hints[line["key"]] for line in lines}
    assert [(code, new, found[n, new]) for n, (code, new, _) in enumerate(HINTS)] == HINTS
    assert len({line["mutatorName"] for line in lines if hints[line["key"]]}) == 18
