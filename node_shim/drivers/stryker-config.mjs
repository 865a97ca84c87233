// The Stryker config of a run that we start: the project's own, with a few keys changed.
import { exitWithInput, job, loadConfig } from './job.mjs';

exitWithInput(); // Stryker restores `inPlace` files as it exits.

export default { ...(await loadConfig(job.configFile)), ...job.overrides };
