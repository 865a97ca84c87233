import { PRICES, STOCK, index } from '../lib/data.js';

const squares = {};
export const square = (n) => (squares[n] ??= n * n);

// Each table is built and read with one function. A mutant of it lives, unless the table was built without it.
const priceKey = (name) => name.toLowerCase();
const prices = index(PRICES, priceKey);
export const priceOf = (name) => prices.get(priceKey(name));

const stockKey = (name) => name.toUpperCase();
let stock;
export function stockOf(name) {
  stock ??= index(STOCK, stockKey);
  return stock.get(stockKey(name));
}
