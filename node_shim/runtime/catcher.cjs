// Finds out who catches an error. Only the debugger sees a `catch` that throws the same error again.
const { stringify, unwatched } = require('./run.cjs');

const IS_RUNNERS = /[/\\](jest-circus[/\\]|@vitest[/\\]runner[/\\]|vitest[/\\]dist[/\\]chunks[/\\]run\.)/;

const functionOf = ({ functionLocation }) => stringify(functionLocation);

/** `onRunner` is called if the very next statement is in a function of the runner that led to the throw. */
exports.throwAndFollow = (error, onRunner) => {
  if (!process.features.inspector) throw error;
  const session = new (unwatched(() => require('node:inspector')).Session)();
  const files = new Map();
  let callers;
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => files.set(params.scriptId, params.url));
  session.on('Debugger.paused', ({ params: { callFrames } }) => {
    if (!callers) {
      callers = callFrames.map(functionOf);
      return session.post('Debugger.stepInto');
    }
    // If an async function catches it, Node hears of the rejection first.
    const next = callFrames.find(({ functionName }) => functionName !== 'promiseRejectHandler');
    if (next && callers.includes(functionOf(next)) && IS_RUNNERS.test(files.get(next.location.scriptId))) onRunner();
    return session.disconnect();
  });
  session.post('Debugger.enable');
  session.post('Debugger.setPauseOnExceptions', { state: 'all' });
  throw error;
};
