import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const globals = (names) => Object.fromEntries(names.split(' ').map((name) => [name, 'readonly']));
const asText = 'Text from a server must stay text: use textContent.';

export default defineConfig(
  js.configs.recommended,
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      'no-restricted-syntax': ['error', { selector: 'JSXAttribute[name.name=dangerouslySetInnerHTML]', message: asText }],
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property, message: asText })),
      ],
    },
  },
  {
    // These run in Node.js, and hand some of their functions to the browser.
    files: ['**/*.js'],
    languageOptions: {
      globals: globals('AbortSignal Blob Buffer OffscreenCanvas URL WebAssembly WebGL2RenderingContext console createImageBitmap document fetch performance process setTimeout window'),
    },
  },
);
