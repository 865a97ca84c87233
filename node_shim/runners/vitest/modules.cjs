// The modules of a Vitest test process. They are evaluated anew for each run, but for the packages that stay.
const { existsSync } = require('node:fs');
const { isBuiltin } = require('node:module');
const { fileURLToPath } = require('node:url');
const { isModuleNamespaceObject } = require('node:util').types;
const { isInProject, isInput } = require('../../runtime/disk.cjs');
const { noteUse } = require('../../runtime/inputs.cjs');
const { watchIfBuiltIn, watchSettings } = require('../../runtime/leftovers.cjs');
const { unwatched } = require('../../runtime/run.cjs');

const IS_VITESTS_OWN = /\/(vitest|vite-node|@vitest)\/dist\/|vitest-virtual-\w+\/dist/;
const asPath = (id) => (id.startsWith('file:') ? fileURLToPath(id) : id).replace(/\?.*/, '');

/** The main process gives the same answer each time, and asking it is slow. */
function remember(holder, name) {
  const original = holder[name];
  const answers = new Map();
  holder[name] = (...args) => {
    const key = JSON.stringify(args);
    if (!answers.has(key)) answers.set(key, original.apply(holder, args));
    return answers.get(key);
  };
}

/** Vitest 3 runs modules with vite-node. */
function withExecutor(executor) {
  remember(executor.options, 'fetchModule');
  remember(executor.options, 'resolveId');
  const { moduleCache } = executor;
  return {
    mocker: executor.mocker,
    packageLoader: [executor, 'interopedImport'],
    evaluator: [executor, 'directRequest', (id, file) => (id.includes('?') ? `${asPath(file)}?query` : file)],
    evaluated: () => [...moduleCache].filter(([, module]) => module.promise).map(([id]) => id),
    forget: (id) => moduleCache.invalidateModule(moduleCache.get(id)),
  };
}

/** Later versions use Vite's module runner. */
function withModuleRunner(moduleRunner) {
  remember(moduleRunner.vitestOptions.transport, 'resolveId');
  const { idToModuleMap } = moduleRunner.evaluatedModules;
  return {
    mocker: moduleRunner.mocker,
    packageLoader: [moduleRunner.evaluator, 'runExternalModule'],
    evaluator: [moduleRunner.evaluator, 'runInlinedModule', (_context, _code, module) => module.id],
    evaluated: () => [...idToModuleMap].filter(([, module]) => module.promise).map(([id]) => id),
    forget(id) {
      const module = idToModuleMap.get(id);
      Object.assign(module, { promise: undefined, exports: undefined, evaluated: false });
      module.importers.clear();
    },
  };
}

class Modules {
  #runtime;
  #externals;
  #hooksOfPackages = new Map();
  #renewed = new Set(); // Packages of which nothing stays.
  #ranProjectCodeNatively = false;
  #ran = new Set(); // A test can make the runner forget its modules.
  #isFile = new Map();
  #loadedBefore = new Set(Object.keys(require.cache));

  constructor(host, externals, leftovers, getCurrentSuite) {
    this.#externals = externals;
    this.#runtime = host.moduleRunner ? withModuleRunner(host.moduleRunner) : withExecutor(host.__vitest_executor);
    const [loader, name] = this.#runtime.packageLoader;
    const load = loader[name].bind(loader);
    loader[name] = (id) => this.#loadPackage(id, load, leftovers, getCurrentSuite());
    const [evaluator, method, idOf] = this.#runtime.evaluator;
    const evaluate = evaluator[method].bind(evaluator);
    evaluator[method] = (...args) => {
      this.#noteModule(idOf(...args));
      return evaluate(...args);
    };
  }

  /** With a query, such as `?raw`, it is the file's text that counts. A virtual module is no file. */
  #noteModule(id) {
    const file = asPath(id);
    if (!this.#isFile.has(file)) this.#isFile.set(file, isInput(file) && unwatched(() => existsSync(file)));
    if (!this.#isFile.get(file)) return;
    this.#ran.add(file);
    if (id.includes('?')) noteUse(file, 'content', true);
  }

  /** A staying package runs only once, so its globals must stay too, and its hooks be added again. */
  async #loadPackage(id, load, leftovers, suite) {
    watchIfBuiltIn(id);
    if (isBuiltin(id)) return load(id);
    this.#ranProjectCodeNatively ||= isInProject(asPath(id));
    this.#noteModule(id);
    if (this.#renewed.has(id)) return load(id);
    if (this.#hooksOfPackages.has(id)) {
      for (const hook of this.#hooksOfPackages.get(id)) suite.on(...hook);
      return load(id);
    }
    const hooks = [];
    const { on } = suite;
    const keepGlobals = leftovers.mark();
    suite.on = (...hook) => {
      hooks.push(hook);
      on(...hook);
    };
    try {
      const { exports, lasts } = await this.#externals.load(id, () => load(id));
      if (lasts) {
        keepGlobals();
        watchSettings(exports);
        this.#hooksOfPackages.set(id, hooks);
      } else {
        this.#renewed.add(id);
      }
      return exports;
    } finally {
      suite.on = on;
    }
  }

  #required() {
    return Object.keys(require.cache).filter(isInProject);
  }

  forget() {
    this.#externals.renew();
    this.#ran.clear();
    this.#runtime.mocker.reset();
    for (const id of this.#runtime.evaluated()) if (!IS_VITESTS_OWN.test(id)) this.#runtime.forget(id);
    for (const file of this.#required()) delete require.cache[file];
  }

  loaded() {
    return [
      ...this.#ran,
      ...Object.keys(require.cache).filter((file) => isInput(file) && !this.#loadedBefore.has(file)),
    ];
  }

  /** Node cannot forget an ES module that it has loaded itself. */
  get isSpent() {
    return (
      this.#externals.isSpent ||
      this.#ranProjectCodeNatively ||
      this.#required().some((file) => isModuleNamespaceObject(require.cache[file].exports))
    );
  }
}

module.exports = { Modules, remember };
