import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { bootSystemdHost, SYSTEMD_HOST_NEEDS } from '../support/systemd-host.ts';
import { converging, machineAt, throwawayMachine, unpacked } from './support.ts';

const UNIT = '[Service]\nExecStart=/bin/sleep 999\nExecReload=/bin/touch /run/reloaded\n';
const INSTALL = '[Install]\nWantedBy=multi-user.target\n';
const unitFile = (name, text) => `printf '${text}' >/usr/lib/systemd/system/${name}`;

const INIT_SCRIPT = `cat >/etc/init.d/old <<'END'
#!/bin/sh
### BEGIN INIT INFO
# Provides: old
# Required-Start:
# Required-Stop:
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
case $1 in status) [ -e /run/old ] || exit 3; exit ;; start) touch /run/old ;; stop) rm -f /run/old; esac
echo "$*" >>/run/calls
END
chmod +x /etc/init.d/old`;

describeWith(SYSTEMD_HOST_NEEDS, 'on a booted systemd host', () => {
  let booted;
  const machine = () => machineAt(booted.inside());
  beforeAll(async () => {
    booted = await bootSystemdHost();
    const units = [
      unitFile('a.service', UNIT + INSTALL),
      unitFile('t@.service', UNIT + INSTALL),
      unitFile('static.service', UNIT),
      unitFile('also.service', `${UNIT}[Install]\nAlso=a.service\n`),
    ];
    const broken = unitFile('broken.service', '[Service]\nType=oneshot\nExecStart=/bin/false\n');
    await booted.shell([...units, broken, INIT_SCRIPT, 'systemctl daemon-reload'].join('\n'));
  });
  afterAll(() => booted?.stop());

  const look = (unit) => `systemctl is-active ${unit}; systemctl is-enabled ${unit}`;
  const reset = 'systemctl unmask --no-reload a; systemctl disable --now a; systemctl reset-failed';
  converging(
    'systemd',
    [
      {
        does: 'starts and enables',
        args: { name: 'a', state: 'started', enabled: true },
        leaves: 'active\nenabled\n',
        result: { state: 'started', enabled: true, status: { Id: 'a.service', ActiveState: 'inactive' } },
      },
      {
        does: 'stops, disables and masks',
        given: 'systemctl enable --now a',
        args: { name: 'a', state: 'stopped', enabled: false, masked: true },
        look: `${look('a')}; ls /etc/systemd/system/*.wants/a.service`,
        leaves: 'inactive\nmasked\n',
      },
      {
        does: 'unmasks before it starts',
        given: 'systemctl mask a',
        args: { name: 'a', state: 'started', enabled: true, masked: false },
        leaves: 'active\nenabled\n',
      },
      {
        does: 'enables for good what is enabled until reboot',
        given: 'systemctl enable --runtime t@r',
        args: { name: 't@r', enabled: true },
        look: look('t@r'),
        leaves: 'inactive\nenabled\n',
      },
      {
        does: 'sees a link that systemd has not read yet',
        given: 'systemctl show a; systemctl enable --no-reload a',
        args: { name: 'a', enabled: true },
        changed: false,
      },
      {
        does: 'enables a unit that only enables another',
        args: { name: 'also', enabled: true },
        leaves: 'inactive\nenabled\n',
      },
      {
        does: 'disables a unit that only enables another',
        given: 'systemctl enable also',
        args: { name: 'also', enabled: false },
        leaves: 'inactive\ndisabled\n',
      },
      { does: 'has nothing to disable in a static unit', args: { name: 'static', enabled: false }, changed: false },
      { does: 'knows a unit by its alias', args: { name: 'sshd', enabled: true, state: 'started' }, changed: false },
      {
        does: 'manages an init script',
        args: { name: 'old', enabled: true, state: 'started' },
        look: look('old'),
        leaves: 'active\nenabled\n',
      },
      {
        does: 'enables a unit for every user',
        given: `printf '${UNIT}[Install]\nWantedBy=default.target\n' >/etc/systemd/user/u.service`,
        args: { name: 'u', enabled: true, scope: 'global' },
        look: 'systemctl --global is-enabled u',
        leaves: 'enabled\n',
      },
      {
        does: 'names a unit that is missing',
        args: { name: 'nope', state: 'stopped' },
        fails: /Could not find the requested service nope/,
      },
      {
        does: 'masks a unit that is missing, and then fails to stop it',
        args: { name: 'gone', state: 'stopped', masked: true },
        look: 'systemctl is-enabled gone',
        fails: /Could not find the requested service gone/,
        leaves: 'masked\n',
      },
      {
        does: 'reports a unit that does not start',
        args: { name: 'broken', state: 'started' },
        fails: /Unable to start service broken: Job for/,
      },
      { does: 'refuses a pattern', args: { name: 'a*', state: 'started' }, fails: /pattern/ },
    ],
    { machine, given: reset, look: look('a') },
  );
  converging(
    'service',
    [
      { does: 'finds systemd', args: { name: 'a', state: 'started' }, leaves: 'active\ndisabled\n' },
      {
        does: "takes systemd's options",
        args: { unit: 'a', masked: true, no_block: true },
        leaves: 'inactive\nmasked\n',
      },
    ],
    { machine, given: reset, look: look('a') },
  );
  converging('hostname', [{ does: 'uses hostnamectl', args: { name: 'web.test' }, leaves: 'web.test\nweb.test\n' }], {
    machine,
    look: 'uname -n; cat /etc/hostname',
  });
  converging(
    'timezone',
    [{ does: 'uses timedatectl', args: { name: 'Asia/Tokyo', hwclock: 'UTC' }, leaves: 'JST\n' }],
    { machine, look: 'date +%Z' },
  );

  test('restarted and reloaded always act, and start a stopped service', async () => {
    const { run, shell } = machine();
    const pid = () => shell('systemctl show -P MainPID a');
    await shell(reset);
    await run('service', { name: 'a', state: 'reloaded' });
    const first = await pid();
    expect(await run('service', { name: 'a', state: 'reloaded' })).toMatchObject({ changed: true, state: 'started' });
    expect([await pid(), await shell('ls /run/reloaded')]).toEqual([first, '/run/reloaded\n']);
    await run('service', { name: 'a', state: 'restarted' });
    expect([first, '0\n']).not.toContain(await pid());
  });

  test('daemon_reload reads changed units, and is no change', async () => {
    const { run, shell } = machine();
    await shell(`systemctl start static; printf '[Unit]\nDescription=New\n' >>/usr/lib/systemd/system/static.service`);
    const args = { name: 'static', daemon_reload: true };
    expect(await run('systemd', args, { check: true })).toMatchObject({ status: { NeedDaemonReload: 'yes' } });
    expect(await run('systemd', args)).toMatchObject({ changed: false, status: { Description: 'New' } });
    await shell('echo Description=Newer >>/usr/lib/systemd/system/static.service');
    expect(await run('service', { daemon_reload: true })).toMatchObject({ changed: false });
    expect(await shell('systemctl show -P Description static')).toBe('Newer\n');
  });

  test('service_facts lists units and scripts', async () => {
    expect((await machine().run('service_facts', {})).ansible_facts.services).toMatchObject({
      'ssh.service': { name: 'ssh.service', source: 'systemd', state: 'running', status: 'enabled' },
      'sshd.service': { state: 'active', status: 'alias' },
      'getty@.service': { state: 'unknown' },
      'auditd.service': { state: 'stopped', status: 'not-found' },
      cron: { source: 'sysv', state: 'running' },
    });
  });
});

