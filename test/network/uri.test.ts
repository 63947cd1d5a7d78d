import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import uri from '../../plugins/module/network/uri.ts';
import { scratch } from '../support/cli.ts';
import { runTask } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { freePort, listen } from '../support/ports.ts';
import { FILE, hostWith, secureServer, webServer } from './servers.ts';

const LOGIN = { user: 'mira', password: 'open "up"' };
const POST = { method: 'POST', body: 'x' };
const sent = (request) => ({ json: request });

const exchanges = [
  [
    'sends JSON',
    '/',
    { method: 'put', body: { a: [1] }, body_format: 'json' },
    sent({ method: 'PUT', body: '{"a": [1]}' }),
  ],
  [
    'sends a form',
    '/',
    { method: 'POST', body: { q: 'a b&~*', tag: ['é', null, 2] }, body_format: 'form-urlencoded' },
    sent({ body: 'q=a+b%26~%2A&tag=%C3%A9&tag=2' }),
  ],
  ['does not take @ for a file', '/a/', { ...POST, body: '@/etc/passwd' }, sent({ url: '/a/', body: '@/etc/passwd' })],
  ['sends a large body', '/a', { ...POST, body: 'x'.repeat(200_000) }, sent({ url: '/a', body: 'x'.repeat(200_000) })],
  ['gives an empty POST a length', '/', { method: 'POST' }, sent({ headers: { 'content-length': '0' } })],
  ['answers a Basic challenge', '/private', { ...LOGIN, ...POST }, sent({ url: '/private', body: 'x' })],
  [
    'answers a Digest challenge',
    '/digest',
    LOGIN,
    sent({ headers: { authorization: expect.stringMatching(/^Digest /) } }),
  ],
  [
    'reports a challenge that it cannot answer',
    '/private',
    { status_code: 401 },
    { msg: 'HTTP Error 401: Unauthorized' },
  ],
  [
    'follows a redirect, with its cookie',
    '/status?code=302&to=/b',
    {},
    { redirected: true, cookies: { visit: '1' }, ...sent({ url: '/b', headers: { cookie: 'visit=1' } }) },
  ],
  [
    'leaves a POST where it is',
    '/status?code=302&to=/b',
    { ...POST, status_code: 302 },
    { location: expect.stringMatching(/^http.*\/b$/) },
  ],
  [
    'turns a POST into a GET for 303',
    '/status?code=303&to=/b',
    { ...POST, follow_redirects: 'all' },
    sent({ method: 'GET', body: '' }),
  ],
  [
    'keeps the body for 307',
    '/status?code=307&to=/b',
    { ...POST, follow_redirects: 'all' },
    sent({ method: 'POST', body: 'x' }),
  ],
  [
    'never follows a redirect to a file',
    '/status?code=302&to=file:///etc/passwd',
    { status_code: 302 },
    { redirected: false },
  ],
  [
    'does not wait for a body that it does not need',
    '/endless',
    { timeout: 600 },
    { content_type: 'text/event-stream' },
  ],
  ['asks for the connection to be closed', '/', {}, { connection: 'close' }],
  ['waits for JSON', '/slow', {}, { json: [1, 2] }],
  ['unpacks gzip', '/packed', { return_content: true }, { content: 'unpacked' }],
  ['decodes by the charset', '/latin', { return_content: true }, { content: 'café' }],
  ['has no body for HEAD', '/latin', { method: 'HEAD', return_content: true }, { content: '', content_length: '4' }],
];

