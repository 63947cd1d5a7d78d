// Runs fettle as people do, so that the code cache in dist/ holds the functions that they will need.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export function warmCodeCache() {
  const root = mkdtempSync(join(tmpdir(), 'fettle-build-'));
  const settings = join(root, 'ansible.cfg');
  writeFileSync(settings, '[defaults]\nforks = 5\n');
  const env = { PATH: process.env.PATH, HOME: root, ANSIBLE_CONFIG: settings, FETTLE_EXTEND_CODE_CACHE: '1' };
  // A run that fails, as on a machine without sh, only leaves the cache smaller.
  const run = (command, ...args) =>
    spawnSync(process.execPath, [resolve(`bin/${command}.js`), ...args], { cwd: root, env });
  run('fettle', 'localhost', '-m', 'ping');
  const playbooks = ['examples/site/site.yml', 'scripts/warm-up.yml'].map((path) => resolve(path));
  run('fettle-playbook', '-i', resolve('examples/site/hosts'), '-e', JSON.stringify({ root }), ...playbooks);
  rmSync(root, { recursive: true, force: true });
}
