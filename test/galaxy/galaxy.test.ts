import { appendFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { parseRole } from '../../src/galaxy/roles/requirement.ts';
import { unpack } from '../../src/galaxy/shared/archive.ts';
import { compareVersions, satisfies } from '../../src/galaxy/shared/versions.ts';
import { fromPlain } from '../../src/values/plain.ts';
import { execute, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { listen } from '../support/ports.ts';
import { project, role } from './project.ts';
import { collectionTarball, tarball } from './server.ts';

test('galaxy installs the newest role over several pages, with its dependencies', async () => {
  const { galaxy, read, cwd } = await project();
  expect((await galaxy('install acme.web -p roles')).rc).toBe(0);
  expect(readdirSync(join(cwd, 'roles'))).toEqual(['acme.base', 'acme.web']);
  expect(read('roles/acme.web/tasks/main.yml')).toBe('new');
});

test('galaxy keeps an installed role when its replacement cannot be had', async () => {
  const { galaxy, read } = await project();
  await galaxy('install acme.web,1.2.0 -p roles');
  const { rc, stderr } = await galaxy('install acme.web,7 -p roles --force');
  expect([rc, read('roles/acme.web/tasks/main.yml')]).toEqual([1, 'older']);
  expect(stderr).toContain('its versions are 1.2.0, 1.9.0, 1.10.0');
});

test("galaxy does not replace the user's own role, and -i goes on", async () => {
  const { galaxy, read } = await project({ 'roles/acme.web/meta/main.yml': 'mine: true' });
  expect((await galaxy('install acme.web acme.base -p roles')).rc).toBe(1);
  expect((await galaxy('install acme.web acme.base -p roles -i')).rc).toBe(0);
  expect([read('roles/acme.web/meta/main.yml'), read('roles/acme.base/tasks/main.yml')]).toEqual([
    'mine: true',
    'base',
  ]);
});

const choices = [
  ['the newest releases', ['acme.app'], ['app 2.0.0', 'lib 2.1.0']],
  ['an older version when the newest conflicts', ['acme.app acme.old'], ['app 1.0.0', 'lib 1.10.0', 'old 1.0.0']],
  ['a pre-release when asked', ['acme.app --pre'], ['app 3.0.0-rc.1']],
  ['what is installed, when it will do', ['acme.lib:2.0.0', 'acme.app'], ['app 2.0.0', 'lib 2.0.0']],
  ['a newer version with --upgrade', ['acme.lib:1.0.0', 'acme.lib:<2.1.0 -U'], ['lib 2.0.0']],
];

for (const [choice, commands, expected] of choices) {
  test(`galaxy chooses ${choice}`, async () => {
    const { galaxy, installed } = await project();
    for (const command of commands) await galaxy(`collection install ${command}`);
    expect(installed()).toEqual(expected);
  });
}

test('galaxy names the requirements that conflict, and installs nothing', async () => {
  const { galaxy, installed } = await project();
  const { rc, stderr } = await galaxy('collection install acme.app:2.0.0 acme.old');
  expect([rc, installed()]).toEqual([1, []]);
  expect(stderr).toContain('>=2.0.0 (for acme.app:2.0.0) and >=1.0.0,<2.0.0 (for acme.old:1.0.0)');
});

test('galaxy refuses a download, or a file in an archive, that does not match its checksum', async () => {
  const altered = collectionTarball('acme.lib', '2.1.0', {}, { 'README.md': 'altered' });
  const intercept = ({ url }, response) => url.startsWith('/download') && response.end(altered);
  const { galaxy, installed } = await project({ 'lib-2.tar.gz': altered }, { intercept });
  expect((await galaxy('collection install acme.lib')).stderr).toContain('the checksum that the server gave');
  expect((await galaxy('collection install lib-2.tar.gz')).stderr).toContain('README.md does not match');
  expect(installed()).toEqual([]);
});

test('galaxy downloads what then installs offline, and verifies it against the server', async () => {
  const { galaxy, installed, cwd } = await project();
  await galaxy('collection download acme.app -p .');
  expect(readFileSync(join(cwd, 'acme-lib-2.1.0.tar.gz'))).toEqual(collectionTarball('acme.lib', '2.1.0'));
  await galaxy('collection install -r requirements.yml --offline');
  expect(installed()).toEqual(['app 2.0.0', 'lib 2.1.0']);

  const folder = join(cwd, '.ansible/collections/ansible_collections/acme/lib');
  for (const name of ['MANIFEST.json', 'README.md', 'added', 'litter.pyc']) appendFileSync(join(folder, name), ' ');
  expect(await galaxy('collection verify acme.app acme.lib')).toMatchObject({
    rc: 1,
    stdout: expect.stringMatching(/app:2.0.0' match the remote.*files:\n +MANIFEST.json\n +README.md\n +added\n$/s),
  });
});

test.each([
  [
    'gives the reason for a refusal',
    (response) => response.writeHead(403).end('{"errors": [{"title": "No seat"}]}'),
    /403 Forbidden: No seat/,
  ],
  ['says when an answer breaks off', (response) => response.write('{', () => response.destroy()), /broke off/],
])('galaxy %s', async (_, answer, message) => {
  const { galaxy } = await project({}, { intercept: (_, response) => [answer(response)] });
  expect(await galaxy('collection install acme.lib')).toMatchObject({ rc: 1, stderr: expect.stringMatching(message) });
});

test('galaxy leaves alone the repository of the git hook that runs it', async () => {
  const { galaxy, cwd, read } = await project({ 'web/meta/main.yml': '{}', index: 'mine' });
  const commit = 'git init -q && git add . && git -c user.name=a -c user.email=a@example.test commit -qm one';
  await execute(['sh', '-c', commit], { cwd: join(cwd, 'web') });
  await galaxy(`install git+file://${cwd}/web,HEAD -p roles`, { GIT_INDEX_FILE: join(cwd, 'index') });
  expect([read('index'), read('roles/web/meta/main.yml')]).toEqual(['mine', '{}']);
});

test('galaxy goes through the proxy that the environment names', async () => {
  const { server, galaxy, installed } = await project();
  const proxy = createServer().on('connect', (_, client) => {
    client.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(connect(new URL(server.url).port, '127.0.0.1')).pipe(client);
  });
  await galaxy('collection install acme.lib -s http://galaxy.invalid', {
    http_proxy: `127.0.0.1:${await listen(proxy)}`,
  });
  expect(installed()).toEqual(['lib 2.1.0']);
});

describeWith({ packages: ['openssl'] }, 'galaxy over TLS', () => {
  test('trusts only the authorities that it is given, unless told not to check', async () => {
    const { galaxy, cwd, read } = await project();
    const request =
      'req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    await execute(['openssl', ...request.split(' ')], { cwd });
    const server = createSecureServer({ key: read('key'), cert: read('cert') }, (_, response) =>
      response.end(tarball(role('x'))),
    );
    const install = `install https://127.0.0.1:${await listen(server)}/web.tar.gz --force`;
    expect((await galaxy(install)).stderr).toMatch(/self.signed certificate/);
    expect((await galaxy(install, { SSL_CERT_FILE: 'cert' })).rc).toBe(0);
    expect((await galaxy(install, { NODE_EXTRA_CA_CERTS: 'cert' })).rc).toBe(0);
    expect((await galaxy(`${install} --ignore-certs`)).rc).toBe(0);
  });
});

const link = (linkpath, type = 'SymbolicLink') => ({ type, linkpath });
const escapes = [
  ['a path that climbs out', () => ({ 'a/../../victim': 'x' })],
  ['an absolute path', (victim) => ({ [victim]: 'x' })],
  ['a write through a link', () => ({ up: link('..'), 'up/victim': 'x' })],
  ['an absolute link', (victim) => ({ a: link(victim) })],
  ['a hard link', () => ({ a: link('../victim', 'Link') })],
  [
    'links that lead out only together',
    () => ({ 'd/': { type: 'Directory' }, 'd/top': link('..'), out: link('d/top/../victim') }),
  ],
  ['links that lead out together to nothing', () => ({ 'd/top': link('..'), out: link('d/top/../absent') })],
  ['a link below a link', () => ({ here: link('.'), 'here/up': link('..') })],
  ['a named pipe', () => ({ a: { type: 'FIFO' } })],
];

for (const [attempt, entries] of escapes) {
  test(`an archive with ${attempt} is refused`, () => {
    const root = scratch({ victim: 'intact', 'inside/.keep': '' });
    const file = join(scratch({ 'a.tgz': tarball(entries(join(root, 'victim'))) }), 'a.tgz');
    expect(() => unpack(file, 'a.tgz', { scratch: () => join(root, 'inside') })).toThrow(/cannot unpack a.tgz/);
    expect(readFileSync(join(root, 'victim'), 'utf8')).toBe('intact');
  });
}

test('an archive keeps inner links and execute bits, but not owners or set-id bits', () => {
  const archive = tarball({ 'bin/tool': { mode: 0o4755, uid: 1234 }, 'lib/tool': link('../bin/tool') });
  const folder = unpack(join(scratch({ archive }), 'archive'), 'archive', { scratch });
  expect(statSync(join(folder, 'lib/tool'))).toMatchObject({ mode: 0o100755, uid: process.getuid() });
});

test('an archive may hold a link to a link, and a large file of zeros', () => {
  const archive = tarball({ a: 'text', b: link('a'), 'd/c': link('../b'), zeros: '\0'.repeat(40_000_000) });
  const folder = unpack(join(scratch({ archive }), 'archive'), 'archive', { scratch });
  expect(readFileSync(join(folder, 'd/c'), 'utf8')).toBe('text');
});

test.each([600, 1024, 1100, 1600])('an uncompressed archive that is cut after %i bytes is refused', (length) => {
  const archive = gunzipSync(tarball({ a: 'first', b: 'second' })).subarray(0, length);
  expect(() => unpack(join(scratch({ archive }), 'archive'), 'it', { scratch })).toThrow(/cut short|Truncated/);
});

const requirements = [
  ['acme.git', { name: 'acme.git', scm: undefined }],
  ['acme.web,1.0', { name: 'acme.web', version: '1.0', scm: undefined }],
  ['git+https://example.test/web.git,v1,site', { name: 'site', src: 'https://example.test/web.git', scm: 'git' }],
  [{ src: 'https://github.com/acme/web' }, { name: 'web', scm: 'git' }],
  [
    { src: 'https://github.com/acme/web/archive/1.tar.gz', name: 'web' },
    { name: 'web', scm: undefined },
  ],
  [
    { src: 'git@example.test:web.git', version: 2 },
    { name: 'web', scm: 'git', version: '2' },
  ],
];

for (const [entry, expected] of requirements) {
  test(`a role may be named as ${JSON.stringify(entry)}`, () =>
    expect(parseRole(fromPlain(entry))).toMatchObject(expected));
}

test("a role's name cannot lead out of the folder of roles", () => {
  expect(() => parseRole('acme.web,1.0,../web')).toThrow(/cannot be the name/);
});

test('versions are in the order of semantic versioning', () => {
  const ordered = [
    '1.0.0-2',
    '1.0.0-alpha',
    '1.0.0-alpha.2',
    '1.0.0-alpha.11',
    '1.0.0-beta',
    '1.0.0',
    'v1.2',
    '1.10.0+x-y',
  ];
  expect(ordered.toReversed().sort(compareVersions)).toEqual(ordered);
  expect(ordered.filter((version) => satisfies(version, '>=1.0.0, !=1.2.0'))).toEqual(['1.0.0', '1.10.0+x-y']);
});
