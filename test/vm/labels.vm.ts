import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { REPOSITORY, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { VM_NEEDS } from '../support/vm.ts';
import { fixtureOf, labelsAfter, PLAYBOOKS } from './labels.ts';
import { CONVERGES, FETTLE, useVm } from './support.ts';

/** Only unpacked: installing it would bring an ansible-core, and fettle's own module_utils would not be the ones tested. */
const UNPACK_COLLECTIONS = `
  apt-get update -qq; apt-get download -qq ansible
  dpkg-deb --fsys-tarfile ansible_*.deb |
    tar -x --strip-components=5 --wildcards '*/ansible_collections/ansible/posix' '*/ansible_collections/community/general'`;

describeWith(VM_NEEDS, 'a host that enforces SELinux', () => {
  const vm = useVm();
  const collections = mkdtempSync(join(tmpdir(), 'fettle-collections-'));
  beforeAll(() => {
    execFileSync('sh', ['-ec', UNPACK_COLLECTIONS], { cwd: collections, stdio: 'pipe' });
  });
  afterAll(() => rmSync(collections, { recursive: true, force: true }));

  test.each(PLAYBOOKS)("the results and the labels of %s.yml are Ansible's", async (name) => {
    const { text } = await labelsAfter(vm, FETTLE, name, { ANSIBLE_COLLECTIONS_PATH: collections });
    expect(text).toBe(readFileSync(fixtureOf(name), 'utf8'));
  });

  test('seboolean reached the kernel', async () => {
    expect(await vm.shell('getsebool httpd_can_network_connect')).toContain('--> on');
  });

  test('a label that cannot be kept or set fails the task, and leaves the old file', async () => {
    await vm.shell(`set -e; useradd -m -Z user_u confined; cd ~confined; cp -r ~/.ssh .; mkdir tree; echo old | tee own >tree/file
      chown -R confined .; restorecon -RF .; chcon -u system_u tree/file`);
    const src = `${scratch({ file: 'new', other: 'new' })}/`;
    const vars = { ansible_user: 'confined' };
    const [own, ...refused] = await vm.run(
      { lineinfile: { path: 'own', line: 'new' }, vars },
      { lineinfile: { path: 'tree/file', line: 'new', backup: true }, vars },
      { copy: { src, dest: 'tree' }, vars },
      { copy: { content: 'new', dest: '/home/confined/tree/file', setype: 'unknown_t' } },
      { copy: { content: 'new', dest: '/home/confined/tree/new', setype: 'unknown_t' } },
    );
    expect(own.changed).toBe(true);
    for (const result of refused)
      expect(result).toMatchObject({ failed: true, msg: expect.stringMatching(/^chcon: |Permission denied/) });
    expect(await vm.shell('cd ~confined; ls -A tree; cat tree/file; stat -c %C own')).toBe(
      'file\nold\nuser_u:object_r:user_home_t:s0\n',
    );
  });

  test('without matchpathcon no file is made with a label that may be wrong', async () => {
    await vm.shell('mv /usr/sbin/matchpathcon /usr/sbin/hidden');
    const [result] = await vm.run({ copy: { content: 'new', dest: '/srv/unlabelled' } });
    await vm.shell('mv /usr/sbin/hidden /usr/sbin/matchpathcon; test ! -e /srv/unlabelled');
    expect(result).toMatchObject({ failed: true, msg: expect.stringContaining('matchpathcon') });
  });

  test('with tools that know nothing of labels, a file can be read but not replaced', async () => {
    await vm.shell(`set -e; mkdir /opt/busybox; busybox --install -s /opt/busybox; echo old >/srv/busy
      printf '%s\\n' '#!/bin/sh' 'PATH=/opt/busybox exec /bin/sh "$@"' >/opt/sh; chmod +x /opt/sh`);
    const vars = { ansible_shell_executable: '/opt/sh' };
    const [read, written] = await vm.run(
      { stat: { path: '/srv/busy' }, vars },
      { copy: { content: 'new', dest: '/srv/busy' }, vars },
    );
    expect(read.stat.size).toBe(4);
    expect(written).toMatchObject({ failed: true, msg: expect.stringContaining('does not show labels') });
  });

  test('on a controller with SELinux, fetch keeps the label of a file that it replaces', async () => {
    const send = (src) => ({ 'ansible.posix.synchronize': { src, dest: '/opt/fettle/', compress: false } });
    await vm.run(
      ...[process.execPath, ...['bin', 'dist', 'package.json'].map((name) => join(REPOSITORY, name))].map(send),
    );
    const label = await vm.shell(`set -e; cd /srv; echo old >fetched; chcon staff_u:object_r:etc_t:s0:c1 fetched
      setsebool allow_execmem on
      /opt/fettle/node /opt/fettle/bin/fettle.js localhost -m fetch -a 'src=/etc/fstab dest=fetched flat=true' >&2
      cmp fetched /etc/fstab; stat -c %C fetched`);
    expect(label).toBe('staff_u:object_r:etc_t:s0:c1\n');
  });

  test('apt_key and git keep the label of a file that they replace, which Ansible loses', async () => {
    const label = 'staff_u:object_r:public_content_t:s0:c1';
    const keyring = (name) => `/usr/share/keyrings/debian-archive-bookworm-${name}.gpg`;
    await vm.shell(`set -e; cd /srv; cp ${keyring('automatic')} kept.gpg; touch kept.tar; chcon ${label} kept.*
      git init -q origin; git -C origin -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m a`);
    const results = await vm.run(
      { apt_key: { file: keyring('stable'), keyring: '/srv/kept.gpg' } },
      { git: { repo: '/srv/origin', dest: '/srv/clone', archive: '/srv/kept.tar' } },
    );
    expect(results.map(({ changed }) => changed)).toEqual([true, true]);
    expect(await vm.shell('test -s /srv/kept.tar && stat -c %C /srv/kept.*')).toBe(`${label}\n${label}\n`);
  });

  test('timezone labels the link that it makes where timedatectl fails', async () => {
    await vm.shell('mkdir /opt/failing; ln -s /bin/false /opt/failing/timedatectl');
    const environment = { PATH: '/opt/failing:/usr/sbin:/usr/bin' };
    expect(await vm.thrice({ 'community.general.timezone': { name: 'Asia/Tokyo' }, environment })).toEqual(CONVERGES);
    expect(await vm.shell('stat -c %C /etc/localtime')).toBe(await vm.shell('matchpathcon -n /etc/localtime'));
  });

  test('a path for which the policy has no default is labelled by its folder', async () => {
    const [result] = await vm.run({ copy: { content: 'new', dest: '/tmp/copy' } });
    expect(result.secontext).toBe((await vm.shell('touch /tmp/touch; stat -c %C /tmp/touch')).trim());
  });

  test('a file that is overwritten in place keeps its label, but for what the task sets', async () => {
    await vm.shell('cd /srv; touch mounted real; chcon staff_u:object_r:etc_t:s0 real; mount --bind real mounted');
    const task = { copy: { content: 'new', dest: '/srv/mounted', unsafe_writes: true, selevel: 's0:c3' } };
    expect(await vm.thrice(task)).toEqual(CONVERGES);
    expect(await vm.shell('stat -c %C /srv/real')).toBe('staff_u:object_r:etc_t:s0:c3\n');
  });

  test('each file of a large tree gets its own default, whatever its name', async () => {
    const names = Array.from({ length: 400 }, (_, i) => `${i % 50}/${i % 3 ? 'www/' : ''}-${'n'.repeat(99)} \n'*${i}`);
    const src = `${scratch(Object.fromEntries(names.map((name) => [name, name])))}/`;
    expect(await vm.thrice({ copy: { src, dest: '/srv/' } })).toEqual(CONVERGES);
    const types = (test) => vm.shell(`find /srv/[0-9]* -type f ${test} -printf '%Z\\n' | uniq -c | tr -s ' '`);
    expect(await types("-path '*/www/*'")).toBe(' 266 system_u:object_r:httpd_sys_content_t:s0\n');
    expect(await types("! -path '*/www/*'")).toBe(' 134 system_u:object_r:var_t:s0\n');
  });

  test('a tree is relabelled, except where a mount has one label for all', async () => {
    await vm.shell('cd /srv/0; mkdir ramfs; mount -t ramfs ramfs ramfs; touch ramfs/file');
    expect(await vm.thrice({ file: { path: '/srv/0', recurse: true, setype: 'etc_t' } })).toEqual(CONVERGES);
    expect(await vm.shell("find /srv/0 -printf '%Z\\n' | cut -d: -f3 | sort -u")).toBe('etc_t\nramfs_t\n');
  });

  test('a copy on the host does not take the label of a whole mount', async () => {
    await vm.shell(`set -e; mkdir /mnt/whole; mount -t tmpfs -o context=system_u:object_r:public_content_t:s0 tmpfs /mnt/whole
      touch /mnt/whole/file`);
    expect(await vm.thrice({ copy: { src: '/mnt/whole', dest: '/srv', remote_src: true } })).toEqual(CONVERGES);
    expect(await vm.shell('stat -c %C /srv/whole/file')).toBe('unconfined_u:object_r:var_t:s0\n');
    expect(await vm.thrice({ copy: { src: '/srv/1', dest: '/mnt/whole', remote_src: true } })).toEqual(CONVERGES);
  });

  test('SELinux counts as off where its files are read-only, as in a container', async () => {
    await vm.shell(`printf '%s\\n' '#!/bin/sh' 'exec unshare -m /bin/sh -c "mount -o remount,bind,ro /sys/fs/selinux; exec /bin/sh \\"\\$@\\"" sh "$@"' >/usr/local/sh
      chmod +x /usr/local/sh`);
    const [result] = await vm.run({
      copy: { content: 'new', dest: '/srv/inside', setype: 'unknown_t' },
      vars: { ansible_shell_executable: '/usr/local/sh' },
    });
    expect([result.changed, result.secontext]).toEqual([true, undefined]);
  });
});
