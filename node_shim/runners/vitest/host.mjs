// Vitest 3 to 5, through its Node API.
import { copyFileSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { importFile, projectRequire } from '../../drivers/job.mjs';

process.env.VITEST = 'true';
process.env.TEST = 'true';
const { createVitest, version } = await importFile(projectRequire.resolve('vitest/node'));
const major = parseInt(version, 10);
const POOLS = ['forks', 'threads', 'vmForks', 'vmThreads'];

/** The modules in which this version keeps what the test process needs. */
function internals() {
  const manifest = projectRequire.resolve('vitest/package.json');
  const inVitest = (file) => fileURLToPath(new URL(`dist/${file}`, pathToFileURL(manifest)));
  return {
    vitest: inVitest('index.js'),
    runners: inVitest(major === 3 || version.startsWith('4.0.') ? 'runners.js' : 'index.js'),
    tasks: major >= 5 ? inVitest('browser.js') : createRequire(manifest).resolve('@vitest/runner'),
  };
}

function refusalOf({ config }) {
  if (config.browser?.enabled) return "Vitest's browser mode";
  if (config.runner) return "Vitest's `runner` option";
  if (config.experimental?.viteModuleRunner === false) return 'Vitest without its module runner';
  return POOLS.includes(config.pool) ? undefined : `the Vitest pool ${config.pool}`;
}

/** Each project keeps its own pool and environment, in one process at a time. */
function takeOver(project, runner) {
  const { config } = project;
  config.runner = runner;
  project.vite.config.server.fs.allow.push(runner);
  config.snapshotOptions.updateSnapshot = 'none'; // Vitest 3 would take `update: 'none'` for a yes.
  config.sequence.seed = 1; // Every worker must shuffle alike.
  config.disableConsoleIntercept = true;
  config.env = { ...config.env, STRYKER_AGENT_REPORTER_VITEST: JSON.stringify(internals()) };
  config.isolate ||= !config.pool.startsWith('vm'); // A new test process must really be one.
  for (const options of Object.values(config.poolOptions ?? {})) {
    Object.assign(options, { isolate: true, minForks: 1, maxForks: 1, minThreads: 1, maxThreads: 1 });
  }
}

/** A test process asks about an error as Vitest's own would report it. If the error counts, that call fails. */
function settleUncaughtErrors({ config, state }, projects) {
  const { dangerouslyIgnoreUnhandledErrors, onUnhandledError } = config;
  const rule = dangerouslyIgnoreUnhandledErrors ? 'ignored' : onUnhandledError && 'asked';
  if (!rule) return;
  for (const project of projects) project.config.env.STRYKER_AGENT_REPORTER_UNCAUGHT = rule;
  const catchError = state.catchError.bind(state);
  state.catchError = (error, type) => {
    if (!error?.question) catchError(error, type);
    else if (onUnhandledError(error.question) !== false) throw new Error('It counts.');
  };
}

/** Vitest settles where its own temporary files go while it starts. */
async function withTemporaryFolder(folder, work) {
  const before = process.env.TMPDIR;
  process.env.TMPDIR = folder;
  try {
    return await work();
  } finally {
    if (before === undefined) delete process.env.TMPDIR;
    else process.env.TMPDIR = before;
  }
}

export async function start({ configFile, dir, cache, folder, passWithNoTests }) {
  const onDisk = { fsModuleCache: true, fsModuleCachePath: cache };
  const vitest = await withTemporaryFolder(folder, () =>
    createVitest('test', {
      config: configFile,
      dir,
      watch: false,
      bail: 0,
      cache: false,
      silent: true,
      reporters: [{}],
      api: false,
      ui: false,
      coverage: { enabled: false },
      typecheck: { enabled: false },
      maxWorkers: 1,
      ...(passWithNoTests && { passWithNoTests }),
      ...(major === 3 && { minWorkers: 1 }),
      ...(major >= 5 ? onDisk : { experimental: onDisk }),
    }),
  );
  const refusal = vitest.projects.map(refusalOf).find(Boolean);
  if (refusal) return { files: [], refusal, tearDown() {} };
  const projects = [...new Set([...vitest.projects, vitest.getRootProject()])];
  // In a folder of this name Vite leaves it to Node, and none of the project's plugins sees it.
  const runner = `${folder}/node_modules/runner.mjs`;
  mkdirSync(`${folder}/node_modules`, { recursive: true });
  copyFileSync(new URL('runner.mjs', import.meta.url), runner);
  for (const project of projects) takeOver(project, runner);
  vitest.config.snapshotOptions.updateSnapshot = 'none';
  await (vitest.standalone ? vitest.standalone() : vitest.init());
  const specifications = (await vitest.globTestSpecifications()).filter(({ pool }) => POOLS.includes(pool));

  settleUncaughtErrors(vitest, projects);
  return {
    files: specifications.map(({ moduleId, project, pool }) => ({
      path: moduleId,
      project: project.name,
      group: project.config.environmentMatchGlobs?.length ? moduleId : pool,
    })),
    configFiles: projects.flatMap(({ vite }) => vite.config.configFileDependencies ?? []),
    searchesWidely: projects.some(({ vite }) => vite.config.resolve.extensions.some((each) => each.includes('.', 1))),
    hasSetUp: projects.some(({ config }) => config.globalSetup?.length > 0),
    setUp: () => vitest.initializeGlobalSetup(specifications),
    async open({ path, project }) {
      const wanted = specifications.filter((each) => each.moduleId === path && each.project.name === project);
      const { unhandledErrors } = await vitest.runTestSpecifications(wanted.slice(0, 1));
      const errors = [
        ...unhandledErrors,
        ...vitest.state.getFiles([path]).flatMap(({ result }) => result?.errors ?? []),
      ];
      return errors.map((error) => error.message ?? String(error)).join('\n');
    },
    forget: (source) => vitest.invalidateFile(source),
    tearDown: () => vitest.close(),
  };
}
