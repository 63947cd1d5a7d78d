import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { openProject } from 'fettle';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parseJson } from '../../src/formats/json/index.ts';
import { openFactCache } from '../../src/project/fact-cache.ts';
import { cli, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { PATIENCE_MS } from '../support/patience.ts';
import { freePort } from '../support/ports.ts';

const FACTS = parseJson('{"ansible_name": "größe {{ x }}", "ratio": 1.0, "big": 12345678901234567890, "list": [null]}');
const PLAY = '- {hosts: all, gather_subset: ["!all"], tasks: [debug: {var: ansible_facts.system}]}';

async function start(program, argumentsFor) {
  const port = await freePort();
  const child = spawn(program, argumentsFor(port).split(' '), { cwd: scratch(), stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  await vi.waitFor(() => once(connect(port, '127.0.0.1').end(), 'connect'), { timeout: PATIENCE_MS, interval: 20 });
  return port;
}

const startRedis = () => start('redis-server', (port) => `--bind 127.0.0.1 --port ${port} --requirepass se:cret`);
const startMemcached = () => start('memcached', (port) => `-l 127.0.0.1 -p ${port} -u nobody`);

async function open(factCaching, factCachingConnection, settings = {}) {
  const warnings = [];
  const onEvent = ({ diagnostic }) => diagnostic && warnings.push(diagnostic.code);
  const options = { settings: { factCaching, factCachingConnection, ...settings }, cwd: scratch(), env: {}, onEvent };
  const cache = await openFactCache(await openProject(options));
  onTestFinished(() => cache.close());
  return Object.assign(cache, { warnings });
}

function behavesAsCache(plugin, place) {
  test('keeps facts exactly, until they are deleted', async () => {
    const where = await place();
    const writer = await open(plugin, where);
    await Promise.all(['a', 'b', '../c'].map((host) => writer.set(host, FACTS)));
    await writer.delete(['b', 'never']);
    const found = await (await open(plugin, where)).get(['a', 'b', '../c', 'd']);
    expect(found).toEqual(new Map(['a', '../c'].map((host) => [host, FACTS])));
    expect(await (await open(plugin, where, { factCachingPrefix: 'other' })).get(['a'])).toEqual(new Map());
  });

  test('spares a second run from gathering', async () => {
    const env = {
      ANSIBLE_GATHERING: 'smart',
      ANSIBLE_CACHE_PLUGIN: plugin,
      ANSIBLE_CACHE_PLUGIN_CONNECTION: await place(),
    };
    const options = { cwd: scratch({ 'site.yml': PLAY }), env };
    const run = async () => (await cli(['fettle-playbook', '-i', 'a,', '-c', 'local', 'site.yml'], options)).stdout;
    expect(await run()).toMatch(/Gathering Facts.*"Linux"/s);
    expect(await run()).toMatch(/^(?!.*Gathering Facts).*"Linux"/s);
  });
}

function behavesAsServer(plugin, place) {
  test('forgets facts after the timeout', async () => {
    const cache = await open(plugin, await place(), { factCachingTimeout: 1 });
    await cache.set('a', FACTS);
    await vi.waitFor(async () => expect((await cache.get(['a'])).size).toBe(0), {
      timeout: PATIENCE_MS,
      interval: 100,
    });
  });

  test('keeps a host with a long name', async () => {
    const [cache, host] = [await open(plugin, await place()), 'é'.repeat(130)];
    await cache.set(host, FACTS);
    expect(await cache.get([host])).toEqual(new Map([[host, FACTS]]));
  });

  test.concurrent.for([
    ['stays silent', (socket) => socket.resume()],
    ['hangs up', (socket) => socket.once('data', () => socket.end())],
  ])('says so when it %s', async ([, serve], { onTestFinished }) => {
    const server = createServer(serve).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const settings = { factCaching: plugin, factCachingConnection: `127.0.0.1:${server.address().port}`, timeout: 1 };
    const reading = openProject({ settings, env: {} }).then(async (project) =>
      (await openFactCache(project)).get(['a']),
    );
    await expect(reading).rejects.toMatchObject({ code: 'cache-unavailable' });
  });

  test('says so when it is not running', async () => {
    const reading = open(plugin, `127.0.0.1:${await freePort()}`).then((cache) => cache.get(['a']));
    await expect(reading).rejects.toMatchObject({ code: 'cache-unavailable' });
  });
}

describe('the yaml cache', () => behavesAsCache('yaml', () => scratch()));

describe('the jsonfile cache', () => {
  behavesAsCache('jsonfile', () => scratch());

  test("reads Ansible's entries, and warns about a damaged one", async () => {
    const tagged = { a: { value: 'x', tags: [{ __ansible_type: 'Origin' }], __ansible_type: '_AnsibleTaggedStr' } };
    const folder = scratch({ s1_good: JSON.stringify({ __payload__: JSON.stringify(tagged) }), s1_bad: '{"__pay' });
    const cache = await open('jsonfile', folder);
    expect(await cache.get(['bad', 'good'])).toEqual(new Map([['good', new Map([['a', 'x']])]]));
    expect(cache.warnings).toEqual(['cache-damaged']);
  });

  test.each([
    ['2.9.27', 'h'],
    ['2.18.9', 'h'],
    ['2.19.0', 's1_h'],
  ])('names its files as ansible-core %s does', async (ansibleVersion, name) => {
    const folder = scratch();
    await (await open('jsonfile', folder, { ansibleVersion })).set('h', FACTS);
    expect(readdirSync(folder)).toEqual([name]);
  });

  test("writes private files, without a host's type marks", async () => {
    const folder = scratch();
    const forged = parseJson('{"a": {"value": "{{ x }}", "tags": [], "__ansible_type": "_AnsibleTaggedStr"}}');
    await (await open('jsonfile', folder)).set('h', forged);
    expect(readFileSync(join(folder, 's1_h'), 'utf8')).toBe(String.raw`{"__payload__": "{\"a\": \"{{ x }}\"}"}`);
    expect(statSync(join(folder, 's1_h')).mode & 0o777).toBe(0o600);
  });
});

describeWith({ packages: ['redis-server'] }, 'the redis cache', () => {
  const place = async () => `127.0.0.1:${await startRedis()}:3:se:cret`;
  behavesAsCache('community.general.redis', place);
  behavesAsServer('redis', place);

  test('finds the master through the first sentinel that answers', async () => {
    const master = await startRedis();
    const file = join(scratch({ conf: `sentinel monitor facts 127.0.0.1 ${master} 1\n` }), 'conf');
    const sentinel = await start('redis-server', (port) => `${file} --sentinel --bind 127.0.0.1 --port ${port}`);
    const sentinels = `127.0.0.1:${await freePort()};127.0.0.1:${sentinel};3:se:cret`;
    await (await open('redis', sentinels, { factCachingRedisSentinel: 'facts' })).set('a', FACTS);
    expect((await (await open('redis', `127.0.0.1:${master}:3:se:cret`)).get(['a'])).get('a')).toEqual(FACTS);
    expect((await open('redis', sentinels, { factCachingRedisSentinel: 'other' })).warnings).toEqual([
      'cache-settings',
    ]);
  });
});

describeWith({ packages: ['memcached'] }, 'the memcached cache', () => {
  const place = async () => `127.0.0.1:${await startMemcached()}`;
  behavesAsCache('memcached', place);
  behavesAsServer('memcached', place);

  test('refuses facts over its 1 MB, and then has no stale ones', async () => {
    const cache = await open('memcached', await place());
    await cache.set('a', FACTS);
    await expect(cache.set('a', new Map([['big', 'x'.repeat(2 ** 20)]]))).rejects.toThrow(/too large/i);
    expect(await cache.get(['a'])).toEqual(new Map());
  });
});
