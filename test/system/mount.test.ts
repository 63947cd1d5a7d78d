import { describe, expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { converging, machineAt, throwawayMachine, write } from './support.ts';

const TMPFS = { path: '/m/a b', src: 'tmpfs', fstype: 'tmpfs', opts: 'size=1m' };
const LINE = 'tmpfs /m/a\\040b tmpfs size=1m 0 0\n';
const MOUNTED = `mkdir -p '/m/a b'; mount -t tmpfs -o size=1m tmpfs '/m/a b'; printf %s '${LINE}' >/etc/fstab`;
const MOUNT = [
  { does: 'mounts and lists', args: { ...TMPFS, state: 'mounted' }, leaves: `${LINE}size=1024k\na b\n` },
  { does: 'only lists', args: { ...TMPFS, state: 'present', boot: false }, leaves: LINE.replace('1m', '1m,noauto') },
  {
    does: 'remounts for new options',
    given: MOUNTED,
    args: { ...TMPFS, opts: 'size=2m', state: 'mounted' },
    leaves: `${LINE.replace('1m', '2m')}size=2048k\na b\n`,
  },
  {
    does: 'unmounts and keeps the line',
    given: MOUNTED,
    args: { path: TMPFS.path, state: 'unmounted' },
    leaves: `${LINE}a b\n`,
  },
  {
    does: 'removes the line and keeps the mount',
    given: MOUNTED,
    args: { path: TMPFS.path, state: 'absent_from_fstab' },
    leaves: 'size=1024k\na b\n',
  },
  { does: 'removes everything', given: MOUNTED, args: { path: TMPFS.path, state: 'absent' }, leaves: '' },
  {
    does: 'sees a bind mount through a link',
    given: 'mkdir /m; ln -s m /n',
    args: { path: '/n/b', src: '/etc', fstype: 'none', opts: 'bind', state: 'mounted' },
    leaves: '/etc /n/b none bind 0 0\nb\n',
  },
  {
    does: 'binds a folder over another mount',
    given: 'mkdir /m /new; touch /new/mine; mount -t tmpfs tmpfs /m',
    args: { path: '/m', src: '/new', fstype: 'none', opts: 'bind', state: 'mounted' },
    leaves: '/new /m none bind 0 0\nmine\n',
  },
  {
    does: 'binds a folder over its own parent',
    given: 'mkdir -p /m/inner; touch /m/inner/mine',
    args: { path: '/m', src: '/m/inner', fstype: 'none', opts: 'bind', state: 'mounted' },
    leaves: '/m/inner /m none bind 0 0\nmine\n',
  },
  {
    does: 'accepts a short line with a comment',
    given: write('/etc/fstab', '/dev/a\\t/x  ext4 defaults # why\\n'),
    args: { path: '/x', src: '/dev/a', fstype: 'ext4', state: 'present' },
    changed: false,
  },
  {
    does: 'tells swap areas apart',
    given: write('/etc/fstab', '/s1 none swap sw 0 0'),
    args: { path: 'none', src: '/s2', fstype: 'swap', opts: 'sw', state: 'present' },
    leaves: '/s1 none swap sw 0 0\n/s2 none swap sw 0 0\n',
  },
  {
    does: 'leaves no line or folder when the mount fails',
    args: { path: '/m/x/y', src: '/dev/nope', fstype: 'ext4', state: 'mounted' },
    fails: /Unable to mount/,
  },
  {
    does: 'does not cover another mount',
    given: MOUNTED,
    args: { ...TMPFS, src: 'other', state: 'ephemeral' },
    fails: /already has tmpfs/,
  },
];

describeWith({ root: true, packages: ['busybox'] }, 'file systems', () => {
  describe.each([['GNU'], ['BusyBox', '/bin/busybox']])('with %s', (_, busybox) => {
    const machine = () => throwawayMachine({ busybox });
    converging('mount', MOUNT, {
      machine,
      given: ': >/etc/fstab',
      look: "cat /etc/fstab; grep ' /m/a' /proc/mounts | grep -o 'size=[0-9]*k'; ls /m",
    });
  });

  test('mount always remounts when asked to, and for an ephemeral mount that is there', async () => {
    const { run, shell } = await throwawayMachine();
    const size = () => shell("grep ' /m/a' /proc/mounts | grep -o 'size=[0-9]*k'");
    await run('mount', { ...TMPFS, state: 'ephemeral' });
    await run('mount', { ...TMPFS, opts: 'size=2m', state: 'ephemeral' });
    expect(await size()).toBe('size=2048k\n');
    expect(await run('mount', { path: TMPFS.path, opts: 'size=3m', state: 'remounted' })).toMatchObject({
      changed: true,
    });
    expect(await size()).toBe('size=3072k\n');
  });
});

const PASSWORD = "s3cret $x 'y'";
const SHARE = { src: '//127.0.0.1/share', path: '/m/share', fstype: 'cifs', state: 'ephemeral' };

const HELPER = `printf '#!/bin/sh\\necho "$PASSWD|$4" >>/tmp/given' >/sbin/mount.cifs; chmod +x /sbin/mount.cifs`;
const LISTED = write('/etc/fstab', `${SHARE.src} ${SHARE.path} cifs password=s3cret,ro\\n`);

/** Gives the programs that a task starts, with their arguments, and its calls of mount(2). No server answers. */
async function traceMount(given, args) {
  const { wrapper, shell } = await throwawayMachine();
  await shell(given);
  const strace = ['strace', '-f', '-s9999', '-etrace=execve,mount', '-o/tmp/trace'];
  await machineAt([...wrapper, ...strace])
    .run('mount', args)
    .catch((error) => expect(error.message).toMatch(/Unable to mount/));
  const programs = await shell('grep execve /tmp/trace');
  expect(programs).toContain(SHARE.path);
  expect(programs).not.toContain('s3cret');
  return shell;
}

describeWith({ root: true, packages: ['busybox', 'strace'] }, "a share's password is in no argument list", () => {
  test.each([
    ['among other options', { opts: `username=ann,password=${PASSWORD},ro` }, `${PASSWORD}|ro,username=ann`],
    ['alone, by its short name', { opts: `pass=${PASSWORD}` }, `${PASSWORD}|rw`],
    ['with an escaped comma', { opts: 'password=a,,s3cret,ro' }, 'a,s3cret|ro'],
    ['with quotes', { opts: 'password="a,s3cret"' }, '"a,s3cret"|rw'],
    ['from fstab, in a remount', { state: 'remounted' }, 's3cret|ro,remount'],
    ['given to a remount', { state: 'remounted', opts: 'password=s3cret2' }, 's3cret2|ro,remount'],
  ])('%s', async (_, args, passedOn) => {
    const shell = await traceMount(`${HELPER}; ${LISTED}`, { ...SHARE, ...args });
    expect(await shell('cat /tmp/given')).toBe(`${passedOn}\n`);
  });

  test.each([
    ['without mount.cifs', 'rm -f /sbin/mount.cifs'],
    ['with BusyBox', `${HELPER}; ln -sf busybox /bin/mount`],
  ])('%s', async (_, given) => {
    const shell = await traceMount(given, { ...SHARE, opts: `password=${PASSWORD},ro` });
    expect(await shell("grep ' mount(' /tmp/trace")).toContain(`password=${PASSWORD}`);
  });

  test.each([
    ['reads PASSWD2', '\\n# PASSWD2', []],
    ['does not', '', [expect.stringMatching(/too old to take password2/)]],
  ])('with a second one, where mount.cifs %s', async (_, more, expected) => {
    const { run, shell } = await throwawayMachine();
    await shell(`${HELPER}; printf '${more}' >>/sbin/mount.cifs`);
    const warnings = [];
    await run('mount', { ...SHARE, opts: 'password=a,password2=b' }, { warn: (text) => warnings.push(text) });
    expect(warnings).toEqual(expected);
  });

  test('nor in a file that would stay if the connection were cut while mount runs', async () => {
    const { run, shell } = await throwawayMachine();
    await shell('rm -f /sbin/mount.cifs; mount -t tmpfs tmpfs /tmp');
    await shell(write('/bin/mount', '#!/bin/sh\\n{ stat -L -c %%a "$3"; grep -rl s3cret /tmp; } >/seen; :'));
    await run('mount', { ...SHARE, opts: 'password=s3cret' });
    expect(await shell('cat /seen')).toBe('600\n');
  });
});
