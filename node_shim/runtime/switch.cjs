// What instrumented code calls: above all, the switch that turns one mutant on.
const { enter } = require('./inputs.cjs');
const { countAfresh, lateWatcher, tick } = require('./loops.cjs');
const { observer, sawStatement } = require('./observe.cjs');
const { NO_MUTANT, note, run } = require('./run.cjs');

let active = run.mutant;
let seen = new Set();
// A child process may die at any moment, so until a run begins here each site goes to the journal at once.
let onReach = (site) => note('reach', { site, test: run.test });
let firstHit = null;

function isOn(site) {
  sawStatement(site);
  if (site === active) {
    firstHit ??= run.test;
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
      __enter: { value: enter },
      __observer: { value: observer },
      __tick: { value: tick },
      __lateWatcher: { value: lateWatcher },
      __mutantRequire: { value: require },
    });
  }
  return globals;
};

/** `recordReach` is called once for each site between two calls of `forgetReach`. */
exports.switchOn = (mutant, limits, recordReach = null) => {
  [active, onReach, firstHit, seen] = [mutant, recordReach, null, new Set()];
  countAfresh(limits);
};

exports.forgetReach = () => seen.clear();

exports.switchOff = () => {
  const counted = { firstHit, ...countAfresh(null) };
  exports.switchOn(NO_MUTANT, null);
  return counted;
};
