import { expect, test } from 'vitest';
import apt from '../../plugins/module/packages/apt.ts';
import debconf from '../../plugins/module/packages/debconf.ts';
import dpkgSelections from '../../plugins/module/packages/dpkg-selections.ts';
import packageFacts from '../../plugins/module/packages/package-facts.ts';
import { expectConverges, runTask } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { APT_REPOSITORY, throwawayHost } from './support.ts';

const LIST = `dpkg-query -W -f '\${db:Status-Abbrev}\${Package} \${Version}\\n' | grep zz- | paste -sd,`;

const BUILD = `build() {
  mkdir -p /tmp/tree/DEBIAN
  printf '%s\\n' "Package: $1" "Version: $2" 'Architecture: all' 'Maintainer: x' 'Description: x' "\${@:3}" >/tmp/tree/DEBIAN/control
  dpkg-deb -Znone -b /tmp/tree /srv/$1_$2.deb
}`;

async function debian(setup = '') {
  const { host, shell } = await throwawayHost(`${APT_REPOSITORY}\n${setup}`);
  const watch = () => shell(LIST);
  return {
    host,
    shell,
    watch,
    run: (args, options = {}) => runTask(apt, args, { host, ...options }),
    converges: (args, module = apt) => expectConverges(module, args, { host, watch }),
  };
}

/** Each row starts from where the one before it ended. */
const stories = {
  'installs and removes': [
    ['brings dependencies', { name: 'zz-app', install_recommends: false }, 'ii zz-app 1.0,ii zz-lib 1.0'],
    ['counts a provided name as present', { name: 'zz-virtual' }, 'ii zz-app 1.0,ii zz-lib 1.0'],
    ['keeps the configuration', { name: 'zz-app:all', state: 'absent' }, 'rc zz-app 1.0,ii zz-lib 1.0'],
    ['purges what was left', { name: 'zz-a*', state: 'absent', purge: true }, 'ii zz-lib 1.0'],
    ['removes what nothing needs', { autoremove: true, purge: true }, ''],
    ['leaves out what is not installed', { name: 'zz-tool', state: 'latest', only_upgrade: true }, ''],
  ],
  'chooses versions': [
    ['takes the one named', { name: 'zz-tool=1.0' }, 'ii zz-tool 1.0'],
    ['moves to the newest that matches', { name: 'zz-tool=1.*' }, 'ii zz-tool 1.5'],
    ['does not upgrade for present', { name: 'zz-tool>=1.0' }, 'ii zz-tool 1.5'],
    ['stays within a version for latest', { name: 'zz-tool=1.*', state: 'latest' }, 'ii zz-tool 1.5'],
    ['removes only the version named', { name: 'zz-tool=1.0', state: 'absent' }, 'ii zz-tool 1.5'],
    ['upgrades to meet a minimum', { name: 'zz-tool>=1.6' }, 'ii zz-tool 2.0'],
    ['downgrades when allowed', { name: 'zz-tool=1.0', allow_downgrade: true }, 'ii zz-tool 1.0'],
    ['upgrades everything for *', { name: '*', state: 'latest' }, 'ii zz-tool 2.0'],
  ],
};

