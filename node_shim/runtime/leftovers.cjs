// Undoes what one run leaves in a process outside its modules: globals, prototypes, settings, matchers and listeners.
const { AsyncLocalStorage } = require('node:async_hooks');
const events = require('node:events');
const { isBuiltin, syncBuiltinESMExports } = require('node:module');
const { wrap } = require('./wrap.cjs');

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

/** Returns whether anything had changed. It runs for a thousand objects after each run, so it builds no lists. */
function restore(object, properties) {
  let wasChanged = false;
  properties.forEach((property, key) => {
    if (isSame(property, getOwnPropertyDescriptor(object, key))) return;
    defineProperty(object, key, property);
    wasChanged = true;
  });
  const keys = keysOf(object);
  if (keys.length === properties.size) return wasChanged;
  for (const key of keys) if (!properties.has(key)) deleteProperty(object, key);
  return true;
}

/** A getter's, if it gives one. */
function valueOf(object, key) {
  try {
    return object[key];
  } catch {
    return undefined;
  }
}

/** Outside a DOM, a global with a getter is one that Node loads only when it is asked for. */
const globalsToRead = (globals) =>
  [...propertiesOf(globals)].filter(([key, { get }]) => isPublic(key) && (!get || globals.document));

/** The classes of the language, of Node and of the DOM, with their prototypes. */
const classesOf = (globals) =>
  globalsToRead(globals)
    .map(([key]) => /^[A-Z]/.test(key) && valueOf(globals, key))
    .filter((value) => typeof value === 'function' && value.prototype)
    .flatMap((value) => [value, value.prototype]);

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

const hasChanged = ({ holder, key, value }) => !Object.is(valueOf(holder, key), value);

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
      ...classesOf(globals),
      ...NAMESPACES.map((name) => globals[name]),
    ];
    [this.#globals, this.#extras] = [globals, extras];
    this.#properties = new Map(objects.filter(Boolean).map((object) => [object, propertiesOf(object)]));
    // These hide behind setters.
    this.#settings = [
      [globals.process, 'exitCode'],
      [events, 'defaultMaxListeners'],
      ...globalsToRead(globals).flatMap(([key, { set }]) => (set ? [[globals, key]] : [])),
    ].map(([holder, key]) => ({ holder, key, value: valueOf(holder, key) }));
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
      for (const before of marked.#settings.filter(hasChanged)) {
        const setting = this.#settings.find(({ holder, key }) => holder === before.holder && key === before.key);
        if (setting) setting.value = valueOf(setting.holder, setting.key);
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
    for (const { holder, key, value } of this.#settings.filter(hasChanged)) Reflect.set(holder, key, value);
  }

  #undoListeners(event) {
    const wanted = this.#listeners.get(event) ?? [];
    const present = process.rawListeners(event);
    if (present.length === wanted.length && present.every((listener, index) => listener === wanted[index])) return;
    for (const listener of present) process.removeListener(event, listener);
    for (const listener of wanted) process.on(event, listener);
  }
}

/** A serializer cannot be taken back, so it is made to accept nothing once the returned function is called. */
function watchSerializers(expect) {
  let active = new WeakSet();
  wrap(expect, 'addSnapshotSerializer', (original) => (serializer) => {
    active.add(serializer);
    const test = (value) => active.has(serializer) && serializer.test(value);
    return original.call(expect, Object.create(serializer, { test: { value: test } }));
  });
  return () => {
    active = new WeakSet();
  };
}

module.exports = {
  Leftovers,
  watchSerializers,
  forgetSettings: () => undoSettings.splice(0),
  watchIfBuiltIn,
  watchSettings,
};
