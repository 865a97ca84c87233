// Jest calls this as its `testRunner`, with a live environment. In place of the one file, it serves Python's requests.
const { existsSync } = require('node:fs');
const path = require('node:path');
const { Leftovers } = require('../../runtime/leftovers.cjs');
const { pageOf } = require('../../runtime/page.cjs');
const { failOnUncaughtErrors, prepareGlobals, serve } = require('../../runtime/serve.cjs');
const { compileOnce } = require('./contexts.cjs');
const { Modules } = require('./modules.cjs');

const SIGNS_OF_RUNNING = ['test_started', 'hook_start', 'test_fn_start', 'test_done'];

let ownConfig;
const mockingPackages = new Set(); // Test files that cannot take over the packages of another.

const testsOf = (block) => block.children.flatMap((child) => (child.type === 'test' ? [child] : testsOf(child)));
const nameOf = (task) => (task.parent.parent ? `${nameOf(task.parent)} ${task.name}` : task.name);

function messageOf(error) {
  const first = Array.isArray(error) ? error[0] : error;
  return String(first?.message || first || 'failed');
}

/** Follows the events of jest-circus, and tells it which tests to skip. */
class Circus {
  watch = null;
  #globals;
  #numbers = new Map();
  #modes = [];
  #isRepeat = false;
  #announced = new Set(); // Tests that circus is about to run, or to skip.

  constructor(globals) {
    this.#globals = globals;
  }

  begin(watch, isRepeat) {
    [this.watch, this.#isRepeat] = [watch, isRepeat];
    if (!isRepeat) return;
    for (const [test, number] of this.#numbers) {
      Object.assign(test, {
        errors: [],
        status: null,
        invocations: 0,
        mode: watch.isWanted(number) ? this.#modes[number] : 'skip',
      });
    }
  }

  handle({ name, test }, state) {
    const number = this.#numbers.get(test);
    if (name === 'run_start') this.#collect(state);
    if (name === 'test_start' && !this.watch.isWanted(number)) test.mode = 'skip';
    this.#noteStart(name, test ?? state.currentlyRunningTest);
    if (name === 'test_done') this.#ended(test, number);
    if (name === 'run_finish') for (const error of state.unhandledErrors.splice(0)) this.watch.failed(messageOf(error));
  }

  /** Early releases of Jest 29 have no `test_started`, so there the first thing that a test does tells that it runs. */
  #noteStart(event, test) {
    if (event === 'test_start') this.#announced.add(test);
    if (event === 'test_skip' || event === 'test_todo') this.#announced.delete(test);
    if (SIGNS_OF_RUNNING.includes(event) && this.#announced.delete(test)) this.watch.started(this.#numbers.get(test));
  }

  #collect(state) {
    const tests = testsOf(state.rootDescribeBlock);
    this.#numbers = new Map(tests.map((test, number) => [test, number]));
    if (!this.#isRepeat) this.#modes = tests.map(({ mode }) => mode);
    this.watch.collected(tests.map(nameOf));
    if (tests.length === 0) this.watch.failed('Jest fails a test file that has no test.');
  }

  #ended(test, number) {
    const retries = Number(this.#globals[Symbol.for('RETRY_TIMES')] ?? 0);
    if (test.errors.length > 0 && test.invocations <= retries) return; // Circus will try it again.
    this.watch.ended(number, test.errors.length > 0 && messageOf(test.errors[0]));
    test.errors = []; // Formatting them is slow, and nobody would read it.
  }
}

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
  const listenForErrors = failOnUncaughtErrors(true);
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
  const withoutPackages = new Leftovers(globals);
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
      if (!keepsPackages) leftovers = new Leftovers(globals);
      modules.forget(keepsPackages, leftovers);
      globals[Symbol.for('EVENT_HANDLERS')] &&= undefined;
      if (process.cwd() !== folder) process.chdir(folder);
      testPath = file;
    },
    async run(file, watch) {
      circus.begin(watch, false);
      for (const setUpFile of ownConfig.setupFiles) await loadSetUpFile(runtime, setUpFile);
      await (circusAdapter.default ?? circusAdapter)(globalConfig, config, environment, runtime, file);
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
    isSpent: () => Boolean(page?.isSpent),
  });
  outer.undo();
  return { numFailingTests: 0, numPassingTests: 0, numPendingTests: 0, numTodoTests: 0, testResults: [] };
};

/** The project's own config, before the host put this file in as its `testRunner`. */
module.exports.useConfig = (config) => {
  ownConfig = config;
};
