// The loop inside a test process: it runs one test file after another, each time with the mutant that Python names.
//
// A runner's adapter has `reset(file)`, which forgets the project's modules; `run(file, watch)`, which loads and runs
// a file; `repeat(watch)`, which runs the loaded tests again; and `loaded()`, the modules that it loaded,
// but for those of packages. `dropsTimers` says that the runner clears the tests' timers as soon as a file ends.
const { Console } = require('node:console');
const { flushCompileCache } = require('node:module');
const { performance } = require('node:perf_hooks');
const { Writable } = require('node:stream');
const { setImmediate } = require('node:timers');
const { getHeapStatistics } = require('node:v8');
const { answerRequests } = require('./channel.cjs');
const { startAfresh } = require('./disk.cjs');
const { countOthers, endIdleTests, hasWorkLeft, letDueTimersFire } = require('./idle.cjs');
const { entered, enteredCount, watchAfresh } = require('./inputs.cjs');
const { hasLooped, tickCount } = require('./loops.cjs');
const { callCount, observations, observeAfresh } = require('./observe.cjs');
const { endStarted, keepStarted } = require('./processes.cjs');
const { NO_MUTANT, OUTSIDE_TESTS, update } = require('./run.cjs');
const { forgetReach, switchOff, switchOn } = require('./switch.cjs');
const { wrap } = require('./wrap.cjs');

const now = performance.now.bind(performance);
const MESSAGE_CHARACTERS = 2000;
let draws = 0; // Of random numbers.
let runs = 0;
let current = null;
let usualResources;
const environments = new Set([process.env]);
const stepCount = () => tickCount() + callCount();

/** What the runner reports of one run, and what it asks about each test. */
class Watch {
  failures = [];
  tests = [];
  reach = [];
  unusedSnapshots = 0;
  questions = []; // Whether an uncaught error counts.
  #request;
  #isOver = false;
  #running = new Map(); // Concurrent tests overlap. For each, the time, draws and steps at its start.

  constructor(request) {
    this.#request = request;
  }

  collected(names) {
    this.tests = names.map((name) => ({ name }));
  }

  isWanted(test) {
    return !this.#isOver && (this.#request.only?.includes(test) ?? true);
  }

  started(test) {
    this.#enter(test);
    this.#running.set(test, [now(), draws, stepCount()]);
  }

