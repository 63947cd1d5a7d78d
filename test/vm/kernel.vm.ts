import { beforeAll, expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { VM_NEEDS } from '../support/vm.ts';
import { CONVERGES, useVm } from './support.ts';

const modprobe = (args) => ({ 'community.general.modprobe': args });
const sysctl = (args) => ({ 'ansible.posix.sysctl': args });
const mount = (args) => ({ 'ansible.posix.mount': args });
const BOOT_ID = { command: 'cat /proc/sys/kernel/random/boot_id' };

describeWith(VM_NEEDS, 'a host with a kernel of its own', () => {
  const vm = useVm();
  const mounted = (path) => vm.shell(`findmnt -nro FSTYPE,VFS-OPTIONS ${path} || true`);
  beforeAll(() => vm.shell('truncate -s 16M /srv/disk && mke2fs -q -t ext4 -L data /srv/disk'));

  test('modprobe loads a module with its parameters, and unloads it', async () => {
    expect(await vm.thrice(modprobe({ name: 'dummy', params: 'numdummies=2' }))).toEqual(CONVERGES);
    expect(await vm.shell('ls /sys/class/net | grep dummy')).toBe('dummy0\ndummy1\n');
    expect(await vm.thrice(modprobe({ name: 'dummy', state: 'absent' }))).toEqual(CONVERGES);
    expect(await vm.shell('grep -c ^dummy /proc/modules || true')).toBe('0\n');
  });

  test('modprobe knows a module by either spelling, and one that is built in', async () => {
    expect(await vm.thrice(modprobe({ name: 'br-netfilter' }))).toEqual(CONVERGES);
    expect(await vm.thrice(modprobe({ name: 'br_netfilter' }))).toEqual([false, false, false]);
    expect(await vm.thrice(modprobe({ name: 'ext4' }))).toEqual([false, false, false]);
  });

  test('modprobe fails on a module that is unknown or in use, and writes nothing for the next boot', async () => {
    const [unknown, used] = await vm.run(
      modprobe({ name: 'unknown', persistent: 'present' }),
      modprobe({ name: 'bridge', state: 'absent' }),
    );
    expect(unknown).toMatchObject({ failed: true, msg: expect.stringContaining('not found') });
    expect(used).toMatchObject({ failed: true, msg: expect.stringContaining('in use') });
    expect(await vm.shell('ls /etc/modules-load.d')).not.toContain('unknown');
  });

  test('sysctl sets the kernel, and mends it when it drifts', async () => {
    const task = sysctl({ name: 'vm.swappiness', value: 7 });
    expect(await vm.thrice(task)).toEqual(CONVERGES);
    expect(await vm.shell('sysctl -n vm.swappiness; sysctl -qw vm.swappiness=50')).toBe('7\n');
    expect(await vm.thrice(task)).toEqual(CONVERGES);
    expect(await vm.shell('sysctl -n vm.swappiness')).toBe('7\n');
  });

  test('sysctl takes several numbers, a pipe, and a setting that a module brought', async () => {
    const settings = {
      'net.ipv4.ip_local_port_range': '20000 40000',
      'kernel.core_pattern': '|/bin/false %p',
      'net.bridge.bridge-nf-call-iptables': '0',
    };
    for (const [name, value] of Object.entries(settings)) {
      const task = sysctl({ name, value, sysctl_set: true, sysctl_file: '/etc/sysctl.d/more.conf' });
      expect(await vm.thrice(task)).toEqual(CONVERGES);
      expect(await vm.shell(`sysctl -n ${name} | tr '\\t' ' '`)).toBe(`${value}\n`);
    }
  });

  test.each([
    ['vm.swappiness', 'many', 'Invalid argument'],
    ['vm.unknown', '1', 'No such file'],
    ['kernel.osrelease', '1', 'kernel.osrelease'],
  ])('sysctl fails when the kernel refuses %s=%s', async (name, value, reason) => {
    const [set, reloaded] = await vm.run(
      sysctl({ name, value, sysctl_set: true }),
      sysctl({ name, value, sysctl_file: `/run/${name}.conf` }),
    );
    for (const result of [set, reloaded])
      expect(result).toMatchObject({ failed: true, msg: expect.stringContaining(reason) });
    expect(await vm.shell('cat /etc/sysctl.conf')).not.toContain(`${name}=${value}`);
  });

  test('mount mounts a disk, changes its options, and removes it', async () => {
    const disk = { path: '/mnt/a b', src: '/srv/disk', fstype: 'ext4', state: 'mounted' };
    expect(await vm.thrice(mount({ ...disk, opts: 'loop,noexec' }))).toEqual(CONVERGES);
    expect(await mounted('"/mnt/a b"')).toBe('ext4 rw,noexec,relatime\n');
    expect(await vm.thrice(mount({ ...disk, opts: 'loop,ro' }))).toEqual(CONVERGES);
    expect(await mounted('"/mnt/a b"')).toBe('ext4 ro,relatime\n');
    expect(await vm.thrice(mount({ path: disk.path, state: 'unmounted' }))).toEqual(CONVERGES);
    expect(await mounted('"/mnt/a b"')).toBe('');
    expect(await vm.thrice(mount({ path: disk.path, state: 'absent' }))).toEqual(CONVERGES);
    expect(await vm.shell('ls /mnt; grep -c mnt /etc/fstab || true')).toBe('0\n');
  });

  test('mount finds a device by its label, and gives a mount its SELinux context', async () => {
    const device = (await vm.shell('losetup --find --show /srv/disk')).trim();
    const opts = 'context="system_u:object_r:public_content_t:s0:c1,c2"';
    const disk = { path: '/mnt/data', src: 'LABEL=data', fstype: 'ext4', opts };
    expect(await vm.thrice(mount({ ...disk, state: 'mounted' }))).toEqual(CONVERGES);
    const [again, copied] = await vm.run(mount({ ...disk, state: 'ephemeral' }), {
      copy: { content: 'new', dest: '/mnt/data/file' },
    });
    expect(again.failed).toBeUndefined();
    expect(copied.secontext).toBe('system_u:object_r:public_content_t:s0:c1,c2');
    expect(await vm.thrice(mount({ path: disk.path, state: 'absent' }))).toEqual(CONVERGES);
    await vm.shell(`losetup --detach ${device}`);
  });

  test('a mount that fails stays out of fstab, and leaves no folder', async () => {
    const [result] = await vm.run(mount({ path: '/mnt/x/y', src: '/srv/disk', fstype: 'xfs', state: 'mounted' }));
    expect(result.failed).toBe(true);
    expect(await vm.shell('ls /mnt; grep -c mnt /etc/fstab || true')).toBe('0\n');
  });

  // Debian's policy does not let shutdown reach systemd.
  const PERMISSIVE = { command: 'setenforce 0' };

  test('after a reboot the play goes on, and modules, settings and mounts are back', async () => {
    const results = await vm.run(
      modprobe({ name: 'nbd', params: 'nbds_max=3', persistent: 'present' }),
      mount({ path: '/mnt/kept', src: 'tmpfs', fstype: 'tmpfs', opts: 'nodev', state: 'mounted' }),
      PERMISSIVE,
      BOOT_ID,
      { reboot: {} },
      BOOT_ID,
    );
    const [before, reboot, after] = results.slice(-3);
    expect(reboot).toMatchObject({ changed: true, rebooted: true });
    expect([after.rc, after.stdout === before.stdout]).toEqual([0, false]);
    await vm.booted();
    expect(await vm.shell('cat /sys/module/nbd/parameters/nbds_max /proc/sys/vm/swappiness')).toBe('3\n7\n');
    expect(await mounted('/mnt/kept')).toBe('tmpfs rw,nodev,relatime\n');
  });

  test.each(['ssh', 'openssh'])('a reboot ends within its timeouts, over %s and under become', async (connection) => {
    const vars = { ansible_connection: connection, ansible_user: 'admin' };
    await vm.shell(
      'id admin || { useradd -m admin; cp -r ~/.ssh ~admin; chown -R admin ~admin; restorecon -R ~admin; }',
    );
    await vm.shell('echo "admin ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/admin');
    const tasks = [PERMISSIVE, BOOT_ID, { reboot: { reboot_timeout: 900 }, timeout: 1800 }, BOOT_ID];
    const [, before, reboot, after] = await vm.run({ block: tasks, vars, become: true });
    expect(reboot).toMatchObject({ changed: true, rebooted: true });
    expect([after.rc, after.stdout === before.stdout]).toEqual([0, false]);
    await vm.booted();
  });

  test('a reboot that outlasts its timeout fails the task, and the host comes back all the same', async () => {
    const [, before, reboot] = await vm.run(PERMISSIVE, BOOT_ID, {
      reboot: { reboot_timeout: 3, boot_time_command: 'echo never changes' },
    });
    expect(reboot).toMatchObject({ failed: true, rebooted: true, msg: expect.stringContaining('(timeout=3)') });
    const hasRebooted = async () => (await vm.shell(BOOT_ID.command)).trim() !== before.stdout;
    await expect.poll(hasRebooted, { timeout: 900_000, interval: 1000 }).toBe(true);
  });
});