describeWith({ root: true }, 'init scripts', () => {
  const given = `rm -f /usr/bin/systemctl; ${INIT_SCRIPT}`;
  const look = 'cat /run/calls; ls /etc/rc?.d/S??old | cut -c8 | xargs';
  const rows = [
    {
      does: 'starts and enables',
      args: { name: 'old', state: 'started', enabled: true, arguments: '"a b" c' },
      leaves: 'start a b c\n2 3 4 5\n',
    },
    {
      does: 'stops and disables',
      given: 'touch /run/old; update-rc.d old defaults',
      args: { name: 'old', state: 'stopped', enabled: false },
      leaves: 'stop\n\n',
    },
    {
      does: 'trusts a pattern over the status',
      args: { name: 'old', state: 'started', pattern: 'cat' },
      changed: false,
    },
    {
      does: 'names a script that is missing',
      args: { name: 'nope', state: 'started' },
      fails: /Could not find the requested service/,
    },
  ];
  const running = { does: 'takes the old state running', args: { name: 'old', state: 'running' }, leaves: 'start\n\n' };
  const masked = {
    does: "refuses systemd's options",
    args: { name: 'old', state: 'started', masked: true },
    fails: /masked/,
  };
  converging('service', [...rows, running, masked], { given, look });
  converging(
    'sysvinit',
    [
      {
        does: 'disables in one run level',
        given: 'update-rc.d old defaults',
        args: { name: 'old', enabled: false, runlevels: [3] },
        leaves: '2 4 5\n',
      },
    ],
    { given, look },
  );

  test('a script that leaves a daemon on its output does not hold the task up', async () => {
    const { run, shell } = await throwawayMachine();
    await shell(`${given}; sed -i 's|start) touch|start) sleep 600 \\& touch|' /etc/init.d/old`);
    await run('sysvinit', { name: 'old', state: 'started', daemonize: true });
    expect(await shell('cat /proc/[0-9]*/comm')).toContain('sleep');
  });
});

describeWith({ root: true }, 'OpenRC', () => {
  const files = unpacked('openrc', 'librc1', 'libeinfo1');
  async function machine() {
    const made = await throwawayMachine();
    await made.shell(`set -e
      tar -C ${files} -c . | tar -C / -x --keep-directory-symlink
      rm -f /usr/bin/systemctl /etc/init.d/*; mkdir -p /run/openrc /etc/runlevels/default /etc/runlevels/boot
      echo default >/run/openrc/softlevel
      printf '#!/sbin/openrc-run\\nstart() { :; }\\n' >/etc/init.d/a; chmod +x /etc/init.d/a; rc-update -u`);
    return made;
  }

  converging(
    'service',
    [
      {
        does: 'starts and enables',
        args: { name: 'a', state: 'started', enabled: true },
        leaves: 'a\n/etc/runlevels/default/a\n',
      },
      {
        does: 'stops, and disables in one run level',
        given: 'rc-service a start; rc-update add a boot; rc-update add a default',
        args: { name: 'a', state: 'stopped', enabled: false, runlevel: 'boot' },
        leaves: '/etc/runlevels/default/a\n',
      },
      {
        does: 'takes a missing one as stopped',
        args: { name: 'no', state: 'stopped', enabled: false },
        changed: false,
      },
    ],
    { machine, look: 'ls /run/openrc/started; ls /etc/runlevels/*/a' },
  );

  test('service_facts lists its services', async () => {
    const { run, shell } = await machine();
    await shell('rc-service a start; rc-update add a default');
    expect((await run('service_facts', {})).ansible_facts.services).toEqual({
      a: { name: 'a', runlevels: ['default'], state: 'started', source: 'openrc' },
    });
  });
});
