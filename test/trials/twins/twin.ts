import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bootSystemdHost } from '../../support/systemd-host.ts';

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
export const PROJECT = beside('project');

const words = (text) => text.trim().split(/\s+/);
const PACKAGES = {
  packages: words('python3 python3-apt acl ca-certificates git locales'),
  downloads: words(`
    nginx apache2 haproxy postgresql python3-psycopg2 redis-server memcached python3-venv python3-pip python3-flask
    gunicorn logrotate rsync unzip zip curl fail2ban unattended-upgrades libpam-pwquality rsyslog gnupg python3-debian
    python3-cryptography postfix bind9 zsh tree debconf-utils`),
};

const RUNS = [['--check', '--diff'], ['--diff'], []];
/** These have something to predict, since the project's playbooks change their settings when `revised` is set. */
const REVISED_RUNS = [
  ['--check', '--diff', '-e', 'revised=true'],
  ['--diff', '-e', 'revised=true'],
];

function environment(home, host, reference) {
  const findCollections = 'import ansible_collections; print(ansible_collections.__path__[0], end="")';
  const collections = execFileSync(join(reference, 'python'), ['-c', findCollections], { encoding: 'utf8' });
  return {
    PATH: `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin:${reference}`,
    HOME: home,
    USER: 'root',
    LANG: 'C.UTF-8',
    ANSIBLE_COLLECTIONS_PATH: dirname(collections),
    ANSIBLE_PRIVATE_KEY_FILE: host.key,
    ANSIBLE_SSH_COMMON_ARGS: `-o UserKnownHostsFile=${host.knownHosts}`,
  };
}

function capture([program, ...args], options) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { ...options, maxBuffer: 1 << 28 }, (error, stdout, stderr) =>
      resolve(`${stdout}rc=${error?.code ?? 0}\n${stderr.replace(/^/gm, 'stderr: ')}\n`),
    );
    child.stdin.end();
  });
}

/** Boots a host and plays on it. Gives what each run printed, and how the host differed from the start afterwards. */
export async function runOnTwin(command, playbook, reference) {
  const host = await bootSystemdHost(PACKAGES);
  const home = mkdtempSync(join(tmpdir(), 'fettle-twin-'));
  const options = { cwd: join(home, 'project'), env: environment(home, host, reference) };
  cpSync(PROJECT, options.cwd, { recursive: true });
  // Not over SSH, since a playbook may shut root out.
  const [enter, ...inside] = [...host.inside(), 'sh', '-c', readFileSync(beside('survey.sh'), 'utf8')];
  const survey = () => spawnSync(enter, inside, { env: options.env, encoding: 'utf8', maxBuffer: 1 << 28 }).stdout;
  let log = '';
  try {
    await host.shell(readFileSync(beside('prepare.sh'), 'utf8'));
    survey();
    for (const flags of isAbsolute(playbook) ? RUNS : [...RUNS, ...REVISED_RUNS]) {
      log += `==== run ${flags.join(' ')}\n${await capture(host.beside([command, playbook, ...flags]), options)}`;
      log += `==== what it changed\n${survey()}`;
    }
    return log.replaceAll(home, '$HOME');
  } finally {
    await host.stop();
    rmSync(home, { recursive: true, force: true });
  }
}
