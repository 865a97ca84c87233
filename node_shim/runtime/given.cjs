// The objects that a config or an environment gives the tests. Only the runner can make them anew, in a new process.
const { types } = require('node:util');

const MOST_OBJECTS = 5000;
const IS_RUNNERS_OWN = /^(_[a-z]|__vitest|happyDOM$)/;
const { getOwnPropertyDescriptor, getOwnPropertyNames, prototype } = Object;

// The objects of Node and of the DOM have tags of their own.
const IS_DATA = /^\[object (Object|Array|Map|Set)\]$/;
const isData = (value) =>
  typeof value === 'object' && !types.isProxy(value) && IS_DATA.test(prototype.toString.call(value));

/** Its keys and values in one list. No getter is called. */
function contentOf(object) {
  if (types.isMap(object) || types.isSet(object)) return [...object.entries()].flat();
  return getOwnPropertyNames(object).flatMap((key) => [key, getOwnPropertyDescriptor(object, key).value]);
}

/** Returns a function that says whether anything inside the globals' objects, or inside `others`, has changed. */
exports.watchGiven = (globals, ...others) => {
  const names = getOwnPropertyNames(globals).filter((name) => !IS_RUNNERS_OWN.test(name));
  const roots = [...others, ...names.map((name) => getOwnPropertyDescriptor(globals, name).value)];
  const contents = new Map();
  const add = (value) => {
    if (value !== globals && isData(value) && !contents.has(value) && contents.size < MOST_OBJECTS)
      contents.set(value, contentOf(value));
  };
  roots.forEach(add);
  for (const content of contents.values()) content.forEach(add);
  return () =>
    [...contents].some(([object, before]) => {
      const now = contentOf(object);
      return now.length !== before.length || now.some((value, index) => !Object.is(value, before[index]));
    });
};
