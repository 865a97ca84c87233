// Ends a run whose loops do not end. `Limits` in messages.py says when.
const { performance } = require('node:perf_hooks');
const { throwAndFollow } = require('./catcher.cjs');
const { valuesAt } = require('./values.cjs');

const now = performance.now.bind(performance);
const cpuUsage = process.cpuUsage.bind(process);
const COUNTS_BETWEEN_LOOKS = 256;
const MESSAGE = 'The mutant does not end.';

let limits = null;
let [ticks, hits] = [0, 0];
let lookAt = Infinity; // Until then a tick has nothing more to do.
let began = null;
let loops = {};
let ending = null; // Of a run that was ended for its time, not for its turns.
let [looped, reachedRunner] = [false, false];

const cpuMs = () => cpuUsage().user / 1000;

/** From now on every count throws, so a `catch` inside the loop cannot keep it going. */
function end() {
  [looped, lookAt, reachedRunner] = [true, 0, false];
  throw new Error(MESSAGE);
}

/** Time in which the machine stalled does not count, though other work may take half of it. */
function endIfTimeIsUp() {
  if (looped) end();
  const addedMs = (ticks + hits) * (limits.tickMs ?? 0);
  const allowedMs = limits.loopMs + addedMs;
  const takenMs = now() - began.wall;
  if (takenMs >= allowedMs && cpuMs() - began.cpu >= allowedMs / 2) ending = { hadAddedTime: addedMs > 0 };
  else if (addedMs > Math.max(takenMs / 2, limits.loopMs / 10)) ending = { wasGivenUp: true };
  if (ending) end();
}

function look(loop) {
  endIfTimeIsUp();
  const lateAt = limits.ticks ?? Infinity;
  lookAt = ticks + COUNTS_BETWEEN_LOOKS < lateAt ? ticks + COUNTS_BETWEEN_LOOKS : lateAt;
  if (ticks < lateAt) return false;
  if (loop === limits.loop && loop in loops) {
    looped = true;
    throwAndFollow(new Error(MESSAGE), () => (reachedRunner = true));
  }
  if (ticks > 2 * lateAt) end();
  return loop !== undefined && !(loop in loops);
}

/** A turn of a loop. Returns whether the loop is to show its values. */
exports.tick = (loop) => ++ticks >= lookAt && look(loop);

/** The mutant itself has run, perhaps in a loop that has no counter. */
exports.hit = () => (++hits % COUNTS_BETWEEN_LOOKS === 0 || looped) && limits && endIfTimeIsUp();

exports.showValues = (loop, ...given) => {
  loops[loop] = valuesAt(...given);
};

exports.tickCount = () => ticks;
exports.hasLooped = () => looped;

/** Returns what was counted so far, in a run that had these failures. */
exports.countAfresh = (newLimits, failures = []) => {
  const isUncaught = reachedRunner && failures.some(({ message }) => message === MESSAGE);
  const counted = { ticks: ticks + hits, looped, ...(looped && (ending ?? { cut: { loops, isUncaught } })) };
  [limits, began] = [newLimits, newLimits && { wall: now(), cpu: cpuMs() }];
  [ticks, hits, lookAt, loops] = [0, 0, limits ? 0 : Infinity, {}];
  [ending, looped, reachedRunner] = [null, false, false];
  return counted;
};
