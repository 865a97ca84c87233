// Fixtures with the scope 'worker'. Each run stands for a worker of its own, so it makes them anew and tears them down.
// That also empties the list in which Vitest 4.1 and later keep every test, and which would slow each run down.
const { clearTimeout, setTimeout } = require('node:timers');

const PATIENCE_MS = 1000;

/** Returns the function that tears them down. Only Vitest 3 fails if that does, or waits for it without end. */
exports.takeWorkerFixtures = (runner, isVitest3) => {
  let [context, cleanUp] = [Object.create(null), async () => {}];
  runner.getWorkerContext = () => context;
  runner.onCleanupWorkerContext = (listener) => {
    cleanUp = listener;
  };
  const cleanUpQuietly = () =>
    new Promise((resolve) => {
      const timer = setTimeout(resolve, PATIENCE_MS);
      const end = () => resolve(clearTimeout(timer));
      cleanUp().then(end, end);
    });
  return () =>
    (isVitest3 ? cleanUp() : cleanUpQuietly()).finally(() => {
      context = Object.create(null);
    });
};
