import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const FOLDER = join(homedir(), '.cache/fettle-tests/mitogen');
const PYTHON_PACKAGES = join(FOLDER, 'usr/lib/python3/dist-packages');

/** Mitogen, the ansible-core that Debian built it for, and the libraries that they import. */
const PACKAGES = [
  ...['ansible-mitogen', 'python3-mitogen', 'ansible-core', 'python3-jinja2', 'python3-markupsafe', 'python3-yaml'],
  ...['python3-packaging', 'python3-resolvelib', 'python3-cryptography', 'python3-cffi-backend'],
];

/** For a scenario's `prepare`. The packages are unpacked, not installed: some tests need a machine with no Ansible. */
export function prepareMitogen() {
  if (existsSync(FOLDER)) return;
  const cwd = `${FOLDER}.${process.pid}`;
  mkdirSync(cwd, { recursive: true });
  try {
    execFileSync('apt-get', ['download', '-qq', ...PACKAGES], { cwd, stdio: 'pipe' });
    for (const archive of readdirSync(cwd)) execFileSync('dpkg-deb', ['-x', archive, 'root'], { cwd });
    // Installing would compile them, and a throwaway root would forget it after each benchmark.
    execFileSync('/usr/bin/python3', ['-m', 'compileall', '-qq', '-s', 'root', '-p', FOLDER, 'root'], { cwd });
    renameSync(join(cwd, 'root'), FOLDER);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** A tool for `bench.time`; undefined until `prepareMitogen` has run. */
export const mitogen = () =>
  existsSync(FOLDER)
    ? {
        name: 'Mitogen',
        program: (command) => join(FOLDER, 'usr/bin', `ansible${command ? `-${command}` : ''}`),
        env: {
          PYTHONPATH: PYTHON_PACKAGES,
          ANSIBLE_STRATEGY_PLUGINS: join(PYTHON_PACKAGES, 'ansible_mitogen/plugins/strategy'),
          ANSIBLE_STRATEGY: 'mitogen_linear',
          // It counts the start of Python as connecting, which is slow when all hosts share this machine.
          ANSIBLE_TIMEOUT: '120',
          ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3',
        },
      }
    : undefined;
