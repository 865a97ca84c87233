// Stands in for the reporter's executable in a run that we start: Python reads the events from a file.
import { createWriteStream } from 'node:fs';

process.stdin.pipe(createWriteStream(process.argv[2], { flags: 'a' }));
