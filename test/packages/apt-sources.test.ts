import { expect, test } from 'vitest';
import aptKey from '../../plugins/module/packages/apt-key.ts';
import aptRepository from '../../plugins/module/packages/apt-repository.ts';
import deb822 from '../../plugins/module/packages/deb822-repository.ts';
import { expectConverges, runTask } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { APT_REPOSITORY, fixture, KEY, SECOND_KEY, throwawayHost } from './support.ts';

/** Stands in for Launchpad and for a keyserver, on the throwaway root's own loopback. */
const KEY_SERVERS = `
  echo '127.0.0.1 api.launchpad.net keyserver.ubuntu.com' >/etc/hosts
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout /run/tls.pem -out /run/tls.pem
  ${process.execPath} ${fixture('key-servers.js')} ${KEY} >/run/ready 2>&1 &
  until [ -s /run/ready ]; do sleep 0.02; done`;

async function debian(module, setup = '') {
  const { host, shell } = await throwawayHost(`rm -rf /etc/apt/{sources.list*,trusted.gpg*,keyrings}
    mkdir /etc/apt/{sources.list.d,trusted.gpg.d}\n${setup}`);
  const watch = () => shell('find /etc/apt -type f -printf "%m " -exec sha1sum {} \\; | sort');
  return {
    shell,
    watch,
    lists: () => shell('cd /etc/apt/sources.list.d; grep -rH "" . | sort -s -t: -k1,1 | cut -c3-'),
    keysIn: (path) => shell(`gpg --show-keys --with-colons ${path} | awk -F: '/^pub/ { print $2 $5 }'`),
    run: (args) => runTask(module, args, { host }),
    converges: (args) => expectConverges(module, args, { host, watch }),
  };
}

describeWith({ root: true, packages: ['curl', 'gpg', 'openssl'] }, 'apt sources and keys', () => {
  test('apt_repository adds, switches on and removes lines', async () => {
    const setup = String.raw`printf '## mine\n#deb file:/a  s m # why\n' >/etc/apt/sources.list.d/old.list`;
    const { converges, lists } = await debian(aptRepository, setup);
    const change = (repo, state = 'present') => converges({ repo, state, update_cache: false });
    await change('deb file:/a s m');
    const added = await change('deb [arch=all] https://me:pw@example.test:8080/a-b/ s m');
    expect(added.sources_added).toEqual(['/etc/apt/sources.list.d/example_test_8080_a_b.list']);
    await change('deb  [arch=all]  https://me:pw@example.test:8080/a-b/ s m', 'absent');
    expect(await lists()).toBe('old.list:## mine\nold.list:deb file:/a s m # why');
  });

  test('apt_repository undoes a source that apt cannot fetch', async () => {
    const { run, watch } = await debian(aptRepository, APT_REPOSITORY);
    const before = await watch();
    for (const filename of ['sample', 'new']) {
      const args = { repo: 'deb file:/srv/none s m', filename, update_cache_retries: 1 };
      await expect(run(args)).rejects.toThrow('Failed to update apt cache');
      expect(await watch()).toBe(before);
    }
  });

  test('apt_repository adds a PPA with its own key alone', async () => {
    const { converges, lists, keysIn } = await debian(aptRepository, KEY_SERVERS);
    await converges({ repo: 'ppa:some/tool', codename: 'noble', update_cache: false, validate_certs: false });
    expect(await lists()).toBe(
      'ppa_some_tool_noble.list:deb https://ppa.launchpadcontent.net/some/tool/ubuntu noble main',
    );
    expect(await keysIn('/etc/apt/trusted.gpg.d/*')).toBe(`-${KEY.slice(-16)}`);
  });

  test('deb822_repository writes a source that apt reads, with its key, and removes both', async () => {
    const { converges, shell, watch } = await debian(deb822);
    const args = { name: 'My_Repo 1.0', uris: 'file:/srv/a', suites: 's', components: ['a', 'b'], pdiffs: false };
    expect(await converges({ ...args, signed_by: `file://${fixture('key.asc')}` })).toMatchObject({
      dest: '/etc/apt/sources.list.d/my-repo-10.sources',
      repo: `Components: a b\nX-Repolib-Name: My_Repo 1.0\nPdiffs: no\nSigned-By: /etc/apt/keyrings/my-repo-10.asc\nSuites: s\nTypes: deb\nURIs: file:/srv/a\n`,
    });
    await converges({ ...args, signed_by: await shell(`cat ${fixture('key.asc')}`) });
    expect(await shell('apt-get update --print-uris')).toContain('file:/srv/a/dists/s/b/');
    await converges({ name: args.name, state: 'absent' });
    expect(await watch()).not.toContain('my-repo');
  });

  test('apt_key adds and removes keys in keyrings that GnuPG reads', async () => {
    const { converges, keysIn, run, shell } = await debian(
      aptKey,
      `touch /usr/bin/apt-key; chmod +x /usr/bin/apt-key\n${KEY_SERVERS}`,
    );
    const [first, second] = [KEY.slice(-16), SECOND_KEY.slice(-16)];
    expect(await converges({ file: fixture('key.asc') })).toMatchObject({ changed: true, id: first, after: [first] });
    await converges({ url: `file://${fixture('expired-key.asc')}` });
    expect(await keysIn('/etc/apt/trusted.gpg')).toBe(`-${first}\ne${second}`);
    await converges({ id: SECOND_KEY, keyserver: 'localhost' });
    await converges({ id: `0x${first.slice(-8).toLowerCase()}`, state: 'absent' });
    expect(await keysIn('/etc/apt/trusted.gpg')).toBe(`-${second}`);

    const keyring = '/etc/apt/trusted.gpg.d/own.asc';
    await expect(run({ id: second, file: fixture('key.asc'), keyring })).rejects.toThrow('does not have the id');
    await expect(run({ data: '<html>', keyring })).rejects.toThrow('does not hold an OpenPGP public key');
    await converges({ data: await shell(`cat ${fixture('key.asc')}`), keyring });
    expect(await keysIn(keyring)).toBe(`-${first}`);
  });
});
