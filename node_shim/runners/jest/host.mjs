// Jest 29 and 30, in band. A "test process" here is a new environment and module registry, as it is for Jest.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { projectRequire } from '../../drivers/job.mjs';
import contexts from './contexts.cjs';

const coreRequire = createRequire(createRequire(projectRequire.resolve('jest')).resolve('@jest/core'));
const { readConfigs, readInitialOptions } = coreRequire('jest-config');
const { SearchSource } = coreRequire('@jest/core');
const { createScriptTransformer } = coreRequire('@jest/transform');
const Runtime = coreRequire('jest-runtime').default;
const TestRunner = coreRequire('jest-runner').default;
const { TestWatcher } = coreRequire('jest-watcher');
const ADAPTER = fileURLToPath(new URL('adapter.cjs', import.meta.url));
const adapter = createRequire(import.meta.url)(ADAPTER);

function refusalOf(config) {
  if (!/jest-circus/.test(config.testRunner)) return "Jest's `testRunner` option";
  return /[/\\]jest-runner[/\\]/.test(config.runner) ? undefined : "Jest's `runner` option";
}

/** As Stryker does: under ts-jest a mutant's type error would otherwise fail the test file. */
function withoutTypeChecks([pattern, transformer, options]) {
  return [
    pattern,
    transformer,
    /ts-jest|jest-preset-angular/.test(transformer) ? { ...options, diagnostics: false } : options,
  ];
}

async function configArgument(configFile, overrides) {
  if (!overrides) return configFile;
  const found = await readInitialOptions(configFile, { skipMultipleConfigError: true });
  return JSON.stringify({ ...found.config, ...overrides });
}

export async function start({ configFile, config: overrides, cache, checksTypes }) {
  // `ci` keeps a mutant's output out of snapshots, and every worker must shuffle alike.
  const { globalConfig, configs } = await readConfigs(
    {
      _: [],
      $0: 'jest',
      config: await configArgument(configFile, overrides),
      cacheDirectory: cache,
      ci: true,
      seed: 1,
      runInBand: true,
      silent: true,
      bail: 0,
      coverage: false,
      collectCoverage: false,
      watchman: false,
    },
    [process.cwd()],
  );
  const refusal = configs.map(refusalOf).find(Boolean);
  if (refusal) return { files: [], refusal, tearDown() {} };

  const tests = [];
  for (const [number, own] of configs.entries()) {
    // The adapter runs the set-up files itself, once for each run. It is loaded as it is, never transformed.
    const config = {
      ...own,
      testRunner: ADAPTER,
      setupFiles: [],
      transform: checksTypes ? own.transform : own.transform.map(withoutTypeChecks),
      transformIgnorePatterns: [...own.transformIgnorePatterns, '[/\\\\]node_shim[/\\\\]'],
    };
    const context = await Runtime.createContext(config, { maxWorkers: 1, watchman: false });
    const found = await new SearchSource(context).getTestPaths(globalConfig, config);
    tests.push(...found.tests.map((test) => ({ test, own, project: String(number) })));
  }

  async function runGlobalHooks(name) {
    for (const file of new Set([globalConfig, ...configs].map((each) => each[name]).filter(Boolean))) {
      const config = configs.find((each) => each[name] === file) ?? configs[0];
      const transformer = await createScriptTransformer(
        tests.find(({ own }) => own === config)?.test.context.config ?? config,
      );
      await transformer.requireAndTranspileModule(file, (hook) => hook(globalConfig, config));
    }
  }

  let isSetUp = false;
  return {
    files: tests.map(({ test, own, project }) => ({
      path: test.path,
      project,
      // Only Jest's own environments are known not to depend on the file.
      group: /jest-environment-(node|jsdom)[/\\]/.test(own.testEnvironment) ? '' : test.path,
    })),
    searchesWidely: configs.some(
      ({ haste, moduleFileExtensions, moduleNameMapper }) =>
        Boolean(haste?.defaultPlatform) ||
        moduleFileExtensions.some((suffix) => suffix.includes('.')) ||
        moduleNameMapper.some(([, targets]) => Array.isArray(targets) && targets.length > 1),
    ),
    hasSetUp: [globalConfig, ...configs].some((each) => each.globalSetup || each.globalTeardown),
    async setUp() {
      await runGlobalHooks('globalSetup');
      isSetUp = true;
    },
    async open({ path, project }) {
      const { test, own } = tests.find((each) => each.test.path === path && each.project === project);
      const runner = new TestRunner(globalConfig, {});
      let failure = '';
      runner.on('test-file-failure', ([, error]) => {
        failure = error.message;
      });
      adapter.useConfig(own);
      contexts.makeNextContextPlain(/jest-environment-node[/\\]/.test(own.testEnvironment));
      await runner.runTests([test], new TestWatcher({ isWatchMode: false }), { serial: true });
      return failure;
    },
    tearDown: () => isSetUp && runGlobalHooks('globalTeardown'),
  };
}
