import { describe } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { converging, throwawayMachine, write } from './support.ts';

const NEEDS = { root: true, packages: ['busybox', 'procps', 'tzdata'] };

/** The network's settings are the only ones that a throwaway root has to itself. */
const OWN_NETWORK_SETTINGS = 'mount -o bind /proc/sys/net /proc/sys/net; mount -o remount,bind,rw /proc/sys/net';
const TTL = 'net.ipv4.ip_default_ttl';

const SYSCTL = [
  {
    does: 'changes one line and loads the file',
    given: write('/etc/sysctl.conf', `# c\\r\\nnet.ipv4.ip_forward = 0\\n${TTL} = 9\\n${TTL}=10`),
    args: { name: TTL, value: 70 },
    leaves: `70\n# c\r\nnet.ipv4.ip_forward = 0\n${TTL}=70\n`,
  },
  {
    does: 'loads a value that is only in the file',
    given: write('/etc/sysctl.conf', `${TTL} = 71\\n`),
    args: { name: TTL, value: 71 },
    leaves: `71\n${TTL} = 71\n`,
  },
  {
    does: 'leaves the kernel alone without reload',
    args: { name: TTL, value: 72, reload: false },
    leaves: `64\n${TTL}=72\n`,
  },
  {
    does: 'sets the kernel with sysctl_set',
    args: { name: TTL, value: 73, reload: false, sysctl_set: true },
    leaves: `73\n${TTL}=73\n`,
  },
  { does: 'writes yes as 1', args: { name: TTL, value: true }, leaves: `1\n${TTL}=1\n` },
  {
    does: 'removes a line',
    given: write('/etc/sysctl.conf', `#${TTL}=1\\n${TTL}=9\\n`),
    args: { name: TTL, state: 'absent' },
    leaves: `64\n#${TTL}=1\n`,
  },
  {
    does: 'settles on an unknown key with ignoreerrors',
    args: { name: 'net.no_such', value: 2, ignoreerrors: true },
    leaves: '64\nnet.no_such=2\n',
  },
  {
    does: 'reports a value that the kernel refuses',
    args: { name: TTL, value: 999 },
    fails: /Invalid argument/,
    leaves: `64\n${TTL}=999\n`,
  },
  {
    does: 'keeps a refused value out of the file',
    args: { name: TTL, value: 999, sysctl_set: true },
    fails: /Invalid/,
  },
  { does: 'refuses a value with a line break', args: { name: TTL, value: '9\nnet.x=1' }, fails: /line break/ },
];

const ZONES = `mkdir -p /usr/share/zoneinfo/Mars; printf 'TZif2\\n' >/usr/share/zoneinfo/Mars/Base; echo UTC >/etc/timezone`;
const TIMEZONE = [
  {
    does: 'sets the link and the record',
    args: { name: 'Mars/Base' },
    leaves: '/usr/share/zoneinfo/Mars/Base\nMars/Base\n',
    result: { msg: 'Added 1 line and deleted 1 line(s) on /etc/timezone', diff: { after: { name: 'Mars/Base' } } },
  },
  {
    does: 'accepts a copy of the zone',
    given: 'rm -f /etc/localtime; cp /usr/share/zoneinfo/Mars/Base /etc/localtime; echo Mars/Base >/etc/timezone',
    args: { name: 'Mars/Base' },
    changed: false,
  },
  {
    does: 'sets the hardware clock by the new zone',
    given: `${write('/usr/sbin/hwclock', '#!/bin/sh\\n{ echo LOCAL; readlink /etc/localtime; } >/etc/adjtime')}
      chmod +x /usr/sbin/hwclock; rm -f /etc/adjtime`,
    args: { name: 'Mars/Base', hwclock: 'local' },
    look: 'cat /etc/adjtime',
    leaves: 'LOCAL\n/usr/share/zoneinfo/Mars/Base\n',
  },
  { does: 'refuses a folder of zones', args: { name: 'Mars' }, fails: /not available/ },
];

const HOSTNAME = [
  {
    does: 'writes the file',
    args: { name: 'web.test' },
    leaves: 'old\nweb.test\n',
    result: { ansible_facts: { ansible_hostname: 'web' } },
  },
  {
    does: 'also renames an Alpine host',
    given: 'touch /etc/alpine-release',
    args: { name: 'web' },
    leaves: 'web\nweb\n',
  },
  { does: 'refuses what is not a name', args: { name: 'a\nb' }, fails: /not a host name/ },
];

/** No kernel module is ever loaded: the one in question is listed as built in. */
const BUILT_IN = write('/lib/modules/$(uname -r)/modules.builtin', 'kernel/x/made-up.ko\\n');
const MODPROBE = [
  { does: 'takes a built-in module as loaded', args: { name: 'made_up' }, changed: false },
  {
    does: 'keeps a module at boot, and the other lines of its files',
    given: write('/etc/modprobe.d/made-up.conf', 'blacklist other\\noptions made_up a=0\\n'),
    args: { name: 'made-up', params: 'a=1 b=2', persistent: 'present' },
    leaves: 'made-up\nblacklist other\n#options made_up a=0\noptions made-up a=1\noptions made-up b=2\n',
  },
  {
    does: 'comments it out wherever it is',
    given: write('/etc/modules-load.d/all.conf', 'a\\nmade-up\\n'),
    args: { name: 'made-up', persistent: 'absent' },
    leaves: 'a\n#made-up\n',
  },
];

