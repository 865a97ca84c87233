// Watches Node's `fs`. It notes what tests write, and keeps a mutant away from what they do not write themselves.
//
// Such a delete or overwrite is not refused, since the error would fail a test that the real mutant passes. It is done
// to a stand-in, and for the rest of the run the path leads there.
const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { threadId } = require('node:worker_threads');
const { noteUse } = require('./inputs.cjs');
const { isWatched, note, parse, readText, run, unwatched } = require('./run.cjs');
const { wrap } = require('./wrap.cjs');

const real = { ...fs, realpath: fs.realpathSync.native };
const { O_WRONLY, O_RDWR, O_TRUNC } = fs.constants;
const writesWith = (flags) => (typeof flags === 'number' ? flags & (O_WRONLY | O_RDWR | O_TRUNC) : /[wa+]/.test(flags));

// What each function does to each of its paths.
const EFFECTS = {
  access: ['read'],
  exists: ['read'],
  lstat: ['read'],
  opendir: ['read'],
  readdir: ['read'],
  readlink: ['read'],
  openAsBlob: ['read'],
  stat: ['read'],
  appendFile: ['write'],
  truncate: ['write'],
  writeFile: ['write'],
  copyFile: ['read', 'write'],
  cp: ['read', 'write'],
  link: ['write', 'create'],
  mkdir: ['create'],
  symlink: [null, 'create'],
  rm: ['remove'],
  rmdir: ['remove'],
  unlink: ['remove'],
  rename: ['move', 'replace'],
  chmod: ['alter'],
  chown: ['alter'],
  open: [(flags) => (typeof flags !== 'function' && flags !== undefined && writesWith(flags) ? 'write' : 'read')],
  readFile: [(options) => (options?.flag && writesWith(options.flag) ? 'write' : 'read')],
};

// What each function learns of its first path, if more than its status.
const USES = { readFile: 'content', open: 'content', openAsBlob: 'content', copyFile: 'content' };
Object.assign(USES, { readdir: 'names', opendir: 'names', cp: 'all', rename: 'all' });

const swapsFile = path.join(run.folder, 'swaps.json');
const readSwaps = () => new Map(real.existsSync(swapsFile) ? parse(readText(swapsFile)) : []);

/** `copy` and `own` (our temporary folder), `deferred` (still empty in the copy), and what unmutated tests write. */
let places = parse(readText(run.places));
let placesAreOld = false;
let made = new Set();
let noted = new Set();
let standIns = new Map();
let hasChildren = false;
let isListing = false;
let moduleBeingRead;
let standInsMade = 0;
let swaps = readSwaps(); // By source file, the file that this worker reads in its place.

const isIn = (file, folder) =>
  file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
const isOfPackage = (file) => `${file}${path.sep}`.includes(`${path.sep}node_modules${path.sep}`);
const isInProject = (file) => isIn(file, places.copy) && !isOfPackage(file);
const statusOf = (file) => real.lstatSync(file, { throwIfNoEntry: false });

function* withFoldersAbove(file) {
  for (let above = file, below; above !== below; [above, below] = [path.dirname(above), above]) yield above;
}

const findAbove = (file, has) => [...withFoldersAbove(file)].find(has);

function noteOnce(kind, file) {
  if (!noted.has(`${kind} ${file}`)) note(kind, { path: file });
  noted.add(`${kind} ${file}`);
}

/** The path without links. Its last part is followed only where the function follows it. */
function resolved(file, follows) {
  const name = path.basename(file);
  if (follows || name === '.' || name === '..' || file.endsWith(path.sep)) {
    try {
      return real.realpath(file);
    } catch {
      // It does not exist yet.
    }
  }
  const folder = path.dirname(file);
  return folder === file ? path.resolve(file) : path.join(resolved(folder, true), name);
}

function readJournal() {
  for (const line of real.existsSync(run.journal) ? readText(run.journal).split('\n').slice(0, -1) : []) {
    const entry = parse(line);
    if (entry.kind === 'standIn') standIns.set(entry.path, entry.copy);
    if (entry.kind === 'made' || entry.kind === 'temporary') made.add(entry.path);
  }
}

function throughStandIn(file) {
  const replaced = findAbove(file, (above) => standIns.has(above));
  // The copy lies in the temporary folder, where the real project does not.
  if (!replaced || (isIn(file, places.own) && !isIn(replaced, places.copy))) return undefined;
  return standIns.get(replaced) + file.slice(replaced.length);
}

