// Watches the processes and threads that tests start. Each child inherits the run, and with it the mutant.
const childProcess = require('node:child_process');
const path = require('node:path');
const threads = require('node:worker_threads');
const { expectChildren } = require('./disk.cjs');
const { noteUnseen } = require('./inputs.cjs');
const { VARIABLE, note, run, stringify, update } = require('./run.cjs');
const { closeServers, expectOutsiders, hasServers, keepServers, watchSockets } = require('./sockets.cjs');
const { wrap } = require('./wrap.cjs');

const PRELOAD = `--require ${stringify(path.join(__dirname, 'preload.cjs'))}`;
let endings = [];

// A package may keep a helper running for as long as it stays loaded.
const isOfPackage = (words) => words.some((word) => String(word).includes('node_modules'));

function withPreload(variables) {
  const options = variables.NODE_OPTIONS ?? '';
  return { ...variables, NODE_OPTIONS: options.includes(PRELOAD) ? options : `${PRELOAD} ${options}`.trim() };
}

function withRun(variables, words, detached) {
  expectChildren();
  noteUnseen();
  // What another program does cannot be seen, so it may use the same files or ports as another test.
  if (!/^"?(\S*[/\\])?node(\.exe)?"?( |$)/.test(words[0]) && !isOfPackage(words.slice(0, 1))) note('shares');
  return { ...withPreload(variables), [VARIABLE]: stringify({ ...run, detached }) };
}

function watchChildren() {
  wrap(
    childProcess.ChildProcess.prototype,
    'spawn',
    (original) =>
      function (options) {
        const variables = Object.fromEntries((options.envPairs ?? []).map((pair) => pair.split(/=(.*)/s, 2)));
        const words = options.args?.[1] === '-c' ? options.args.slice(2) : [options.file, ...(options.args ?? [])];
        const envPairs = Object.entries(withRun(variables, words, Boolean(options.detached || run.detached))).map(
          (pair) => pair.join('='),
        );
        expectOutsiders();
        if (isOfPackage(words)) noteUnseen(() => this.exitCode === null && this.signalCode === null);
        else endings.push(() => this.kill('SIGKILL'));
        return original.call(this, { ...options, envPairs });
      },
  );
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    wrap(childProcess, name, (original) => (command, ...rest) => {
      const words = rest.filter(Array.isArray);
      const options = rest.find((each) => each && !Array.isArray(each)) ?? {};
      if (hasServers()) expectOutsiders(); // It is over before a later server could tell it a port.
      return original(command, ...words, {
        ...options,
        env: withRun(options.env ?? process.env, [command], run.detached),
      });
    });
  }
}

/** A thread reads NODE_OPTIONS from the variables that it is given, which may be any. */
function watchThreads() {
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, options], target) {
      const variables = options?.env ?? process.env;
      const isReached = variables === threads.SHARE_ENV || variables.NODE_OPTIONS?.includes(PRELOAD);
      expectChildren();
      expectOutsiders();
      const thread = Reflect.construct(
        Worker,
        [file, isReached ? options : { ...options, env: withPreload(variables) }],
        target,
      );
      noteUnseen(() => thread.threadId >= 0);
      return thread;
    },
  });
}

/** A detached child is out of reach of the signal that ends the rest, so it looks for the end itself. */
function endWithWorker() {
  const { kill, pid } = process;
  setInterval(() => {
    try {
      kill(run.host, 0);
    } catch {
      kill(pid, 'SIGKILL');
    }
  }, 200).unref();
}

exports.watchProcesses = () => {
  update({ host: run.host ?? process.pid });
  watchChildren();
  watchThreads();
  watchSockets();
  if (run.detached) endWithWorker();
};

/** What the global set-up started is to stay. */
exports.keepStarted = () => {
  endings = [];
  keepServers();
};

/** End the children and servers that a run left behind. */
exports.endStarted = () => {
  for (const end of endings.splice(0)) end();
  closeServers();
};
