// Asks the project's checkers which mutants do not compile. The answer has the reason for each, by id.
import path from 'node:path';
import { answer, endWithPython, job } from './job.mjs';
import { loadPlugins } from './stryker-core.mjs';

endWithPython();
const create = await loadPlugins();
const failed = {};
for (const name of job.overrides.checkers) {
  const checker = create('Checker', name);
  await checker.init();
  const mutants = job.mutants
    .filter(({ id }) => !(id in failed))
    .map((each) => ({ ...each, fileName: path.resolve(each.fileName) }));
  const byId = new Map(mutants.map((mutant) => [mutant.id, mutant]));
  const groups = (await checker.group?.(mutants)) ?? mutants.map(({ id }) => [id]);
  for (const group of groups) {
    for (const [id, { status, reason }] of Object.entries(await checker.check(group.map((each) => byId.get(each))))) {
      if (status !== 'passed') failed[id] = reason ?? '';
    }
  }
}
answer(failed);
