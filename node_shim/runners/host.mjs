// The main process of a worker. It starts the project's test runner, which then starts test processes on request.
//
// `./NAME/host.mjs` has `start(options)`. That gives `files`, each with the `group` of files that can share a test
// process; `setUp()`; `open(file)`, which runs a test process until Python hangs up on it; and `tearDown()`.
// A runner that does not notice by itself that a source has changed also has `forget(source)`.
import module from 'node:module';
import { endWithPython, job } from '../drivers/job.mjs';
import channel from '../runtime/channel.cjs';
import disk from '../runtime/disk.cjs';
import run from '../runtime/run.cjs';

const exit = process.exit.bind(process);
endWithPython();
const { start } = await import(`./${job.runner}/host.mjs`);

// A comment in a test file can ask for another environment.
const pragmasOf = (file) => run.readText(file).match(/@(?:vitest|jest)-environment.*/g) ?? [];

let runner;
await channel.answerRequests({
  async start(options) {
    if (parseInt(process.versions.node) < job.oldestNode)
      return { files: [], refusal: `a Node before ${job.oldestNode}` };
    runner = await disk.whileListing(() => start({ ...job.options, ...options }));
    const files = runner.files.map(({ path, project, group }) => ({
      path,
      project,
      group: [project, group, ...pragmasOf(path)].join(),
    }));
    return {
      files,
      hasSetUp: runner.hasSetUp,
      refusal: runner.refusal,
      configFiles: runner.configFiles,
      searchesWidely: runner.searchesWidely,
    };
  },
  setUp: () => runner.setUp(),
  open({ file }) {
    for (const source of disk.swapSources()) runner.forget?.(source);
    setTimeout(() => module.flushCompileCache()); // Node would do it on exit, but this process is killed.
    return runner.open(file);
  },
});
await runner?.tearDown();
exit();