const LIMIT = { domain: 'ann', limit_type: 'soft', limit_item: 'nofile', dest: '/tmp/limits' };
const OLD_LIMIT = write('/tmp/limits', 'ann  soft nofile 100 #why\\nann hard nofile 1\\n');
const LIMITS = [
  { does: 'adds a line', args: { ...LIMIT, value: 5 }, leaves: 'ann\tsoft\tnofile\t5\n' },
  {
    does: 'raises a value and keeps its comment',
    given: OLD_LIMIT,
    args: { ...LIMIT, value: 'unlimited', use_max: true },
    leaves: 'ann\tsoft\tnofile\tunlimited\t#why\nann hard nofile 1\n',
  },
  { does: 'keeps a higher value', given: OLD_LIMIT, args: { ...LIMIT, value: 50, use_max: true }, changed: false },
  { does: 'refuses a value that is no number', args: { ...LIMIT, value: 'many' }, fails: /must be a number/ },
];

describeWith(NEEDS, 'host settings', () => {
  describe.each([['GNU'], ['BusyBox', '/bin/busybox']])('with %s', (_, busybox) => {
    const machine = () => throwawayMachine({ busybox });
    converging('sysctl', SYSCTL, {
      machine,
      given: `${OWN_NETWORK_SETTINGS}; : >/etc/sysctl.conf`,
      look: `sysctl -n ${TTL}; cat /etc/sysctl.conf`,
    });
    converging('timezone', TIMEZONE, { machine, given: ZONES, look: 'readlink /etc/localtime; cat /etc/timezone' });
    converging('hostname', HOSTNAME, {
      machine,
      given: 'hostname old; echo old >/etc/hostname',
      look: 'hostname; cat /etc/hostname',
    });
    converging('modprobe', MODPROBE, {
      machine,
      given: `rm -rf /etc/modules-load.d /etc/modprobe.d; ${BUILT_IN}`,
      look: 'cat /etc/modules-load.d/* /etc/modprobe.d/*',
    });
    converging('pam_limits', LIMITS, { machine, look: 'cat /tmp/limits' });
  });

  const ZZ = { name: 'zz', link: '/usr/bin/zz', path: '/opt/b' };
  converging(
    'alternatives',
    [
      { does: 'selects one', args: ZZ, leaves: '/opt/b\n' },
      { does: 'only registers one', args: { ...ZZ, state: 'present' }, leaves: '/opt/a\n/opt/a.1\n' },
      {
        does: 'keeps the followers when the priority changes',
        args: { name: 'zz', path: '/opt/a', priority: 1 },
        leaves: '/opt/a\n/opt/a.1\n',
      },
      {
        does: 'changes a follower',
        args: { ...ZZ, path: '/opt/a', subcommands: [{ name: 'zz.1', link: '/opt/zz.1', path: '/opt/b' }] },
        leaves: '/opt/a\n/opt/b\n',
      },
      { does: 'removes one', args: { ...ZZ, path: '/opt/a', state: 'absent' }, leaves: '' },
    ],
    {
      given:
        'touch /opt/a /opt/a.1 /opt/b; update-alternatives --install /usr/bin/zz zz /opt/a 60 --slave /opt/zz.1 zz.1 /opt/a.1',
      look: 'readlink /etc/alternatives/zz /etc/alternatives/zz.1',
    },
  );
});

describeWith({ root: true, packages: ['iptables'] }, 'the firewall of a throwaway root', () => {
  const SSH = {
    chain: 'INPUT',
    protocol: 'tcp',
    source: '!10.0.0.0/8',
    destination_port: 22,
    ctstate: 'NEW',
    comment: 'a b',
    jump: 'DROP',
  };
  const RULE =
    '-A INPUT ! -s 10.0.0.0/8 -p tcp -m tcp --dport 22 -m conntrack --ctstate NEW -m comment --comment "a b" -j DROP\n';
  const OLD = '-A INPUT -j ACCEPT\n';
  converging(
    'iptables',
    [
      { does: 'appends a rule', args: SSH, leaves: OLD + RULE },
      { does: 'inserts a rule', args: { ...SSH, action: 'insert' }, leaves: RULE + OLD },
      { does: 'deletes a rule', args: { chain: 'INPUT', jump: 'ACCEPT', state: 'absent' }, leaves: '' },
      {
        does: 'sets both policies',
        args: { chain: 'FORWARD', policy: 'DROP', ip_version: 'both' },
        leaves: `-P FORWARD DROP\n${OLD}-P FORWARD DROP\n`,
      },
      {
        does: 'creates the chain of a rule',
        args: { chain: 'OWN', jump: 'DROP', chain_management: true },
        leaves: `-N OWN\n${OLD}-A OWN -j DROP\n`,
      },
      {
        does: 'deletes a chain',
        given: 'iptables -N OWN',
        args: { chain: 'OWN', state: 'absent', chain_management: true },
        leaves: OLD,
      },
      { does: 'reports an unknown target', args: { chain: 'INPUT', jump: 'NOPE' }, fails: /NOPE/ },
    ],
    { given: 'iptables -A INPUT -j ACCEPT', look: "{ iptables -S; ip6tables -S; } | grep -v '^-P .* ACCEPT'" },
  );
});

describeWith({ root: true, packages: ['locales'] }, 'locales', () => {
  converging(
    'locale_gen',
    [
      { does: 'generates one', args: { name: 'de_DE' }, leaves: '# de_DE.UTF-8 UTF-8\nde_DE ISO-8859-1\nde_DE\n' },
      { does: 'refuses an unknown one', args: { name: ['de_DE', 'xx'] }, fails: /not available.*xx/ },
    ],
    {
      given: write('/etc/locale.gen', '# de_DE.UTF-8 UTF-8\\n# de_DE ISO-8859-1\\n'),
      look: 'cat /etc/locale.gen; locale -a | grep -x de_DE',
    },
  );
});
