// Ends a run whose loops do not end. Once they have made far more turns than in the dry run, they are late.
// A late loop is given the whole time limit, unless it is seen to come no nearer to any of its ends.
const { performance } = require('node:perf_hooks');

const now = performance.now.bind(performance);
const TICKS_BETWEEN_LOOKS = 64;

let limits = null;
let ticks = 0;
let limit = Infinity;
let lateSince = null;
let looped = false;
let passes = new Map();

/** One pass through a loop, from its entry on. */
class Pass {
  #turns = 0;
  #nearest = new Map(); // For each comparison, the least distance between its two sides so far.
  #stuckSince = null;

  compare(comparison, sides) {
    const [one, other] = sides.map((side) => (typeof side?.valueOf === 'function' ? side.valueOf() : side));
    const areNumbers = typeof one === 'number' && typeof other === 'number';
    if (areNumbers && !(Math.abs(one - other) < (this.#nearest.get(comparison) ?? Infinity))) return;
    if (areNumbers) this.#nearest.set(comparison, Math.abs(one - other));
    this.#stuckSince = null;
  }

  mayEnd() {
    this.#stuckSince = null;
  }

  isStuck() {
    if (++this.#turns % TICKS_BETWEEN_LOOKS !== 0) return false;
    this.#stuckSince ??= now();
    return now() - this.#stuckSince >= limits.stuckMs;
  }
}

const passOf = (loop) => passes.get(loop) ?? passes.set(loop, new Pass()).get(loop);

const watcher = {
  enter: (loop) => passes.delete(loop),
  mayEnd: (loop) => passOf(loop).mayEnd(),
  compare(loop, condition, pairs) {
    pairs.forEach((sides, index) => passOf(loop).compare(condition * 100 + index, sides));
  },
};

exports.lateWatcher = () => (ticks > limit ? watcher : undefined);

/** `loop` is the number of a loop that shows its comparisons. */
exports.tick = (loop) => {
  if (++ticks <= limit) return;
  lateSince ??= now();
  looped ||= loop !== undefined && passOf(loop).isStuck();
  looped ||= ticks % TICKS_BETWEEN_LOOKS === 0 && now() - lateSince >= limits.lateMs;
  // From now on every tick throws, so a `catch` inside the loop cannot keep it going.
  if (looped) throw new Error('The mutant does not end.');
};

exports.hasLooped = () => looped;

/** Returns what was counted so far. */
exports.countAfresh = (newLimits) => {
  const counted = { ticks, looped };
  [limits, limit] = [newLimits, newLimits?.ticks ?? Infinity];
  [ticks, lateSince, looped, passes] = [0, null, false, new Map()];
  return counted;
};
