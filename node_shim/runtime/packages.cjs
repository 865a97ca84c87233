// Which packages stay loaded from one run to the next. All others are evaluated anew, like the project's own modules,
// since a plugin or a setting that an earlier run left in them could hide a mutant, or fail a live one.
const { isBuiltin } = require('node:module');

// These are slow to load, and keep what code gives them with its own components, classes or instances.
const STAYING = new Set(
  `vitest vite-node @vitest chai @jest expect jsdom happy-dom @testing-library supertest
   react react-dom react-test-renderer use-sync-external-store vue @vue svelte
   @nestjs typeorm class-validator class-transformer reflect-metadata rxjs express
   typescript esbuild tslib @babel/runtime @swc/helpers`.split(/\s+/),
);

const NAME = /^(@[^/]+\/)?[\w][^/:]*(?=\/|$)/;
const isListed = (name) => STAYING.has(name) || (name?.[0] === '@' && STAYING.has(name.slice(0, name.indexOf('/'))));

/** The package that an import names, if it names one. */
const packageNamed = (specifier) => (isBuiltin(specifier) ? undefined : NAME.exec(specifier)?.[0]);

const packagesOfFiles = new Map();

/** The package in which a path or a URL lies, if any. */
function packageOf(file = '') {
  if (!packagesOfFiles.has(file)) {
    const parts = file.replaceAll('\\', '/').split('/node_modules/');
    packagesOfFiles.set(file, parts.length > 1 ? NAME.exec(parts.at(-1))?.[0] : undefined);
  }
  return packagesOfFiles.get(file);
}

class Packages {
  #held = new Set(); // What a staying package imports stays with it.
  #usedByProject = new Set();

  stays(name) {
    return isListed(name) || this.#held.has(name);
  }

  /** `importer` is undefined for the project's own code. */
  noteImport(importer, name) {
    if (name === undefined || isListed(name)) return;
    if (importer === undefined) this.#usedByProject.add(name);
    else if (this.stays(importer)) this.#held.add(name);
  }

  /** Whether the project uses a package that has to be evaluated anew. */
  get needsRenewal() {
    return this.#usedByProject.size > 0;
  }

  /** Whether it can be, without the staying ones. */
  get canRenewApart() {
    return ![...this.#usedByProject].some((name) => this.#held.has(name));
  }
}

module.exports = { Packages, isListed, packageNamed, packageOf };