describeWith({ root: true, packages: ['curl', 'debconf'] }, 'apt', () => {
  for (const [story, rows] of Object.entries(stories)) {
    test(story, async () => {
      const { host, watch } = await debian();
      for (const [behaviour, args, packages] of rows) {
        await expectConverges(apt, args, { host, watch });
        expect(await watch(), behaviour).toBe(packages);
      }
    });
  }

  test('installs a file from a path or a URL, with its dependencies', async () => {
    const { run, shell, watch } = await debian('rm -f /var/log/apt/*');
    await run({ deb: '/srv/debs/zz-tool_1.0.deb' }, { check: true });
    expect(await shell('ls /var/log/apt')).toBe('');
    for (const deb of ['/srv/debs/zz-tool_1.0.deb', 'file:///srv/debs/zz-app_1.0.deb']) {
      const before = await watch();
      expect(await run({ deb }, { check: true })).toMatchObject({ changed: true });
      expect(await watch()).toBe(before);
      expect(await run({ deb })).toMatchObject({ changed: true });
      expect(await run({ deb })).toMatchObject({ changed: false });
    }
    expect(await watch()).toBe('ii zz-app 1.0,ii zz-lib 1.0,ii zz-tool 1.0');
  });

  test('installs a file in one transaction with what it cannot come after, and loses no package', async () => {
    const { run, watch } = await debian(`${BUILD}
      build zz-server 1 'Depends: zz-tool (= 1.0)'; build zz-server 2 'Depends: zz-tool (= 2.0)'
      build zz-plugin 1 'Depends: zz-server'; build zz-new 1 'Breaks: zz-lib' 'Replaces: zz-lib'
      dpkg -i /srv/debs/zz-{tool,lib}_1.0.deb /srv/zz-{server,plugin}_1.deb`);
    await run({ deb: '/srv/zz-server_2.deb' });
    await run({ deb: '/srv/zz-new_1.deb' });
    expect(await watch()).toBe('rc zz-lib 1.0,ii zz-new 1,ii zz-plugin 1,ii zz-server 2,ii zz-tool 2.0');
  });

  test('installs a file when PATH has no sbin', async () => {
    const { host } = await throwawayHost(`PATH=/usr/sbin:$PATH; ${APT_REPOSITORY}`, { env: { PATH: '/usr/bin:/bin' } });
    expect(await runTask(apt, { deb: '/srv/debs/zz-lib_1.0.deb' }, { host })).toMatchObject({ changed: true });
  });

  test('refuses, and changes nothing', async () => {
    const { run, watch } = await debian('apt-get install -y zz-tool');
    const refusals = [
      [{ name: ['zz-lib', 'zz-none'] }, "No package matching 'zz-none' is available"],
      [{ name: 'zz-gone' }, "No package matching 'zz-gone' is available"],
      [{ name: 'zz.lib' }, "No package matching 'zz.lib' is available"],
      [{ name: 'zz-tool-' }, "No package matching 'zz-tool-' is available"],
      [{ name: 'zz-none*' }, "No package(s) matching 'zz-none*' available"],
      [{ name: '-oDebug::NoLocking=1' }, 'is not a package name'],
      [{ name: 'zz-tool=9' }, 'no available installation candidate for zz-tool=9'],
      [{ name: 'zz-tool=1.0' }, 'downgraded'],
      [{ name: 'zz-rival', fail_on_autoremove: true }, 'remove is disabled'],
      [{ name: 'zz-lib', upgrade: 'dist' }, 'mutually exclusive'],
      [{ deb: '/srv/debs/zz-rival_1.0.deb' }, "Conflicts with the installed package 'zz-tool'"],
      [{ deb: '/srv/debs/zz-tool_1.0.deb' }, 'A later version is already installed'],
    ];
    for (const [args, message] of refusals) await expect(run(args)).rejects.toThrow(message);
    expect(await watch()).toBe('ii zz-tool 2.0');
  });

  test('takes one round trip when the packages and the cache are right', async () => {
    const { host, run } = await debian('apt-get install -y zz-tool zz-lib');
    for (const args of [
      { name: ['zz-tool=2.0', 'zz-lib'], cache_valid_time: 3600 },
      { name: ['zz-app', 'zz-none'], state: 'absent' },
    ]) {
      const before = host.roundTrips;
      expect(await run(args)).toMatchObject({ changed: false });
      expect(host.roundTrips - before).toBe(1);
    }
  });

  test('keeps a dependency that is asked for from being autoremoved', async () => {
    const { run, watch } = await debian('apt-get install -y --no-install-recommends zz-app; dpkg -P zz-app');
    expect(await run({ name: 'zz-lib' })).toMatchObject({ changed: false });
    expect(await run({ autoremove: true })).toMatchObject({ changed: false });
    expect(await watch()).toBe('ii zz-lib 1.0');
  });

  test('finishes an installation that broke off, and mends dependencies', async () => {
    const { converges, shell, watch } = await debian('dpkg --unpack /srv/debs/zz-tool_2.0.deb');
    expect(await converges({ name: 'zz-tool' })).toMatchObject({ changed: true });
    await shell('dpkg -i /srv/debs/zz-app_1.0.deb || :');
    await converges({ state: 'fixed', install_recommends: false });
    expect(await watch()).toBe('ii zz-app 1.0,ii zz-lib 1.0,ii zz-tool 2.0');
  });

  test("puts the host's policy-rc.d back", async () => {
    const { run, shell } = await debian();
    await run({ name: 'zz-lib', policy_rc_d: 101 });
    expect(await shell('cat /run/zz-lib.policy; ls /usr/sbin | grep -c policy-rc || :')).toBe('101\n0');
    await shell('echo mine >/usr/sbin/policy-rc.d');
    await run({ name: 'zz-tool', policy_rc_d: 104 });
    expect(await shell('cat /run/zz-tool.policy /usr/sbin/policy-rc.d*')).toBe('104\nmine');
  });

  test('waits for a lock', async () => {
    const { run, shell } = await debian(
      `echo 'APT::Update::Pre-Invoke {"touch /run/held; until [ -e /run/refused ]; do sleep 0.02; done; sleep 1";};' >/etc/slow.conf`,
    );
    await shell('apt-get -c /etc/slow.conf update >/dev/null 2>&1 & until [ -e /run/held ]; do sleep 0.02; done');
    const args = { update_cache: true, update_cache_retries: 1 };
    await expect(run({ ...args, lock_timeout: 0 })).rejects.toThrow(/^Failed to lock apt.*Could not get lock/);
    await shell('touch /run/refused');
    expect(await run(args)).toHaveProperty('cache_update_time');
    await shell(`apt-get -o DPkg::Pre-Invoke::='touch /run/held2; sleep 2' install -y zz-extra >/dev/null 2>&1 &
      until [ -e /run/held2 ]; do sleep 0.02; done`);
    expect(await run({ deb: '/srv/debs/zz-lib_1.0.deb' })).toMatchObject({ changed: true });
  });

  test('fetches the lists on a host that has none, unless told not to', async () => {
    const { run, shell } = await debian('rm -r /var/lib/apt/lists/*; gzip /srv/debs/Packages; rm /srv/debs/Release');
    await expect(run({ name: 'zz-lib', update_cache: false })).rejects.toThrow('No package matching');
    for (const args of [{ name: 'zz-tool=1.0' }, { deb: '/srv/debs/zz-app_1.0.deb' }, { upgrade: 'dist' }]) {
      expect(await run(args)).toMatchObject({ changed: true });
      await shell('rm -r /var/lib/apt/lists/*');
    }
  });

  test('fetches stale lists, but not in check mode, and fails for a source that is down', async () => {
    const { run, shell } = await debian('rm -r /var/lib/apt/lists/*; touch -d 2020-01-01 /var/lib/apt/lists');
    expect(await run({ cache_valid_time: 60 }, { check: true })).toMatchObject({ changed: true });
    expect(await shell('ls /var/lib/apt/lists')).toBe('');
    expect(await run({ cache_valid_time: 60 })).toMatchObject({ changed: true, cache_updated: true });
    expect(await run({ cache_valid_time: 60 })).toMatchObject({ changed: false, cache_updated: false });
    await shell(
      `echo 'deb http://127.0.0.1:9/ a b' >/etc/apt/sources.list; echo 'Acquire::Retries 0;' >/etc/apt/apt.conf`,
    );
    await expect(run({ update_cache: true, update_cache_retries: 1 })).rejects.toThrow('Failed to update apt cache');
  });

  test('dpkg_selections holds a package, and package_facts lists it', async () => {
    const { converges, host, watch } = await debian('apt-get install -y zz-tool=1.0');
    const result = await converges({ name: 'zz-tool', selection: 'hold' }, dpkgSelections);
    expect(result).toMatchObject({ changed: true, before: 'install', after: 'hold' });
    await converges({ upgrade: 'dist' });
    expect(await watch()).toBe('hi zz-tool 1.0');
    const { packages } = (await runTask(packageFacts, {}, { host })).ansible_facts;
    expect(packages['zz-tool']).toEqual([
      { name: 'zz-tool', version: '1.0', arch: 'all', category: 'misc', origin: 'Sample', source: 'apt' },
    ]);
    expect(packages.dpkg[0].origin).toBe('');
  });

  test('debconf stores answers, and never gives a password back', async () => {
    const { host, shell } = await throwawayHost('rm /var/cache/debconf/*');
    const watch = () => shell('cat /var/cache/debconf/{config,passwords}.dat 2>/dev/null || :');
    const answer = (args) => expectConverges(debconf, { name: 'zz', ...args }, { host, watch });
    await answer({ question: 'zz/parts', vtype: 'multiselect', value: ['b', 'a'], unseen: true });
    expect(await shell('debconf-show zz')).toBe('  zz/parts: b, a');
    await answer({ question: 'zz/parts', vtype: 'seen', value: true });
    const result = await answer({ question: 'zz/secret', vtype: 'password', value: 'open sesame' });
    expect(JSON.stringify(result)).not.toContain('sesame');
    expect(await watch()).toContain('Value: open sesame');
    await expect(answer({ question: 'zz/a', vtype: 'string', value: 'a\nzz zz/b string b' })).rejects.toThrow('lines');
  });
});