describeWith({ packages: ['curl', 'wget', 'busybox', 'openssl', 'python3'] }, 'uri', () => {
  describe.each(['curl', 'wget', 'python3=/usr/bin/python3'])('with %s', (client) => {
    for (const [behaviour, path, args, result] of exchanges) {
      test(behaviour, async () => {
        const host = hostWith([client]);
        expect(await runTask(uri, { url: (await webServer()) + path, ...args }, { host })).toMatchObject(result);
        expect(readdirSync(host.tmp)).toEqual([]);
      });
    }

    test('keeps credentials from another host, and every secret out of the arguments', async () => {
      const [host, origin] = [hostWith([client]), await webServer()];
      const run = vi.spyOn(host, 'run');
      const headers = { 'X-Token': 'secret one', 'X-Kept': 'secret two' };
      const url = `${origin}/status?code=302&key=secret&to=${origin.replace('127.0.0.1', 'localhost')}/b`;
      const args = {
        url,
        user: 'a',
        password: 'secret',
        force_basic_auth: true,
        headers,
        unredirected_headers: 'x-token',
      };
      const { json } = await runTask(uri, args, { host });
      expect(Object.keys(json.headers).filter((name) => /^(x-|auth|cookie)/.test(name))).toEqual(['x-kept']);
      expect(run.mock.calls.map(([{ argv }]) => argv).join()).not.toMatch(/secret|Basic \w/);
    });

    test("tells why there was no answer in Ansible's words", async () => {
      const [host, origin] = [hostWith([client]), await webServer()];
      const failures = [
        [`http://127.0.0.1:${await freePort()}/`, 'Request failed: <urlopen error [Errno 111] Connection refused>'],
        [`${origin}/dropped`, 'Connection failure: Remote end closed connection without response'],
        [`${origin}/reset`, 'Connection failure: [Errno 104] Connection reset by peer'],
        [`${origin}/stalled`, 'Connection failure: timed out', 1],
      ];
      for (const [url, msg, timeout] of failures) {
        expect(await runTask(uri, { url, timeout, status_code: -1 }, { host })).toMatchObject({ status: -1, msg });
      }
    });

    test('keeps ~/.netrc and Secure cookies off a step down from HTTPS', async () => {
      const [host, plain, { url, pem }] = [hostWith([client]), await webServer(), await secureServer()];
      writeFileSync(`${host.home}/.netrc`, 'machine 127.0.0.1 login mira password x\n');
      const { json } = await runTask(uri, { url: `${url}/?to=${plain}/`, ca_path: pem }, { host });
      expect([json.headers.authorization, json.headers.cookie]).toEqual([undefined, 'plain=1']);
    });

    test("does not take a proxy's answer for the server's", async () => {
      const proxy = http.createServer().on('connect', (_, socket) => socket.end('HTTP/1.1 200 Connected\r\n\r\n'));
      const host = hostWith([client], { https_proxy: `http://127.0.0.1:${await listen(proxy)}` });
      await expect(runTask(uri, { url: `https://127.0.0.1:${await freePort()}/` }, { host })).rejects.toThrow('was -1');
    });

    test('checks certificates', async () => {
      const [host, { url, pem }] = [hostWith([client]), await secureServer()];
      const get = (args) => runTask(uri, { url, return_content: true, ...args }, { host });
      await expect(get({})).rejects.toThrow(/Status code was -1.*CERTIFICATE_VERIFY_FAILED/);
      expect(await get({ validate_certs: false })).toMatchObject({ content: 'stranger' });
      expect(await get({ ca_path: pem, client_cert: pem })).toMatchObject({ content: 'known' });
    });

    test('goes through a proxy unless told not to, and reads .netrc', async () => {
      const url = await webServer();
      const host = hostWith([client], { HTTP_PROXY: url });
      expect(await runTask(uri, { url: `${url}/` }, { host })).toMatchObject(sent({ url: `${url}/` }));
      writeFileSync(`${host.home}/.netrc`, 'machine 127.0.0.1 login mira password x\n');
      const direct = { url: `${url}/digest`, use_proxy: false };
      expect(await runTask(uri, direct, { host })).toMatchObject(
        sent({ url: '/digest', headers: { authorization: 'Basic bWlyYTp4' } }),
      );
      await expect(runTask(uri, { ...direct, use_netrc: false }, { host })).rejects.toThrow('401');
    });
  });

  test("sends no body with a BusyBox's wget that checks no certificate", async () => {
    const task = { url: (await secureServer()).url, method: 'POST', body: 'private' };
    const host = hostWith(['wget=busybox']);
    // Only what is refused before the request counts as unsupported.
    await expect(runTask(uri, task, { host })).rejects.toMatchObject({ diagnostic: { code: 'unsupported' } });
  });

  test("does not wait for an endless body with BusyBox's wget", async () => {
    const args = { url: `${await webServer()}/endless`, timeout: 600 };
    expect(await runTask(uri, args, { host: hostWith(['wget=busybox']) })).toMatchObject({ status: 200 });
  });

  test('ignores all_proxy', async () => {
    const url = await webServer();
    const host = hostWith(['curl'], { all_proxy: url });
    expect(await runTask(uri, { url }, { host })).toMatchObject(sent({ url: '/' }));
  });

  test('any text arrives as it was given', async () => {
    const [host, url] = [hostWith(['curl']), await webServer()];
    const text = fc.string({ unit: fc.constantFrom(...'"\\\n\r\t\v\0@# =nü'), minLength: 1 });
    const arrives = async (body) => {
      const { json } = await runTask(uri, { url, method: 'POST', body }, { host });
      expect(Buffer.from(json.body, 'latin1').toString()).toBe(body);
    };
    await fc.assert(fc.asyncProperty(text, arrives), { seed: 1, numRuns: 25 });
  });

  test('sends files, and saves the answer', async () => {
    const [host, url, folder] = [hostWith(['curl']), await webServer(), scratch({ 'a.bin': FILE })];
    const post = async (args) => (await runTask(uri, { url, method: 'POST', ...args }, { host, folder })).json.body;
    expect(await post({ src: 'a.bin' })).toBe(FILE.toString('latin1'));
    expect(await post({ src: `${folder}/a.bin`, remote_src: true })).toBe(FILE.toString('latin1'));
    const form = await post({ body_format: 'form-multipart', body: { note: 'hi', file: { filename: 'a.bin' } } });
    expect(form).toContain(`name="file"; filename="a.bin"\r\n\r\n${FILE.toString('base64')}\r\n`);
    const saved = await runTask(uri, { url: `${url}/named`, dest: folder, mode: '0600' }, { host });
    expect(saved).toMatchObject({ changed: true, path: `${folder}/report.bin`, mode: '0600' });
    expect(readFileSync(saved.path)).toEqual(FILE);
  });

  test('reaches a Unix socket, and lets no header steer the run', async () => {
    const unix_socket = `${scratch()}/socket`;
    await webServer(unix_socket);
    const result = await runTask(uri, { url: 'http://localhost/hostile', unix_socket }, { host: hostWith(['curl']) });
    expect(result.x_twice).toBe('a, b');
    expect(Object.keys(result).filter((name) => /failed|ansible/.test(name))).toEqual([]);
  });

  test.each([
    ['a missing file', ['curl'], { url: '/', method: 'PUT', src: '/none', remote_src: true }, 'Unable to open source'],
    ['a header with a line break', ['curl'], { url: '/', headers: { A: 'b\r\nC: d' } }, 'line break'],
    ['a host with no client', [], { url: '/' }, 'no curl, wget or python3'],
    ["a password for BusyBox's wget", ['wget=busybox'], { url: '/', ...LOGIN }, 'cannot be used for credentials'],
  ])('fails for %s', async (_, programs, args, message) => {
    const url = (await webServer()) + args.url;
    await expect(runTask(uri, { ...args, url }, { host: hostWith(programs) })).rejects.toThrow(message);
  });
});
