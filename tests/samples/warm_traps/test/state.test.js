import { nested, reset, settings, total } from '../src/state.js';

let start;

test('has its globals', () => {
  expect([globalThis.shopName, process.env.SHOP_MODE, 'hi'.shout()]).toEqual(['corner', 'open', 'hi!']);
});

test('is one level deep', () => {
  expect(nested((depth) => depth)).toBe(1);
});

test('sets up the next test', () => {
  start = 2;
});

test('needs the test before it', () => {
  expect(total(start, 0)).toBe(2);
});

test('masks the next test', () => {
  settings.unit = 'cm';
});

test('would notice an empty reset if it ran alone', () => {
  reset();
  expect(settings.unit).toBe('cm');
});
