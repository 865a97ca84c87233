import { createRequire } from 'node:module';
import { projectRequire } from './job.mjs';

const { runCLI } = projectRequire('jest');

const resultOf = ({ testFilePath, testResults, testExecError, failureMessage }) => ({
  file: testFilePath,
  tests: testResults.filter(({ status }) => status === 'passed' || status === 'failed').map((test) => ({
    name: test.fullName,
    failure: test.status === 'failed' ? test.failureMessages.join('\n') || 'failed' : undefined,
  })),
  error: testExecError ? testExecError.message || failureMessage || 'failed' : undefined,
});

export async function start({ configFile, config }) {
  let configArgument = configFile;
  if (config) {
    const coreRequire = createRequire(createRequire(projectRequire.resolve('jest')).resolve('@jest/core'));
    const found = await coreRequire('jest-config').readInitialOptions(configFile, { skipMultipleConfigError: true });
    configArgument = JSON.stringify({ ...found.config, ...config });
  }
  // `ci` keeps a mutant's output out of snapshots, and Jest's own `bail` would end this process.
  const jest = (argv) => runCLI({
    config: configArgument, ci: true, runInBand: true, silent: true, bail: 0, coverage: false, collectCoverage: false,
    reporters: [], testResultsProcessor: '', watchman: false, watch: false, notify: false, passWithNoTests: true,
    ...argv,
  }, [process.cwd()]);
  // Jest 29 can only print the list.
  async function list(argv) {
    const { log } = console;
    let printed;
    console.log = (text) => { printed = text; };
    await jest({ listTests: true, json: true, ...argv }).finally(() => { console.log = log; });
    return JSON.parse(printed);
  }
  return {
    list: () => list({}),
    related: ({ source }) => list({ findRelatedTests: true, _: [source] }),
    async run({ files }) {
      const { results } = await jest({ runTestsByPath: true, _: files });
      return { files: results.testResults.map(resultOf) };
    },
  };
}
