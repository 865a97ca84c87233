// Notes the values at a watched expression, and how the calls during which it ran have ended.
const { Secrets, describe } = require('./describe.cjs');
const { run } = require('./run.cjs');

const PARTS_FOR_EACH = 3000;

let watched = new Map();
let environments = [];
let secrets = null;
let clock = 0; // It ticks as each call begins, so a call knows whether a hit came after that.
let lastHit = -1;

/** A bound on how much is noted, so that a much used expression stays cheap. */
class Room {
  isFull = false;
  #parts = PARTS_FOR_EACH;

  /** Undefined once it is full. To look at a value must never fail a test. */
  look(pairs) {
    try {
      if (this.isFull) return undefined;
      secrets ??= new Secrets(environments);
      const found = pairs.reduce((all, [path, value]) => describe(value, path, secrets, all), {});
      this.#parts -= Object.keys(found).length || 1; // A statement has no value, yet may run without end.
      this.isFull = this.#parts < 0;
      return found;
    } catch {
      this.isFull = true;
      return undefined;
    }
  }
}

class Watched {
  values = [];
  calls = [];
  nearest = []; // The calls of the function right around it.
  #isReturning = false;
  #operands = [];
  hitAt = -1;
  // Apart, so that calls with large arguments cannot hide a value that differs in a later test.
  #forValues = new Room();
  #forCalls = new Room();

  operand(side, value) {
    if (!this.#forValues.isFull) this.#operands.push([side ? 'right' : 'left', value]);
  }

  hit(pairs) {
    lastHit = this.hitAt = clock;
    this.#isReturning = true;
    if (this.#forValues.isFull) return;
    const [value, operands] = [this.#forValues.look(pairs), this.#forValues.look(this.#operands.splice(0))];
    if (value && operands) this.values.push({ test: run.test, value, operands });
  }

  /** The outermost call is the one that a test can see, so it takes the place of those inside it. */
  ended(began, name, pairs) {
    const outcome = this.#forCalls.look(pairs);
    const call = outcome && { began, test: run.test, function: name, outcome, hits: this.values.length };
    if (call && this.#isReturning) this.nearest.push(call);
    this.#isReturning = false;
    while (call && this.calls.at(-1)?.began > began) this.calls.pop();
    if (call) this.calls.push(call);
  }

  toJSON() {
    const { values, calls, nearest } = this;
    return { values, calls, nearest, areValuesCut: this.#forValues.isFull, areCallsCut: this.#forCalls.isFull };
  }
}

exports.sawStatement = (site) => watched.get(site)?.hit([]);

exports.observer = {
  value(watch, value, isCondition) {
    watched.get(watch)?.hit([['', isCondition ? Boolean(value) : value]]);
    return value;
  },
  operand(watch, side, value) {
    watched.get(watch)?.operand(side, value);
    return value;
  },
  begin: () => ++clock,
  /** `names` are those of the function, of how it ended, and of the further values. */
  end(began, names, value, ...others) {
    if (began > lastHit) return value;
    const [name, ...paths] = names.split(',');
    const pairs = [value, ...others].map((each, index) => [paths[index], each]);
    for (const each of watched.values()) if (each.hitAt >= began) each.ended(began, name, pairs);
    return value;
  },
};

exports.observeAfresh = (watches, variables) => {
  watched = new Map(watches.map((watch) => [watch, new Watched()]));
  [environments, secrets, clock, lastHit] = [variables, null, 0, -1];
};

exports.observations = () => Object.fromEntries(watched);
