// Builds dist/: one bundle for fettle, one for each large library, and the launcher that loads them.
// With --readable it keeps names, for profiles and stack traces.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { build } from 'esbuild';
import applyPatches from './apply-patches.js';
import { precompileArguments } from './argument-validator.js';
import { buildValidators } from './build-validators.js';
import { copyHostCode } from './host-code.js';
import { licencesOf } from './licences.js';
import { withQuickSpreads } from './quick-spreads.js';
import { esbuildSsh2Stubs } from './ssh2-stubs.js';
import { swapModule } from './swap-module.js';
import { warmCodeCache } from './warm-code-cache.js';

/** Most runs need few of these, and would pay for reading the rest. */
const LARGE_LIBRARIES =
  /^(ssh2|@redis\/client|nodemailer|amqplib|memjs|tar|https-proxy-agent|jmespath|entities|smol-toml|@rgrove\/parse-xml|ajv$|ipaddr\.js)(?=\/|$)/;

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['*.node', 'jiti'],
  loader: { '.sh': 'text', '.html': 'text' },
  logLevel: 'warning',
};

const metafiles = [];

/** Writes a function for src/launcher.ts to call. `entries` maps names to what they import. */
async function bundle(name, entries, plugins) {
  const outfile = `dist/${name}.bundle.js`;
  const lazily = Object.entries(entries).map(([entry, path]) => `'${entry}': () => require('${path}')`);
  const { metafile } = await build({
    ...common,
    stdin: { contents: `module.exports = { ${lazily} };`, resolveDir: '.' },
    outfile,
    format: 'cjs',
    // import() still puts off evaluating a file, without starting Node's ES module loader.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename' },
    minify: !process.argv.includes('--readable'),
    lineLimit: 200,
    legalComments: 'linked',
    metafile: true,
    banner: { js: '(function (module, require, __filename, __dirname) { "use strict";' },
    footer: { js: '})' },
    plugins,
  });
  metafiles.push(metafile);
  if (name === 'fettle') writeFileSync(outfile, withQuickSpreads(readFileSync(outfile, 'utf8')));
}

/** A thread's program lies beside the bundle, as it lies beside the source that starts it. */
async function buildThread(path) {
  const outfile = `dist/${basename(path)}`;
  metafiles.push((await build({ ...common, entryPoints: [path], outfile, minify: true, metafile: true })).metafile);
}

const libraries = new Map();
const setLibrariesAside = {
  name: 'set-libraries-aside',
  setup(bundler) {
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path }) => {
      const name = LARGE_LIBRARIES.exec(path)?.[1].replace(/^@|\/.*/g, '');
      if (!name) return undefined;
      libraries.set(name, { ...libraries.get(name), [path]: path });
      return { path: `${name}#${path}`, external: true };
    });
  },
};

/** The library's entry points are ES modules around the one bundle, so that they share its classes. */
function writeModule(entry) {
  const names = Object.keys(createRequire(import.meta.url)('../dist/launcher.cjs').load(`fettle#${entry}`));
  const exported = `export const { ${names.join(', ')} } = launcher.load('fettle#${entry}');`;
  writeFileSync(`dist/${entry}.js`, `import launcher from './launcher.cjs';\n\n${exported}\n`);
}

applyPatches();
rmSync('dist', { recursive: true, force: true });
const entries = { cli: './src/cli/main.ts', index: './src/index.ts', plugin: './src/entries/plugin.ts' };
const lazyAjv = swapModule('src/plugin/options/load-ajv.ts', "export const loadAjv = () => require('ajv');");
await bundle('fettle', entries, [setLibrariesAside, lazyAjv, await precompileArguments()]);
await Promise.all([
  ...Array.from(libraries, ([name, imported]) => bundle(name, imported, [esbuildSsh2Stubs])),
  build({ ...common, entryPoints: ['src/launcher.ts'], outfile: 'dist/launcher.cjs', format: 'cjs' }),
  buildThread('src/secrets/hash-thread.cjs'),
  buildValidators({ ...common, format: 'esm', splitting: true }),
]);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(metafiles));
copyHostCode();
warmCodeCache();
for (const entry of ['index', 'plugin']) writeModule(entry);
