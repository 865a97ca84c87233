// The modules of a Jest runtime. They are evaluated anew for each run, but for the packages that stay.
const { isInProject, isInput, readingModule } = require('../../runtime/disk.cjs');
const { forgetSettings, watchIfBuiltIn, watchSettings } = require('../../runtime/leftovers.cjs');
const { wrap } = require('../../runtime/wrap.cjs');
const { Packages, packageNamed, packageOf } = require('../../runtime/packages.cjs');

class Modules {
  #runtime;
  #leftovers;
  #modules;
  #internal;
  #mocks;
  #mockSettings;
  #restoreAutomock;
  #packages = new Packages();
  #hooksOfPackages = new Map();
  #recordedHooks = null;
  #packagesHoldMocks = false;
  #read = new Set();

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
    const [holder, key] = runtime.mockState ? [runtime.mockState, 'shouldAutoMock'] : [runtime, '_shouldAutoMock'];
    const automock = holder[key];
    this.#restoreAutomock = () => (holder[key] = automock);
    // A test can empty the registry, and mocks and ES modules have their own. But each module is read each time.
    const reader = runtime.fileCache ?? runtime;
    wrap(reader, 'readFile', (original) => (file) => {
      this.#read.add(file);
      return readingModule(file, original.bind(reader));
    });
    const transformer = runtime.transformCache?.scriptTransformer ?? runtime._scriptTransformer;
    wrap(
      transformer,
      'transform',
      (original) =>
        (file, ...rest) =>
          readingModule(file, () => original.call(transformer, file, ...rest)),
    );
    const load = runtime.requireModuleOrMock.bind(runtime);
    runtime.requireModuleOrMock = (from, name) => {
      const [importer, wanted] = [packageOf(from), packageNamed(name)];
      this.#packages.noteImport(importer, wanted);
      if (this.#packages.stays(importer)) return this.#requiredByPackage(load(from, name));
      watchIfBuiltIn(name);
      return this.#packages.stays(wanted) && !this.#recordedHooks
        ? this.#loadPackage(name, () => load(from, name), globals)
        : load(from, name);
    };
  }

  #requiredByPackage(exports) {
    this.#packagesHoldMocks ||= this.#isMock(exports);
    return exports;
  }

  #isMock(exports) {
    return this.#mocks.size > 0 && [...this.#mocks.values()].includes(exports);
  }

  /** A staying package runs only once, so its globals must stay too, and its hooks be added again. */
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
      if (!isAlias && !this.#isMock(exports)) watchSettings(exports);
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

  /** Whether the packages could stay for another run. */
  get canKeepPackages() {
    return !this.#packagesHoldMocks && this.#packages.canRenewApart;
  }

  /** If so, a package that an earlier test file loaded has the real thing, where it should have the mock. */
  get mocksWhatPackagesUse() {
    const ids = this.#mockSettings.flatMap(({ map, entries }) => [...map].slice(entries.length));
    // An id starts with the kind of its module, and goes on with its path. The value is true for a mock.
    const isUsed = (id) => /^node[:;]/.test(id) || this.#packages.stays(packageOf(id));
    return ids.some(([id, value]) => value === true && /^(node|user)[:;]/.test(id) && isUsed(id));
  }

  /** `leftovers` is where the globals of packages are to be kept from now on. */
  forget(keepsPackages, leftovers) {
    const kept = keepsPackages ? [...this.#modules].filter(([file]) => this.#packages.stays(packageOf(file))) : [];
    this.#runtime.resetModules();
    this.#read.clear();
    for (const [file, module] of kept) this.#modules.set(file, module);
    for (const { map, entries } of this.#mockSettings) {
      map.clear();
      for (const [key, value] of entries) map.set(key, value);
    }
    this.#restoreAutomock();
    // Loading circus again is the one way to give it a new state and new handlers in every version.
    for (const file of this.#internal.keys())
      if (/[/\\]jest-circus[/\\]build[/\\]/.test(file)) this.#internal.delete(file);
    if (!keepsPackages) [this.#packages, this.#hooksOfPackages] = [new Packages(), new Map()];
    if (!keepsPackages) forgetSettings();
    for (const known of this.#hooksOfPackages.values()) known.added = false;
    [this.#leftovers, this.#packagesHoldMocks] = [leftovers, false];
  }

  loaded() {
    return [...this.#read, ...[...this.#modules.keys()].filter((file) => file.endsWith('.node'))].filter(isInput);
  }
}

module.exports = { Modules };
