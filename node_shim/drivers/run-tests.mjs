// Keeps one test runner warm, and answers Python's requests to list and run test files.
import { readSync, writeFileSync, writeSync } from 'node:fs';
import { endWithPython, job } from './job.mjs';

// The tests share this process's streams, so requests are read past them and replies go through a file.
function nextRequest() {
  const chunks = [];
  const buffer = Buffer.alloc(65536);
  while (chunks.at(-1)?.at(-1) !== 0x0a) {
    try {
      const size = readSync(0, buffer);
      if (size === 0) return undefined;
      chunks.push(Buffer.from(buffer.subarray(0, size)));
    } catch (error) {
      if (error.code !== 'EAGAIN') throw error; // Whatever touches process.stdin makes it non-blocking.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return JSON.parse(Buffer.concat(chunks));
}

endWithPython('SIGKILL');
const write = process.stdout.write.bind(process.stdout);
const exit = process.exit.bind(process);
try {
  // Loading the runner overlaps the copying of the project, which is done by the first request.
  const { start } = await import(`./${job.runner}.mjs`);
  let runner;
  for (let request = nextRequest(); request; request = nextRequest()) {
    runner ??= await start(job.options, request.cache);
    writeFileSync(job.answer, JSON.stringify(await runner[request.method](request)));
    await new Promise((resolve) => write(`\n${job.marker}\n`, resolve));
  }
  await runner?.close?.();
} catch (error) {
  writeSync(2, `${error.stack ?? error}\n`); // Vitest would swallow it.
}
exit();
