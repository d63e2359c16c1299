// Fills dist for `npm pack`. The WebAssembly is the one that scripts/build-web has made.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, rmSync } from 'node:fs';

const WASM = '../../target/web/client.wasm';

if (!existsSync(WASM)) {
  console.error('The WebAssembly has not been compiled. Run scripts/build-web first.');
  process.exit(1);
}
rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
copyFileSync(WASM, 'dist/client.wasm');
for (const licence of ['LICENSE-APACHE', 'LICENSE-MIT']) copyFileSync(`../../${licence}`, `dist/${licence}`);
