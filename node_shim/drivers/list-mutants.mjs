// Asks the project's own instrumenter for the mutants of some files.
import { castIgnorer } from './casts.mjs';
import { answer, job } from './job.mjs';
import { importDependency, loadPlugins, silentLogger } from './stryker-core.mjs';

const { Instrumenter } = await importDependency('@stryker-mutator/instrumenter');
const { ignorers, mutator } = job.overrides;
const create = ignorers.length > 0 ? await loadPlugins() : undefined;
const options = {
  plugins: null,
  excludedMutations: [],
  legacyDecorators: true,
  ...(typeof mutator === 'object' ? mutator : {}),
  ignorers: [...ignorers.map((name) => create('Ignore', name)), castIgnorer],
  noHeader: true,
};

const printNothing = () => '';
const instrumenter = new Instrumenter(silentLogger, undefined, printNothing);
const lists = [];
for (const file of job.files) {
  try {
    lists.push((await instrumenter.instrument([file], options)).mutants);
  } catch (error) {
    answer({ fault: { file: file.name, message: String(error.message), line: (error.loc ?? error.start)?.line } });
  }
}
answer({ mutants: lists });
