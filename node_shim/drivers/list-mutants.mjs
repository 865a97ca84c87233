// Asks the project's own instrumenter for the mutants of some files, without starting Stryker.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { importFile, job, projectRequire } from './job.mjs';

const coreRequire = createRequire(projectRequire.resolve('@stryker-mutator/core/package.json'));
const manifest = coreRequire.resolve('@stryker-mutator/instrumenter/package.json');
const { Instrumenter } = await importFile(path.join(path.dirname(manifest), coreRequire(manifest).main));

const silentLogger = new Proxy({}, { get: () => () => false });
const printNothing = () => '';
const instrumenter = new Instrumenter(silentLogger, undefined, printNothing);
const { mutants } = await instrumenter.instrument(job.files, job.options);
writeFileSync(job.answer, JSON.stringify(mutants));
process.exit();
