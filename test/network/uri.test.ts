import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import uri from '../../plugins/module/network/uri.ts';
import { wasSilent } from '../../plugins/module/shared/http/curl-meter.ts';
import { digestAuthorization } from '../../src/http/digest.ts';
import { scratch } from '../support/cli.ts';
import { runTask } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { freePort, listen } from '../support/ports.ts';
import { FILE, hostWith, secureServer, webServer } from './servers.ts';

const LOGIN = { user: 'mira', password: 'open "up"' };
const POST = { method: 'POST', body: 'x' };
const sent = (request) => ({ json: request });

const raw = (...head) => `/raw?text=${encodeURIComponent([...head, '', 'hi'].join('\r\n'))}`;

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
  ['chooses Basic among other offers', '/offers', LOGIN, sent({ url: '/offers' })],
  [
    'puts a forced login in place of a header',
    '/private',
    { ...LOGIN, force_basic_auth: true, headers: { Authorization: 'Bearer x' } },
    { status: 200 },
  ],
  ['reads a header as Latin-1', raw('HTTP/1.1 200 OK', 'Place: é\\'), {}, { place: 'Ã©\\' }],
  ['sends a header as Latin-1', '/', { headers: { Place: 'café' } }, sent({ headers: { place: 'café' } })],
  [
    'keeps a cookie that has no value',
    raw('HTTP/1.1 200 OK', 'Set-Cookie: seen; Path=/', 'Set-Cookie: a='),
    {},
    { cookies: { seen: null, a: '' }, cookies_string: 'seen=None; a=' },
  ],
  [
    'sends such a cookie back as it came',
    raw('HTTP/1.1 302 Found', 'Set-Cookie: seen', 'Location: /'),
    {},
    sent({ headers: { cookie: 'seen' } }),
  ],
  ['keeps the signs of a redirect', `/status?code=302&to=/b?sum='a'`, {}, sent({ url: `/b?sum='a'` })],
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
      const env = { SSL_CERT_FILE: pem, SSL_CERT_DIR: scratch(), CURL_CA_BUNDLE: (await secureServer()).pem };
      expect(await runTask(uri, { url }, { host: hostWith([client], env) })).toMatchObject({ status: 200 });
      await expect(runTask(uri, { url }, { host: hostWith([client], { CURL_CA_BUNDLE: pem }) })).rejects.toThrow(
        'VERIFY',
      );
      expect(await get({ validate_certs: false })).toMatchObject({ content: 'stranger' });
      expect(await get({ ca_path: pem, client_cert: pem })).toMatchObject({ content: 'known' });
    });

    test("reads a proxy's login and exceptions, and $NETRC, as Python does", async () => {
      const [origin, proxy] = [await webServer(), await webServer()];
      const get = async (env) => (await runTask(uri, { url: `${origin}/` }, { host: hostWith([client], env) })).json;
      const http_proxy = proxy.replace('//', '//a@b:c#d/e@');
      const proxied = await get({ http_proxy, no_proxy: '127.0.0.0/8,*', NO_PROXY: '*' });
      expect(proxied.headers['proxy-authorization']).toBe(`Basic ${btoa('a@b:c#d/e')}`);
      const NETRC = `${scratch({ logins: 'machine 127.0.0.1 login "a b" password c' })}/logins`;
      const direct = await get({ http_proxy, no_proxy: `other, ${new URL(origin).host}`, NETRC });
      expect([direct.url, direct.headers.authorization]).toEqual(['/', `Basic ${btoa('a b:c')}`]);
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

  test.each(['curl', 'python3=/usr/bin/python3'])(
    'takes a switch of protocols for the answer, with %s',
    async (client) => {
      const args = { url: `${await webServer()}/upgraded`, status_code: 101, timeout: 600 };
      expect(await runTask(uri, args, { host: hostWith([client]) })).toMatchObject({ upgrade: 'websocket' });
    },
  );

  test.each([
    [`attachment; filename*=UTF-8''b.pdf; filename=a.pdf`, 'a.pdf'],
    [`attachment; filename*=UTF-8''caf%C3%A9.pdf`, 'café.pdf'],
    ['attachment; FileName = "a \\"b\\"; c.pdf"', 'a "b"; c.pdf'],
    ['attachment; filename*0="a"; filename*1="b.pdf"', 'ab.pdf'],
    ['attachment; xfilename=n; filename=""', 'disposed'],
  ])('names a download by %s', async (disposition, name) => {
    const [dest, url] = [scratch(), `${await webServer()}/disposed?as=${encodeURIComponent(disposition)}`];
    expect((await runTask(uri, { url, dest }, { host: hostWith(['curl']) })).path).toBe(`${dest}/${name}`);
  });

  test("answers RFC 2617's example of a Digest challenge", () => {
    const challenge = {
      realm: 'testrealm@host.com',
      qop: 'auth,auth-int',
      nonce: 'dcd98b7102dd2f0e8b11d0f600bfb0c093',
    };
    const login = { user: 'Mufasa', password: 'Circle Of Life' };
    const request = { method: 'GET', url: 'http://host/dir/index.html' };
    expect(digestAuthorization(new Map(Object.entries(challenge)), login, request, '0a4f113b')).toContain(
      'response="6629fae49393a05397450978507c4ef1"',
    );
  });

  test("tells silence from slowness in curl's meter", () => {
    const tick = (count, speed = 0) =>
      `\r100 ${count}    0 ${count}    0     0      0      0 --:--:--  0:00:01 --:--:--     ${speed}`;
    const isSilent = (...log) => wasSilent(log.join(''), 2);
    expect(isSilent(tick(1), tick(1), tick(1), tick(1))).toBe(true);
    expect(isSilent(tick(1), tick(1), tick(2), tick(2), tick(3))).toBe(false);
    expect(isSilent(tick(0), tick(0), '< A: b\r\n', tick(0), tick(0))).toBe(false);
    expect(isSilent(...Array(4).fill(tick('12.3G', 900)))).toBe(false);
  });

  test.each(['Content-Length: many', 'stray line', 'Content-Length: 2\r\nContent-Length: 1'])(
    'has Python read an answer with %j, which curl refuses',
    async (line) => {
      const [host, url] = [
        hostWith(['curl', 'python3=/usr/bin/python3']),
        (await webServer()) + raw('HTTP/1.1 200 OK', line),
      ];
      expect(await runTask(uri, { url, return_content: true }, { host })).toMatchObject({ content: 'hi' });
      await expect(runTask(uri, { url, ...POST }, { host })).rejects.toThrow('was -1');
    },
  );

  test('takes a chunked body without its last empty line, but not one without its last chunk', async () => {
    const [host, origin] = [hostWith(['curl', 'python3=/usr/bin/python3']), await webServer()];
    const get = (chunks) => {
      const text = `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${chunks}`;
      return runTask(uri, { url: `${origin}/raw?text=${encodeURIComponent(text)}`, return_content: true }, { host });
    };
    await expect(get('2\r\nhi\r\n')).rejects.toThrow('was -1');
    expect(await get('2\r\nhi\r\n0\r\n')).toMatchObject({ content: 'hi' });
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
