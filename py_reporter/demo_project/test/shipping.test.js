import { expect, test } from 'vitest';
import { shippingCost } from '../src/shipping.js';

test('a small order pays for shipping', () => {
  expect(shippingCost(1000)).toBe(490);
});

test('a large order ships free', () => {
  expect(shippingCost(9000)).toBe(0);
});
