// Runs --preflight over every role and playbook in the collections that come with Ansible, and prints each problem once:
// jiti test/trials/preflight-collections.ts ANSIBLE_BIN [PATTERN]
// Nobody has promised that they are free of faults, so a person reads the list: each line must be true. Build first.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { FettleError, inspect } from '../../dist/index.js';

const [bin, pattern = ''] = process.argv.slice(2);
const findRoot = 'import ansible_collections; print(ansible_collections.__path__[0], end="")';
const root = execFileSync(join(bin, 'python'), ['-c', findRoot], { encoding: 'utf8' });
const env = { ...process.env, PATH: `${resolve(bin)}:${process.env.PATH}`, ANSIBLE_COLLECTIONS_PATH: dirname(root) };

const namesIn = (folder, options) => (existsSync(folder) ? readdirSync(folder, options).sort() : []);
const isPlaybook = (path) =>
  /\.ya?ml$/.test(path) && /^ {0,2}[- ] (hosts|[\w.]*import_playbook):/m.test(readFileSync(path, 'utf8'));

function* subjects(namespace, collection) {
  const folder = join(root, namespace, collection);
  for (const role of namesIn(join(folder, 'roles'))) {
    const name = `${namespace}.${collection}.${role}`;
    if (existsSync(join(folder, 'roles', role, 'tasks'))) yield { name, source: { hosts: 'all', roles: [name] } };
  }
  for (const file of namesIn(join(folder, 'playbooks'), { recursive: true })) {
    const path = join(folder, 'playbooks', file);
    if (isPlaybook(path)) yield { name: relative(root, path), source: path };
  }
}

function describe({ severity, code, summary, hint, span }, subject) {
  const line = span?.file.text.slice(0, span.start).split('\n').length;
  const place = span ? `${relative(root, span.file.path)}:${line}` : subject;
  return [severity, code, place, summary, hint ?? ''].join('\t');
}

const all = namesIn(root)
  .filter((namespace) => !namespace.includes('.') && namespace !== '__pycache__')
  .flatMap((namespace) => namesIn(join(root, namespace)).flatMap((collection) => [...subjects(namespace, collection)]))
  .filter(({ name }) => new RegExp(pattern).test(name));
const lines = new Set();
let [tasks, passed] = [0, 0];
for (const { name, source } of all) {
  const { problems, taskCount } = await inspect({ env, settings: { inventory: ['somehost,'] } }, (inspector) =>
    inspector.preflight([source]),
  ).catch((error) => {
    const crash = { severity: 'error', code: 'crash', summary: error.stack };
    return { problems: [error instanceof FettleError ? error.diagnostic : crash], taskCount: 0 };
  });
  for (const problem of problems) lines.add(describe(problem, name));
  tasks += taskCount;
  if (!problems.some(({ severity }) => severity === 'error')) passed++;
}
console.log([...lines].sort().join('\n'));
console.log(`${passed} of ${all.length} roles and playbooks have no error; they hold ${tasks} tasks`);
