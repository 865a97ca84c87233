// Runs the project's build command, which then ends with us.
import { spawn } from 'node:child_process';
import { endWithPython, job } from './job.mjs';

endWithPython();
spawn(job.command, { shell: true, stdio: ['ignore', 'inherit', 'inherit'] }).on('exit', (code) =>
  process.exit(code ?? 1),
);