function copyAside(file, withContent) {
  const copy = path.join(run.folder, 'aside', `${process.pid}-${threadId}-${standInsMade++}`);
  real.mkdirSync(path.dirname(copy), { recursive: true });
  const status = statusOf(file);
  if (!(status.isFile() || status.isDirectory() || status.isSymbolicLink())) {
    real.writeFileSync(copy, ''); // A socket or a pipe has nothing to copy.
  } else if (!status.isDirectory() || withContent) {
    real.cpSync(file, copy, { recursive: true, verbatimSymlinks: true });
  } else {
    real.mkdirSync(copy);
    if (real.readdirSync(file).length > 0) real.writeFileSync(path.join(copy, 'content'), ''); // So that `rmdir` fails.
  }
  return copy;
}

function isTestsOwn(file, effect, status) {
  if (placesAreOld) [places, placesAreOld] = [parse(readText(run.places)), false];
  const isWritten =
    places.written.includes(file) && (effect === 'write' || effect === 'alter' || !status.isDirectory());
  return isWritten || places.replaced.some((each) => isIn(file, each));
}

function noteNew(file, effect) {
  if (effect === 'remove') noteOnce('removed', file);
  if (['remove', 'move', 'alter'].includes(effect)) return;
  const highest = [...withFoldersAbove(file)].findLast((above) => !statusOf(above));
  made.add(highest);
  note('made', { path: highest });
}

/** What a run changes in the copy, Python puts back afterwards. */
function noteChange(file, effect, status) {
  const takesAway = ['remove', 'move', 'replace'].includes(effect);
  const isKept = run.restores && isIn(file, places.copy) && (takesAway || status.isFile());
  if (isKept && !noted.has(`kept ${file}`)) note('kept', { path: file, copy: copyAside(file, true) });
  noted.add(`kept ${file}`);
  noteOnce(takesAway ? 'removed' : 'written', file);
}

function makeStandIn(file, effect) {
  const copy = copyAside(file, effect === 'move');
  if (effect !== 'alter') {
    standIns.set(file, copy);
    note('standIn', { path: file, copy });
  }
  return copy;
}

/** The stand-in to which a change is to be done, if it may not be done to the file itself. */
function guard(file, effect) {
  const isOurs = isIn(file, places.own) && !isIn(file, places.copy);
  if (isOurs || findAbove(file, (above) => made.has(above))) return undefined;
  const status = statusOf(file);
  if (!status) return noteNew(file, effect);
  const isDevice = !(status.isFile() || status.isDirectory() || status.isSymbolicLink());
  if (effect === 'create' || (isDevice && effect === 'write')) return undefined;
  return run.guarded && !isTestsOwn(file, effect, status)
    ? makeStandIn(file, effect)
    : noteChange(file, effect, status);
}

function noteDeferred(file) {
  const waiting = places.deferred.find((each) => isIn(file, each));
  // The runner's search for tests looks into every folder, and needs none of these.
  if (waiting && !(isListing && file === waiting && statusOf(file).isDirectory())) noteOnce('needed', waiting);
}

/** Undefined for a descriptor or a handle, whose file was seen when it was opened. */
function asText(given) {
  if (typeof given === 'string') return given;
  if (ArrayBuffer.isView(given)) return Buffer.from(given).toString();
  return given?.protocol === 'file:' ? fileURLToPath(given.href) : undefined;
}

function swapped(given) {
  try {
    return swaps.get(asText(given)) ?? given;
  } catch {
    return given; // The function reports a bad URL in its own way.
  }
}

function actualPath(given, effect) {
  const typed = asText(given);
  if (!typed) return given;
  if (places.deferred.length > 0) noteDeferred(path.resolve(typed));
  if (hasChildren && run.guarded) readJournal();
  if (effect === 'read' && standIns.size === 0) return given;
  const file = resolved(typed, ['read', 'write', 'alter'].includes(effect));
  return throughStandIn(file) ?? (effect === 'read' ? undefined : guard(file, effect)) ?? given;
}

/** What a run has made itself is no input. Nor is the runner's search for tests. */
function noteInput(given, use = 'status') {
  const typed = asText(given);
  if (!typed || typed === moduleBeingRead || (isListing && use !== 'content')) return;
  const file = path.resolve(typed);
  if (isInProject(file) && !findAbove(file, (above) => made.has(above))) noteUse(file, use);
}

