// The modules of a Jest runtime. The project's are evaluated anew for each run.
// Packages stay while the file is the same.
const { isInProject } = require('../../runtime/disk.cjs');

const isPackage = (file) => /[/\\]node_modules[/\\]/.test(file);

class Modules {
  #runtime;
  #leftovers;
  #modules;
  #internal;
  #mocks;
  #mockSettings;
  #hooksOfPackages = new Map();
  #recordedHooks = null;
  #packagesHoldMocks = false;

  constructor(runtime, globals) {
    // Jest 30 has moved its maps into objects of their own.
    const registry = (name) => runtime.registries?.[name] ?? runtime[`_${name}`];
    const settings = Object.entries(runtime.mockState ?? runtime).filter(
      ([name, value]) => value instanceof Map && (runtime.mockState || /mock/i.test(name)),
    );
    this.#runtime = runtime;
    [this.#modules, this.#internal, this.#mocks] = ['moduleRegistry', 'internalModuleRegistry', 'mockRegistry'].map(
      registry,
    );
    this.#mockSettings = settings.map(([, map]) => ({ map, entries: [...map] }));
    const load = runtime.requireModuleOrMock.bind(runtime);
    runtime.requireModuleOrMock = (from, name) => {
      if (isPackage(from)) return this.#requiredByPackage(load(from, name));
      return name.startsWith('.') || this.#recordedHooks
        ? load(from, name)
        : this.#loadPackage(name, () => load(from, name), globals);
    };
  }

  #requiredByPackage(exports) {
    this.#packagesHoldMocks ||= this.#mocks.size > 0 && [...this.#mocks.values()].includes(exports);
    return exports;
  }

  /** A package runs only once, so the globals that it set must stay, and the hooks that it added be added again. */
  #loadPackage(name, load, globals) {
    const known = this.#hooksOfPackages.get(name);
    if (known) {
      for (const { hookType, fn, timeout } of known.added ? [] : known.hooks) globals()[hookType](fn, timeout);
      known.added = true;
      return load();
    }
    const keepGlobals = this.#leftovers.mark();
    const before = this.#modules.size;
    const hooks = (this.#recordedHooks = []);
    try {
      const exports = load();
      // The name may be an alias for the project's own code, which is run again anyway.
      const isAlias = [...this.#modules.keys()].slice(before).some(isInProject);
      if (!isAlias) keepGlobals();
      this.#packagesHoldMocks ||= isAlias && hooks.length > 0;
      this.#hooksOfPackages.set(name, { hooks: isAlias ? [] : hooks, added: true });
      return exports;
    } finally {
      this.#recordedHooks = null;
    }
  }

  hookAdded(event) {
    this.#recordedHooks?.push(event);
  }

  /** Whether the packages could stay for another run of the same file. */
  get canKeepPackages() {
    return !this.#packagesHoldMocks;
  }

  /** `leftovers` is where the globals of packages are to be kept from now on. */
  forget(keepsPackages, leftovers) {
    const kept = keepsPackages ? [...this.#modules].filter(([file]) => isPackage(file)) : [];
    this.#runtime.resetModules();
    for (const [file, module] of kept) this.#modules.set(file, module);
    for (const { map, entries } of this.#mockSettings) {
      map.clear();
      for (const [key, value] of entries) map.set(key, value);
    }
    // Loading circus again is the one way to give it a new state and new handlers in every version.
    for (const file of this.#internal.keys())
      if (/[/\\]jest-circus[/\\]build[/\\]/.test(file)) this.#internal.delete(file);
    if (!keepsPackages) this.#hooksOfPackages.clear();
    for (const known of this.#hooksOfPackages.values()) known.added = false;
    [this.#leftovers, this.#packagesHoldMocks] = [leftovers, false];
  }

  loaded() {
    return [...this.#modules.keys()].filter(isInProject);
  }
}

module.exports = { Modules };
