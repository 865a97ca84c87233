// Notes what a run depends on beside its modules: the functions that it enters, and the files that it looks at.
const { packageOf } = require('./packages.cjs');
const { note } = require('./run.cjs');

const IS_NODES_LOADER = /^node:internal\/modules\//;
const RUNNERS_LOADERS = new Set(
  'jest-runtime jest-resolve jest-runner jest-config @jest/transform vite-node'.split(' '),
);
const ONLOOKERS = new Set(['jest-haste-map', 'jest-message-util', 'source-map-support']);
const IS_NOT_PROJECTS = /^node:|[/\\]node_(modules|shim)[/\\]/;

const lately = new Int32Array(1024).fill(-1); // Much quicker to ask than the set.
let entered = new Set();
let noted = new Set();
let helpers = [];

/** The files of the functions that led here, innermost first. There are none while a stack is being formatted. */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_error, frames) => frames, stackTraceLimit: 200 });
  const { stack } = new Error();
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return Array.isArray(stack) ? stack.map((frame) => frame.getFileName()).filter(Boolean) : [];
}

/** Who wants a file: 'node' or the 'runner' to load a module, a mere 'onlooker', or else the 'tests'. */
function askedBy() {
  const files = callers();
  if (files.length === 0) return 'onlooker';
  for (const file of files) {
    if (IS_NODES_LOADER.test(file)) return 'node';
    if (RUNNERS_LOADERS.has(packageOf(file))) return 'runner';
    if (ONLOOKERS.has(packageOf(file))) return 'onlooker';
    if (!IS_NOT_PROJECTS.test(file)) break;
  }
  return 'tests';
}

exports.enter = (mark) => {
  if (lately[mark & 1023] === mark) return;
  lately[mark & 1023] = mark;
  entered.add(mark);
};
exports.enteredCount = () => entered.size;
exports.entered = () => [...entered];

/** `use` is 'content', 'status', 'names' or 'all' (of a folder). A loader's search for a module is left out. */
exports.noteUse = (file, use, isForTests = false) => {
  const asker = isForTests || (use === 'status' && file.endsWith('.snap')) ? 'tests' : askedBy(); // Each run asks for one, and a stack is slow to get.
  if (asker === 'onlooker' || (asker !== 'tests' && use !== 'content')) return;
  const entry = `${asker} ${use} ${file}`;
  if (!noted.has(entry)) note('used', { path: file, use, asker });
  noted.add(entry);
};

/** What another process, a thread or a server reads cannot be seen. While `isAlive`, it may serve later runs too. */
exports.noteUnseen = (isAlive) => {
  if (askedBy() === 'runner') return;
  if (isAlive) helpers.push(isAlive);
  note('unseen');
};

exports.watchAfresh = () => {
  lately.fill(-1);
  [entered, noted] = [new Set(), new Set()];
  helpers = helpers.filter((isAlive) => isAlive());
  if (helpers.length > 0) note('unseen');
};