/** The path that a function is to get in place of the given one. */
function redirected(given, effect) {
  const wanted = effect === 'read' && swaps.size > 0 ? swapped(given) : given;
  if (effect === 'read' && !hasChildren && standIns.size === 0 && places.deferred.length === 0) return wanted;
  try {
    return unwatched(() => actualPath(wanted, effect));
  } catch (error) {
    // The function reports a path that cannot exist in its own way. Anything else must not get through.
    if (effect === 'read' || ['ENOTDIR', 'ENAMETOOLONG', 'ELOOP', 'ERR_INVALID_ARG_VALUE'].includes(error.code))
      return wanted;
    throw error;
  }
}

function watching(effects, use) {
  return (original) =>
    function (...args) {
      if (isWatched()) {
        effects.forEach((effect, index) => {
          const kind = typeof effect === 'function' ? effect(args[1]) : effect;
          if (index === 0 && (kind === 'read' || kind === 'move')) unwatched(() => noteInput(args[0], use));
          if (kind && index < args.length) args[index] = redirected(args[index], kind);
        });
      }
      return original.apply(this, args);
    };
}

function noteTemporary(_prefix, result) {
  const file = unwatched(() => resolved(String(result.path ?? result), true));
  made.add(file);
  note('temporary', { path: file });
  return result;
}

/** A folder's listing leaves out what the mutant believes to have deleted. */
function withoutRemoved(folder, entries) {
  if (standIns.size === 0 || !isWatched() || typeof folder !== 'string') return entries;
  return unwatched(() =>
    entries.filter((entry) => {
      const standIn = standIns.get(path.join(resolved(folder, true), String(entry.name ?? entry)));
      return !standIn || statusOf(standIn);
    }),
  );
}

/** Lets `look` see and replace the result of a function, in each of its three forms. */
function wrapResult(name, look) {
  wrap(
    fs,
    `${name}Sync`,
    (original) =>
      (...args) =>
        look(args[0], original(...args)),
  );
  wrap(
    fs.promises,
    name,
    (original) =>
      async (...args) =>
        look(args[0], await original(...args)),
  );
  wrap(fs, name, (original) => (...args) => {
    const callback = args.at(-1);
    if (typeof callback !== 'function') return original(...args);
    return original(...args.slice(0, -1), (error, result) =>
      error ? callback(error) : callback(error, look(args[0], result)),
    );
  });
}

exports.watchDisk = () => {
  if (run.guarded) readJournal();
  for (const [name, effects] of Object.entries(EFFECTS)) {
    for (const [holder, form] of [
      [fs, name],
      [fs, `${name}Sync`],
      [fs.promises, name],
    ])
      wrap(holder, form, watching(effects, USES[name]));
  }
  for (const [holder, name] of [
    [fs, 'glob'],
    [fs, 'globSync'],
    [fs.promises, 'glob'],
  ]) {
    wrap(holder, name, (original) => (pattern, options, ...rest) => {
      noteInput(options?.cwd ?? '.', 'names');
      return original(pattern, options, ...rest);
    });
  }
  wrap(process, 'loadEnvFile', (original) => (...args) => {
    noteInput(args[0] ?? '.env', 'content');
    return original.apply(process, args);
  });
  for (const name of ['mkdtemp', 'mkdtempDisposable', 'mkstemp']) wrapResult(name, noteTemporary);
  wrapResult('readdir', withoutRemoved);
};

exports.startAfresh = () => {
  [made, noted, standIns, hasChildren, placesAreOld] = [new Set(), new Set(), new Map(), false, true];
};

/** Returns the files that now read differently. */
exports.swapSources = () => {
  const before = swaps;
  swaps = readSwaps();
  return [...new Set([...before.keys(), ...swaps.keys()])].filter((file) => before.get(file) !== swaps.get(file));
};

/** From now on another process or thread may make stand-ins too. */
exports.expectChildren = () => {
  hasChildren = true;
};

/** Start the runner, once the copy is filled. */
exports.whileListing = async (work) => {
  [places, isListing] = [parse(readText(run.places)), true];
  try {
    return await work();
  } finally {
    isListing = false;
  }
};

exports.isInProject = isInProject;
/** A native addon is a package's, but what it reads cannot be seen. */
exports.isInput = (file) => path.isAbsolute(file) && (!isOfPackage(file) || file.endsWith('.node'));

/** A runner names the modules that it has loaded by itself, so it need not be found out who reads one. */
exports.readingModule = (file, read) => {
  moduleBeingRead = file;
  try {
    return read(file);
  } finally {
    moduleBeingRead = undefined;
  }
};
