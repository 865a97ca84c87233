// Undoes what one run leaves in a process outside its modules: globals, prototypes, variables, listeners and the DOM.
const { AsyncLocalStorage } = require('node:async_hooks');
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
const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;

const propertiesOf = (object) => new Map(ownKeys(object).map((key) => [key, getOwnPropertyDescriptor(object, key)]));
const isSame = (one, other) => Object.is(one?.value, other?.value) && one?.get === other?.get && !one === !other;
const listenersNow = () => new Map(process.eventNames().map((event) => [event, process.rawListeners(event)]));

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
  #page;

  constructor(globals) {
    const objects = [
      globals,
      globals.process.env,
      ...BUILT_INS.flatMap((name) => [globals[name], globals[name].prototype]),
      ...NAMESPACES.map((name) => globals[name]),
    ];
    this.#globals = globals;
    this.#properties = new Map(objects.filter(Boolean).map((object) => [object, propertiesOf(object)]));
    this.#page = globals.document?.body && { body: globals.document.body.innerHTML, url: globals.location.href };
  }

  /** Returns a function that makes the changes since this call a part of what `undo` restores. */
  mark() {
    const marked = new Leftovers(this.#globals);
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
    for (const [object, properties] of this.#properties) {
      for (const key of ownKeys(object)) if (!properties.has(key)) deleteProperty(object, key);
      for (const [key, property] of properties) {
        if (property && !isSame(property, getOwnPropertyDescriptor(object, key))) defineProperty(object, key, property);
      }
    }
    for (const event of new Set([...process.eventNames(), ...this.#listeners.keys()])) this.#undoListeners(event);
    if (this.#page) this.#undoPage();
  }

  #undoListeners(event) {
    const wanted = this.#listeners.get(event) ?? [];
    const present = process.rawListeners(event);
    if (present.length === wanted.length && present.every((listener, index) => listener === wanted[index])) return;
    for (const listener of present) process.removeListener(event, listener);
    for (const listener of wanted) process.on(event, listener);
  }

  // The body itself stays, since packages hold on to it.
  #undoPage() {
    const { document, history, location, localStorage, sessionStorage } = this.#globals;
    if (document.body.innerHTML !== this.#page.body) document.body.innerHTML = this.#page.body;
    for (const name of document.body.getAttributeNames()) document.body.removeAttribute(name);
    if (location.href !== this.#page.url) history.replaceState(null, '', this.#page.url);
    for (const storage of [localStorage, sessionStorage]) storage?.clear?.();
  }
}

module.exports = { Leftovers };
