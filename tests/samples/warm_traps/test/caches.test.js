import { createRequire } from 'node:module';
import { priceOf, square, stockOf } from '../src/caches.js';

const { withRate } = createRequire(`${process.cwd()}/package.json`)('./src/native.cjs');

test('fills the cache and checks nothing', () => {
  square(3);
});

test('reads the cache', () => {
  expect(square(3)).toBe(9);
});

test('looks up a price', () => {
  expect([priceOf('tea'), priceOf('JAM')]).toEqual([3, 5]);
});

test('builds the table of stock', () => {
  expect(stockOf('tea')).toBe(10);
});

test('uses the table of stock again', () => {
  expect(stockOf('JAM')).toBe(20);
});

test('adds the rate', () => {
  expect(withRate(1)).toBe(11);
});
