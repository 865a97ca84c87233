// Evaluates a JavaScript Stryker config.
import { writeFileSync } from 'node:fs';
import { job, loadConfig } from './job.mjs';

writeFileSync(job.answer, JSON.stringify(await loadConfig(job.configFile)));
process.exit();
