import { expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { wrap } from '../support/wrappers.ts';
import { throwawayMachine, write } from './support.ts';

const wrapped = (program, code) => wrap(program, code).on;
const broken = (program, words, rc = 1) => wrapped(program, `echo '${words}' >&2; exit ${rc}`);

const ALTERNATIVE = { name: 'zz', path: '/bin/true', state: 'absent' };
const REGISTERED = 'update-alternatives --install /usr/local/bin/zz zz /bin/true 1';
const RULE = { chain: 'INPUT', source: '192.0.2.1', jump: 'DROP' };
const NO_PROC = 'mount -t tmpfs none /proc';
const initScript = (status) =>
  `${write('/etc/init.d/old', `#!/bin/sh\\ncase $1 in stop) rm /run/old;; *) ${status};; esac\\n`)}; chmod +x /etc/init.d/old; touch /run/old`;

/** Each of these once passed for "nothing to do". */
// biome-ignore format: a table
const ROWS = [
  ['alternatives', 'a damaged record', `${REGISTERED}; echo >/var/lib/dpkg/alternatives/zz`, ALTERNATIVE, 'corrupt'],
  ['alternatives', 'another language', `${REGISTERED}; ${wrapped('update-alternatives', '$real "$@" | sed s/priority/Priorität/')}`, ALTERNATIVE, 'Priorität'],
  ['cron', 'an unknown option', broken('crontab', 'crontab: unknown option -- u'), { name: 'a', state: 'absent' }, 'unknown option'],
  ['cron', "a wrapper's own error", broken('crontab', 'cat: /etc/wrapper.conf: No such file or directory'), { name: 'a', job: 'b' }, 'wrapper.conf'],
  ['iptables', 'a table that it cannot read', broken('iptables', 'iptables: table is incompatible, use nft'), { ...RULE, state: 'absent' }, 'incompatible'],
  ['iptables', 'a rule that it cannot parse', ':', { ...RULE, protocol: 'nonsense', state: 'absent' }, 'unknown protocol'],
  ['locale_gen', 'no list of locales', broken('locale', 'broken'), { name: 'de_DE.UTF-8', state: 'absent' }, 'the answer of locale'],
  ['locale_gen', 'a locale that does not compile', broken('localedef', 'out of space'), { name: 'de_DE.UTF-8' }, 'did not generate de_DE.UTF-8'],
  ['modprobe', 'no /proc', NO_PROC, { name: 'dummy', state: 'absent' }, '/proc is not mounted'],
  ['mount', 'no /proc', NO_PROC, { path: '/mnt', state: 'unmounted' }, 'cannot tell what is mounted'],
  ['service', 'no ps', `${initScript(':')}; ${broken('ps', 'broken')}`, { name: 'old', use: 'sysvinit', pattern: 'old', state: 'stopped' }, 'working ps'],
  ['service_facts', 'a systemd that does not answer', `mkdir -p /run/systemd/system; ${broken('systemctl', 'no bus')}`, {}, 'cannot list'],
  ['sysctl', 'a refusal with exit code 0', broken('sysctl', 'sysctl: permission denied on key "zz.a", ignoring', 0), { name: 'zz.a', value: 1 }, 'permission denied'],
  ['systemd', 'no state of the unit file', `${initScript(':')}; ${broken('systemctl', 'Access denied')}`, { name: 'old', enabled: false }, 'Access denied'],
];

const packages = ['cron', 'iptables', 'locales', 'procps', 'systemd'];

describeWith({ root: true, packages }, 'answers that say nothing of the state', () => {
  test.each(ROWS)('%s fails on %s', async (module, _, given, args, message) => {
    const { shell, run } = await throwawayMachine();
    await shell(`set -e; ${given}`);
    await expect(run(module, args)).rejects.toThrow(message);
  });

  test.each([
    ['prints its usage', 'echo "Usage: old {start|stop}" >&2; exit 1', true],
    ['does not know', 'exit 4', true],
    ['says that it is stopped', 'exit 3', false],
  ])('service stops by a script that %s', async (_, status, stops) => {
    const { shell, run } = await throwawayMachine();
    await shell(initScript(status));
    const { changed } = await run('service', { name: 'old', use: 'sysvinit', state: 'stopped' });
    expect([changed, await shell('[ -e /run/old ] || printf gone')]).toEqual([stops, stops ? 'gone' : '']);
  });
});
