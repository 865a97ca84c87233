// These outlive the module, so evaluating it again does not show their mutants.
globalThis.shopName ??= 'corner';
process.env.SHOP_MODE ??= 'open';
String.prototype.shout ??= function () {
  return this.concat('!');
};

// With `depth++` for the last step, this passes once and spoils every later try.
let depth = 0;
export function nested(work) {
  depth++;
  const result = work(depth);
  depth--;
  return result;
}

export const total = (a, b) => a + b;

export const settings = {};
export function reset() {
  settings.unit = 'cm';
}
