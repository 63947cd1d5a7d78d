// Real installations of ansible-core for tests, kept in ~/.cache/fettle-tests. None is on PATH or in the system's Python,
// so other tests still run without one. FETTLE_TEST_ANSIBLE chooses another: 2.14, a version on conda-forge, or a prefix.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describeWith } from './packages.ts';

const CHOSEN = process.env.FETTLE_TEST_ANSIBLE ?? '2.20.3';
const CACHE = join(homedir(), '.cache/fettle-tests');

const FROM_CONDA = 'micromamba create -y -q -p "$prefix" -c conda-forge python=3.12 "$@"';
/** Debian 12 has 2.14. Its packages are unpacked into a virtual environment. */
const FROM_DEBIAN = `
  /usr/bin/python3 -m venv --without-pip "$prefix" && cd "$prefix"
  apt-get download -qq "$@" python3-jinja2 python3-markupsafe python3-yaml python3-packaging python3-resolvelib \\
    python3-cryptography python3-cffi-backend
  for package in *.deb; do dpkg -x "$package" root; done
  mv root/usr/lib/python3/dist-packages/* lib/python3*/site-packages`;

function install(name, script, packages) {
  const prefix = join(CACHE, name);
  const once = `set -e; prefix=$1; shift; [ ! -e "$prefix/done" ] || exit 0; rm -rf "$prefix"; ${script}; touch "$prefix/done"`;
  mkdirSync(CACHE, { recursive: true });
  if (!existsSync(join(prefix, 'done')))
    execFileSync('flock', [`${prefix}.lock`, 'sh', '-c', once, 'sh', prefix, ...packages]);
  return prefix;
}

/** The prefix of a program from conda-forge, which is installed at first use. */
export const condaPackage = (name) => install(name, 'micromamba create -y -q -p "$prefix" -c conda-forge "$@"', [name]);

/** The folder for ANSIBLE_COLLECTIONS_PATH that has the collections of Ansible 13, without a second ansible-core. */
export function bundledCollections() {
  const script = FROM_CONDA.replace(' -q ', ' -q --no-deps --no-pyc ');
  return join(install('collections', script, ['ansible=13.4.0']), 'lib/python3.12/site-packages');
}

/**
 * Installs it at first use. `packages` are more of conda-forge's, such as `ansible` for the collections; they belong in
 * the slower suite. `env` makes fettle use it.
 */
export function ansibleCore(packages = []) {
  const name = ['ansible-core', CHOSEN, ...packages].join('-').replace(/[^\w.-]/g, '_');
  const prefix = CHOSEN.startsWith('/')
    ? CHOSEN
    : CHOSEN === '2.14'
      ? install(name, FROM_DEBIAN, ['ansible-core', ...packages.filter((name) => name === 'ansible')])
      : install(name, FROM_CONDA, [`ansible-core=${CHOSEN}`, ...packages]);
  const python = readdirSync(join(prefix, 'lib')).findLast((entry) => /^python3\.\d\d$/.test(entry));
  const folder = join(prefix, 'lib', python, 'site-packages');
  return { prefix, folder, python: join(prefix, 'bin', python), env: { FETTLE_ANSIBLE_CORE: folder } };
}

/** A suite whose body gets what `ansibleCore` gives. `conda` are its packages, and the rest is as for `describeWith`. */
export function describeWithAnsible(name, body, { conda = [], ...needs } = {}) {
  const canInstall = /^(\/|2\.14$)/.test(CHOSEN) || spawnSync('micromamba', ['--version']).status === 0;
  const lacks = canInstall ? undefined : 'it needs micromamba, or FETTLE_TEST_ANSIBLE';
  return describeWith({ ...needs, lacks }, name, () => body(canInstall ? ansibleCore(conda) : { env: {} }));
}
