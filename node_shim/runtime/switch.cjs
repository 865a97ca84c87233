// What instrumented code calls: the switch that turns one mutant on, and the counter in every loop.
const { performance } = require('node:perf_hooks');
const { NO_MUTANT, note, run } = require('./run.cjs');

const now = performance.now.bind(performance);
const TICKS_BETWEEN_LOOKS = 64;

let active = run.mutant;
let seen = new Set();
// A child process may die at any moment, so until a run begins here each site goes to the journal at once.
let onReach = (site) => note('reach', { site, test: run.test });
let firstHit = null;
let ticks = 0;
let limit = Infinity;
let graces = null;
let pastLimitSince = null;
let lastHitAt = 0;
let looped = false;

/** Past the limit a loop still gets a moment, in which one that is merely long can end. */
function tick() {
  if (++ticks <= limit) return;
  if (!looped && ticks % TICKS_BETWEEN_LOOKS === 0) {
    pastLimitSince ??= now();
    // A mutant that ran before the loop, and not in it, has more likely just made it long.
    looped = now() - pastLimitSince >= (lastHitAt > limit / 2 ? graces.graceMs : graces.longGraceMs);
  }
  // From now on every tick throws, so a `catch` inside the loop cannot keep it going.
  if (looped) throw new Error('The mutant does not end.');
}

function isOn(site) {
  if (site === active) {
    firstHit ??= run.test;
    lastHitAt = ticks;
    tick();
    return true;
  }
  if (onReach !== null && !seen.has(site)) {
    seen.add(site);
    onReach(site);
  }
  return false;
}

exports.expose = (globals) => {
  if (!Object.hasOwn(globals, '__mutant')) {
    Object.defineProperties(globals, {
      __mutant: { value: isOn },
      __tick: { value: tick },
      __mutantRequire: { value: require },
    });
  }
  return globals;
};

/** `recordReach` is called once for each site between two calls of `forgetReach`. */
exports.switchOn = (mutant, limits, recordReach = null) => {
  [active, onReach, graces] = [mutant, recordReach, limits];
  limit = limits?.ticks ?? Infinity;
  ticks = lastHitAt = 0;
  firstHit = pastLimitSince = null;
  looped = false;
  seen = new Set();
};

exports.forgetReach = () => seen.clear();
exports.hasLooped = () => looped;

exports.switchOff = () => {
  const counted = { firstHit, ticks, looped };
  exports.switchOn(NO_MUTANT);
  return counted;
};
