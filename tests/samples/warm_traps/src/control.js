import { ignore } from '../lib/data.js';

export const defaults = JSON.parse('{}');

export const later = (work, seconds) => setTimeout(work, seconds * 1000);

export function notify(send, quiet = true) {
  send().catch(quiet ? ignore : undefined);
}

export function retry(attempt) {
  for (;;)
    try {
      return attempt();
    } catch {}
}

export function each(items, visit) {
  for (const item of items) visit(item);
}

export const onClose = () => 0;

export function unused() {
  return 0;
}
