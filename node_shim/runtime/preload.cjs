// Node loads this first into every process and thread of the tests, through NODE_OPTIONS.
const { syncBuiltinESMExports } = require('node:module');
const vm = require('node:vm');
const { watchDisk } = require('./disk.cjs');
const { watchTimers } = require('./idle.cjs');
const { watchProcesses } = require('./processes.cjs');
const { expose } = require('./switch.cjs');
const { wrap } = require('./wrap.cjs');

expose(globalThis);
// Jest, jsdom and some of Vitest's pools run code in contexts with globals of their own.
wrap(
  vm.Script.prototype,
  'runInContext',
  (original) =>
    function (context, ...rest) {
      expose(context);
      return original.call(this, context, ...rest);
    },
);
wrap(
  vm,
  'createContext',
  (original) =>
    (...args) =>
      expose(original(...args)),
);
watchDisk();
watchProcesses();
watchTimers();
syncBuiltinESMExports();
