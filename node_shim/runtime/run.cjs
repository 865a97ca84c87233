// The run that this thread is a part of: which mutant is on, and the journal in which Python reads what happened.
const { closeSync, openSync, readFileSync, writeSync } = require('node:fs');
const { getEnvironmentData, setEnvironmentData } = require('node:worker_threads');

const VARIABLE = 'STRYKER_AGENT_REPORTER_RUN';
const NO_MUTANT = -1;
const OUTSIDE_TESTS = -1;
const { parse, stringify } = JSON; // Tests may replace these.

// The `mutant` and `test`, and whether the disk is `guarded`. The paths `journal`, `folder` (the worker's own) and
// `places` (see disk.cjs). The `port` and `secret` of the line to Python.
const run = { ...(getEnvironmentData(VARIABLE) ?? parse(process.env[VARIABLE])) };
let busy = false;

/** Do work of our own, which the wrappers are to let through. */
function unwatched(work) {
  const before = busy;
  busy = true;
  try {
    return work();
  } finally {
    busy = before;
  }
}

function note(kind, fields = {}) {
  unwatched(() => {
    const journal = openSync(run.journal, 'a');
    writeSync(journal, `${stringify({ kind, ...fields })}\n`);
    closeSync(journal);
  });
}

/** Threads that start from now on inherit the changes. Processes get them from processes.cjs. */
function update(changes) {
  setEnvironmentData(VARIABLE, Object.assign(run, changes));
}

const readText = (file) => unwatched(() => readFileSync(file, 'utf8'));

module.exports = {
  NO_MUTANT,
  OUTSIDE_TESTS,
  VARIABLE,
  run,
  note,
  update,
  unwatched,
  readText,
  parse,
  stringify,
  isWatched: () => !busy,
};
