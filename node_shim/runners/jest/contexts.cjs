// Makes the context in which Jest runs tests cheap to use many times.
const vm = require('node:vm');
const { wrap } = require('../../runtime/wrap.cjs');

let isNextContextPlain = false;

wrap(vm, 'createContext', (original) => (object, ...rest) => {
  const isPlain = isNextContextPlain;
  isNextContextPlain = false;
  return original(isPlain ? vm.constants.DONT_CONTEXTIFY : object, ...rest);
});

/** Jest's Node environment puts an empty object behind its globals, which slows down each use of one, even `Object`. */
exports.makeNextContextPlain = (isWanted) => {
  isNextContextPlain = isWanted;
};

/** A script gives the function around its module. V8 keeps what it has optimized only while that is the same one. */
function withOneResult(script) {
  let result;
  return { runInContext: (...args) => (result ??= script.runInContext(...args)) };
}

/** Jest compiles a module each time that it evaluates it: Jest 29 to a script, and Jest 30 to a function. */
exports.compileOnce = (runtime) => {
  const holder = runtime.executor ?? runtime;
  const compiled = new Map();
  wrap(holder, runtime.executor ? 'compile' : 'createScriptFromCode', (original) => (code, file) => {
    if (compiled.get(file)?.code !== code) {
      const result = original.call(holder, code, file);
      compiled.set(file, { code, result: result instanceof vm.Script ? withOneResult(result) : result });
    }
    return compiled.get(file).result;
  });
};
