import { fileURLToPath } from 'node:url';
import { sh } from 'fettle/plugin';
import { onTestFinished } from 'vitest';
import { localHost } from '../support/host.ts';
import { Machine } from '../support/machine.ts';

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

/** A host whose every shell is in one throwaway root, after `setup` has run there. `shell` gives a script's output. */
export async function throwawayHost(setup = '', options = {}) {
  const machine = await Machine.throwaway();
  onTestFinished(() => machine.stop());
  const wrapper = machine.command(['env'], process.cwd());
  const host = localHost({ wrapper, env: { no_proxy: '*', PATH: '/usr/sbin:/usr/bin:/sbin:/bin' }, ...options });
  const shell = async (script) => (await host.query(sh`bash -ec ${script}`)).trimEnd();
  await shell(setup);
  return { host, shell };
}
