import { importFile, projectRequire } from './job.mjs';

process.env.VITEST = 'true';
const { createVitest, version } = await importFile(projectRequire.resolve('vitest/node'));

const messageOf = (errors) => errors?.map((error) => error.message ?? String(error)).join('\n') || 'failed';

function* testsOf(suite, names) {
  for (const task of suite.tasks) {
    const name = [...names, task.name];
    const state = task.result?.state;
    // A suite has errors of its own when one of its hooks fails.
    if (task.type === 'suite') yield* testsOf(task, name);
    if (task.type === 'suite' ? task.result?.errors?.length : state === 'pass' || state === 'fail') {
      yield { name: name.join(' '), failure: state === 'fail' ? messageOf(task.result.errors) : undefined };
    }
  }
}

function resultOf(file) {
  const tests = [...testsOf(file, [])];
  const error = file.result?.errors?.length ? messageOf(file.result.errors) : undefined;
  if (error && file.tasks.length > 0) return { file: file.filepath, tests: [...tests, { name: '(hook)', failure: error }] };
  return { file: file.filepath, tests, error };
}

export async function start({ configFile, dir }, cache) {
  const onDisk = { fsModuleCache: true, fsModuleCachePath: cache };
  const vitest = await createVitest('test', {
    config: configFile, dir, watch: false, bail: 0, cache: false, silent: true, reporters: [{}],
    coverage: { enabled: false }, typecheck: { enabled: false },
    ...(parseInt(version) >= 5 ? onDisk : { experimental: onDisk }),
  });
  // Never write a mutant's output into a snapshot. Vitest 3 would take `update: 'none'` for a yes.
  for (const { config } of [vitest, ...vitest.projects]) config.snapshotOptions.updateSnapshot = 'none';
  await (vitest.standalone ? vitest.standalone() : vitest.init());
  const specifications = await vitest.globTestSpecifications();
  const filesOf = (found) => [...new Set(found.map(({ moduleId }) => moduleId))];
  return {
    list: () => filesOf(specifications),
    async related({ source, files }) {
      vitest.config.related = [source];
      const found = await vitest.getRelevantTestSpecifications(files);
      vitest.config.related = undefined;
      return filesOf(found);
    },
    async run({ files, changed }) {
      for (const file of changed) vitest.invalidateFile(file);
      vitest.state.clearErrors();
      const wanted = specifications.filter(({ moduleId }) => files.includes(moduleId));
      const { unhandledErrors } = await vitest.runTestSpecifications(wanted);
      return {
        files: vitest.state.getFiles(files).map(resultOf),
        error: unhandledErrors.length > 0 ? messageOf(unhandledErrors) : undefined,
      };
    },
    close: () => vitest.close(),
  };
}
