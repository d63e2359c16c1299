// The module loader, which is the same on every JavaScript engine. It runs before any script, so it
// can keep the real built-ins. The code that it runs comes from `CompiledModule` in the resources crate.

/**
 * @typedef {Record<string | symbol, any>} Namespace
 * @typedef {{ id: string, filename: string, exports: any, loaded: boolean, require?: Function }} CommonModule
 * @typedef {(step: () => Namespace) => void} ImportSite Runs a step from the line of an `import`, so
 *   that an error names that line, and binds the namespace that the step returns.
 * @typedef {{ request: string, names: string[], exportsAll: boolean }} ImportStatement
 * @typedef {ImportStatement & { site: ImportSite, target: Linked }} Import
 * @typedef {{ imports: ImportStatement[], isAsync: boolean, instantiate: Function }} CompiledEsModule
 * @typedef {Function | CompiledEsModule} Compiled
 * @typedef {object} Linked A module as `import` sees it.
 * @property {string} path
 * @property {Namespace} namespace
 * @property {Import[]} imports
 * @property {Map<string, () => unknown>} getters Its own exports. CommonJS has none until it has run.
 * @property {boolean} isCommon
 * @property {boolean} isAsync
 * @property {() => any} run
 * @property {boolean} [hasStarted]
 * @property {Promise<unknown>} [ready] An async module can run once this has settled.
 * @property {Promise<unknown>} [pending] This settles when the module has finished running.
 * @property {{ error: unknown }} [failure]
 * @typedef {object} Host
 * @property {(from: string, request: string, kind: 'require' | 'import') => string} locate Gives ''
 *   for a module that its package leaves empty in a browser.
 * @property {(path: string) => Compiled} compile
 */

