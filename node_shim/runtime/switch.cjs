// What instrumented code calls: above all, the switch that turns one mutant on.
const { enter } = require('./inputs.cjs');
const { countAfresh, hit, showValues, tick } = require('./loops.cjs');
const { observer, sawStatement } = require('./observe.cjs');
const { NO_MUTANT, note, run } = require('./run.cjs');

let active = run.mutant;
const seen = new Set();
// A child process may die at any moment, so until a run begins here each site goes to the journal at once.
let onReach = (site) => note('reach', { site, test: run.test });
let firstHit = null;

// Sites with nothing more to do. Hot code passes millions of switches, so this way out has to be short.
const dull = new Int32Array(4096).fill(NO_MUTANT);

const isOn = (site) => dull[site & 4095] !== site && lookAt(site);

function lookAt(site) {
  const isWatched = sawStatement(site);
  if (site === active) {
    firstHit ??= run.test;
    hit();
    return true;
  }
  if (onReach !== null && !seen.has(site)) {
    seen.add(site);
    onReach(site);
  }
  if (!isWatched) dull[site & 4095] = site;
  return false;
}

function forgetReach() {
  seen.clear();
  dull.fill(NO_MUTANT);
}

exports.expose = (globals) => {
  if (!Object.hasOwn(globals, '__mutant')) {
    Object.defineProperties(globals, {
      __mutant: { value: isOn },
      __enter: { value: enter },
      __observer: { value: observer },
      __tick: { value: tick },
      __showValues: { value: showValues },
      __mutantRequire: { value: require },
    });
  }
  return globals;
};

/** `recordReach` is called once for each site between two calls of `forgetReach`. */
exports.switchOn = (mutant, limits, recordReach = null) => {
  [active, onReach, firstHit] = [mutant, recordReach, null];
  forgetReach();
  countAfresh(limits);
};

exports.forgetReach = forgetReach;

exports.switchOff = (failures) => {
  const counted = { firstHit, ...countAfresh(null, failures) };
  exports.switchOn(NO_MUTANT, null);
  return counted;
};
