import { expect, onTestFinished, test } from 'vitest';
import { APT_REPOSITORY, fixture } from '../packages/support.ts';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { playOf } from './support.ts';

async function debian(site, setup = '') {
  const machine = await Machine.throwaway();
  onTestFinished(() => machine.stop());
  const shell = async (script) => (await machine.execute(['bash', '-ec', script])).stdout.trimEnd();
  await shell(`${APT_REPOSITORY}\n${setup}`);
  machine.write({ '/srv/site/site.yml': site });
  const run = (...flags) =>
    machine.execute(['fettle-playbook', '-i', 'box,', '-c', 'local', 'site.yml', ...flags], { cwd: '/srv/site' });
  return { shell, plan: () => run('--plan', '--out', 'site.plan'), apply: () => run('--apply', 'site.plan') };
}

describeWith({ root: true }, 'a plan with packages and accounts', () => {
  test('a first run: packages, their files, a user and a handler', async () => {
    const tasks = playOf(
      'apt: name=zz-app update_cache=true',
      'apt: name=zz-lib,zz-tool',
      'user: name=zz create_home=false',
      'user: name=zz shell=/bin/false',
      '{ copy: { content: "ours\\n", dest: /etc/zz-app.conf, owner: zz }, notify: Restart }',
      'lineinfile: path=/etc/zz-tool.conf line=added',
      'file: path=/etc/zz-extra.conf state=absent',
      `{ mount: 'path=/mnt/{{ item }} src=none fstype=tmpfs state=present', loop: [a, b] }`,
    );
    const { shell, plan, apply } = await debian(
      `${tasks}  handlers:\n    - { name: Restart, command: touch /run/restarted }\n`,
    );
    expect(await plan()).toMatchObject({ rc: 10, stdout: expect.stringContaining('install zz-lib') });
    const applied = await apply();
    expect(applied.rc, applied.stdout).toBe(0);
    const state =
      'cat /etc/zz-{app,tool}.conf; stat -c %U /etc/zz-app.conf; getent passwd zz | cut -d: -f7; ls /run/restarted /etc/zz-e*';
    expect(await shell(state)).toBe('ours\nfrom 2.0\nadded\nzz\n/bin/false\n/run/restarted');
  });

  test('marking a package as installed by hand is listed', async () => {
    const { shell, plan, apply } = await debian(playOf('apt: name=zz-lib'), 'apt-get -qq install zz-app');
    expect((await plan()).stdout).toContain('marks a package as installed by hand');
    expect([(await apply()).rc, await shell('apt-mark showmanual zz-lib')]).toEqual([0, 'zz-lib']);
  });

  test('an upgrade that only fresh package lists reveal is not made', async () => {
    const hideNewest = `apt-get -qq install zz-tool=1.0; cd /srv/debs; mkdir later; mv Release later; cp Packages later
      awk -v RS= -v ORS='\\n\\n' '!/Version: 2.0/' later/Packages >Packages; rm -rf /var/lib/apt/lists/*; apt-get -qq update`;
    const { shell, plan, apply } = await debian(playOf('apt: name=zz-tool state=latest update_cache=true'), hideNewest);
    expect((await plan()).stdout).toContain('upgrade zz-tool 1.0 -> 1.5');
    await shell('cp /srv/debs/later/* /srv/debs');
    expect(await apply()).toMatchObject({ rc: 2, stdout: expect.stringMatching(/1\.0 -> 1\.5.*1\.0 -> 2\.0/s) });
    expect(await shell('cat /etc/zz-tool.conf')).toBe('from 1.0');
  });
});

describeWith({ root: true, packages: ['dnf', 'zypper', 'rpm', 'createrepo-c', 'curl'] }, 'a plan with dnf', () => {
  test('a package that the plan did not list is not installed', async () => {
    const { shell, plan, apply } = await debian(
      playOf('dnf: name=zz-app install_weak_deps=false update_cache=true'),
      `${fixture('make-rpm-repository')}; rpm -i /srv/rpms/zz-lib-1.0.rpm`,
    );
    expect((await plan()).stdout).toContain('Installed: zz-app-1.0');
    await shell('rpm -e zz-lib');
    expect(await apply()).toMatchObject({ rc: 2, stdout: expect.stringMatching(/This run has:.*Installed: zz-lib/s) });
    expect(await shell('rpm -qa; rpm -i /srv/rpms/zz-lib-1.0.rpm')).toBe('');
    expect([(await apply()).rc, await shell('rpm -q zz-app')]).toEqual([0, 'zz-app-1.0-1.noarch']);
  });
});
