// Evaluates a JavaScript Stryker config.
import { answer, job, loadConfig } from './job.mjs';

answer(await loadConfig(job.configFile));
