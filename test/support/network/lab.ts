import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { execute, REPOSITORY, scratch } from '../cli.ts';
import { inventoryLine, serve } from './scripted-device.ts';

export const playFile = (name) => readFileSync(join(REPOSITORY, 'test/devices/plays', name), 'utf8');

export const playOf = (tasks, keywords = '') =>
  `- hosts: all\n  gather_facts: false\n  ${keywords}\n  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`;

/** A project whose hosts r1, r2 and so on are these scripted devices, served until the test ends. */
export async function labOf(devices, { variables = '', files = {}, algorithms = undefined } = {}) {
  const servers = await Promise.all(devices.map((device) => serve(device, { algorithms })));
  onTestFinished(() => servers.map((server) => server.stop()));
  const shared = ['ansible_connection=ansible.netcommon.network_cli', ...variables.split(/ (?=ansible_)/)];
  const hosts = servers.map((server, index) => inventoryLine(`r${index + 1}`, server));
  const cwd = scratch({
    hosts: `${hosts.join('')}[all:vars]\nansible_ssh_common_args=-o UserKnownHostsFile=known_hosts\n${shared.join('\n')}\n`,
    known_hosts: servers.map(({ knownHost }) => knownHost).join(''),
    ...files,
  });
  const run = (args = [], { env = {}, program = join(REPOSITORY, 'bin/fettle-playbook.js') } = {}) =>
    execute([program, '-i', 'hosts', 'site.yml', ...args], { cwd, env });
  return { cwd, run, servers, read: (name) => readFileSync(join(cwd, name), 'utf8') };
}

/** Registered results, without what differs between runs or speaks of Ansible's own libraries. */
export function comparable(json) {
  const ignored = ['warnings', 'deprecations', 'exception', 'date', 'time', 'stdout_lines', 'invocation'];
  return JSON.parse(json, (key, value) => (ignored.includes(key) ? undefined : value));
}
