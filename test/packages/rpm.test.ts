import { expect, test } from 'vitest';
import dnf from '../../plugins/module/packages/dnf.ts';
import packageFacts from '../../plugins/module/packages/package-facts.ts';
import rpmKey from '../../plugins/module/packages/rpm-key.ts';
import yumRepository from '../../plugins/module/packages/yum-repository.ts';
import zypper from '../../plugins/module/packages/zypper.ts';
import { expectConverges, runTask } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { fixture, KEY, SECOND_KEY, throwawayHost } from './support.ts';

async function rpmHost() {
  const { host, shell } = await throwawayHost(fixture('make-rpm-repository'));
  const watch = () => shell(`rpm -qa --qf '%{NAME} %{VERSION}\\n' | sort | paste -sd,`);
  return { host, shell, watch };
}

/** Each row starts from where the one before it ended. */
const stories = [
  [
    'dnf chooses versions',
    dnf,
    [
      ['installs the one named', { name: 'zz-tool-1.0' }, 'zz-tool 1.0', ['Installed: zz-tool-1.0-1.noarch']],
      ['does not upgrade for present', { name: 'zz-tool >= 0.9' }, 'zz-tool 1.0', []],
      [
        'upgrades for latest',
        { name: 'zz-tool', state: 'latest' },
        'zz-tool 2.0',
        ['Installed: zz-tool-2.0-1.noarch', 'Removed: zz-tool-1.0-1.noarch'],
      ],
      ['is content with a newer one', { name: 'zz-tool-1.0' }, 'zz-tool 2.0', []],
      ['is content with one newer than a file', { name: '/srv/rpms/zz-tool-1.0.rpm' }, 'zz-tool 2.0', []],
      [
        'downgrades when allowed',
        { name: 'file:///srv/rpms/zz-tool-1.0.rpm', allow_downgrade: true, disable_gpg_check: true },
        'zz-tool 1.0',
      ],
      ['installs the names beside *', { name: ['*', 'zz-lib'], state: 'latest' }, 'zz-lib 1.0,zz-tool 2.0'],
    ],
  ],
  [
    'dnf installs and removes',
    dnf,
    [
      [
        'brings dependencies',
        { name: 'zz-app', install_weak_deps: false, enablerepo: 'none' },
        'zz-app 1.0,zz-lib 1.0',
      ],
      ['counts a provided name as present', { name: 'zz-virtual' }, 'zz-app 1.0,zz-lib 1.0', []],
      [
        'leaves dependencies',
        { name: 'zz-a*, zz-none', state: 'absent' },
        'zz-lib 1.0',
        ['No match for argument: zz-none', 'Removed: zz-app-1.0-1.noarch'],
      ],
      ['removes what nothing needs', { autoremove: true }, '', ['Removed: zz-lib-1.0-1.noarch']],
      ['installs a group', { name: '@zz-group', state: 'latest' }, 'zz-extra 1.0'],
      ['removes it', { name: '@zz-group', state: 'absent' }, ''],
    ],
  ],
  [
    'zypper installs, upgrades and removes',
    zypper,
    [
      ['takes a range', { name: ['zz-app', 'zz-tool<2'] }, 'zz-app 1.0,zz-lib 1.0,zz-tool 1.0'],
      ['does not upgrade for present', { name: 'zz-tool' }, 'zz-app 1.0,zz-lib 1.0,zz-tool 1.0'],
      ['upgrades everything for *', { name: '*', state: 'latest' }, 'zz-app 1.0,zz-lib 1.0,zz-tool 2.0'],
      ['removes dependencies too', { name: ['zz-app', 'zz-none'], state: 'absent', clean_deps: true }, 'zz-tool 2.0'],
      ['swaps by prefixes', { name: ['-zz-tool', '+zz-extra'] }, 'zz-extra 1.0'],
    ],
  ],
];

describeWith({ root: true, packages: ['dnf', 'zypper', 'rpm', 'createrepo-c', 'curl'] }, 'RPM', () => {
  for (const [story, module, rows] of stories) {
    test(story, async () => {
      const { host, watch } = await rpmHost();
      for (const [behaviour, args, packages, results] of rows) {
        const result = await expectConverges(module, args, { host, watch });
        expect(await watch(), behaviour).toBe(packages);
        if (results) expect(result.results, behaviour).toEqual(results);
      }
    });
  }

  test('dnf and zypper refuse, report, and ask once about what is installed', async () => {
    const { host, shell, watch } = await rpmHost();
    await shell('rpm -i /srv/rpms/zz-tool-1.0.rpm');
    const run = (module, args) => runTask(module, args, { host });
    await expect(run(dnf, { name: ['zz-lib', 'zz-none'] })).rejects.toMatchObject({
      fields: { failures: ['No package zz-none available.'] },
    });
    await expect(run(dnf, { name: '/srv/rpms/zz-lib-1.0.rpm' })).rejects.toThrow('Failed to validate GPG signature');
    await expect(run(zypper, { name: 'zz-none' })).rejects.toThrow("No provider of '+zz-none' found.");
    expect(await watch()).toBe('zz-tool 1.0');
    const { diffs } = await runTask(
      zypper,
      { name: 'zz-tool,zz-lib', state: 'latest' },
      { host, check: true, diff: true },
    );
    expect(diffs).toEqual([{ prepared: 'installed: zz-lib\nupgraded: zz-tool (1.0-1 => 2.0-1)\n' }]);
    expect((await run(dnf, { list: 'updates' })).results).toMatchObject([
      { envra: '0:zz-tool-2.0-1.noarch', repo: 'sample', yumstate: 'available' },
    ]);
    expect((await run(packageFacts, { manager: 'dnf' })).ansible_facts.packages).toEqual({
      'zz-tool': [{ name: 'zz-tool', epoch: null, version: '1.0', release: '1', arch: 'noarch', source: 'rpm' }],
    });
    const before = host.roundTrips;
    for (const module of [dnf, zypper]) await run(module, { name: 'zz-tool' });
    expect(host.roundTrips - before).toBe(2);
  });

  test('rpm_key imports and erases, and yum_repository writes what dnf reads', async () => {
    const { host, shell, watch } = await rpmHost();
    const key = fixture('key.asc');
    await expect(runTask(rpmKey, { key, fingerprint: SECOND_KEY }, { host })).rejects.toThrow('does not match');
    await expectConverges(rpmKey, { key: `file://${key}`, fingerprint: KEY.toLowerCase() }, { host, watch });
    expect(await watch()).toBe(`gpg-pubkey ${KEY.slice(-8).toLowerCase()}`);
    await expectConverges(rpmKey, { key: KEY.slice(-8), state: 'absent' }, { host, watch });
    expect(await watch()).toBe('');

    const files = { host, watch: () => shell('grep -r "" /etc/yum.repos.d') };
    const repository = { name: 'more', description: 'More', baseurl: ['file:///a', 'file:///b'], enabled: true };
    await expectConverges(yumRepository, repository, files);
    await expectConverges(yumRepository, { name: 'sample', state: 'absent' }, files);
    expect(await shell('ls /etc/yum.repos.d')).toBe('more.repo');
    expect((await runTask(dnf, { list: 'repos' }, { host })).results).toEqual([{ repoid: 'more', state: 'enabled' }]);
  });
});
