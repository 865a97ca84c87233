// The reporter of a run that we start: the shim, behind a filter that keeps only the selected mutants.
import path from 'node:path';
import { startReporter } from '../index.mjs';
import { endWithPython, job } from './job.mjs';

export { strykerValidationSchema } from '../index.mjs';

const identity = ({ fileName, location: { start, end }, mutatorName, replacement }) => JSON.stringify(
  [path.resolve(fileName), start.line, start.column, end.line, end.column, mutatorName, replacement],
);

// Stryker has no option that selects one mutant, but it runs the very array that it shows to reporters.
function keepSelected(plans) {
  const selected = new Set(job.selected.map(identity));
  const kept = plans.filter(({ mutant }) => selected.has(identity(mutant)));
  plans.length = 0;
  for (const plan of kept) plans.push(plan);
}

function factory(options, project, log) {
  endWithPython('SIGTERM'); // Stryker restores `inPlace` files on this signal.
  const reporter = startReporter(job.reporter, options, project, log);
  return {
    ...reporter,
    onMutationTestingPlanReady(event) {
      if (job.selected) keepSelected(event.mutantPlans);
      reporter.onMutationTestingPlanReady(event);
    },
  };
}
factory.inject = ['options', 'project', 'logger'];

export const strykerPlugins = [{ kind: 'Reporter', name: 'agent-run', factory }];
