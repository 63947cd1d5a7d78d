import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, test } from 'vitest';
import getUrl from '../../plugins/module/network/get-url.ts';
import { scratch } from '../support/cli.ts';
import { expectConverges, runTask, treeOf } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { listen } from '../support/ports.ts';
import { digestOf, FILE, hostWith, webServer } from './servers.ts';

const downloads = [
  ['makes a new file', 'new', { url: '/file', mode: '0750' }, { mode: '0750', checksum_src: digestOf('sha1') }, FILE],
  [
    'keeps a newer file, with the mode asked for',
    'old',
    { url: '/file', mode: '0600' },
    { status_code: 304, mode: '0600' },
    'old',
  ],
  ['replaces it by force', 'old', { url: '/file', force: true }, { checksum_dest: digestOf('sha1', 'old') }, FILE],
  ['replaces it when the server has no dates', 'old', { url: '/uncached' }, { md5sum: digestOf('md5') }, FILE],
  [
    'replaces it when its checksum is wrong',
    'old',
    { url: '/file', checksum: `sha1:${digestOf('sha1').toUpperCase()}` },
    {},
    FILE,
  ],
  ['finds a checksum in a list', 'old', { url: '/file', checksum: 'sha256:SERVER/sums' }, {}, FILE],
  [
    "takes the server's name, but not its path",
    '',
    { url: '/named' },
    { dest: expect.stringMatching(/[^.]\/report.bin$/) },
    FILE,
  ],
  ['unpacks gzip', 'new', { url: '/packed' }, {}, 'unpacked'],
];

const failures = [
  ['a refusal', { url: '/private' }, 'Request failed'],
  ['a transfer that breaks off', { url: '/cut' }, 'Request failed'],
  ['an answer that is not HTTP', { url: '/other' }, /Request failed|Connection failure/],
  ['a wrong checksum', { url: '/file', checksum: `md5:${'0'.repeat(32)}` }, 'did not match'],
  ['a checksum that is not listed', { url: '/uncached', checksum: 'sha256:SERVER/sums' }, 'Unable to find a checksum'],
];

async function setting(program, args, dest) {
  const [server, folder] = [await webServer(), scratch({ old: 'old' })];
  const checksum = args.checksum?.replace('SERVER', server);
  return {
    host: hostWith([program]),
    folder,
    task: { ...args, url: server + args.url, checksum, dest: `${folder}/${dest}` },
  };
}

describeWith({ packages: ['curl', 'wget', 'busybox', 'openssl', 'python3'] }, 'get_url', () => {
  describe.each(['curl', 'wget', 'wget=busybox', 'python3=/usr/bin/python3'])('with %s', (program) => {
    for (const [behaviour, dest, args, fields, content] of downloads) {
      test(behaviour, async () => {
        const { host, folder, task } = await setting(program, args, dest);
        const result = await expectConverges(getUrl, task, { host, watch: folder });
        expect(result).toMatchObject({ changed: true, ...fields });
        expect(readFileSync(result.dest)).toEqual(Buffer.from(content));
        expect(readdirSync(host.tmp)).toEqual([]);
      });
    }

    for (const [cause, args, message] of failures) {
      test(`leaves the old file after ${cause}`, async () => {
        const { host, folder, task } = await setting(program, args, 'old');
        const before = treeOf(folder);
        await expect(runTask(getUrl, task, { host })).rejects.toThrow(message);
        expect(treeOf(folder)).toEqual(before);
        expect(readdirSync(host.tmp)).toEqual([]);
      });
    }
  });

  test('does not take an error page for the file when curl hides its log', async () => {
    const quiet = scratch({ curl: '#!/bin/sh\nexec /usr/bin/curl "$@" 2>/dev/null\n' });
    const { host, folder, task } = await setting(`curl=${quiet}/curl`, { url: '/private' }, 'old');
    await expect(runTask(getUrl, task, { host })).rejects.toThrow('the answer of curl: it gave no HTTP status');
    expect(readFileSync(`${folder}/old`, 'utf8')).toBe('old');
  });

  test('refuses HTTPS with a BusyBox that would not say that it checks no certificate', async () => {
    const old = scratch({ wget: '#!/bin/sh\necho "BusyBox v1.30.1 multi-call binary."\n' });
    const { host, task } = await setting(`wget=${old}/wget`, { url: '/file' }, 'new');
    const url = task.url.replace('http:', 'https:');
    await expect(runTask(getUrl, { ...task, url }, { host })).rejects.toThrow('checking certificates');
  });

  test('takes one round trip and no request when the checksum matches', async () => {
    const { host, task } = await setting('curl', { url: '/stalled', checksum: `md5:${digestOf('md5', 'old')}` }, 'old');
    await host.platform();
    const before = host.roundTrips;
    expect(await runTask(getUrl, task, { host })).toMatchObject({ changed: false, msg: 'file already exists' });
    expect(host.roundTrips - before).toBe(1);
  });

  test('leaves nothing behind when it is stopped', async () => {
    const stop = new AbortController();
    const host = hostWith(['curl'], {}, stop.signal);
    const server = createServer((_, response) => response.write('half', () => stop.abort(new Error('stopped'))));
    const args = { url: `http://127.0.0.1:${await listen(server)}/`, dest: `${host.tmp}/new` };
    await expect(runTask(getUrl, args, { host })).rejects.toThrow('stopped');
    await host.disconnect();
    await expect.poll(() => readdirSync(host.tmp)).toEqual([]);
  });

  test('replaces a link and not its target, and keeps a backup of a file', async () => {
    const { host, folder, task } = await setting('curl', { url: '/uncached' }, 'link');
    symlinkSync('old', task.dest);
    await runTask(getUrl, task, { host });
    const bare = { host: hostWith([]) };
    await expect(runTask(getUrl, { url: 'file:///none', dest: folder }, bare)).rejects.toThrow('[Errno 2]');
    const args = { url: `file://${task.dest}`, dest: `${folder}/old`, force: true, backup: true };
    expect(readFileSync((await runTask(getUrl, args, bare)).backup_file, 'utf8')).toBe('old');
    expect(readFileSync(args.dest)).toEqual(FILE);
  });

  test('checks a SHA-3 digest', async () => {
    const { task } = await setting('curl', { url: '/file', checksum: `sha3_256:${digestOf('sha3-256')}` }, 'old');
    const run = (args) => runTask(getUrl, args, { host: hostWith(['curl', 'openssl']) });
    expect(await run(task)).toMatchObject({ changed: true });
    expect(await run(task)).toMatchObject({ msg: 'file already exists' });
    await expect(run({ ...task, checksum: `sha3_256:${digestOf('sha256')}` })).rejects.toThrow('did not match');
  });
});
