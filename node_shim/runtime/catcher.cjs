// Finds out who catches an error. Only the debugger sees a `catch` that throws the same error again.
const { unwatched } = require('./run.cjs');

const IS_RUNNERS = /[/\\](jest-circus[/\\]|@vitest[/\\]runner[/\\]|vitest[/\\]dist[/\\]chunks[/\\]run\.)/;

/** `onRunner` is called if the very next statement is the runner's own. */
exports.throwAndFollow = (error, onRunner) => {
  if (!process.features.inspector) throw error;
  const session = new (unwatched(() => require('node:inspector')).Session)();
  const files = new Map();
  let hasThrown = false;
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => files.set(params.scriptId, params.url));
  session.on('Debugger.paused', ({ params: { callFrames } }) => {
    if (!hasThrown) {
      hasThrown = true;
      return session.post('Debugger.stepInto');
    }
    // If an async function catches it, Node hears of the rejection first.
    const { location } = callFrames.find(({ functionName }) => functionName !== 'promiseRejectHandler');
    if (IS_RUNNERS.test(files.get(location.scriptId))) onRunner();
    return session.disconnect();
  });
  session.post('Debugger.enable');
  session.post('Debugger.setPauseOnExceptions', { state: 'all' });
  throw error;
};
