// Compiles the option validators of the built-in plugins into dist/validators/, so that a run need not load ajv.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';
import { swapModule } from './swap-module.js';

const OPTIONS = 'src/plugin/options/options.ts';

/** Stands in for that file, with a defineOptions that keeps what it is given. */
const RECORDING_OPTIONS = `
  export * from ${JSON.stringify(resolve(OPTIONS))};
  import { defineOptions as define } from ${JSON.stringify(resolve(OPTIONS))};
  export const defined = [];
  export const defineOptions = (specs, rules) => (defined.push(specs), define(specs, rules));`;

/** Loads every source file that defines options. */
async function loadDefinitions(buildOptions) {
  const files = ['src', 'plugins']
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => `./${folder}/${file}`))
    .filter((file) => file.endsWith('.ts') && readFileSync(file, 'utf8').includes('defineOptions('));
  const contents = [
    ...files.map((file, i) => `export * as file${i} from ${JSON.stringify(file)};`),
    `export { defined } from './${OPTIONS}';`,
    "export * from './src/plugin/options/validator.ts';",
  ].join('\n');
  const outdir = 'dist/definitions';
  await build({
    ...buildOptions,
    entryPoints: undefined,
    stdin: { contents, resolveDir: '.' },
    outdir,
    packages: 'external',
    plugins: [swapModule(OPTIONS, RECORDING_OPTIONS)],
  });
  const definitions = await import(pathToFileURL(resolve(outdir, 'stdin.js')));
  rmSync(outdir, { recursive: true });
  return definitions;
}

const withNested = (specs) => [
  specs,
  ...Object.values(specs).flatMap(({ options }) => (options ? withNested(options) : [])),
];

export async function buildValidators(buildOptions) {
  const { defined, schemaOf, validatorFile, AJV_OPTIONS } = await loadDefinitions(buildOptions);
  const ajv = new Ajv({ ...AJV_OPTIONS, code: { source: true, optimize: false } });
  mkdirSync('dist/validators');
  for (const schemaText of new Set(defined.flatMap(withNested).map((specs) => JSON.stringify(schemaOf(specs))))) {
    const code = standaloneCode(ajv, ajv.compile(JSON.parse(schemaText)));
    const exported = `module.exports = { validate: module.exports, schemaText: ${JSON.stringify(schemaText)} };`;
    writeFileSync(`dist/${validatorFile(schemaText)}`, `${code}\n${exported}\n`);
  }
}
