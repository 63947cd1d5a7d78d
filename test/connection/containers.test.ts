import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';

// There is no container runtime to test with. This stands in for its command line: it records it, and runs the command
// with bash as sh, as on Red Hat's images.
const RUNTIME = `#!/bin/sh
line=
while [ "$1" != /bin/sh ]; do line="$line $1"; shift; done
echo "$line" >"$HOME/called"
shift
exec bash --posix "$@"
`;

test.each([
  [
    'docker',
    {
      ansible_user: 'app',
      ansible_docker_extra_args: '-H unix:///d.sock',
      ansible_docker_extra_env: { TOKEN: 'hidden', UID: '1000' },
    },
    '-H unix:///d.sock exec -i -u app -e FETTLE_ENV_TOKEN -e UID -- box',
  ],
  [
    'podman',
    { ansible_host: 'real', ansible_podman_extra_env: { TOKEN: 'hidden', PATH: '/usr/bin:/bin' } },
    'exec -i -e FETTLE_ENV_TOKEN -e FETTLE_ENV_PATH -- real',
  ],
  [
    'kubectl',
    {
      ansible_kubectl_namespace: 'ns',
      ansible_kubectl_container: 'c',
      ansible_kubectl_local_env_vars: { TOKEN: 'hidden' },
    },
    '--namespace ns exec -i pod/box -c c --',
  ],
])('the %s connection builds its command line', async (name, variables, expected) => {
  const cwd = scratch({ [`bin/${name}`]: RUNTIME });
  const env = { PATH: `${cwd}/bin:${process.env.PATH}` };
  const args = ['box', '-i', 'box,', '-c', name, '-e', JSON.stringify(variables), '-a', 'printenv TOKEN'];
  const { stdout } = await cli(['fettle', ...args], { cwd, env });
  expect([stdout, readFileSync(join(cwd, 'called'), 'utf8').trim()]).toEqual([
    'box | CHANGED | rc=0 >>\nhidden\n',
    expected,
  ]);
});
