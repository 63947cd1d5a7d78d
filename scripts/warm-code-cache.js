// Runs fettle as people do, so that the code cache in dist/ holds the functions that they will need.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import ssh2 from 'ssh2';

/** Variables that send a host through the built-in SSH client to warm-up-server.js. The user's ~/.ssh is not read. */
function overSsh(root) {
  const key = ssh2.utils.generateKeyPairSync('ed25519');
  const [keyFile, knownHosts, config] = ['key', 'known_hosts', 'ssh_config'].map((name) => join(root, name));
  writeFileSync(keyFile, key.private, { mode: 0o600 });
  writeFileSync(knownHosts, `* ${key.public}\n`);
  const server = [process.execPath, resolve('scripts/warm-up-server.js'), keyFile].map((word) => `'${word}'`).join(' ');
  writeFileSync(
    config,
    `Host *\nIdentityFile "${keyFile}"\nUserKnownHostsFile "${knownHosts}"\nProxyCommand ${server}\n`,
  );
  return { ansible_connection: 'ssh', ansible_ssh_common_args: `-F '${config}'` };
}

export function warmCodeCache() {
  const root = mkdtempSync(join(tmpdir(), 'fettle-build-'));
  const settings = join(root, 'ansible.cfg');
  writeFileSync(settings, '[defaults]\nforks = 5\n');
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    ANSIBLE_CONFIG: settings,
    FETTLE_EXTEND_CODE_CACHE: '1',
    FETTLE_ANSIBLE_VERSION: '2.20.3',
  };
  // A run that fails, as on a machine without sh, only leaves the cache smaller.
  const run = (command, ...args) =>
    spawnSync(process.execPath, [resolve(`bin/${command}.js`), ...args], { cwd: root, env });
  const ssh = overSsh(root);
  run('fettle', 'localhost', '-m', 'ping');
  run('fettle', 'all', '-i', 'web1,', '-e', JSON.stringify(ssh), '-a', 'true');
  const playbooks = ['examples/site/site.yml', 'scripts/warm-up.yml'].map((path) => resolve(path));
  const play = (variables, ...args) =>
    run('fettle-playbook', '-i', resolve('examples/site/hosts'), '-e', JSON.stringify(variables), ...args);
  play({ root }, ...playbooks);
  play({ root, ...ssh }, '-l', 'web1', '--journal', 'journal', playbooks[0]);
  rmSync(root, { recursive: true, force: true });
}
