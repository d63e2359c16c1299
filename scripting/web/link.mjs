// Makes the script worker's modules from this crate's static library, one for each set of languages.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const HERE = dirname(fileURLToPath(import.meta.url));
const TARGET = 'wasm32-unknown-unknown';
/** The crate exports `start_NAME` for each. */
const VARIANTS = ['js', 'lua', 'both'];
const STACK_BYTES = 8 << 20;

/**
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 */
function run(program, args, env) {
  return execFileSync(program, args, { env, cwd: HERE, encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'inherit'] });
}

/**
 * Returns a clang that compiles for WebAssembly, or undefined. Apple's does not.
 * @param {NodeJS.ProcessEnv} env
 */
export function findClang(env) {
  const candidates = [env.CC_wasm32_unknown_unknown, 'clang', '/opt/homebrew/opt/llvm/bin/clang', '/usr/local/opt/llvm/bin/clang'];
  return candidates.find((clang) => {
    try {
      return clang && run(clang, ['--print-targets'], env).includes('wasm32');
    } catch {
      return false;
    }
  });
}

/**
 * Links the modules into `folder`, and returns their paths.
 * @param {string} library The crate's static library.
 * @param {string} folder
 * @param {string} clang
 * @param {NodeJS.ProcessEnv} env The environment in which cargo built the library.
 */
export function linkScripts(library, folder, clang, env) {
  mkdirSync(folder, { recursive: true });
  const rustc = env.RUSTC ?? 'rustc';
  const hostLibraries = run(rustc, ['--print', 'target-libdir'], env).trim();
  const linker = join(hostLibraries, '../bin/rust-lld');
  const objects = compileC(folder, clang, env);
  return VARIANTS.map((name) => {
    const module = join(folder, `scripts-${name}.wasm`);
    const exported = ['input', `start_${name}`, 'tick', ...(name === 'js' ? [] : ['lua_run_protected'])];
    run(linker, [
      ...['-flavor', 'wasm', '--no-entry', '--strip-all', '--compress-relocations', '--stack-first', '-z', `stack-size=${STACK_BYTES}`],
      ...['--wrap=localtime_r', '--wrap=mktime'],
      ...exported.map((symbol) => `--export=${symbol}`),
      ...[...objects, library, '-o', module],
    ], env);
    return module;
  });
}

/**
 * Compiles Lua from mlua's sources, against the C library that rquickjs brings.
 * @param {string} folder
 * @param {string} clang
 * @param {NodeJS.ProcessEnv} env
 */
function compileC(folder, clang, env) {
  /** @type {{ packages: { name: string, manifest_path: string }[] }} */
  const { packages } = JSON.parse(run(env.CARGO ?? 'cargo', ['metadata', '--format-version=1', `--filter-platform=${TARGET}`], env));
  const sourceOf = (/** @type {string} */ name) => dirname(packages.find((found) => found.name === name)?.manifest_path ?? name);
  const lua = readdirSync(sourceOf('lua-src')).find((name) => name.startsWith('lua-5.4.')) ?? 'lua-5.4';
  const includes = [join(sourceOf('lua-src'), lua), join(sourceOf('rquickjs-sys'), 'vendor/wasi-libc/include'), 'c/include'];
  return ['lua', 'local_time'].map((name) => {
    const object = join(folder, `${name}.o`);
    const flags = [`--target=${TARGET}`, '-Os', '-D_GNU_SOURCE', ...includes.flatMap((path) => ['-isystem', path])];
    run(clang, [...flags, '-c', `c/${name}.c`, '-o', object], env);
    return object;
  });
}
