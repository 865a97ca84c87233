// What every driver shares: the job that Python wrote for it, and the project's own packages.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';

export const job = JSON.parse(readFileSync(process.env.STRYKER_AGENT_REPORTER_JOB, 'utf8'));

export const projectRequire = createRequire(path.resolve(job.project ?? '.', 'package.json'));
export const importFile = (file) => import(pathToFileURL(path.resolve(file)));

/** End a driver that gives one answer. */
export function answer(value) {
  writeFileSync(job.answer, JSON.stringify(value));
  process.exit();
}

export async function loadConfig(file) {
  if (!file) return {};
  return file.endsWith('.json') ? JSON.parse(readFileSync(file, 'utf8')) : (await importFile(file)).default;
}

/** Exit in good order when Python closes our input, or dies. On Windows, no signal would allow that. */
export function exitWithInput() {
  const exit = () => {
    // Added now, it runs after the other handlers. On Windows, Node's children end with it.
    if (process.platform !== 'win32') process.on('exit', () => process.kill(0, 'SIGKILL'));
    process.exit(1);
  };
  process.stdin.on('end', exit).on('error', exit).resume().unref();
}

/** Kill our process group when Python dies. On a thread of its own, since a mutant may never yield. */
export function endWithPython() {
  const watch = `
    const { pid, parent } = require('node:worker_threads').workerData;
    const timer = setInterval(() => {
      try {
        process.kill(pid, 0);
        if (process.ppid === parent) return;
      } catch {}
      clearInterval(timer);
      process.kill(process.platform === 'win32' ? process.pid : 0, 'SIGKILL');
    }, 200);`;
  const UnwatchedWorker = Worker.prototype.constructor; // runtime/processes.cjs wraps the class for the tests.
  new UnwatchedWorker(watch, {
    eval: true,
    execArgv: [],
    env: {},
    workerData: { pid: job.pid, parent: process.ppid },
  }).unref();
}
