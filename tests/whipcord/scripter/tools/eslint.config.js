import js from '@eslint/js';
import typescript from 'typescript-eslint';

const given = ['kcds', 'console', 'fetch', 'performance', 'crypto', 'structuredClone', 'URL', 'queueMicrotask'];
const timers = ['setTimeout', 'setInterval', 'clearTimeout', 'clearInterval'];
const readOnly = (names) => Object.fromEntries(names.map((name) => [name, 'readonly']));

export default [
  js.configs.recommended,
  { languageOptions: { globals: readOnly([...given, ...timers]) } },
  { files: ['**/*.js'], ignores: ['**/tools/**'], languageOptions: { sourceType: 'commonjs' } },
  // TypeScript checks the names in the standard globals and in Node's adapter, and the globals' test uses them all.
  { files: ['**/globals/*.js', 'scripting/runtimes/node/*.js'], rules: { 'no-undef': 'off' } },
  { files: ['benches/engines/*.js'], languageOptions: { globals: readOnly(['process']) } },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ['examples/**/*.ts'] })),
  { files: ['**/*.mjs'], languageOptions: { globals: readOnly(['Buffer']) } },
  { files: ['**/packages/*.mjs'], languageOptions: { globals: readOnly(['require']) } },
  { files: ['**/*.test.js', '**/*.test.mjs'], languageOptions: { globals: readOnly(['test']) } },
];
