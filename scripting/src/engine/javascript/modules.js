// The module loader, which is the same on every JavaScript engine. It runs before any script, so it
// can keep the real built-ins.
(function (host) {
  'use strict';
  const { Map, TypeError } = globalThis;
  const bind = Function.prototype.call.bind(Function.prototype.bind);
  const modules = new Map();

  function load(path, factory) {
    const cut = path.lastIndexOf('/');
    const module = { id: path, filename: path, exports: {}, loaded: false };
    const located = new Map();
    const resolve = (request) => {
      if (typeof request !== 'string') throw new TypeError('require: the name must be a string');
      if (!located.has(request)) located.set(request, host.locate(path, request));
      return located.get(request);
    };
    module.require = (request) => {
      const found = resolve(request);
      if (modules.has(found)) return modules.get(found).exports;
      try {
        return load(found, host.compile(found)).exports;
      } finally {
        // A module that failed is tried afresh the next time.
        if (!modules.get(found)?.loaded) modules.delete(found);
      }
    };
    module.require.resolve = resolve;
    modules.set(path, module);
    bind(factory, module.exports)(module.exports, module.require, module, path, cut < 0 ? '.' : path.slice(0, cut));
    module.loaded = true;
    return module;
  }

  return {
    main(path, factory) {
      if (!modules.has(path)) load(path, factory);
    },
    json: (text, path) => (exports, require, module) => {
      try {
        module.exports = JSON.parse(text);
      } catch (error) {
        throw new SyntaxError(`${path}: ${error.message}`, { cause: error });
      }
    },
  };
});
