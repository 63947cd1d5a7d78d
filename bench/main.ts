// npm run bench -- [--reference ANSIBLE_BIN] [--runs N] [--json FILE] [SCENARIO...]
import { spawnSync } from 'node:child_process';
import { existsSync, openSync, readdirSync, writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { installPackages } from '../test/support/debian.ts';
import { ansible, Bench } from './harness.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    reference: { type: 'string' },
    alone: { type: 'boolean' },
    runs: { type: 'string', default: '5' },
    json: { type: 'string' },
    inside: { type: 'boolean' },
  },
});

const folder = join(import.meta.dirname, 'scenarios');
const known = readdirSync(folder)
  .filter((name) => name.endsWith('.ts'))
  .map((name) => name.slice(0, -3));
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) stop(`There is no scenario "${unknown}". There are: ${known.join(', ')}`);
if (process.getuid() !== 0) stop('The benchmark builds its hosts in a throwaway root, which needs root.');

/** Each exports `run(bench)`, and may export the Debian `packages` it needs and `prepare()`, which has the network. */
const scenarios = await Promise.all(
  (positionals.length > 0 ? positionals : known).map((name) => import(join(folder, `${name}.ts`))),
);
await (flags.inside ? measure() : enterThrowawayRoot());

async function enterThrowawayRoot() {
  installPackages(['time', 'iproute2', ...scenarios.flatMap(({ packages = [] }) => packages)]);
  for (const scenario of scenarios) await scenario.prepare?.();
  const command = [
    process.execPath,
    ...process.execArgv,
    'node_modules/.bin/jiti',
    'bench/main.ts',
    '--inside',
    ...process.argv.slice(2),
  ];
  // What is written inside is thrown away, so the results leave by an open file.
  const stdio = ['inherit', 'inherit', 'inherit', flags.json ? openSync(flags.json, 'w') : 'ignore'];
  process.exitCode = spawnSync('test/support/throwaway-root', command, { stdio }).status ?? 1;
}

async function measure() {
  const onPath = process.env.PATH.split(':').find((place) => existsSync(join(place, 'ansible-playbook')));
  const bin = flags.alone ? undefined : (flags.reference ?? onPath);
  if (!bin && !flags.alone)
    console.log('Ansible was not found, so fettle is timed alone. Name its bin folder with --reference.');
  const bench = new Bench({ reference: bin && ansible(resolve(bin)), runs: Number(flags.runs) });
  const machine = `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`;
  console.log(`${machine}\n\n| Work | fettle | Beside it (times as long as fettle) |\n| --- | --- | --- |`);
  for (const scenario of scenarios) await scenario.run(bench);
  if (flags.json) writeFileSync(3, `${JSON.stringify({ machine, rows: bench.rows }, null, 2)}\n`);
}

function stop(message) {
  console.error(message);
  process.exit(1);
}
