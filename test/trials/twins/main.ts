// Runs each playbook of project/ on twin throwaway hosts, one under Ansible and one under fettle, and compares what
// they print and the files that they leave: jiti test/trials/twins/main.ts ANSIBLE_BIN FOLDER [PLAYBOOK...]
// A PLAYBOOK is the name of one in project/, or the path of any other that is written for the host `server`.
// It needs root and a build. Ansible's side is kept in FOLDER, so a second comparison is quick; delete it to run again.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { FETTLE_BIN } from '../../support/cases.ts';
import { comparable } from './comparable.ts';
import { PROJECT, runOnTwin } from './twin.ts';

const [bin, folder, ...chosen] = process.argv.slice(2);
const reference = resolve(bin);
const all = readdirSync(PROJECT).flatMap((file) => (file.endsWith('.yml') ? [basename(file, '.yml')] : []));

for (const asked of chosen.length > 0 ? chosen : all) {
  const name = basename(asked, '.yml');
  const [theirs, ours] = ['ansible', 'fettle'].map((tool) => resolve(folder, name, tool));
  mkdirSync(resolve(folder, name), { recursive: true });
  const playbook = all.includes(asked) ? `${name}.yml` : resolve(asked);
  if (!existsSync(`${theirs}.log`)) {
    writeFileSync(`${theirs}.log`, await runOnTwin(join(reference, 'ansible-playbook'), playbook, reference));
  }
  writeFileSync(`${ours}.log`, await runOnTwin(join(FETTLE_BIN, 'fettle-playbook.js'), playbook, reference));

  for (const side of [theirs, ours]) writeFileSync(`${side}.txt`, comparable(`${side}.log`));
  const { status, stdout } = spawnSync('diff', ['-U2', `${theirs}.txt`, `${ours}.txt`], { encoding: 'utf8' });
  // Twins that both fail at once are the same too, so say how far Ansible came.
  const lines = readFileSync(`${theirs}.txt`, 'utf8');
  const extent = `${lines.match(/^TASK /gm)?.length ?? 0} tasks, ${lines.match(/^rc=\d+$/gm).join(' ')}`;
  console.log(`${name} (${extent}): ${status === 0 ? 'the same' : `differs\n${stdout}`}`);
  if (status !== 0) process.exitCode = 1;
}
