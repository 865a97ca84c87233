// The Stryker config of a run that we start: the project's own, with a few keys changed.
import { job, loadConfig } from './job.mjs';

export default { ...(await loadConfig(job.configFile)), ...job.overrides };
