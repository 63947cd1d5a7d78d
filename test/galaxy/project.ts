import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { cli, scratch } from '../support/cli.ts';
import { startGalaxy } from './server.ts';

export const role = (text, dependencies = '') => ({
  'r/meta/main.yml': `dependencies: [${dependencies}]`,
  'r/tasks/main.yml': text,
});
const ROLES = {
  'acme.web': {
    '1.9.0': role('old'),
    '1.2.0': role('older'),
    '1.10.0': role('new', '{role: acme.base, port: 1}, local'),
  },
  'acme.base': { v1: role('base') },
};
const COLLECTIONS = {
  'acme.app': { '1.0.0': { 'acme.lib': '<2.0.0' }, '3.0.0-rc.1': {}, '2.0.0': { 'acme.lib': '>=2.0.0' } },
  'acme.lib': { '1.0.0': {}, '1.2.0': {}, '2.0.0': {}, '1.10.0': {}, '2.1.0': {} },
  'acme.old': { '1.0.0': { 'acme.lib': '>=1.0.0,<2.0.0' } },
};

export async function serve(options = {}) {
  const server = await startGalaxy({ roles: ROLES, collections: COLLECTIONS, ...options });
  onTestFinished(server.stop);
  return server;
}

export async function project(files = {}, options = {}) {
  const server = await serve(options);
  const cwd = scratch(files);
  const env = { ANSIBLE_GALAXY_SERVER: server.url };
  const galaxy = (line, more = {}) => cli(['fettle-galaxy', ...line.split(' ')], { cwd, env: { ...env, ...more } });
  const read = (path) => readFileSync(join(cwd, path), 'utf8');
  const folder = '.ansible/collections/ansible_collections/acme';
  const names = () => (existsSync(join(cwd, folder)) ? readdirSync(join(cwd, folder)) : []);
  const installed = () => names().map((name) => `${name} ${read(`${folder}/${name}/README.md`)}`);
  return { server, cwd, galaxy, read, installed };
}
