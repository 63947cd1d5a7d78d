import { describe, expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { converging, throwawayMachine, write } from './support.ts';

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

/** Notes the arguments of every process while it runs, and then what it was given itself. */
const HELPER = `cat >/sbin/mount.cifs <<'END'
#!/bin/sh
cat /proc/[0-9]*/cmdline >/tmp/arguments
printf '%s|%s' "$PASSWD" "$4" >/tmp/given
END
chmod +x /sbin/mount.cifs`;

describeWith({ root: true }, "a share's password", () => {
  test.each([
    ['among other options', `username=ann,password=${PASSWORD},ro`, 'ro,username=ann'],
    ['alone, by its short name', `pass=${PASSWORD}`, 'rw'],
  ])('is in no argument list when it is given %s', async (_, opts, passedOn) => {
    const { run, shell } = await throwawayMachine();
    await shell(HELPER);
    await run('mount', { ...SHARE, opts });
    expect(await shell('cat /tmp/given')).toBe(`${PASSWORD}|${passedOn}`);
    const seen = await shell('cat /tmp/arguments');
    expect(seen).toContain(SHARE.src);
    expect(seen).not.toContain('s3cret');
  });

  test('stays among the options when it holds an escaped comma', async () => {
    const { run, shell } = await throwawayMachine();
    await shell(HELPER);
    await run('mount', { ...SHARE, opts: 'password=a,,b' });
    expect(await shell('cat /tmp/given')).toMatch(/^\|rw,password=a,+b$/);
  });

  test('is given to mount itself on a host without the helper', async () => {
    const { run, shell } = await throwawayMachine();
    await shell(`rm -f /sbin/mount.cifs; printf '#!/bin/sh\\nprintf %%s "$4" >/tmp/given' >/bin/mount`);
    await run('mount', { ...SHARE, opts: `password=${PASSWORD},ro` });
    expect(await shell('cat /tmp/given')).toBe(`ro,password=${PASSWORD}`);
  });
});
