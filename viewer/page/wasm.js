// Compiles the page's WebAssembly modules into target/web: node wasm.js [MODULE…]
// It installs nothing. scripts/build-web gets the compiler first, and a release build runs this from viewer/build.rs.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findClang, linkScripts } from '../../scripting/web/link.mjs';

/** The package that each module is compiled from. */
const MODULES = {
  'client.wasm': 'whipcord-viewer-wasm',
  'editor.wasm': 'whipcord-editor-wasm',
  scripts: 'whipcord-scripting-web',
};

const TARGET = 'wasm32-unknown-unknown';
const root = fileURLToPath(new URL('../..', import.meta.url));
/** What an outer cargo sets is meant for the native build. Only the way to the registry is passed on. */
const NATIVE_ONLY = /^(RUSTC|RUSTDOC|RUSTFLAGS|MAKEFLAGS|CARGO(?!_(HOME|NET|HTTP|REGISTR|TERM)))/;

/** @param {string} reason @returns {never} */
function fail(reason) {
  console.error(reason);
  process.exit(1);
}

/** @returns {NodeJS.ProcessEnv} An environment whose compiler has the target: the usual one, or else conda-forge's. */
function findCompiler() {
  const usual = Object.fromEntries(Object.entries(process.env).filter(([name]) => !NATIVE_ONLY.test(name)));
  const conda = { ...usual, PATH: join(root, 'target/tools/rust/bin') + delimiter + process.env.PATH };
  const hasTarget = (env) => {
    const { stdout } = spawnSync('rustc', ['--print', 'target-libdir', '--target', TARGET], { env, cwd: root, encoding: 'utf8' });
    return existsSync(stdout?.trim() ?? '');
  };
  return [usual, conda].find(hasTarget) ?? fail(`Rust's ${TARGET} target is not installed`);
}

/** @param {string} library @param {string} module Where to write it. @param {NodeJS.ProcessEnv} env */
function linkClient(library, module, env) {
  const hostLibraries = execFileSync('rustc', ['--print', 'target-libdir'], { env, cwd: root, encoding: 'utf8' }).trim();
  const flags = '-flavor wasm --no-entry --strip-all --compress-relocations --stack-first -z stack-size=1048576 --export=reserve --export=handle';
  execFileSync(join(hostLibraries, '../bin/rust-lld'), [...flags.split(' '), library, '-o', module], { env, stdio: 'inherit' });
  return module;
}

/**
 * The linker keeps 200 KB of js-sys's descriptions, which nothing reads.
 * @param {Buffer} module Eight bytes, and then sections. Each has an id, which is 0 for a custom one, and a length in LEB128.
 */
function withoutCustomSections(module) {
  const kept = [module.subarray(0, 8)];
  for (let start = 8, end; start < module.length; start = end) {
    let [length, shift] = [0, 0];
    end = start + 1;
    do [length, shift] = [length | ((module[end] & 0x7f) << shift), shift + 7];
    while (module[end++] & 0x80);
    end += length;
    if (module[start] !== 0) kept.push(module.subarray(start, end));
  }
  return Buffer.concat(kept);
}

/** @param {string} path A module that has been built. */
function keep(path) {
  const [built, kept] = [withoutCustomSections(readFileSync(path)), join(root, 'target/web', basename(path))];
  mkdirSync(join(kept, '..'), { recursive: true });
  // Writing it makes cargo link whipcord again.
  if (!existsSync(kept) || !built.equals(readFileSync(kept))) writeFileSync(kept, built);
}

const env = findCompiler();
const clang = findClang(env);
let names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MODULES);
if (names.includes('scripts') && !clang) {
  console.error("warning: clang was not found, so browsers won't run client scripts");
  names = names.filter((name) => name !== 'scripts');
}
const crates = names.map((name) => MODULES[name] ?? fail(`there is no module ${name}; there are ${Object.keys(MODULES).join(', ')}`));

// Separate builds would give the crates that the modules share different features, and so compile them twice.
const flags = [...crates.flatMap((crate) => ['--package', crate]), '--lib', '--profile', 'web', '--target', TARGET, '--target-dir', 'target/wasm'];
const cargo = spawnSync('cargo', ['build', ...flags], { env: { ...env, CC_wasm32_unknown_unknown: clang }, cwd: root, stdio: 'inherit' });
if (cargo.status !== 0) fail('the WebAssembly did not compile');

const out = join(root, 'target/wasm', TARGET, 'web');
for (const name of names) {
  const file = MODULES[name].replaceAll('-', '_');
  if (name !== 'scripts') keep(linkClient(join(out, `lib${file}.a`), join(out, name), env));
  else for (const module of linkScripts(join(out, `lib${file}.a`), join(out, 'scripts'), clang, env)) keep(module);
}
