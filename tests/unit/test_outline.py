"""The hash of a script's code: what leaves it alone, and what must not."""

import pytest

from py_reporter.source.fingerprint import fingerprint, only_gained
from py_reporter.source.outline import Outline
from py_reporter.source.test_code import TestCode as Code
from py_reporter.tracking.imports import is_inert_import


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("const a = 'x';", '// Why.\nconst a = "x"'),
        ("f(a, b)", "f(\n  a, /* first */\n  b,\n);"),
        ("const f = x => x + 1", "const f = (x) => (x + 1);"),
        ("a && b || c", "(a && b) || c"),
        ("o = { 'a': 1, b: [1, 2,], }", "o = { a: 1, b: [1, 2] }"),
        ("s = 'it\\'s'", 's = "it\'s"'),
        ("s = `a\r\n${ b }`", "s = `a\n${b}`"),
        ("e = <p>a b <i>c</i></p>", "e = (\n  <p>\n    a\n    b <i>c</i>\n  </p>\n)"),
        (
            "type T = 'a' | 'b'; n = [.5, 1.50, 0xAB, new Date]",
            "type T =\n  | 'a'\n  | 'b';\nn = [0.5, 1.5, 0xab, new Date()]",
        ),
        ("e = <p>a <i/> {b}</p>", 'e = <p>\n  a <i/>{" "}\n  {b}\n</p>'),
        ("class A { 'b' = 1 }", "class A { b = 1 }"),
        ("/** @param a A number. */\nfunction f(a: number) {}", "function f(a: number) {\n}"),
    ],
)
def test_comments_and_layout_are_free(one, other):
    assert Outline("a.tsx", one).code_hash == Outline("a.tsx", other).code_hash


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(a + b) * c", "a + b * c"),
        ("f(g(a), b)", "f(g(a, b))"),
        ("function f() { return a }", "function f() { return\na }"),
        ("(a?.b).c", "a?.b.c"),
        ("[a, , b]", "[a, b]"),
        ("for (; a; ) f()", "for (;; a) f()"),
        ("while (a); f()", "while (a) f()"),
        ("s = `a  b`", "s = `a b`"),
        ("s = 'é'", "s = 'è'"),
        ("s = '// a'", "s = '// b'"),
        ("r = /a b/", "r = /ab/"),
        ("e = <p><b/> <i/></p>", "e = <p><b/>\n<i/></p>"),
        ("// Stryker disable all\nf()", "f()"),
        ("/** @jsx h */\nf()", "f()"),
        ("n = 010", "n = 10"),
        ("f((a, b))", "f(a, b)"),
        ("function f() { a } function g() { b }", "function f() { b } function g() { a }"),
        ("function f( { 1", "function f( { 2"),
    ],
)
def test_anything_else_counts(one, other):
    assert Outline("a.tsx", one).code_hash != Outline("a.tsx", other).code_hash


def test_an_edit_in_a_function_changes_only_its_hash():
    source = "const A = 1;\nclass C { m(a = 2) { return [3].map(() => 4); } }\nexport const f = () => 5;\n"

    def changed(digit):
        old, new = Outline("a.js", source), Outline("a.js", source.replace(digit, "9"))
        return [a != b for a, b in zip([old.hash, *old.function_hashes], [new.hash, *new.function_hashes], strict=True)]

    assert [changed(digit).index(True) for digit in "12345"] == [0, 0, 1, 1, 2]
    assert [sum(changed(digit)) for digit in "12345"] == [1] * 5


OLD = "import { f } from './f.js';\n\ndescribe('f', () => {\n  it('one', () => {\n    f(1);\n  });\n});\n"
MODULES = {"f.js": "export const f = () => 1;", "g.js": "export * from './f.js';", "hook.js": "export const h = on();"}


def inside(code):
    return OLD.replace("  });\n});", f"  }});\n  {code}\n}});")


@pytest.mark.parametrize(
    ("text", "is_free"),
    [
        (inside("it('two', () => { f(2); });") + "it.each([[1, -2]])('three', () => {});\n", True),
        (OLD + "describe('g', () => {\n  let a;\n  beforeEach(() => {});\n  it('x', () => {});\n});\n", True),
        ("import { g } from './g.js';\nimport fs from 'node:fs';\n" + OLD + "it('g', () => g(fs));\n", True),
        ("import { h } from './hook.js';\n" + OLD + "it('h', () => h());\n", False),
        ("import { it } from './g.js';\n" + OLD, False),
        ("import 'some-package';\n" + OLD, False),
        (inside("beforeEach(() => {});"), False),
        (inside("it('two', { only: true }, () => {});"), False),
        (OLD + "it('two', () => { vi.mock('./f.js'); });\n", False),
        (OLD + "it.each(load())('two', () => {});\n", False),
        (OLD + "describe('g', () => {\n  stub();\n  it('x', () => {});\n});\n", False),
    ],
)
def test_a_test_file_may_gain_only_what_no_old_test_can_notice(text, is_free):
    assert (has_only_gained(OLD, text), only_gained(fingerprint(OLD), "a.js", text, is_inert)) == (is_free, is_free)


def is_inert(name):
    return is_inert_import(MODULES.get, "a.js", name)


def has_only_gained(old, new):
    before = Code("a.js", old)
    return Code("a.js", new).has_only_gained(before.hash, before.fingerprint, is_inert)


REQUIRING = "const { f } = require('./f.js');\nset();\nit('one', () => f(`a\n  b`));\n"


@pytest.mark.parametrize(
    ("old", "new", "is_free"),
    [
        (
            OLD,
            OLD.replace("f(1);", "f(1) // Why.") + "const rows = [1];\nit.each(rows)('x', { timeout: 9 }, () => {});",
            True,
        ),
        (
            REQUIRING,
            "const fs = require('fs');\n" + REQUIRING.replace("{ f }", "{ g, f }") + "it('g', () => g(fs));",
            True,
        ),
        (OLD, OLD + "function describe() {}\n", False),
        (OLD, OLD.replace("{ f }", "f"), False),
        (OLD, OLD.replace("{ f }", "{ g as f }"), False),
        (REQUIRING, REQUIRING.replace("  b", "b"), False),
        (REQUIRING, "set();\n" + REQUIRING.replace("set();\n", ""), False),
    ],
)
def test_a_run_records_a_test_file_by_its_code_not_its_lines(old, new, is_free):
    assert has_only_gained(old, new) == is_free
