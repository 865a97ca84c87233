// Runs test files in a live Vitest test process, with Vitest's own loop and a runner that reports only to us.
const { watchGiven } = require('../../runtime/given.cjs');
const { Leftovers, watchSerializers } = require('../../runtime/leftovers.cjs');
const { pageOf } = require('../../runtime/page.cjs');
const { failOnUncaughtErrors, prepareGlobals, serve } = require('../../runtime/serve.cjs');
const { Externals } = require('./externals.cjs');
const { takeWorkerFixtures } = require('./fixtures.cjs');
const { Modules, remember } = require('./modules.cjs');

const withDescendants = (task) => [task, ...(task.tasks ?? []).flatMap(withDescendants)];
const nameOf = (task) => (task.suite && !task.suite.filepath ? `${nameOf(task.suite)} ${task.name}` : task.name);
const errorOf = ({ result }) => result.errors?.map((error) => error.message ?? String(error)).join('\n') || 'failed';

/** The tasks of the file that was collected last. */
class Collected {
  constructor(file) {
    const tasks = withDescendants(file);
    this.file = file;
    this.tests = tasks.filter(({ type }) => type === 'test');
    this.names = this.tests.map(nameOf);
    this.numbers = new Map(this.tests.map((test, number) => [test, number]));
    this.suites = tasks.filter(({ type }) => type === 'suite');
    this.initial = tasks.map((task) => ({ task, mode: task.mode, tasks: task.tasks }));
  }

  /** Ready to run again, with only the wanted tests left in the tree. */
  keepOnly(isWanted) {
    for (const { task, mode, tasks } of this.initial.toReversed()) {
      Object.assign(task, { mode, result: undefined });
      if (tasks)
        task.tasks = tasks.filter((child) =>
          child.tasks ? child.tasks.length > 0 : isWanted(this.numbers.get(child)),
        );
    }
  }
}

function makeRunner(Base, host) {
  class Runner extends Base {
    watch = null;
    collected = null;

    onBeforeRunFiles(files) {
      if (files.length > 0) this.collected = new Collected(files[0]);
      else files.push(this.collected.file);
      this.watch.collected(this.collected.names);
    }

    onBeforeRunSuite(suite) {
      this.#endSkipped();
      // Once nothing more is wanted, the rest of the file is cut off. Hooks that are due still run.
      const tests = withDescendants(suite).filter(({ type }) => type === 'test');
      if (suite !== suite.file && tests.length > 0 && !tests.some((test) => this.#isWanted(test))) {
        Object.assign(suite, { mode: 'skip', tasks: [] });
      }
      return super.onBeforeRunSuite(suite);
    }

    onBeforeRunTask(test) {
      this.#endSkipped();
      if (!this.#isWanted(test)) test.mode = 'skip';
      if (test.mode === 'run' || test.mode === 'queued') this.watch.started(this.collected.numbers.get(test));
      return super.onBeforeRunTask(test);
    }

    onAfterRunTask(test) {
      this.watch.ended(this.collected.numbers.get(test), test.result.state === 'fail' && errorOf(test));
      return super.onAfterRunTask(test);
    }

    // Vitest's own would save snapshots, and fail the file for an obsolete one.
    onAfterRunSuite(suite) {
      this.#endSkipped();
      this.workerState.current = suite.suite ?? suite.file;
    }

    /** Vitest does not say so when a test has skipped itself. */
    #endSkipped() {
      for (const test of this.watch.running)
        if (this.collected.tests[test].result?.state === 'skip') this.watch.ended(test);
    }

    #isWanted(task) {
      return this.watch.isWanted(this.collected.numbers.get(task));
    }
  }
  const runner = Object.assign(new Runner(host.config), {
    moduleRunner: host.moduleRunner,
    __vitest_executor: host.__vitest_executor,
  });
  runner.__setTraces?.(host._otel);
  runner.onTestAnnotate = runner.onTestArtifactRecord = async (_test, given) => given;
  return runner;
}

/** The config may ignore all uncaught errors, or have a function decide, which only the main process can call. */
function judgeOfUncaught(rpc) {
  const rule = process.env.STRYKER_AGENT_REPORTER_UNCAUGHT;
  if (rule !== 'asked') return () => rule !== 'ignored';
  return async (error, event) => {
    const { name, message = String(error), stack, code } = Object(error);
    const type = event === 'uncaughtException' ? 'Uncaught Exception' : 'Unhandled Rejection';
    const plain = Object.entries(Object(error)).filter(([, value]) => Object(value) !== value);
    const question = { ...Object.fromEntries(plain), name, message, stack, code, type };
    return rpc.onUnhandledError({ question }).then(
      () => false,
      () => true,
    );
  };
}

exports.serveVitest = ({ globals, host, Base, vi, chai, expect, startTests, getCurrentSuite }) => {
  prepareGlobals(globals);
  failOnUncaughtErrors(judgeOfUncaught(host.workerState.rpc));
  remember(host.config.snapshotOptions.snapshotEnvironment, 'resolvePath');
  const page = pageOf(globals);
  const forgetSerializers = watchSerializers(expect);
  const hasGivenChanged = watchGiven(globals, host.workerState.providedContext);
  const matchers = [chai.Assertion.prototype, expect, expect.not, globals[Symbol.for('asymmetric-matchers-object')]];
  const leftovers = new Leftovers(globals, matchers);
  const modules = new Modules(host, new Externals(globals !== globalThis), leftovers, getCurrentSuite);
  const runner = makeRunner(Base, host);
  const tearDownFixtures = takeWorkerFixtures(runner, !host.moduleRunner);
  const folder = process.cwd();

  async function runTests(files, watch) {
    runner.watch = watch;
    await startTests(files, runner);
    // A suite has errors of its own when it does not load, or when one of its hooks fails.
    for (const suite of runner.collected.suites) if (suite.result?.errors?.length) watch.failed(errorOf(suite));
    await tearDownFixtures();
  }

  return serve({
    reset() {
      for (const undo of ['useRealTimers', 'unstubAllGlobals', 'unstubAllEnvs', 'restoreAllMocks', 'resetConfig'])
        vi[undo]();
      leftovers.undo();
      forgetSerializers();
      page?.undo();
      modules.forget();
      if (process.cwd() !== folder) process.chdir(folder);
    },
    run(filepath, watch) {
      runner.workerState.filepath = filepath;
      return runTests([{ filepath }], watch);
    },
    repeat(watch) {
      runner.collected.keepOnly((test) => watch.isWanted(test));
      return runTests([], watch);
    },
    loaded: () => modules.loaded(),
    isSpent: () => modules.isSpent || page?.isSpent || hasGivenChanged(),
  });
};
