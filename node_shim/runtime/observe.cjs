// Notes the values at a watched expression, and how the calls during which it ran have ended.
const { Secrets, describe } = require('./describe.cjs');
const { run } = require('./run.cjs');

const PARTS_FOR_EACH = 3000;

let watched = new Map();
let environments = [];
let secrets = null;
let clock = 0; // It ticks as each call begins, so a call knows whether a hit came after that.
let lastHit = -1;

class Watched {
  values = [];
  calls = [];
  nearest = []; // What the function around it gave back, each time.
  #isReturning = false;
  isCut = false;
  operands = [];
  hitAt = -1;
  #room = PARTS_FOR_EACH;

  /** Undefined once there is no room. To look at a value must never fail a test. */
  look(pairs) {
    try {
      if (this.isCut) return undefined;
      secrets ??= new Secrets(environments);
      const found = pairs.reduce((all, [path, value]) => describe(value, path, secrets, all), {});
      this.isCut = (this.#room -= Object.keys(found).length) < 0;
      return found;
    } catch {
      this.isCut = true;
      return undefined;
    }
  }

  hit(pairs) {
    lastHit = this.hitAt = clock;
    this.#isReturning = true;
    const [value, operands] = [this.look(pairs), this.look(this.operands.splice(0))];
    if (value && operands) this.values.push({ test: run.test, value, operands });
  }

  /** The outermost call is the one that a test can see, so it takes the place of those inside it. */
  ended(began, name, pairs) {
    const outcome = this.look(pairs);
    if (outcome && this.#isReturning) this.nearest.push(outcome[pairs[0][0]]);
    this.#isReturning = false;
    while (outcome && this.calls.at(-1)?.began > began) this.calls.pop();
    if (outcome) this.calls.push({ began, test: run.test, function: name, outcome, hits: this.values.length });
  }

  toJSON() {
    return { values: this.values, calls: this.calls, nearest: this.nearest, isCut: this.isCut };
  }
}

exports.sawStatement = (site) => watched.get(site)?.hit([]);

exports.observer = {
  value(watch, value, isCondition) {
    watched.get(watch)?.hit([['', isCondition ? Boolean(value) : value]]);
    return value;
  },
  operand(watch, side, value) {
    watched.get(watch)?.operands.push([side ? 'right' : 'left', value]);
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
