/** Put a wrapper in a function's place. It keeps the original's name, length and extras, such as `promisify.custom`. */
exports.wrap = (holder, name, makeWrapper) => {
  const original = holder[name];
  if (typeof original !== 'function') return;
  const { prototype: _, ...extras } = Object.getOwnPropertyDescriptors(original);
  holder[name] = Object.defineProperties(makeWrapper(original), extras);
};
