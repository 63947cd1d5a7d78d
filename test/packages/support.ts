import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { sh } from 'fettle/plugin';
import { onTestFinished } from 'vitest';
import { THROWAWAY_ROOT } from '../support/cli.ts';
import { localHost } from '../support/host.ts';

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** The fingerprints of the keys in fixtures/. The second is there twice: expired, and renewed with a subkey. */
export const KEY = 'E657B7A31D9D7994DBB58A0AAE73E85775E2C924';
export const SECOND_KEY = 'FF39F74CC2418AC844C6773AFB24DF8621BE5375';
export const SUBKEY = '44AF1D773F00C3CE5D209AA271EB29C45009D060';

/** apt reads the record of every installed package each time it starts, so only dpkg's own is kept. */
export const APT_REPOSITORY = `
  dpkg-query -s dpkg | grep -vE '^(Pre-Depends|Depends|Breaks|Suggests):' >/tmp/status; mv /tmp/status /var/lib/dpkg/status
  rm -f /var/lib/dpkg/triggers/* /etc/apt/apt.conf.d/* /usr/sbin/policy-rc.d
  ${fixture('make-apt-repository')}`;

const childOf = (pid) => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim();

/** A host whose every shell is in one throwaway root, after `setup` has run there. `shell` gives a script's output. */
export async function throwawayHost(setup = '', options = {}) {
  const holder = spawn(THROWAWAY_ROOT, ['sh', '-c', 'echo; read -r _'], { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(async () => {
    holder.stdin.end('\n');
    await once(holder, 'exit');
  });
  await once(holder.stdout, 'data');
  const wrapper = ['nsenter', '--all', '--root', '--wd', '--target', childOf(childOf(holder.pid))];
  const host = localHost({ wrapper, env: { no_proxy: '*', PATH: '/usr/sbin:/usr/bin:/sbin:/bin' }, ...options });
  const shell = async (script) => (await host.query(sh`bash -ec ${script}`)).trimEnd();
  await shell(setup);
  return { host, shell };
}
