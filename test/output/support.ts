import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cli, REPOSITORY, scratch } from '../support/cli.ts';

/** A playbook of one play, from tasks written as objects. */
export const play = (tasks, keywords = {}) =>
  JSON.stringify([{ hosts: 'all', gather_facts: false, ...keywords, tasks }], null, 1);

export const playbookArgs = (hosts = 'a,') => ['fettle-playbook', '-i', hosts, '-c', 'local', 'site.yml'];

/** Runs the tasks over the local connection in a new folder. Gives { rc, stdout, stderr, cwd }. */
export async function runTasks(
  tasks,
  { args = [], env = {}, hosts = 'a,', files = {}, keywords = {}, input = '' } = {},
) {
  const cwd = scratch({ 'site.yml': play(tasks, keywords), ...files });
  return { ...(await cli([...playbookArgs(hosts), ...args], { cwd, env, input })), cwd };
}

export const hostList = (count) => `${Array.from({ length: count }, (_, i) => `web${i + 1}`).join(',')},`;

/** An environment in which scripts can call the built commands by name. */
export function commandsOnPath() {
  const folder = scratch();
  for (const name of ['fettle', 'fettle-playbook']) symlinkSync(join(REPOSITORY, `bin/${name}.js`), join(folder, name));
  return { PATH: `${folder}:${dirname(process.execPath)}:/usr/bin:/bin` };
}
