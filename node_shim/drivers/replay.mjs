// Shows a finished run to reporters of the project, event by event. The answer is what they printed.
import path from 'node:path';
import { format } from 'node:util';
import { answer, job } from './job.mjs';
import { importDependency, loadPlugins } from './stryker-core.mjs';

let printed = '';
process.stdout.write = (text) => {
  printed += text;
  return true;
};
const print = (...words) => process.stdout.write(`${format(...words)}\n`);
const logger = new Proxy(
  {},
  { get: (_, level) => (['info', 'warn', 'error', 'fatal'].includes(level) ? print : () => false) },
);

const { report } = job;
const { calculateMutationTestMetrics } = await importDependency('mutation-testing-metrics');
const create = await loadPlugins(logger);
const reporters = job.reporters.map((name) => create('Reporter', name));
const tell = (event, ...payload) => Promise.all(reporters.map((reporter) => reporter[event]?.(...payload)));

const fromZero = ({ line, column }) => ({ line: line - 1, column: column - 1 });
const tests = Object.entries(report.testFiles).flatMap(([file, { tests: listed }]) =>
  listed.map(({ id, name }) => ({ id, name, fileName: path.resolve(file), status: 0, timeSpentMs: 0 })),
);
const results = Object.entries(report.files).flatMap(([file, { mutants }]) =>
  mutants.map((mutant) => ({ ...mutant, fileName: path.resolve(file) })),
);
const mutantPlans = results.map(({ location: { start, end }, ...mutant }) => ({
  plan: 'EarlyResult',
  mutant: { ...mutant, location: { start: fromZero(start), end: fromZero(end) } },
}));

await tell('onDryRunCompleted', {
  result: { status: 'complete', tests },
  timing: { net: 0, overhead: 0 },
  capabilities: { reloadEnvironment: true },
});
await tell('onMutationTestingPlanReady', { mutantPlans });
for (const result of results) await tell('onMutantTested', result);
await tell('onMutationTestReportReady', report, calculateMutationTestMetrics(report));
await tell('wrapUp');
answer(printed);
