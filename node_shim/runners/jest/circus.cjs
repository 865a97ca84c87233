// Follows the events of jest-circus, and tells it which tests to skip.
const SIGNS_OF_RUNNING = ['test_started', 'hook_start', 'test_fn_start', 'test_done'];

const testsOf = (block) => block.children.flatMap((child) => (child.type === 'test' ? [child] : testsOf(child)));
const nameOf = (task) => (task.parent.parent ? `${nameOf(task.parent)} ${task.name}` : task.name);

function messageOf(error) {
  const first = Array.isArray(error) ? error[0] : error;
  return String(first?.message || first || 'failed');
}

class Circus {
  watch = null;
  #globals;
  #numbers = new Map();
  #modes = [];
  #isRepeat = false;
  #announced = new Set(); // Tests that circus is about to run, or to skip.
  #mayBeRetried = new Set();

  constructor(globals) {
    this.#globals = globals;
  }

  begin(watch, isRepeat) {
    [this.watch, this.#isRepeat] = [watch, isRepeat];
    this.#mayBeRetried.clear();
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

  handle({ name, test, describeBlock }, state) {
    const number = this.#numbers.get(test);
    if (name === 'run_start') this.#collect(state);
    if (name === 'test_start' && !this.watch.isWanted(number)) test.mode = 'skip';
    this.#noteStart(name, test ?? state.currentlyRunningTest);
    if (name === 'test_done') this.#done(test);
    if (name === 'test_retry') this.#mayBeRetried.delete(test);
    if (name === 'run_describe_finish') {
      for (const failed of this.#mayBeRetried) if (failed.parent === describeBlock) this.#ended(failed);
    }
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
    if (!this.#isRepeat) tests.filter(({ concurrent }) => concurrent).forEach((test) => this.#noteCall(test));
    this.watch.collected(tests.map(nameOf));
    if (tests.length === 0) this.watch.failed('Jest fails a test file that has no test.');
  }

  /** Jest 29 calls a concurrent test long before it announces it. */
  #noteCall(test) {
    const apply = (...call) => {
      this.watch.started(this.#numbers.get(test));
      return Reflect.apply(...call);
    };
    test.fn &&= new Proxy(test.fn, { apply });
  }

  /** Whether circus will try a failed test again shows only by the end of its block. */
  #done(test) {
    const retries = Number(this.#globals[Symbol.for('RETRY_TIMES')] ?? 0);
    if (test.errors.length > 0 && test.invocations <= retries) this.#mayBeRetried.add(test);
    else this.#ended(test);
  }

  #ended(test) {
    this.#mayBeRetried.delete(test);
    this.watch.ended(this.#numbers.get(test), test.errors.length > 0 && messageOf(test.errors[0]));
    test.errors = []; // Formatting them is slow, and nobody would read it.
  }
}

module.exports = { Circus };
