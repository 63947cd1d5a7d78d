// npm run bench -- [FLAG...] [SCENARIO...]. docs/performance.md describes the flags.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { installPackages } from '../test/support/debian.ts';
import { Bench } from './harness.ts';

const PATH_FLAGS = ['reference', 'mitogen', 'pyinfra', 'projects', 'checkouts', 'keep'];

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...Object.fromEntries(PATH_FLAGS.map((name) => [name, { type: 'string' }])),
    rows: { type: 'string' },
    beside: { type: 'string' },
    alone: { type: 'boolean' },
    runs: { type: 'string', default: '5' },
    json: { type: 'string' },
    // The flags as JSON, for the run of one scenario in its throwaway root.
    inside: { type: 'string' },
  },
});

const folder = join(import.meta.dirname, 'scenarios');
const known = readdirSync(folder)
  .filter((name) => name.endsWith('.ts'))
  .map((name) => name.slice(0, -3));
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) stop(`There is no scenario "${unknown}". There are: ${known.join(', ')}`);
if (process.getuid() !== 0) stop('The benchmark builds its hosts in a throwaway root, which needs root.');

const onPath = process.env.PATH.split(':').find((place) => existsSync(join(place, 'ansible-playbook')));
flags.reference ??= onPath;
if (flags.keep) mkdirSync(flags.keep, { recursive: true });
for (const name of PATH_FLAGS.filter((name) => flags[name])) {
  if (!existsSync(flags[name])) stop(`--${name} names ${flags[name]}, which does not exist.`);
  flags[name] = resolve(flags[name]);
}
const names = positionals.length > 0 ? positionals : known;

/** Each exports `run(bench)`, and may export the Debian `packages` it needs and `prepare(flags)`, which has the network. */
const scenarios = [];
// One at a time: jiti hands a half-loaded file to the second of two that import it at once.
for (const name of names) scenarios.push(await import(join(folder, `${name}.ts`)));
await (flags.inside ? measure(scenarios[0]) : measureAll());

async function measureAll() {
  installPackages(['time', 'iproute2', ...scenarios.flatMap(({ packages = [] }) => packages)]);
  for (const scenario of scenarios) await scenario.prepare?.(flags);
  if (!flags.reference && !flags.alone) {
    console.log('Ansible was not found, so fettle is timed alone. Name its bin folder with --reference.');
  }
  const machine = `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`;
  console.log(`${machine}\n\n| Work | fettle | Beside it (times as long as fettle) |\n| --- | --- | --- |`);
  const rows = [];
  for (const name of names) {
    rows.push(...inThrowawayRoot(name));
    if (flags.json) writeFileSync(flags.json, `${JSON.stringify({ machine, rows }, null, 2)}\n`);
  }
}

/** Each scenario has a root of its own, so that nothing it changes or leaves running can disturb the next. */
function inThrowawayRoot(name) {
  const options = ['--inside', JSON.stringify(flags)];
  const command = [process.execPath, ...process.execArgv, 'node_modules/.bin/jiti', 'bench/main.ts', ...options, name];
  // What is written inside is thrown away, so the rows leave by a pipe.
  const stdio = ['inherit', 'inherit', 'inherit', 'pipe'];
  const env = { ...process.env, KEEP_FOLDER: flags.keep };
  const { status, output } = spawnSync('test/support/throwaway-root', command, { stdio, env });
  if (status === 0) return JSON.parse(output[3]);
  console.error(`The scenario "${name}" failed.`);
  process.exitCode = 1;
  return [];
}

async function measure(scenario) {
  const bench = new Bench(JSON.parse(flags.inside));
  await scenario.run(bench);
  writeFileSync(3, JSON.stringify(bench.rows));
}

function stop(message) {
  console.error(message);
  process.exit(1);
}
