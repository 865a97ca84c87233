// The reporter of a run that we start: the shim, behind a filter that keeps only the selected mutants.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { startReporter } from '../index.mjs';
import { castIgnorer } from './casts.mjs';
import { job } from './job.mjs';

export { strykerValidationSchema } from '../index.mjs';

const identity = ({ fileName, location: { start, end }, mutatorName, replacement }) =>
  JSON.stringify([path.resolve(fileName), start.line, start.column, end.line, end.column, mutatorName, replacement]);

// Stryker has no option that selects one mutant, but it runs the very array that it shows to reporters.
function keepSelected(plans) {
  const selected = new Set(job.selected.map(identity));
  const kept = plans.filter(({ mutant }) => selected.has(identity(mutant)));
  plans.length = 0;
  for (const plan of kept) plans.push(plan);
}

function factory(options, project, log) {
  const relay = fileURLToPath(new URL('relay-events.mjs', import.meta.url));
  const reporter = startReporter([process.execPath, relay, job.events], options, project, log);
  return {
    ...reporter,
    onMutationTestingPlanReady(event) {
      keepSelected(event.mutantPlans);
      reporter.onMutationTestingPlanReady(event);
    },
    onMutationTestReportReady: ({ testFiles }) => reporter.onMutationTestReportReady({ testFiles, files: {} }),
  };
}
factory.inject = ['options', 'project', 'logger'];

export const strykerPlugins = [
  { kind: 'Reporter', name: 'agent-run', factory },
  { kind: 'Ignore', name: 'agent-casts', value: castIgnorer },
];
