// Bundles the page: node bundle.js OUT [MODULES]
// OUT gets each file, plain and compressed, and the lists of the players' files and the editor's for viewer/src/assets.rs. MODULES is the WebAssembly's folder.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const ENTRIES = [
  { in: 'src/main.ts', out: 'page' },
  { in: 'src/page.css', out: 'page' },
  { in: 'src/index.html', out: 'index' },
  { in: 'src/scripts/worker.ts', out: 'scripts-worker' },
  { in: 'src/scene/decoder-worker.ts', out: 'decoder-worker' },
  { in: 'src/web/frame.ts', out: 'web-view' },
  { in: 'src/editor/main.tsx', out: 'editor' },
  { in: 'src/editor/styles/editor.css', out: 'editor' },
  { in: 'src/editor/editor.html', out: 'editor' },
];
/** Files that are served as they are, by the name that they get. */
const COPIES = Object.fromEntries(
  ['draco/gltf/draco_wasm_wrapper.js', 'draco/gltf/draco_decoder.wasm', 'basis/basis_transcoder.js', 'basis/basis_transcoder.wasm']
    .map((path) => [basename(path), `node_modules/three/examples/jsm/libs/${path}`]),
);
/** The KTX2 loader carries a large decoder for textures that glTF doesn't allow. This leaves it out. */
const WITHOUT_ZSTD = {
  name: 'without-zstd',
  setup: (bundler) => bundler.onLoad({ filter: /zstddec\.module\.js$/ }, () => ({ contents: 'export class ZSTDDecoder {}' })),
};
/** WebTransport is on another port than the page. A model's textures and buffers are `blob:` and `data:`. */
const PAGE_POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; frame-src 'self'; style-src 'self'; "
  + "img-src 'self' blob: data:; connect-src 'self' https: ws: wss: blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/** The content security policy of each file that doesn't have the page's. */
const POLICIES = {
  'scripts-worker.js': "default-src 'none'; script-src 'wasm-unsafe-eval'",
  'decoder-worker.js': "default-src 'none'; script-src blob: 'unsafe-eval'",
  // The sandbox is repeated here, so that it holds even if another site opens this file.
  'web-view.html': "sandbox allow-scripts allow-forms; default-src blob: data: 'unsafe-inline' 'unsafe-eval'; frame-src 'none'; form-action 'none'; frame-ancestors 'self'",
};
const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.wasm': 'application/wasm',
};
/** What every first visit waits for. Brotli makes these a quarter smaller than gzip does, but is slow. */
const IN_BROTLI = ['page.js', 'client.wasm'];
/** The build's id is a hash of all the files, so this stands in for it until they are made. */
const PLACEHOLDER = 'WHIPCORD_BUILD_ID';

const [out, modules] = process.argv.slice(2);
const { outputFiles } = await build({
  entryPoints: ENTRIES,
  outdir: out,
  write: false,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  loader: { '.html': 'copy' },
  alias: { 'whipcord-client': '../../bindings/npm/src/index.ts' },
  define: { BUILD: JSON.stringify(PLACEHOLDER) },
  // The build's folder may lie inside another project, whose settings must not apply.
  tsconfigRaw: {},
  jsx: 'automatic',
  jsxImportSource: 'preact',
  plugins: [WITHOUT_ZSTD],
  logLevel: 'error',
}).catch(() => process.exit(1));

const compiled = modules && existsSync(modules) ? readdirSync(modules).filter((name) => name.endsWith('.wasm')).sort() : [];
const copies = [...Object.entries(COPIES), ...compiled.map((name) => [name, join(modules, name)])].map(([name, path]) => [name, readFileSync(path)]);
const isEditors = (name) => name.startsWith('editor.');
const contents = [...outputFiles.map((file) => [basename(file.path), file.contents]), ...copies].flatMap(([name, content]) => (isEditors(name) ? [] : [content]));
const id = contents.reduce((hash, content) => hash.update(content), createHash('sha256')).digest('hex').slice(0, 16);
// A sandboxed frame may load nothing from the server, so its script is inside it.
const inlined = ([name, text]) => (name === 'web-view.js' ? ['web-view.html', `<!doctype html><meta charset="utf-8"><script type="module">${text}</script>`] : [name, text]);
const files = [...outputFiles.map(({ path, text }) => inlined([basename(path), text.replaceAll(PLACEHOLDER, id)])), ...copies];

const row = ([name, content]) => {
  writeFileSync(join(out, name), content);
  writeFileSync(join(out, `${name}.gz`), gzipSync(content, { level: 9 }));
  writeFileSync(join(out, `${name}.br`), IN_BROTLI.includes(name) ? brotliCompressSync(content) : '');
  const texts = [['index.html', 'editor.html'].includes(name) ? '' : name, name, TYPES[extname(name)], POLICIES[name] ?? PAGE_POLICY];
  return `page_file!(${texts.map((text) => JSON.stringify(text)).join(', ')}),\n`;
};
const list = (files) => `&[\n${files.map(row).join('')}]\n`;
writeFileSync(join(out, 'files.rs'), list(files.filter(([name]) => !isEditors(name))));
writeFileSync(join(out, 'editor-files.rs'), list(files.filter(([name]) => isEditors(name))));
writeFileSync(join(out, 'build.txt'), id);
