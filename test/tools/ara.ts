// ansible-runner and ARA, for their tests and for the benchmark.
import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ANSIBLE_CORE, condaEnvironment, installed } from './support.ts';

const LIBRARIES = ['pexpect', 'python-daemon', 'six', 'setuptools<80', 'pbr', 'requests'];
const DJANGO = ['', '-cors-headers', '-filters', '-health-check', 'restframework'].map((name) => `django${name}`);
const SERVER = [
  ...DJANGO,
  'dynaconf',
  'gunicorn',
  'pbr',
  'pygments',
  'requests',
  'ruamel.yaml',
  'tzlocal',
  'whitenoise',
];

export const ARA_SERVER_PACKAGES = SERVER.map((name) => `python3-${name}`);

/** Unpacked, since installing ansible-runner would bring Debian's Ansible into every other test. */
const UNPACK = 'mkdir "$0"; cd "$0"; apt-get download -qq "$@"; for file in *.deb; do dpkg -x "$file" .; done';

/** The `prefix` of an ansible-core with their libraries, and the `PYTHONPATH` that has the two. */
export function installRunnerAndAra() {
  const unpacked = installed('debs', UNPACK, ['python3-ansible-runner', 'python3-ara']);
  return {
    prefix: condaEnvironment(...ANSIBLE_CORE, ...LIBRARIES),
    PYTHONPATH: join(unpacked, 'usr/lib/python3/dist-packages'),
  };
}

/** A server with its database in `folder`. A run that has `env` is recorded there. */
export async function startAra(folder, port) {
  const { PYTHONPATH } = installRunnerAndAra();
  const address = `127.0.0.1:${port}`;
  const options = { cwd: folder, env: { PYTHONPATH, HOME: folder }, stdio: 'ignore' };
  execFileSync('/usr/bin/python3', ['-m', 'ara.server', 'migrate'], options);
  // Django's server for development holds each reply on a kept connection for 40 ms.
  const server = spawn('/usr/bin/python3', ['-m', 'gunicorn', '--bind', address, 'ara.server.wsgi'], options);
  const api = async (path) => (await fetch(`http://${address}/api/v1/${path}`)).json();
  while (!(await api('playbooks').catch(() => false))) {
    if (server.exitCode !== null) throw new Error(`ARA's server exited with ${server.exitCode}`);
    await sleep(100);
  }
  const env = {
    PYTHONPATH,
    ANSIBLE_CALLBACK_PLUGINS: join(PYTHONPATH, 'ara/plugins/callback'),
    ANSIBLE_ACTION_PLUGINS: join(PYTHONPATH, 'ara/plugins/action'),
    ARA_API_CLIENT: 'http',
    ARA_API_SERVER: `http://${address}`,
  };
  return { env, api, stop: () => void server.kill() };
}
