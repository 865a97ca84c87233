// Vitest leaves this file to Node, whose cache it does not reset.
const rate = 2 * 5;
exports.withRate = (n) => n + rate;