(function (/** @type {Host} */ host) {
  'use strict';
  const { Error, Map, Promise, Set, SyntaxError, TypeError } = globalThis;
  const { assign, create, defineProperty, hasOwn, keys, preventExtensions } = Object;
  const parseJson = JSON.parse;
  const bind = Function.prototype.call.bind(Function.prototype.bind);
  const all = Promise.all.bind(Promise);
  /** @type {Map<string, Compiled>} Files that are compiled and have not been run or linked. */
  const compiled = new Map();
  /** @type {Map<string, CommonModule>} */
  const commonModules = new Map();
  /** @type {Map<string, Linked>} */
  const linked = new Map();
  /** @type {{ path?: string, module?: CommonModule }} The manifest's script that started last. */
  let main = {};

  /** @param {string} path */
  const folderOf = (path) => (path.includes('/') ? path.slice(0, path.lastIndexOf('/')) : '.');
  /** @param {string} path */
  const urlOf = (path) => `file:///${path.split('/').map(encodeURIComponent).join('/')}`;

  /** @param {string} path */
  function isCommon(path) {
    if (commonModules.has(path)) return true;
    if (linked.get(path)?.isCommon === false) return false;
    if (!compiled.has(path)) compiled.set(path, path === '' ? () => {} : host.compile(path));
    return typeof compiled.get(path) === 'function';
  }

  /** @param {string} path @returns {any} */
  function takeCompiled(path) {
    const code = compiled.get(path);
    compiled.delete(path);
    return code;
  }

  /** @param {string} from @param {'require' | 'import'} kind */
  function resolver(from, kind) {
    const located = new Map();
    return (/** @type {unknown} */ request) => {
      if (typeof request !== 'string') throw new TypeError(`${kind}: the name must be a string`);
      try {
        if (!located.has(request)) located.set(request, host.locate(from, request, kind));
      } catch (error) {
        throw assign(Object(error), { code: kind === 'require' ? 'MODULE_NOT_FOUND' : 'ERR_MODULE_NOT_FOUND' });
      }
      return /** @type {string} */ (located.get(request));
    };
  }

  /** What a file's rewritten `import()`, `import.meta` and `process.env` stand for. */
  class Context {
    /** @param {string} path */
    constructor(path) {
      this.path = path;
      this.resolve = resolver(path, 'import');
      /** @type {object | undefined} */
      this.madeMeta = undefined;
    }

    /** @param {unknown} request */
    async import(request) {
      // A `file:` URL, such as one made from `import.meta.url`, starts from the resource's folder.
      const toRoot = `./${'../'.repeat(this.path.split('/').length - 1)}`;
      const text = `${request}`.replace(/^file:\/\/\/(.*)/, (_, path) => toRoot + decodeURIComponent(path));
      // It is located at once, so that an error has the caller's line, and it runs after the caller.
      const module = link(this.resolve(text), this.path);
      await undefined;
      await evaluateGraph(module);
      return module.namespace;
    }

    get meta() {
      return (this.madeMeta ??= assign(create(null), {
        url: urlOf(this.path),
        filename: this.path,
        dirname: folderOf(this.path),
        main: this.path === main.path,
        resolve: (/** @type {string} */ request) => urlOf(this.resolve(request)),
      }));
    }

    get env() {
      return /** @type {any} */ (globalThis).process?.env ?? { NODE_ENV: 'production' };
    }

    /** @param {Function} exported */
    nameDefault(exported) {
      defineProperty(exported, 'name', { value: 'default' });
    }
  }

  // CommonJS

  /** @param {string} from */
  function makeRequire(from) {
    const resolve = resolver(from, 'require');
    const require = (/** @type {string} */ request) => {
      const path = resolve(request);
      if (!isCommon(path)) return requireEsModule(path, from);
      return requireCommon(path);
    };
    return assign(require, { resolve, main: main.module });
  }

  /** @param {string} path */
  function requireCommon(path) {
    const known = commonModules.get(path);
    if (known) return known.exports;
    try {
      return runCommon(path).exports;
    } finally {
      // A module that failed is tried afresh the next time.
      if (!commonModules.get(path)?.loaded) commonModules.delete(path);
    }
  }

  /** @param {string} path */
  function runCommon(path) {
    /** @type {CommonModule} */
    const module = { id: path, filename: path, exports: {}, loaded: false };
    if (path === main.path) main.module = module;
    module.require = makeRequire(path);
    commonModules.set(path, module);
    bind(takeCompiled(path), module.exports)(module.exports, module.require, module, path, folderOf(path), new Context(path));
    module.loaded = true;
    return module;
  }

  /** @param {string} path @param {string} from */
  function requireEsModule(path, from) {
    const module = link(path, from);
    const waiting = unfinished(module).find((each) => each.isAsync && !each.failure);
    if (waiting) {
      const message = `Cannot require "${path}": ${waiting.path} has a top-level await, so use import or import()`;
      throw assign(new Error(message), { code: 'ERR_REQUIRE_ASYNC_MODULE' });
    }
    evaluate(module);
    return module.getters.has('module.exports') ? module.namespace['module.exports'] : module.namespace;
  }

  // Linking, which connects imports to exports and runs none of a module's code

  /** @param {string} path @param {boolean} isCommon @returns {Linked} */
  function newLinked(path, isCommon) {
    const namespace = create(null, { [Symbol.toStringTag]: { value: 'Module' } });
    return { path, namespace, imports: [], getters: new Map(), isCommon, isAsync: false, run() {} };
  }

  /** @param {Linked} module @param {string} name @param {() => unknown} get */
  function expose(module, name, get, enumerable = true) {
    defineProperty(module.namespace, name, { get, enumerable, configurable: !enumerable });
  }

  /** Links a module and all that it imports, or none of them. @param {string} path @param {string} from */
  function link(path, from) {
    /** @type {Map<string, Linked>} */
    const added = new Map();
    const root = instantiate(path, from, added);
    for (const module of added.values()) exposeExports(module);
    for (const module of added.values()) module.imports.forEach(checkNames);
    for (const [key, module] of added) linked.set(key, module);
    return root;
  }

  /** @param {string} path @param {string} from @param {Map<string, Linked>} added @returns {Linked} */
  function instantiate(path, from, added) {
    const isEsModule = added.get(path)?.isCommon === false || !isCommon(path);
    // As in Node and in bundlers, `.mjs` gets `module.exports` as the default whatever it holds.
    const isLikeNode = !isEsModule && /\.m[jt]s$/i.test(from);
    const key = isLikeNode ? `/${path}` : path;
    const known = linked.get(key) ?? added.get(key);
    if (known) return known;
    const module = newLinked(path, !isEsModule);
    added.set(key, module);
    if (!isEsModule) {
      module.run = () => wrapCommon(module, isLikeNode);
      return module;
    }

    const code = /** @type {CompiledEsModule} */ (takeCompiled(path));
    const context = new Context(path);
    /** @type {ImportSite[]} */
    let sites = [];
    const declare = (/** @type {[string, () => unknown][]} */ getters, /** @type {ImportSite[]} */ importSites) => {
      module.getters = new Map(getters);
      sites = importSites;
    };
    const body = bind(code.instantiate(context, makeRequire(path)), undefined)(declare);
    const first = body.next();
    assign(module, { isAsync: code.isAsync, ready: code.isAsync ? first : undefined, run: () => body.next() });
    for (const [index, statement] of code.imports.entries()) {
      sites[index](() => {
        const target = instantiate(context.resolve(statement.request), path, added);
        module.imports.push({ ...statement, site: sites[index], target });
        return target.namespace;
      });
    }
    return module;
  }

  /** The module, and those whose exports it passes on with `export *`. @param {Linked} module */
  function exporters(module) {
    const found = new Set([module]);
    for (const each of found) {
      for (const { exportsAll, target } of each.imports) if (exportsAll) found.add(target);
    }
    return [...found];
  }

  /** @param {Linked} module */
  function exposeExports(module) {
    const getters = new Map();
    for (const exporter of exporters(module)) {
      for (const [name, get] of exporter.getters) {
        if (!getters.has(name) && (exporter === module || name !== 'default')) getters.set(name, get);
      }
    }
    for (const name of [...getters.keys()].sort()) {
      if (Object.getOwnPropertyDescriptor(module.namespace, name)?.configurable !== false) expose(module, name, getters.get(name));
    }
    // CommonJS that was compiled from an ES module looks for this mark before it takes the default.
    if (!module.isCommon && !hasOwn(module.namespace, '__esModule')) defineProperty(module.namespace, '__esModule', { value: true });
  }

  /** @param {Import} statement */
  function checkNames({ request, names, site, target }) {
    for (const name of names) {
      if (hasOwn(target.namespace, name)) continue;
      if (target.isCommon) {
        // It may be inherited, or be added later.
        expose(target, name, () => commonModules.get(target.path)?.exports?.[name], false);
      } else if (name === 'default' || !exporters(target).some((each) => each.isCommon)) {
        const offered = keys(target.namespace);
        const advice = offered.length ? `it exports ${offered.slice(0, 12).join(', ')}${offered.length > 12 ? ' and more' : ''}` : 'it exports nothing';
        site(() => {
          throw new SyntaxError(`The module "${request}" has no export named "${name}"; ${advice}`);
        });
      }
    }
  }

  // Evaluation

  /** Runs a CommonJS module, and makes its properties into exports. @param {Linked} module @param {boolean} isLikeNode */
  function wrapCommon(module, isLikeNode) {
    // This compiles it again if an earlier `require` of it has failed.
    isCommon(module.path);
    requireCommon(module.path);
    const common = /** @type {CommonModule} */ (commonModules.get(module.path));
    const { exports } = common;
    const hasNames = Object(exports) === exports && !Array.isArray(exports);
    for (const name of hasNames ? keys(exports) : []) module.getters.set(name, () => common.exports[name]);
    if (isLikeNode || !exports?.__esModule || !module.getters.has('default')) module.getters.set('default', () => common.exports);
    module.getters.delete('__esModule');
    exposeExports(module);
  }

  /** The modules that must still run or finish for this one to be done. @param {Linked} root */
  function unfinished(root) {
    const found = new Set([root]);
    for (const module of found) {
      if (!module.hasStarted || module.pending) for (const { target } of module.imports) found.add(target);
    }
    return [...found].filter((module) => !module.hasStarted || module.pending);
  }

  /** Returns a promise only if a module has a top-level `await`. @param {Linked} root */
  function evaluateGraph(root) {
    const ready = unfinished(root).flatMap((module) => module.ready ?? []);
    return ready.length ? all(ready).then(() => evaluate(root)) : evaluate(root);
  }

  /** Runs a module after its imports. @param {Linked} module @returns {Promise<unknown> | undefined} */
  function evaluate(module) {
    if (module.failure) throw module.failure.error;
    if (module.hasStarted) return module.pending;
    module.hasStarted = true;
    const fail = (/** @type {unknown} */ error) => {
      assign(module, { failure: { error }, pending: undefined });
      throw error;
    };
    const run = () => {
      const sources = exporters(module);
      if (sources.length > 1 && sources.some((each) => each.isCommon)) exposeExports(module);
      if (!sources.some((each) => each.isCommon)) preventExtensions(module.namespace);
      return module.run();
    };
    try {
      /** @type {Promise<unknown>[]} */
      const waits = [];
      for (const { site, target } of module.imports) {
        site(() => {
          const pending = evaluate(target);
          if (pending) waits.push(pending);
          return target.namespace;
        });
      }
      const running = waits.length ? all(waits).then(run) : run();
      if (waits.length || module.isAsync) module.pending = running.then(() => (module.pending = undefined), fail);
    } catch (error) {
      fail(error);
    }
    return module.pending;
  }

  return {
    /** Runs one of the manifest's scripts. @param {string} path @param {Compiled} code */
    main(path, code) {
      if (commonModules.has(path)) return undefined;
      main = { path };
      if (!linked.has(path)) compiled.set(path, code);
      return isCommon(path) ? void runCommon(path) : evaluateGraph(link(path, path));
    },
    /** @param {string} text @param {string} path @returns {(exports: object, require: Function, module: CommonModule) => void} */
    json: (text, path) => (exports, require, module) => {
      try {
        module.exports = parseJson(text);
      } catch (error) {
        throw new SyntaxError(`${path}: ${/** @type {Error} */ (error).message}`, { cause: error });
      }
    },
  };
});
