// Makes one file of this Node and of dist/, for this kind of machine: node scripts/build-executable.js [FILE]
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { build } from 'esbuild';
import { inject } from 'postject';

/** Node looks for this text in itself, to learn that it holds an application. */
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
const isMac = process.platform === 'darwin';
const target = resolve(process.argv[2] ?? 'build/fettle');

function checkNode() {
  const { variables } = process.config;
  const shared = Object.keys(variables).filter((name) => name.startsWith('node_shared') && variables[name] === true);
  if (shared.length === 0 && variables.single_executable_application) return;
  console.error(`${process.execPath} needs libraries of this machine, so a copy of it would not run on others.`);
  console.error("Build with one of Node's own releases, as nodejs.org and nvm have them.");
  process.exit(1);
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile() && !/\/types\/|__pycache__|\.d\.[cm]?ts$/.test(path))
    .sort();

function describe(files) {
  const hash = createHash('sha256');
  for (const path of files) hash.update(`${path}\0`).update(readFileSync(path));
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  const sizes = Object.fromEntries(files.map((path) => [path, statSync(path).size]));
  return { id: `${version}-${hash.digest('hex').slice(0, 16)}`, sizes };
}

async function makeBlob(work) {
  const files = ['LICENSE', ...filesIn('dist'), ...filesIn('node_modules/jiti')];
  const [main, config, output] = ['main.cjs', 'config.json', 'blob'].map((name) => join(work, name));
  await build({
    entryPoints: ['src/executable/main.ts'],
    outfile: main,
    bundle: true,
    platform: 'node',
    target: 'node20',
    define: { CONTENTS: JSON.stringify(describe(files)) },
  });
  const assets = Object.fromEntries(files.map((path) => [path, path]));
  writeFileSync(
    config,
    JSON.stringify({ main, output, assets, useCodeCache: true, disableExperimentalSEAWarning: true }),
  );
  execFileSync(process.execPath, ['--experimental-sea-config', config], { stdio: 'pipe' });
  return readFileSync(output);
}

checkNode();
mkdirSync(dirname(target), { recursive: true });
const work = mkdtempSync(`${target}.`);
try {
  const unfinished = join(work, 'fettle');
  copyFileSync(process.execPath, unfinished);
  chmodSync(unfinished, 0o755);
  // macOS runs no program whose signature is broken or missing.
  if (isMac) execFileSync('codesign', ['--remove-signature', unfinished]);
  await inject(unfinished, 'NODE_SEA_BLOB', await makeBlob(work), { sentinelFuse: FUSE, machoSegmentName: 'NODE_SEA' });
  if (isMac) execFileSync('codesign', ['--sign', '-', unfinished]);
  renameSync(unfinished, target);
} finally {
  rmSync(work, { recursive: true });
}
console.log(target);
