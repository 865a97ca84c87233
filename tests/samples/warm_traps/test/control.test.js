import { each, later, notify, onClose, retry } from '../src/control.js';

const runner = globalThis.vi ?? jest;

test('leaves no rejection unhandled', async () => {
  notify(() => Promise.reject(new Error('offline')));
  await new Promise((resolve) => setTimeout(resolve, 5));
});

test('visits every item', () => {
  expect.assertions(2);
  each([1, 2], (item) => expect(item).toBeGreaterThan(0));
});

test('knows a handler by its name', () => {
  expect(onClose.name).toBe('onClose');
});

describe('with the clock stopped', () => {
  beforeEach(() => {
    runner.useFakeTimers();
  });

  afterEach(() => {
    runner.useRealTimers();
  });

  test('waits two seconds', () => {
    const work = runner.fn();
    later(work, 2);
    runner.advanceTimersByTime(1999);
    expect(work).not.toHaveBeenCalled();
    runner.advanceTimersByTime(1);
    expect(work).toHaveBeenCalled();
  });

  test('tries until it works', () => {
    let tries = 0;
    const attempt = () => {
      if (++tries < 3) throw new Error('busy');
      return tries;
    };
    expect(retry(attempt)).toBe(3);
  });
});
