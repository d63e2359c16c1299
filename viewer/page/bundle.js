// Bundles the page into the folder that is given.
import { build } from 'esbuild';

await build({
  entryPoints: [
    { in: 'src/main.ts', out: 'page' },
    { in: 'src/page.css', out: 'page' },
    { in: 'src/index.html', out: 'index' },
  ],
  outdir: process.argv[2],
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  loader: { '.html': 'copy' },
  // The build's folder may lie inside another project, whose settings must not apply.
  tsconfigRaw: {},
  logLevel: 'error',
}).catch(() => process.exit(1));
