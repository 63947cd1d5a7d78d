// Bundles the CLI, the library and the plugin API into dist/. Code splitting keeps what a run does not use unloaded.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildValidators } from './build-validators.js';
import { esbuildJsYamlPatch } from './js-yaml-patch.js';
import { esbuildSsh2Stubs } from './ssh2-stubs.js';

rmSync('dist', { recursive: true, force: true });

const options = {
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts', plugin: 'src/plugin/index.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: ['*.node', 'jiti'],
  loader: { '.sh': 'text', '.py': 'text', '.html': 'text' },
  // Bundled CommonJS libraries call require() for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  plugins: [esbuildJsYamlPatch, esbuildSsh2Stubs],
  logLevel: 'warning',
};

await build(options);
await buildValidators(options);
