// boa can be interrupted only in calls that bytecode makes, so the host's calls come through here.
(function (/** @type {{ nextCall(): [Function, ...unknown[]] }} */ host) {
  'use strict';
  Object.defineProperty(globalThis, '__whipcord', {
    value() {
      const call = host.nextCall();
      const callee = call[0];
      switch (call.length) {
        case 1: return callee();
        case 2: return callee(call[1]);
        case 3: return callee(call[1], call[2]);
        default: return callee(...call.slice(1));
      }
    },
  });
});
