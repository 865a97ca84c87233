// Vitest loads this as its `runner` in each test process. In place of the one file, it serves Python's requests.
const paths = JSON.parse(process.env.STRYKER_AGENT_REPORTER_VITEST);
const { chai, expect, vi } = await import(paths.vitest);
const runners = await import(paths.runners);
const tasks = await import(paths.tasks);
const Base = runners.TestRunner ?? runners.VitestTestRunner;

export default class extends Base {
  async onBeforeCollect() {
    const { serveVitest } = globalThis.__mutantRequire('../runners/vitest/adapter.cjs');
    const getCurrentSuite = tasks.getCurrentSuite ?? Base.getCurrentSuite;
    await serveVitest({
      globals: globalThis,
      host: this,
      Base,
      vi,
      chai,
      expect,
      startTests: tasks.startTests,
      getCurrentSuite,
    });
  }

  importFile() {}
}
