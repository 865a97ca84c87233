// Undoes what one run leaves in a process outside its modules: globals, prototypes, settings, matchers and listeners.
const { AsyncLocalStorage } = require('node:async_hooks');
const events = require('node:events');
const { isBuiltin, syncBuiltinESMExports } = require('node:module');
const { wrap } = require('./wrap.cjs');

const BUILT_INS = [
  'Object',
  'Array',
  'String',
  'Number',
  'Function',
  'Promise',
  'Date',
  'RegExp',
  'Error',
  'Map',
  'Set',
  'Symbol',
];
const NAMESPACES = ['Math', 'JSON', 'Reflect', 'Intl', 'console'];
// The exports in which staying packages keep what code sets for the whole process. The last three are Express's.
const SETTINGS = ['config', 'Logger', 'application', 'request', 'response'];
const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;

const MATCHERS = Symbol.for('$$jest-matchers-object'); // Vitest uses this name too.

// Node, the DOM and packages keep their own books on these objects, under private names.
const withPrivateParts = new WeakSet();
const isPublic = (key) => typeof key === 'string' && !key.startsWith('_');
const keysOf = (object) => (withPrivateParts.has(object) ? ownKeys(object).filter(isPublic) : ownKeys(object));
const propertiesOf = (object) => new Map(keysOf(object).map((key) => [key, getOwnPropertyDescriptor(object, key)]));
const isSame = (one, other) => Object.is(one?.value, other?.value) && one?.get === other?.get && !one === !other;
const listenersNow = () => new Map(process.eventNames().map((event) => [event, process.rawListeners(event)]));

/** Returns whether anything had changed. */
function restore(object, properties) {
  const added = keysOf(object).filter((key) => !properties.has(key));
  const changed = [...properties].filter(([key, property]) => !isSame(property, getOwnPropertyDescriptor(object, key)));
  for (const key of added) deleteProperty(object, key);
  for (const [key, property] of changed) defineProperty(object, key, property);
  return added.length + changed.length > 0;
}

const ofNodeModules = new Map();

/** Call this before an import. One of Node's own modules is then put back after each run, since it is never loaded anew. */
function watchIfBuiltIn(specifier) {
  const exports = isBuiltin(specifier) && require(specifier);
  if (!exports || ofNodeModules.has(exports)) return;
  for (const object of [exports, exports.globalAgent].filter(Boolean)) {
    withPrivateParts.add(object);
    ofNodeModules.set(object, propertiesOf(object));
  }
}

const watchedExports = new WeakSet();
const undoSettings = [];

/** Call this with what a staying package exports, before the project sees it. Its settings are then put back too. */
function watchSettings(exports) {
  if (Object(exports) !== exports || watchedExports.has(exports)) return;
  watchedExports.add(exports);
  for (const name of SETTINGS.filter((each) => each in exports)) {
    const object = exports[name];
    const properties = Object(object) === object && propertiesOf(object);
    if (properties) undoSettings.push(() => restore(object, properties));
  }
  if (typeof exports.getConfig === 'function' && typeof exports.configure === 'function') {
    const config = { ...exports.getConfig() }; // Testing Library hides its own.
    undoSettings.push(() => exports.configure(config));
  }
}

// Each storage that was ever used slows every promise down, until it is disabled. Its next use enables it again.
const storages = new Set();
for (const name of ['run', 'enterWith']) {
  wrap(
    AsyncLocalStorage.prototype,
    name,
    (original) =>
      function (...args) {
        storages.add(this);
        return original.apply(this, args);
      },
  );
}

class Leftovers {
  #globals;
  #properties;
  #listeners = listenersNow();
  #extras;
  #settings;

  /** `extras` are further objects whose properties are to be put back. */
  constructor(globals, extras = []) {
    const shared = [globals.process, globals.document, globals.document && globals.navigator].filter(Boolean);
    for (const object of shared) withPrivateParts.add(object);
    const objects = [
      globals,
      ...shared,
      ...extras,
      globals.process.env,
      globals.process.argv,
      globals[MATCHERS]?.matchers,
      globals[MATCHERS]?.customEqualityTesters,
      ...BUILT_INS.flatMap((name) => [globals[name], globals[name].prototype]),
      ...NAMESPACES.map((name) => globals[name]),
    ];
    [this.#globals, this.#extras] = [globals, extras];
    this.#properties = new Map(objects.filter(Boolean).map((object) => [object, propertiesOf(object)]));
    // These hide behind setters.
    this.#settings = [
      [globals.process, 'exitCode'],
      [events, 'defaultMaxListeners'],
    ].map(([holder, key]) => ({ holder, key, value: holder[key] }));
  }

  /** Returns a function that makes the changes since this call a part of what `undo` restores. */
  mark() {
    const marked = new Leftovers(this.#globals, this.#extras);
    return () => {
      for (const [object, before] of marked.#properties) {
        for (const [key, property] of propertiesOf(object)) {
          if (!isSame(property, before.get(key))) this.#properties.get(object)?.set(key, property);
        }
      }
      for (const [event, listeners] of listenersNow()) {
        const added = listeners.filter((listener) => !marked.#listeners.get(event)?.includes(listener));
        this.#listeners.set(event, [...(this.#listeners.get(event) ?? []), ...added]);
      }
    };
  }

  undo() {
    for (const storage of storages) storage.disable();
    storages.clear();
    for (const [object, properties] of this.#properties) restore(object, properties);
    if ([...ofNodeModules].filter((entry) => restore(...entry)).length > 0) syncBuiltinESMExports();
    for (const undo of undoSettings) undo();
    for (const event of new Set([...process.eventNames(), ...this.#listeners.keys()])) this.#undoListeners(event);
    for (const { holder, key, value } of this.#settings) holder[key] = value;
  }

  #undoListeners(event) {
    const wanted = this.#listeners.get(event) ?? [];
    const present = process.rawListeners(event);
    if (present.length === wanted.length && present.every((listener, index) => listener === wanted[index])) return;
    for (const listener of present) process.removeListener(event, listener);
    for (const listener of wanted) process.on(event, listener);
  }
}

module.exports = { Leftovers, forgetSettings: () => undoSettings.splice(0), watchIfBuiltIn, watchSettings };
