import { afterAll, beforeAll, expect, test } from 'vitest';
import { play } from '../connection/fleet.ts';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';

/** macOS's program for asking Directory Services cannot be installed here. This answers in its form. */
const DSCACHEUTIL = `#!/bin/sh
[ "$1 $2 $3 $4" = '-q group -a name' ] || exit 64
case $5 in
  'Domain Staff') gid=7003 ;;
  nobodies) gid=-2 ;;
  *) exit 0 ;;
esac
printf 'name: %s\\npassword: *\\ngid: %s\\nusers: root \\n\\n' "$5" "$gid"
`;

describeWith({ root: true, packages: ['libnss-extrausers'] }, 'accounts that only a directory knows', () => {
  let machine;
  beforeAll(async () => {
    machine = await Machine.throwaway();
    machine.write({
      '/etc/nsswitch.conf': 'passwd: files extrausers\ngroup: files extrausers\nhosts: files\n',
      '/var/lib/extrausers/passwd': 'pat.lee:x:7001:7002::/Users/pat lee:/bin/sh\n',
      '/var/lib/extrausers/group': 'writers:x:7002:\nDomain Staff:x:7003:\nnobodies:x:4294967294:\n',
      '/like-macos/getent': '#!/bin/sh\nexit 127\n',
      '/like-macos/dscacheutil': DSCACHEUTIL,
      '/Users/pat lee/owner.j2': '{{ template_uid }}',
    });
    await machine.sh("chown -R 7001 '/Users/pat lee'");
  });
  afterAll(() => machine?.stop());

  const run = async (tasks, options) =>
    (await play(machine, { here: { ansible_connection: 'local' } }, tasks, options)).steps.map(({ here }) => here);

  test.each([
    ['another user', []],
    ['that user', ['setpriv', '--reuid=7001', '--regid=7002', '--clear-groups']],
  ])('have a home and a name on the controller, for %s', async (_, prefix) => {
    const msg = ["{{ '~pat.lee/x' | expanduser }}", "{{ lookup('template', '~pat.lee/owner.j2') }}"];
    const [result] = await run([{ debug: { msg } }], { prefix, env: { HOME: '/tmp' } });
    expect(result.msg).toEqual(['/Users/pat lee/x', 'pat.lee']);
  });

  test('are not invented, and a name is never run as shell code', async () => {
    const paths = ['~ghost/x', '~0/x', '~root;id/x', '~$(echo root)/x'];
    const [result] = await run([{ debug: { msg: `{{ ${JSON.stringify(paths)} | map('expanduser') }}` } }]);
    expect(result.msg).toEqual(paths);
  });

  test.each([
    ['writers', 'getent', 7002],
    ['Domain Staff', 'dscacheutil', 7003],
    ['nobodies', 'dscacheutil', 4294967294],
  ])('can own a file, with the group %s from %s', async (group, program, gid) => {
    const environment = { PATH: `${program === 'getent' ? '' : '/like-macos:'}/usr/bin:/bin` };
    const file = { copy: { content: '', dest: `/tmp/${gid}`, owner: 'pat.lee', group }, environment };
    const changes = (await run([file, file])).map(({ changed, msg }) => msg ?? changed);
    expect([changes, await machine.sh(`stat -c %u:%g /tmp/${gid}`)]).toEqual([[true, false], `7001:${gid}`]);
  });

  test('do not hide a group that exists nowhere', async () => {
    const [result] = await run([{ file: { path: '/tmp/none', state: 'directory', group: 'ghosts' } }]);
    expect(result).toMatchObject({ failed: true, msg: expect.stringContaining('ghosts') });
  });
});
