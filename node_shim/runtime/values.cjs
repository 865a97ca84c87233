// The values of a loop's variables, as `ShownValue` in messages.py has them. To read them runs none of the project's code.
const { isProxy } = require('node:util').types;

const { getOwnPropertyDescriptor, getOwnPropertyNames, getPrototypeOf } = Object;
const { isArray } = Array;
const textOf = Function.prototype.call.bind(Function.prototype.toString);
const BUILT_IN = /^function (floor|ceil|trunc|is|push|slice)\(\) \{ \[native code\] \}$/;
const LONGEST_PLAIN_ARRAY = 10_000;
const HIDDEN = Symbol('behind a getter or a proxy');

const isObject = (value) => Object(value) === value;

function propertyOf(owner, name) {
  if (!isObject(owner)) return HIDDEN;
  for (let holder = owner; holder !== null; holder = getPrototypeOf(holder)) {
    if (isProxy(holder)) return HIDDEN;
    const found = getOwnPropertyDescriptor(holder, name);
    if (found) return 'value' in found ? found.value : HIDDEN;
  }
  return undefined;
}

function kindOf(thing) {
  if (typeof thing === 'string') return 'string';
  if (isProxy(thing)) return 'object';
  if (typeof thing === 'function') return BUILT_IN.exec(textOf(thing))?.[1] ?? 'object';
  return isArray(thing) ? 'array' : 'object';
}

const hasNoIndex = (prototype) =>
  prototype === null ||
  (!isProxy(prototype) &&
    !getOwnPropertyNames(prototype).some((name) => /^([-\d]|Infinity$)/.test(name)) &&
    hasNoIndex(getPrototypeOf(prototype)));

/** Of all prototypes of arrays, only the built-in one is an array itself. */
function isPlainArray(thing) {
  const isIndex = (name) => /^\d+$/.test(name) && name < thing.length;
  const isElement = (name) => name === 'length' || (isIndex(name) && 'value' in getOwnPropertyDescriptor(thing, name));
  const prototype = getPrototypeOf(thing);
  const isOrdinary = isArray(prototype) && hasNoIndex(prototype);
  return isOrdinary && thing.length <= LONGEST_PLAIN_ARRAY && getOwnPropertyNames(thing).every(isElement);
}

/**
 * `places` are such as "i list.length", and `roots` the pairs of a name and its value. Under Jest, the project's
 * strings have another prototype than ours.
 */
exports.valuesAt = (places, roots, textPrototype) => {
  const [variables, identities, shown] = [new Map(roots), new Map(), Object.create(null)];
  for (const place of places.split(' ')) {
    const [name, ...properties] = place.split('.');
    const value = properties.reduce(propertyOf, variables.get(name));
    if (typeof value === 'number') shown[place] = { kind: 'number', text: String(value) };
    else if (typeof value === 'boolean' || value === null || value === undefined) {
      shown[place] = { kind: 'simple', text: String(value) };
    } else if (typeof value === 'string' || isObject(value)) {
      if (!identities.has(value)) identities.set(value, identities.size);
      const kind = kindOf(value);
      const isPlain = kind === 'string' ? hasNoIndex(textPrototype) : kind === 'array' && isPlainArray(value);
      const length = isPlain || kind === 'string' ? value.length : 0;
      shown[place] = { kind, identity: identities.get(value), length, isPlain };
    }
  }
  return shown;
};
