// Compiles the page's WebAssembly modules into target/web: node wasm.js [MODULE…]
// It installs nothing. scripts/build-web gets the compiler first, and a release build runs this from viewer/build.rs.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The package that each module is compiled from. */
const MODULES = {
  'client.wasm': 'whipcord-viewer-client',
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

const env = findCompiler();
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MODULES)) {
  const crate = MODULES[name] ?? fail(`there is no module ${name}; there are ${Object.keys(MODULES).join(' and ')}`);
  const flags = ['--lib', '--profile', 'web', '--target', TARGET, '--target-dir', 'target/wasm'];
  const { status } = spawnSync('cargo', ['build', '--package', crate, ...flags], { env, cwd: root, stdio: 'inherit' });
  if (status !== 0) fail(`${name} did not compile`);
  const built = readFileSync(join(root, 'target/wasm', TARGET, 'web', `${crate.replaceAll('-', '_')}.wasm`));
  const kept = join(root, 'target/web', name);
  mkdirSync(join(kept, '..'), { recursive: true });
  // Writing it makes cargo link whipcord again.
  if (!existsSync(kept) || !built.equals(readFileSync(kept))) writeFileSync(kept, built);
}