  /** `error` is false if the test passed, and absent if it skipped itself. */
  ended(test, error) {
    const [startedAt, drawsBefore, stepsBefore] = this.#running.get(test) ?? [now(), draws, stepCount()];
    this.#running.delete(test);
    Object.assign(this.tests[test], {
      ms: now() - startedAt,
      random: draws > drawsBefore,
      skipped: error === undefined,
      entered: enteredCount(),
      steps: stepCount() - stepsBefore,
    });
    const { name } = this.tests[test];
    if (error && !this.#request.leftOut.some((each) => each.test === test || each.name === name))
      this.failed(error, test);
    this.#isOver ||= test === this.#request.until || hasLooped();
    this.#enter(this.running.at(-1) ?? OUTSIDE_TESTS);
  }

  get running() {
    return [...this.#running.keys()];
  }

  /** Those that were unused in the dry run are none of the mutant's doing, nor those of a test that was cut off. */
  leftUnused(snapshots) {
    this.unusedSnapshots = snapshots;
    const hasAllPassed = !this.#isOver && this.failures.length === 0 && this.#request.leftOut.length === 0;
    if (hasAllPassed && snapshots > (this.#request.unusedSnapshots ?? Infinity)) this.failed('A snapshot is unused.');
  }

  failed(error, test = OUTSIDE_TESTS) {
    const message = String(error?.message || error).slice(0, MESSAGE_CHARACTERS);
    const { name = '', steps = stepCount() } = this.tests[test] ?? {};
    this.failures.push({ test, name, message, steps });
    this.#isOver ||= this.#request.bail;
  }

  uncaught(error, counts) {
    if (counts === true) this.failed(error);
    else this.questions.push(Promise.resolve(counts).then((answer) => answer && this.failed(error)));
  }

  reached(site) {
    if (this.reach.length === 0) this.#enter(OUTSIDE_TESTS);
    this.reach.at(-1).sites.push(site);
  }

  #enter(test) {
    update({ test });
    if (!this.#request.record) return;
    forgetReach();
    this.reach.push({ test, sites: [] });
  }
}

async function watched(request, work, { dropsTimers }) {
  const watch = (current = new Watch(request));
  // A control is guarded too, since it may meet what a mutant left in memory.
  update({
    mutant: request.mutant,
    guarded: !request.record,
    test: OUTSIDE_TESTS,
    journal: request.journal,
    restores: true,
  });
  startAfresh();
  watchAfresh();
  observeAfresh(request.watch, [...environments]);
  switchOn(request.mutant, request.limits, request.record ? (site) => watch.reached(site) : null);
  const stopLooking = request.limits && endIdleTests(request.limits, usualResources);
  try {
    await work(watch);
  } catch (error) {
    watch.failed(error);
  }
  const seemedIdle = stopLooking?.() ?? false;
  if (!dropsTimers && watch.failures.length === 0) await letDueTimersFire();
  await new Promise(setImmediate); // A rejection counts as unhandled only then.
  current = null;
  await Promise.all(watch.questions);
  return {
    failures: watch.failures,
    seemedIdle,
    ...(request.record && { tests: watch.tests, reach: watch.reach, unusedSnapshots: watch.unusedSnapshots }),
    ...switchOff(watch.failures),
  };
}

/** Prepare a set of globals, before anything takes them for the state to come back to. */
exports.prepareGlobals = (globals) => {
  environments.add(globals.process.env); // Jest gives the tests a copy.
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  globals.console = Object.assign(new Console(nowhere), { Console });
  // A test that draws random numbers has to prove itself more often.
  wrap(globals.Math, 'random', (original) => () => {
    draws += 1;
    return original();
  });
};

/**
 * Runners fail a run on an error that nothing catches, unless the tests listen for it themselves.
 * `counts` may say that an error is to be ignored, also with a promise.
 * The returned function listens again, if a runner has removed all listeners.
 */
exports.failOnUncaughtErrors = (counts = () => true) => {
  const listeners = ['uncaughtException', 'unhandledRejection'].map((event) => {
    const ours = process.listenerCount(event) + 1;
    return [
      event,
      (error) => process.listenerCount(event) <= ours && current?.uncaught(error ?? event, counts(error, event)),
    ];
  });
  const listen = () => listeners.forEach(([event, listener]) => process.off(event, listener).on(event, listener));
  listen();
  return listen;
};

exports.serve = (adapter) => {
  keepStarted();
  for (const stream of [process.stdout, process.stderr]) stream.write(''); // Or their first use would look like work.
  return answerRequests({
    async run(request) {
      usualResources ??= countOthers();
      endStarted();
      adapter.reset(request.file);
      const result = await watched(request, (watch) => adapter.run(request.file, watch), adapter);
      if (result.failures.length === 0) endStarted();
      if (runs++ === 0) flushCompileCache(); // Node would do it on exit, but this process is killed.
      return {
        ...result,
        loaded: adapter.loaded(),
        entered: entered(),
        watched: result.failures.length === 0 ? observations() : {},
        mustRunAgain: adapter.mustRunAgain?.() ?? false,
        spent: adapter.isSpent(),
        hasWorkLeft: hasWorkLeft(usualResources),
        heap: getHeapStatistics().used_heap_size,
      };
    },
    // The answer says, for each of the mutants in turn, whether it was detected. It ends at the first surprise.
    async repeat({ mutants, ...request }) {
      const detected = [];
      for (const mutant of mutants) {
        const result = await watched(
          { ...request, mutant, limits: mutant === NO_MUTANT ? null : request.limits },
          adapter.repeat,
          adapter,
        );
        detected.push(result.looped || result.failures.length > 0);
        if (detected.at(-1) === (mutant === NO_MUTANT)) break;
      }
      endStarted();
      return detected;
    },
  });
};
