// Notes the values at a watched expression, and how the calls during which it ran have ended.
const { Secrets, describe } = require('./describe.cjs');
const { run } = require('./run.cjs');

const PARTS_FOR_EACH = 3000;
const { max, min } = Math; // Tests may replace these.

let watched = new Map();
let hungry = new Map(); // Those of them that still have room.
let [lowest, highest] = [0, 0]; // Of their numbers, which is much quicker to ask than the map.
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

  get isFull() {
    return this.#forValues.isFull && this.#forCalls.isFull;
  }

  toJSON() {
    const { values, calls, nearest } = this;
    return { values, calls, nearest, areValuesCut: this.#forValues.isFull, areCallsCut: this.#forCalls.isFull };
  }
}

const watchOf = (number) => (number >= lowest && number <= highest ? hungry.get(number) : undefined);

function dropTheFull() {
  hungry = new Map([...watched].filter(([, each]) => !each.isFull));
  [lowest, highest] = [min(...hungry.keys()), max(...hungry.keys())];
}

function noteEnd(began, names, values) {
  const [name, ...paths] = names.split(',');
  const pairs = values.map((each, index) => [paths[index], each]);
  for (const each of hungry.values()) if (each.hitAt >= began) each.ended(began, name, pairs);
  if ([...hungry.values()].some((each) => each.isFull)) dropTheFull();
}

/** Returns whether it is watched. */
exports.sawStatement = (site) => {
  const watch = watchOf(site);
  watch?.hit([]);
  return watch !== undefined;
};

exports.observer = {
  value(watch, value, isCondition) {
    watchOf(watch)?.hit([['', isCondition ? Boolean(value) : value]]);
    return value;
  },
  operand(watch, side, value) {
    watchOf(watch)?.operand(side, value);
    return value;
  },
  begin: () => ++clock,
  /** `names` are those of the function, of how it ended, and of the further values. */
  end(began, names, value, ...others) {
    if (began <= lastHit) noteEnd(began, names, [value, ...others]);
    return value;
  },
};

exports.observeAfresh = (watches, variables) => {
  watched = new Map(watches.map((watch) => [watch, new Watched()]));
  [environments, secrets, clock, lastHit] = [variables, null, 0, -1];
  dropTheFull();
};

exports.callCount = () => clock;
exports.observations = () => Object.fromEntries(watched);
