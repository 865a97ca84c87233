// Spares the wait for a test that can never end: when only the runner's time limit is left to happen, it happens now.
const { AsyncResource, createHook } = require('node:async_hooks');
const timers = require('node:timers');
const { dropQuiet, quietHandles } = require('./sockets.cjs');
const { wrap } = require('./wrap.cjs');

const { clearInterval, clearTimeout, setInterval, setTimeout } = timers;
const activeResources = process.getActiveResourcesInfo.bind(process);
const IS_RUNNERS_LIMIT = /rejectTimeoutError|makeTimeoutError|_makeTimeoutMessage/;
const IS_VITESTS_PROGRESS = /\bcall\.(bind|apply)\(this\b/; // The timer that throttles its updates.
const IS_PARSER = /^HTTP(INCOMINGMESSAGE|CLIENTREQUEST)$/;
const LOOKS = 5;
let known = [];
let sweepAt = 0;

const dueTime = (timer) => timer._idleStart + timer._idleTimeout;

function pending() {
  known = [...new Set(known)].filter((timer) => !timer._destroyed);
  sweepAt = 2 * known.length + 100;
  return known;
}

/** Node does not list the timers that do not keep it alive, so all are noted as they are made. */
exports.watchTimers = () => {
  for (const name of ['setTimeout', 'setInterval']) {
    wrap(timers, name, (original) => (...args) => {
      const timer = original(...args);
      if (known.push(timer) > sweepAt) pending();
      return timer;
    });
    globalThis[name] = timers[name];
  }
};

const countOthers = () => activeResources().filter((kind) => kind !== 'Timeout').length;
exports.countOthers = countOthers;
const isRunnersOwn = ({ _onTimeout }) => IS_RUNNERS_LIMIT.test(_onTimeout) || IS_VITESTS_PROGRESS.test(_onTimeout);
exports.hasWorkLeft = (usualOthers) =>
  countOthers() > usualOthers || pending().some((timer) => timer.hasRef() && !isRunnersOwn(timer));

/** A runner outlives its last test by long enough for a timer without a delay to fire, and fails if that throws. */
exports.letDueTimersFire = async () => {
  const isDue = (timer) => timer._idleTimeout <= 1 && !timer._repeat && timer.hasRef() && !isRunnersOwn(timer);
  if (pending().some(isDue)) await new Promise((resolve) => setTimeout(resolve));
};

/** The runner's time limit, if nothing else can happen before it. */
function lonelyLimit(usualOthers, quiet) {
  const waiting = pending();
  const [next] = waiting.toSorted((one, other) => dueTime(one) - dueTime(other));
  const hasUnknownTimers =
    activeResources().filter((kind) => kind === 'Timeout').length > waiting.filter((timer) => timer.hasRef()).length;
  const isIdle = countOthers() <= usualOthers + quiet.filter((handle) => handle.hasRef()).length && !hasUnknownTimers;
  return isIdle && IS_RUNNERS_LIMIT.test(next?._onTimeout) ? next : undefined;
}

/** Node hides some work, such as `AbortSignal.timeout` and WebCrypto's. This sees all of it, but slows promises down. */
function watchAllWork() {
  const work = new Map(); // By id, whether it acts only when something else calls it.
  const hook = createHook({
    init(id, type, _cause, resource) {
      if (type === 'Timeout') known.push(resource);
      else if (type !== 'PROMISE') work.set(id, IS_PARSER.test(type) || resource instanceof AsyncResource);
    },
    destroy: (id) => work.delete(id),
  }).enable();
  // Every request to a server has helpers that last as long as it does.
  const isBusy = (quiet) =>
    work.entries().some(([id, isHelper]) => !quiet.some((handle) => isHelper || handle.getAsyncId() === id));
  return { isBusy, hook };
}

/**
 * Until the returned function is called, a limit that has been all there is for `idleMs` is let run out.
 * That function says whether this happened on a guess, without `seesAllWork`.
 */
exports.endIdleTests = ({ idleMs, seesAllWork }, usualOthers) => {
  let [last, looks, hasEnded] = [undefined, 0, false];
  const looking = setInterval(() => {
    const quiet = quietHandles();
    const limit = all?.isBusy(quiet) ? undefined : lonelyLimit(usualOthers, quiet);
    [last, looks] = [limit, limit && limit === last ? looks + 1 : 0];
    if (looks < LOOKS) return;
    const runOut = limit._onTimeout;
    clearTimeout(limit);
    hasEnded = true;
    runOut();
  }, idleMs / LOOKS).unref();
  const all = seesAllWork ? watchAllWork() : undefined;
  return () => {
    clearInterval(looking);
    all?.hook.disable();
    if (hasEnded) dropQuiet();
    return hasEnded && !seesAllWork;
  };
};
