import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import apk from '../../plugins/module/packages/apk.ts';
import { scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { runTask } from '../support/module.ts';

/** Debian has no apk, so this pins only the commands that are sent. `chosen` and `dependency` are installed. */
const RECORDER = `#!/bin/sh
if [ "$1" = info ]; then
  shift 2; for name; do case $name in chosen | dependency) ! grep -q "^del .*$name" "\${0%/*}/log" || exit 1;; *) exit 1; esac; done; exit
fi
echo "$@" >>"\${0%/*}/log"; echo 'OK: 5 MiB in 2 packages'`;

test.each([
  ['runs nothing for what is there', { name: 'chosen' }, false, ''],
  ['adds what is missing, or is only a dependency', { name: 'chosen,dependency,new' }, false, 'add dependency new'],
  ['removes only what is there', { name: ['chosen', 'new'], state: 'absent' }, false, 'del --purge chosen'],
  [
    'simulates in check mode',
    { name: 'new', update_cache: true, no_cache: true },
    true,
    'add new --no-cache --simulate',
  ],
  [
    'replaces the repositories',
    { upgrade: true, repository: '/r' },
    false,
    'upgrade --repository /r --repositories-file /dev/null',
  ],
])('apk %s', async (_, args, check, commands) => {
  const folder = scratch({ apk: RECORDER, world: 'chosen=1.0\n', log: '' });
  const host = localHost({ env: { PATH: `${folder}:${process.env.PATH}` } });
  await runTask(apk, { world: `${folder}/world`, ...args }, { host, check });
  expect(readFileSync(`${folder}/log`, 'utf8').trim()).toBe(commands);
});

test.each([
  [
    'a database that it cannot read',
    'echo "ERROR: Unable to read database" >&2; exit 1',
    { name: 'a', state: 'absent' },
    'Unable to read',
  ],
  ['a package that stays', 'echo "OK: 5 MiB in 2 packages"', { name: 'a', state: 'absent' }, 'failed to remove a'],
  ['an upgrade that says nothing', ':', { upgrade: true }, 'the answer of apk'],
])('apk fails on %s', async (_, code, args, message) => {
  const host = localHost({ env: { PATH: `${scratch({ apk: `#!/bin/sh\n${code}` })}:${process.env.PATH}` } });
  await expect(runTask(apk, args, { host })).rejects.toThrow(message);
});

test('apk names the packages that changed', async () => {
  const report = [
    '( 1/12) Upgrading a (1-r0 -> 2-r0)',
    '(2/12) Updating pinning b@edge (1-r0)',
    'OK: 5 MiB in 2 packages',
  ];
  const folder = scratch({ apk: `#!/bin/sh\necho '${report.join('\n')}'` });
  const host = localHost({ env: { PATH: `${folder}:${process.env.PATH}` } });
  expect(await runTask(apk, { upgrade: true }, { host })).toMatchObject({ changed: true, packages: ['a', 'b'] });
});
