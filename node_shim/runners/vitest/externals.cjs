// The packages of a Vitest test process, which Node loads itself.
const { registerHooks } = require('node:module');
const { fileURLToPath } = require('node:url');
const { isModuleNamespaceObject } = require('node:util').types;
const { watchIfBuiltIn } = require('../../runtime/leftovers.cjs');
const { Packages, packageNamed, packageOf } = require('../../runtime/packages.cjs');

class Externals {
  #packages = new Packages();
  #canRenew;
  #renewals = 0;
  #toForget = new Set();
  #staying = new Set();

  /** A pool with a context of its own also has a loader of its own, which no hook reaches. */
  constructor(hasOwnLoader) {
    this.#canRenew = !hasOwnLoader;
    if (this.#canRenew)
      registerHooks({
        resolve: (specifier, context, next) => this.#resolved(specifier, context, next(specifier, context)),
      });
  }

  #resolved(specifier, { parentURL, conditions }, found) {
    const [importer, name] = [packageOf(parentURL), packageOf(found.url)];
    if (!this.#packages.stays(importer) && !parentURL?.includes('/node_shim/')) watchIfBuiltIn(specifier);
    if (name === undefined) return found;
    if (packageNamed(specifier)) this.#packages.noteImport(importer, name);
    if (this.#packages.stays(name) || found.url.endsWith('.node')) {
      this.#staying.add(found.url);
      return found;
    }
    const url = new URL(found.url);
    this.#toForget.add(fileURLToPath(url));
    if (this.#renewals === 0 || ![...conditions].includes('import')) return found;
    url.searchParams.set('run', this.#renewals); // Node keeps an ES module for good, but only under the same URL.
    return { ...found, url: url.href };
  }

  /** Load a file for the project. `lasts` says whether that ran code which the next run will not run again. */
  async load(file, load) {
    const [name, before] = [packageOf(file), this.#staying.size];
    this.#packages.noteImport(undefined, name);
    const exports = await load();
    return { exports, lasts: this.#packages.stays(name) || this.#staying.size > before };
  }

  renew() {
    if (this.#toForget.size > 0) this.#renewals += 1;
    for (const file of this.#toForget) delete require.cache[file];
    this.#toForget.clear();
  }

  /** Whether only a new process can evaluate them anew. */
  get isSpent() {
    if (!this.#canRenew) return this.#packages.needsRenewal;
    const isRequiredModule = (file) =>
      isModuleNamespaceObject(require.cache[file]?.exports) && require.cache[file].parent;
    return !this.#packages.canRenewApart || [...this.#toForget].some(isRequiredModule);
  }
}

module.exports = { Externals };
