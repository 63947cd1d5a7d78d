import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { scratch } from '../support/cli.ts';
import { builtCommand } from '../support/machine.ts';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'fettle-tests');

/** The reference's own packages. */
export const ANSIBLE_CORE = ['ansible-core=2.20.3', 'python=3.12'];

/** A folder that the shell code `fill` makes as "$0" at first use. It is kept for later runs. */
export function installed(name, fill, args = []) {
  const hash = createHash('sha256').update([fill, ...args].join('\n'));
  const folder = join(CACHE, `${name}-${hash.digest('hex').slice(0, 12)}`);
  const once = `[ -e "$0/.complete" ] || { rm -rf "$0"; ${fill}; touch "$0/.complete"; }`;
  mkdirSync(CACHE, { recursive: true });
  execFileSync('flock', [`${folder}.lock`, 'sh', '-ec', once, folder, ...args], { stdio: 'pipe' });
  return folder;
}

/** The prefix of an environment with these packages of conda-forge. Its programs are in `bin`. */
export const condaEnvironment = (...packages) =>
  installed('conda', 'micromamba create -q -y -p "$0" --override-channels -c conda-forge "$@"', packages);

/** A PATH on which Ansible's commands are fettle. The programs of the `prefixes` come next. */
export function pathWithLinks(...prefixes) {
  const links = scratch();
  execFileSync(builtCommand('fettle-links'), [links], { stdio: 'pipe' });
  const own = prefixes.map((prefix) => join(prefix, 'bin'));
  return [links, ...own, dirname(process.execPath), '/usr/sbin:/usr/bin:/sbin:/bin'].join(':');
}
