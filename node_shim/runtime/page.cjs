// Undoes what one run leaves in a DOM. The head and the body themselves stay, since packages hold on to them.
const { isListed, packageOf } = require('./packages.cjs');
const { wrap } = require('./wrap.cjs');

const attributesOf = (element) => element.getAttributeNames().map((name) => [name, element.getAttribute(name)]);

class Page {
  /** A custom element cannot be taken back. */
  isSpent = false;
  #globals;
  #url;
  #contents;
  #attributes;
  #listeners = [];

  constructor(globals) {
    const { customElements, document, location } = globals;
    const { documentElement, head, body } = document;
    this.#globals = globals;
    this.#url = location.href;
    this.#contents = new Map([head, body].map((element) => [element, element.innerHTML]));
    this.#attributes = new Map([documentElement, body].map((element) => [element, attributesOf(element)]));
    for (const target of [globals, document, documentElement, body]) this.#watchListeners(target);
    wrap(customElements ?? {}, 'define', (original) => (...args) => {
      this.isSpent = true;
      return original.apply(customElements, args);
    });
  }

  #watchListeners(target) {
    wrap(target, 'addEventListener', (original) => (...args) => {
      // A package that stays loaded adds its listeners only once.
      const caller = String(new Error().stack).split('\n')[2];
      if (!isListed(packageOf(caller))) this.#listeners.push([target, args]);
      return original.apply(target, args);
    });
  }

  undo() {
    const { document, history, location, localStorage, sessionStorage } = this.#globals;
    for (const [target, args] of this.#listeners.splice(0)) target.removeEventListener(...args);
    const parts = [...this.#contents.keys()];
    const { children } = document.documentElement;
    if (children.length !== parts.length || parts.some((part, index) => children[index] !== part))
      document.documentElement.replaceChildren(...parts);
    for (const [element, html] of this.#contents) if (element.innerHTML !== html) element.innerHTML = html;
    for (const [element, attributes] of this.#attributes) {
      for (const name of element.getAttributeNames()) element.removeAttribute(name);
      for (const attribute of attributes) element.setAttribute(...attribute);
    }
    if (location.href !== this.#url) history.replaceState(null, '', this.#url);
    for (const cookie of document.cookie.split('; ').filter(Boolean)) document.cookie = `${cookie}; max-age=0; path=/`;
    for (const storage of [localStorage, sessionStorage]) storage?.clear?.();
  }
}

/** Undefined in an environment without a DOM. */
exports.pageOf = (globals) => (globals.document?.body ? new Page(globals) : undefined);
