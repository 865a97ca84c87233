// A value as text, made without running any of the project's code: no getter, proxy trap or `toString` is called.
const { types } = require('node:util');
const { createHash } = require('node:crypto');
const { stringify } = require('./run.cjs');

const { getOwnPropertyDescriptor, getOwnPropertySymbols, getPrototypeOf, keys } = Object;
const own = (object, key) => getOwnPropertyDescriptor(object, key)?.value;
const uncurried = (method) => Function.prototype.call.bind(method);
const [timeOf, entriesOfMap, valuesOfSet] = [Date.prototype.getTime, Map.prototype.entries, Set.prototype.values].map(
  uncurried,
);
const [sourceOf, hrefOf] = [
  getOwnPropertyDescriptor(RegExp.prototype, 'source'),
  getOwnPropertyDescriptor(URL.prototype, 'href'),
].map(({ get }) => uncurried(get));

const codeOf = uncurried(Function.prototype.toString);
const functionTexts = new WeakMap();

const hashOf = (text) => createHash('sha256').update(text).digest('hex').slice(0, 4);

const UNSEEN = '?'; // Stands for whatever could not be looked into.
const SEEN_ELSEWHERE = '?\0'; // For an object that is described under another path.
const MASK = '***';
const TEXT_CHARACTERS = 200;
const LEFT_OUT = ['stack', '_owner']; // The last is React's, and leads to the whole page.
const MOST_LETTERS = 4; // As in x, y, z and w.
const DEPTH = 6;
const PARTS = 150;
const SHORTEST_SECRET_NUMBER = 4;
const SHORTEST_SECRET_INSIDE = 8;

/** The values of the environment's variables. Any of them may be a secret. */
class Secrets {
  #all;
  #long;

  constructor(environments) {
    // Without a letter or a digit it can be no secret. Vitest sets one to '/'.
    this.#all = new Set(environments.flatMap(Object.values).filter((value) => /[\p{L}\d]/u.test(value)));
    this.#long = [...this.#all].filter((value) => value.length >= SHORTEST_SECRET_INSIDE);
  }

  masked(text) {
    if (this.#all.has(text)) return MASK;
    return text.length < SHORTEST_SECRET_INSIDE
      ? text
      : this.#long.reduce((rest, each) => rest.replaceAll(each, MASK), text);
  }
}

/** After a NUL comes a hash of what the text leaves out, so that two texts are equal only if their values are. */
function textOfString(value, secrets, quoted = stringify) {
  const shown = secrets.masked(value).slice(0, TEXT_CHARACTERS).toWellFormed();
  return quoted(shown) + (shown === value ? '' : `\0${hashOf(value)}`);
}

/** Two with the same code may still hold different values. */
function textOfFunction(value) {
  if (!functionTexts.has(value)) functionTexts.set(value, `[function]\0${hashOf(codeOf(value))}`);
  return functionTexts.get(value);
}

function textOfPrimitive(value, secrets) {
  if (typeof value === 'string') return textOfString(value, secrets);
  if (typeof value === 'symbol') return 'Symbol()';
  const text = Object.is(value, -0) ? '-0' : String(value);
  const isSecret = typeof value === 'number' && text.length >= SHORTEST_SECRET_NUMBER && secrets.masked(text) !== text;
  return isSecret ? `${MASK}\0${hashOf(text)}` : text;
}

/** Undefined for a value that has parts. */
function textOf(value, secrets) {
  if (Object(value) !== value) return textOfPrimitive(value, secrets);
  if (types.isProxy(value) || types.isGeneratorObject(value)) return UNSEEN;
  if (types.isPromise(value)) return '[promise]';
  if (typeof value === 'function') return own(value, '_isMockFunction') ? '[mock]' : textOfFunction(value);
  if (types.isDate(value)) return `Date(${timeOf(value)})`;
  if (types.isRegExp(value)) return textOfString(sourceOf(value), secrets, (source) => `/${source}/`);
  return getPrototypeOf(value) === URL.prototype ? textOfString(hrefOf(value), secrets) : undefined;
}

/** Each with the text that leads to it. */
function partsOf(value) {
  if (types.isMap(value))
    return [
      ['.size', [...entriesOfMap(value)].length],
      ...[...entriesOfMap(value)].map((entry, index) => [`[${index}]`, entry]),
    ];
  if (types.isSet(value)) return partsOf([...valuesOfSet(value)]);
  if (types.isTypedArray(value)) return value.length > PARTS ? undefined : partsOf([...value]);
  if (Array.isArray(value)) {
    const items = Array.from({ length: Math.min(value.length, PARTS) }, (_, index) => [
      `[${index}]`,
      own(value, index),
    ]);
    return [['.length', value.length], ...items];
  }
  const symbols = getOwnPropertySymbols(value).filter((key) => getOwnPropertyDescriptor(value, key).enumerable);
  const names = [...new Set([...(types.isNativeError(value) ? ['message'] : []), ...keys(value), ...symbols])];
  const data = names.filter((name) => !LEFT_OUT.includes(name) && !getOwnPropertyDescriptor(value, name)?.get);
  const prototype = getPrototypeOf(value);
  const isPlain = prototype === null || (!types.isProxy(prototype) && getPrototypeOf(prototype) === null);
  // An instance with no fields keeps its state out of sight, and one with minified fields is a package's own affair.
  const isOpaque = !isPlain && (data.length === 0 || data.filter((name) => name.length === 1).length > MOST_LETTERS);
  return isOpaque || (data.length === 0 && names.length > 0)
    ? undefined
    : data.map((name) => [`.${String(name)}`, own(value, name)]);
}

/** The simple values in a value, by their paths from `path`. Breadth first, so that what is cut off lies deep. */
exports.describe = (value, path, secrets, found = {}) => {
  const waiting = [[path, value, 0]];
  const met = new Set();
  for (const [at, each, depth] of waiting) {
    const text = textOf(each, secrets);
    const parts =
      text === undefined && !met.has(each) && depth < DEPTH && waiting.length < PARTS ? partsOf(each) : undefined;
    found[at] = text ?? (parts ? (Array.isArray(each) ? '[…]' : '{…}') : met.has(each) ? SEEN_ELSEWHERE : UNSEEN);
    if (parts) met.add(each);
    for (const [step, part] of parts?.slice(0, PARTS) ?? [])
      waiting.push([at + step[0] + secrets.masked(step.slice(1)), part, depth + 1]);
  }
  return found;
};

exports.Secrets = Secrets;
