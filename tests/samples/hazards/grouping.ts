export async function grouping(a: any, b: any, c: any, f: any, T: any) {
  f(a && b && c, a || b || c, a ?? b ?? c, a || b && c, a && b || c, (a ?? b) || c, a && b! && c, a || b && c!);
  f(a && b && c!.d !== b && a, a && f()! && c, a && b[0]! && c, a && !(b as T)!.c && c, await a && b && c, <T>a && b && c);
  f(a & b & c, a & b ^ c, a | b | c, a ^ b | c, a && b & c, a << b << c);
  f(!(a || b) && c, !(a, b), !(a = b), !(a ? b : c) ? 1 : 2, -!(a + b), !(() => a) || c, !(a as T) === b);
  f((a || b).slice(1).length, (await a).filter(f).length, (a as T).trim().b, (a + b).trim()[0], (a?.b).trim().length);
  f(() => ({ a }).slice(), () => !{ a }.a, () => ({ a }).a + 1, (a, b).trim(), (1).toString().trim(), (1).trim().b);
  f(c * ~(a + b), -+a, a-+b, a+-b, - -a, + +a, a - -b, a++ + ++b, (-a) ** b, c ** ~(a * b));
  f(typeof!a, void!a, a?.b.c, a?.[b]?.(c), (a?.b).c, new (a.trim())(), `a${b}`, f`a${b > c}`, /^a+\d[bc]$/);
  f((a // why
  ).trim().length, /* one */ a /* two */ && b /* three */ && c, 'http://a' + b);
  f(a ?? b as T ?? c, a && b as T && c, a || b as T && c && a, (a && b satisfies T) || c, a ?? (b as T) ?? c);
  !function () { f(); }();
  ({ a }).a && f();
  (function () { f(); })() || f();
  for (let i = !(a in b); i;) f();
  if (a) f(); else f(b);
  if (b) throw new Error('b'); else f();
  switch (a) {
    // first
    case 1: f(); // trailing
    case 2: { f(); break; }
    default: f();
  }
  if (c) return!a;
  if (c) return"a"===b;
  if (c) return !( // why
    a);
  if (
    a && // why
    b &&
    // and
    c
  ) f();
  for (;;) { if (a) break; }
}
