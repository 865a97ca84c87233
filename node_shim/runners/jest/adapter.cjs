// Jest calls this as its `testRunner`, with a live environment. In place of the one file, it serves Python's requests.
const { existsSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { watchGiven } = require('../../runtime/given.cjs');
const { Leftovers, watchSerializers } = require('../../runtime/leftovers.cjs');
const { pageOf } = require('../../runtime/page.cjs');
const { failOnUncaughtErrors, prepareGlobals, serve } = require('../../runtime/serve.cjs');
const { Circus } = require('./circus.cjs');
const { compileOnce } = require('./contexts.cjs');
const { Modules } = require('./modules.cjs');

let ownConfig;
const mockingPackages = new Set(); // Test files that cannot take over the packages of another.

async function loadSetUpFile(runtime, file) {
  if (runtime.unstable_shouldLoadAsEsm(file)) return runtime.unstable_importModule(file);
  const exported = runtime.requireModule(file);
  return typeof exported === 'function' ? exported() : undefined;
}

module.exports = async function serveJest(globalConfig, config, environment, runtime) {
  const globals = environment.global;
  const circusAdapter = require(ownConfig.testRunner);
  const circusModule = ['jestAdapterInit.js', 'build/legacy-code-todo-rewrite/jestAdapterInit.js']
    .map((file) => path.join(path.dirname(ownConfig.testRunner), file))
    .find(existsSync);
  compileOnce(runtime);
  runtime.requireInternalModule(circusModule); // What it and `expect` put on the globals is to stay.

  const outer = new Leftovers(globalThis);
  const listenForErrors = failOnUncaughtErrors();
  let runtimeGlobals;
  const circus = new Circus(globals);
  const modules = new Modules(runtime, () => runtimeGlobals);
  const ownHandler = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    if (event.name === 'setup') ({ runtimeGlobals } = event);
    // Jest would write a snapshot file again if a test that was cut off left an entry unused.
    if (event.name === 'run_start') runtimeGlobals.expect.getState().snapshotState.save = () => ({});
    if (event.name === 'add_hook') modules.hookAdded(event);
    if (event.name === 'teardown') listenForErrors(); // Circus puts back only the listeners that the tests can see.
    circus.handle(event, state);
    return ownHandler?.(event, state);
  };

  prepareGlobals(globals);
  const page = pageOf(globals);
  const { jestExpect } = runtime.requireInternalModule(createRequire(circusModule).resolve('@jest/expect'));
  const forgetSerializers = watchSerializers(jestExpect);
  const hasGivenChanged = watchGiven(globals);
  const leftoversFromNow = () => new Leftovers(globals, [jestExpect, jestExpect.not]);
  const withoutPackages = leftoversFromNow();
  const folder = process.cwd();
  let leftovers = withoutPackages;
  let testPath;
  let hasOthersPackages = false;

  await serve({
    reset(file) {
      for (const timers of [environment.fakeTimers, environment.fakeTimersModern]) timers?.useRealTimers();
      runtime.restoreAllMocks();
      runtime.enterTestCode?.(); // Jest 30 lets nothing load after the last test.
      const isOthers = hasOthersPackages || file !== testPath;
      const keepsPackages = modules.canKeepPackages && !(isOthers && mockingPackages.has(file));
      hasOthersPackages = isOthers && keepsPackages && testPath !== undefined;
      (keepsPackages ? leftovers : withoutPackages).undo();
      page?.undo();
      if (!keepsPackages) leftovers = leftoversFromNow();
      forgetSerializers();
      modules.forget(keepsPackages, leftovers);
      globals[Symbol.for('EVENT_HANDLERS')] &&= undefined;
      if (process.cwd() !== folder) process.chdir(folder);
      testPath = file;
    },
    async run(file, watch) {
      circus.begin(watch, false);
      for (const setUpFile of ownConfig.setupFiles) await loadSetUpFile(runtime, setUpFile);
      const { snapshot } = await (circusAdapter.default ?? circusAdapter)(
        globalConfig,
        config,
        environment,
        runtime,
        file,
      );
      watch.leftUnused(snapshot.unchecked);
    },
    repeat(watch) {
      circus.begin(watch, true);
      runtime.enterTestCode?.();
      runtimeGlobals.expect.getState().snapshotState.clear();
      return runtime
        .requireInternalModule(circusModule)
        .runAndTransformResultsToJestFormat({ config, globalConfig, testPath, setupAfterEnvPerfStats: {} });
    },
    mustRunAgain() {
      if (!modules.mocksWhatPackagesUse) return false;
      mockingPackages.add(testPath);
      return hasOthersPackages;
    },
    loaded: () => modules.loaded(),
    dropsTimers: Boolean(page),
    isSpent: () => page?.isSpent || hasGivenChanged(),
  });
  outer.undo();
  return { numFailingTests: 0, numPassingTests: 0, numPendingTests: 0, numTodoTests: 0, testResults: [] };
};

/** The project's own config, before the host put this file in as its `testRunner`. */
module.exports.useConfig = (config) => {
  ownConfig = config;
};
