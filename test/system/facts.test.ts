import { execFileSync } from 'node:child_process';
import { hostname, machine, userInfo } from 'node:os';
import { describe, expect, test } from 'vitest';
import { collectorsFor } from '../../plugins/module/facts/collectors.ts';
import mountFacts from '../../plugins/module/facts/mount-facts.ts';
import setup from '../../plugins/module/facts/setup.ts';
import { chooseSubsets } from '../../plugins/module/facts/subsets.ts';
import { SECTION_MARK, Survey } from '../../src/toolkit/survey.ts';
import { fromPlain, toPlain } from '../../src/values/plain.ts';
import { scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { runTask } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { IS_OTHER_SHELL } from '../support/shells.ts';
import { machineAt, throwawayMachine } from './support.ts';

const templar = { settle: (work) => work(), variable: () => undefined, scope: new Map() };
const gather = async (host, args = {}) => (await runTask(setup, args, { host, templar })).ansible_facts;

test.each([
  ['starts from the minimal ones', ['!network'], ['env', 'platform'], ['network', 'hardware']],
  ['leaves one out of all', ['all', '!network'], ['hardware', 'env'], ['network']],
  ['takes a fact for its subset, with what that needs', ['!all', '!min', 'mounts'], ['hardware', 'platform'], ['env']],
  ['leaves out a minimal one', ['!env'], ['user'], ['env']],
])('gather_subset %s', (_, wishes, included, excluded) => {
  const chosen = chooseSubsets(wishes);
  expect([...included, ...excluded].filter((name) => chosen.includes(name))).toEqual(included);
});

test('all facts take one round trip', async () => {
  const host = localHost();
  await host.platform();
  const before = host.roundTrips;
  expect(await gather(host)).toMatchObject({
    ansible_kernel: execFileSync('uname', ['-r'], { encoding: 'utf8' }).trim(),
  });
  expect(host.roundTrips - before).toBe(1);
});

test('the facts that every system has are right, whatever its shell and tools', async () => {
  const folder = scratch({ 'a.fact': '#!/bin/sh\necho \'{"b": 1}\'', 'c.fact': '[d]\ne=2' });
  const facts = await gather(localHost({ env: { MARK: 'x y' } }), { fact_path: folder });
  expect(facts).toMatchObject({
    ansible_nodename: hostname(),
    ansible_machine: machine(),
    ansible_user_id: userInfo().username,
    ansible_user_uid: userInfo().uid,
    ansible_user_shell: userInfo().shell,
    ansible_env: { MARK: 'x y' },
    ansible_local: { a: { b: 1 }, c: { d: { e: '2' } } },
    ansible_date_time: { epoch: expect.stringMatching(/^\d{10}$/) },
  });
});

test("a domain user's name keeps its backslash", async () => {
  const facts = await gather(localHost({ env: { LOGNAME: 'CORP\\nick' } }), { filter: 'user_id' });
  expect(facts.ansible_user_id).toBe('CORP\\nick');
});

test.each(['Europe/Berlin', 'Australia/Sydney'])('date_time names the summer zone of %s', async (TZ) => {
  const { ansible_date_time: now } = await gather(localHost({ env: { TZ } }), { filter: 'date_time' });
  expect(now.tz_dst).toBe(TZ.startsWith('Europe') ? 'CEST' : 'AEDT');
  expect(Date.parse(`${now.date}T${now.time}${now.tz_offset}`)).toBe(Date.parse(now.iso8601));
});

describeWith({ root: true, packages: ['busybox', 'iproute2', 'strace'] }, 'facts of a throwaway root', () => {
  const NETWORK = `ip link add br0 type bridge; ip link set br0 up; ip addr add 10.1.0.2/24 brd + dev br0
    ip addr add 10.1.0.3/24 dev br0; ip addr add 10.3.0.3/16 dev br0 label br0:1; ip route add default via 10.1.0.1
    mkdir '/m n'; mount -t tmpfs -o size=1m /dev/made-up '/m n'; hostname web`;

  test.each([['GNU'], ['BusyBox', '/bin/busybox']])('with %s', async (_, busybox) => {
    const { host, shell } = await throwawayMachine({ busybox });
    await shell(
      `${NETWORK}; echo 'hosts: files' >/etc/nsswitch.conf; echo '10.1.0.2 web.example.test web # me' >/etc/hosts`,
    );
    const facts = await gather(host);
    expect(facts).toMatchObject({
      ansible_fqdn: 'web.example.test',
      ansible_domain: 'example.test',
      ansible_user_dir: '/root',
      ansible_userspace_bits: '64',
      ansible_default_ipv4: { address: '10.1.0.2', gateway: '10.1.0.1', broadcast: '10.1.0.255', type: 'bridge' },
      ansible_br0: { ipv4_secondaries: [{ address: '10.1.0.3' }] },
      ansible_br0_1: { ipv4: { netmask: '255.255.0.0', network: '10.3.0.0' } },
      ansible_mounts: [{ mount: '/m n', size_total: 2 ** 20 }],
    });
    expect(facts.ansible_memtotal_mb).toBeGreaterThan(0);
    expect('ansible_python' in facts).toBe(!busybox);
  });

  test.each([['GNU'], ['BusyBox', '/bin/busybox']])(
    'mount_facts gives up on a dead server, with %s',
    async (_, busybox) => {
      const { host, shell } = await throwawayMachine({ busybox });
      await shell(`echo 'a /dead nfs ro' >/etc/fstab; stat=$(command -v stat); rm "$stat"
      printf '#!/bin/sh\\ncase $* in */dead) exec sleep 99; esac' >"$stat"; chmod +x "$stat"`);
      const listing = runTask(mountFacts, { sources: ['static'], timeout: 1 }, { host });
      await expect(listing).rejects.toThrow(/no answer in 1 seconds from \/dead/);
    },
  );

  test("mount_facts does not take a line of a folder's name for an answer", async () => {
    const { host, shell } = await throwawayMachine();
    await shell("mkdir '/a\nlate b'; mount -t tmpfs odd '/a\nlate b'");
    const { ansible_facts } = await runTask(mountFacts, { devices: ['odd'] }, { host });
    expect(Object.keys(ansible_facts.mount_points)).toEqual(['/a\nlate b']);
  });

  test.skipIf(IS_OTHER_SHELL)('gathering starts few programs', async () => {
    const { wrapper, shell } = await throwawayMachine();
    await shell("hostname web; echo '127.0.1.1 web' >/etc/hosts; rm -f /usr/sbin/ethtool /usr/bin/lspci /usr/sbin/vgs");
    const { host } = machineAt([...wrapper, 'strace', '-fz', '-etrace=execve', '-o/tmp/trace']);
    await host.platform();
    const started = async () => (await shell('cat /tmp/trace')).match(/execve\(/g).length;
    const before = await started();
    await gather(host);
    expect((await started()) - before).toBeLessThanOrEqual(8);
  });
});

/** What collectors make of an answer that is written out here, for hardware and systems that the tests do not have. */
function factsFrom(kernel, subset, { files = {}, links = {}, paths = [], ...outputs }) {
  const sections = {
    files: Object.entries(files)
      .map(([path, text]) => `==> ${path} <==\n${text}\n`)
      .join('\n'),
    links: Object.entries(links)
      .map(([path, to]) => `lrwxrwxrwx 1 0 0 0 Jan  1 00:00 ${path} -> ${to}\n`)
      .join(''),
    paths: paths.join('\n'),
    ...outputs,
  };
  const survey = new Survey(
    Object.entries(sections)
      .map(([name, text]) => `\n${SECTION_MARK}${name}\n${text}`)
      .join(''),
  );
  const found = collectorsFor(kernel)[subset].map(({ parse }) => parse(survey, { platform: { kernel }, known: {} }));
  return toPlain(fromPlain(Object.assign({}, ...found)));
}

describe('from sample answers', () => {
  test('a partitioned disk under a logical volume', () => {
    const disk = '../../devices/pci0000:00/0000:00:1f.2/ata1/block/sda';
    const facts = factsFrom('Linux', 'hardware', {
      files: {
        '/sys/class/block/sda/size': 4194304,
        '/sys/class/block/sda1/size': 2048,
        '/sys/class/block/sda1/start': 63,
        '/sys/block/sda/queue/logical_block_size': 4096,
        '/sys/block/dm-0/dm/name': 'vg-root',
        '/proc/mounts': '/dev/mapper/vg-root / xfs rw 0 0\nproc /proc proc rw 0 0',
      },
      links: {
        '/sys/class/block/sda': disk,
        '/sys/class/block/sda1': `${disk}/sda1`,
        '/dev/disk/by-uuid/abc': '../../dm-0',
        '/dev/mapper/vg-root': '../dm-0',
      },
      paths: ['/sys/class/block/sda1/holders/dm-0'],
      pci: '0000:00:1f.2 SATA controller: Some maker',
    });
    expect(facts.devices).toMatchObject({
      sda: { size: '2.00 GB', sectors: 524288, host: 'SATA controller: Some maker' },
    });
    expect(facts.devices.sda.partitions).toMatchObject({
      sda1: { start: '63', size: '1.00 MB', sectors: 2048, holders: ['vg-root'] },
    });
    expect(facts.mounts).toMatchObject([{ mount: '/', uuid: 'abc' }]);
  });

  test('processors with two threads on each of two sockets', () => {
    const processor = (n) => `processor\t: ${n}\nphysical id\t: ${n >> 1}\nsiblings\t: 2\ncpu cores\t: 1\n`;
    expect(
      factsFrom('Linux', 'hardware', { files: { '/proc/cpuinfo': [0, 1, 2, 3].map(processor).join('\n') } }),
    ).toMatchObject({
      processor_count: 2,
      processor_cores: 1,
      processor_threads_per_core: 2,
      processor_vcpus: 4,
    });
  });

  test.each([
    ['FreeBSD', '14.1-RELEASE-p5\n', { distribution: 'FreeBSD', distribution_version: '14.1' }],
    ['Darwin', '23.6.0\n14.6.1\n', { distribution: 'MacOSX', distribution_major_version: '14', os_family: 'Darwin' }],
  ])('the release of %s', (kernel, release, facts) => {
    expect(factsFrom(kernel, 'distribution', { release })).toMatchObject(facts);
  });

  test("a BSD's interfaces", () => {
    const ifconfig = `em0: flags=8843<UP,BROADCAST,RUNNING> metric 0 mtu 1500
\tether 08:00:27:00:00:01
\tinet 10.0.2.15 netmask 0xffffff00 broadcast 10.0.2.255
lo0: flags=8049<UP,LOOPBACK> metric 0 mtu 16384
\tinet6 fe80::1%lo0 prefixlen 64 scopeid 0x2
\tinet 127.0.0.1 netmask 0xff000000
`;
    expect(
      factsFrom('FreeBSD', 'network', { ifconfig, route4: '  gateway: 10.0.2.2\ninterface: em0\n' }),
    ).toMatchObject({
      interfaces: ['em0', 'lo0'],
      all_ipv4_addresses: ['10.0.2.15'],
      default_ipv4: {
        address: '10.0.2.15',
        gateway: '10.0.2.2',
        netmask: '255.255.255.0',
        macaddress: '08:00:27:00:00:01',
      },
      lo0: { type: 'loopback', ipv6: [{ address: 'fe80::1', prefix: '64' }] },
    });
  });
});
