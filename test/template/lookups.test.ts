import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { withEnoughSeconds } from '../support/patience.ts';
import { listen } from '../support/ports.ts';
import { failureOf, setUp } from './support.ts';

const COOKIES = ['k=v; Path=/', 'private=1; Secure', 'gone=1; Max-Age=0'];
const CREDENTIALS = `Basic ${btoa('ada:open-sesame')}`;

function answer({ url, headers }, response) {
  const { pathname, searchParams } = new URL(url, 'http://base.test');
  if (pathname === '/silent') return;
  if (pathname === '/moved')
    return response.writeHead(302, { location: searchParams.get('to'), 'set-cookie': COOKIES }).end();
  if (pathname === '/header') return response.end(headers[searchParams.get('name')] ?? 'absent');
  if (pathname === '/zipped') return response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('unpacked'));
  if (pathname === '/lines') return response.end('a\r\né\n');
  if (pathname === '/digest' && headers.authorization) return response.end(headers.authorization.split(', ')[0]);
  if (pathname === '/digest')
    return response.writeHead(401, { 'www-authenticate': 'Digest realm="x", nonce="n"' }).end();
  if (pathname !== '/private') return response.writeHead(404).end();
  return headers.authorization === CREDENTIALS
    ? response.end('in')
    : response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end();
}

async function withSites(options = {}) {
  const [site, other] = [
    `http://127.0.0.1:${await listen(http.createServer(answer))}`,
    `http://127.0.0.1:${await listen(http.createServer(answer))}`,
  ];
  return setUp('{}', { ...options, data: { site, other, ...options.data } });
}

const fetches = [
  ['gives lines', "site ~ '/lines'", "['a', 'é']"],
  ['gives the whole text', "site ~ '/lines', split_lines=false", "['a\\r\\né\\n']"],
  ['unpacks gzip', "site ~ '/zipped'", "['unpacked']"],
  ['sends headers', "site ~ '/header?name=x-a', headers={'X-A': 1}", "['1']"],
  ['follows a redirect', "site ~ '/moved?to=/lines'", "['a', 'é']"],
  [
    'keeps cookies through a redirect, unless they are Secure or expired',
    "site ~ '/moved?to=/header?name=cookie'",
    "['k=v']",
  ],
  ['keeps cookies from another site', "site ~ '/moved?to=' ~ other ~ '/header?name=cookie'", "['absent']"],
  ['answers a challenge', "site ~ '/private', username='ada', password='open-sesame'", "['in']"],
  [
    'answers a Digest challenge',
    "site ~ '/digest', username='ada', password='open-sesame'",
    `['Digest username="ada"']`,
  ],
  ['takes credentials from the URL', "site | replace('//', '//ada:open-sesame@') ~ '/private'", "['in']"],
  ['waits to be asked for credentials', "site ~ '/header?name=authorization', username='ada'", "['absent']"],
  [
    'keeps credentials from another site',
    "site ~ '/moved?to=' ~ other ~ '/header?name=authorization', username='ada', force_basic_auth=true, headers={'Authorization': 'x'}",
    "['absent']",
  ],
  [
    'drops unredirected headers',
    "site ~ '/moved?to=/header?name=x-a', headers={'X-A': 1}, unredirected_headers=['X-A']",
    "['absent']",
  ],
];

test.each(fetches)('url %s', async (_, args, expected) => {
  expect(await (await withSites()).render(`{{ q('url', ${args}) }}`)).toBe(expected);
});

test.each([
  ['a missing page', "site | replace('//', '//ada:open-sesame@') ~ '/nope'", /^(?!.*sesame).*404/],
  ['a wrong password', "site ~ '/private', username='ada', password='no'", /401/],
  ['a redirect that it may not follow', "site ~ '/moved?to=/lines', follow_redirects='none'", /302/],
  ['silence', "site ~ '/silent', timeout=0.05", /no answer/],
  ['Kerberos', 'site, use_gssapi=true', /does not support/],
])('url fails on %s', async (_, args, message) => {
  expect((await failureOf((await withSites()).render(`{{ q('url', ${args}) }}`))).summary).toMatch(message);
});

test("a dependent loop does not evaluate a host's text", async () => {
  const { render } = await setUp('{}', { data: { out: 'range(2) | list' } });
  expect((await failureOf(render("{{ q('community.general.dependent', {'a': out}) }}"))).summary).toMatch(
    /whole string/,
  );
});

test('url reads .netrc, and takes options from variables', async () => {
  const files = {
    '.netrc': 'machine a.test login x password y\nmachine 127.0.0.1\n  login ada\n  password open-sesame\n',
  };
  const { render } = await withSites({ files, data: { ansible_lookup_url_agent: 'mine' } });
  expect(await render("{{ q('url', site ~ '/private', site ~ '/header?name=user-agent') }}")).toBe("['in', 'mine']");
});

test('url checks certificates, also through a proxy', async () => {
  const folder = scratch();
  const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', `req -x509 -newkey ed25519 -nodes -keyout key -out cert ${subject}`.split(' '), {
    cwd: folder,
    stdio: 'pipe',
  });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(`${folder}/${name}`));
  const secure = `https://127.0.0.1:${await listen(https.createServer({ key, cert }, answer))}/zipped`;
  const asked = [];
  const proxy = http.createServer((request, response) => asked.push('plain') && answer(request, response));
  proxy.on('connect', ({ url }, socket) => {
    asked.push('tunnel');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => {})
      .pipe(connect(url.split(':')[1], '127.0.0.1').on('error', () => {}))
      .pipe(socket);
  });
  const address = `127.0.0.1:${await listen(proxy)}`;
  const { render } = await withSites({
    env: { http_proxy: address, HTTPS_PROXY: address },
    data: { secure, ca: `${folder}/cert` },
  });
  expect((await failureOf(render("{{ q('url', secure) }}"))).summary).toMatch(/self.signed/);
  const calls = ['secure, ca_path=ca', "site ~ '/zipped'", 'secure, validate_certs=false, use_proxy=false'];
  for (const args of calls) expect(await render(`{{ q('url', ${args}) }}`)).toBe("['unpacked']");
  expect(asked).toEqual(['tunnel', 'tunnel', 'plain']);
});

test('url tells what went wrong at a proxy, whose password may hold any character', async () => {
  const logins = [];
  const proxy = http.createServer().on('connect', ({ url, headers }, socket) => {
    logins.push(atob(headers['proxy-authorization'].slice(6)));
    socket.on('error', () => {}).on('end', () => socket.end());
    if (url.startsWith('refused')) socket.end('HTTP/1.1 404 Not Found\r\n\r\n');
  });
  const address = `127.0.0.1:${await listen(proxy)}`;
  const failure = async (https_proxy, args) => {
    const { render } = await setUp('{}', { env: { https_proxy } });
    return (await failureOf(render(`{{ q('url', ${args}) }}`))).summary;
  };
  const login = `ada:1#/?@%z%41@${address}`;
  expect(await failure(login, "'https://refused.invalid'")).toMatch(/the proxy answered 404/);
  await withEnoughSeconds(async (seconds) => {
    expect(await failure(login, `'https://silent.invalid', timeout=${seconds / 4}`)).toMatch(/no answer within/);
    expect(logins.length).toBeGreaterThan(1);
  });
  expect(await failure(`socks5://${login}`, "'https://refused.invalid'")).toMatch(/https_proxy is not/);
  expect(new Set(logins)).toEqual(new Set(['ada:1#/?@%zA']));
});

test('hosts that make one password at once agree on it, and on its salt', async () => {
  const { render, folder, project } = await setUp();
  const all = (source) => Promise.all(Array.from({ length: 10 }, () => render(source)));
  const passwords = await all("{{ lookup('password', 'new/db') }}");
  const hashes = await all("{{ lookup('password', 'new/db encrypt=md5_crypt') }}");
  const [password, salt] = readFileSync(`${folder}/new/db`, 'utf8').trim().split(' salt=');
  expect([...new Set(passwords)]).toEqual([`'${password}'`]);
  expect([...new Set(hashes)]).toEqual([expect.stringContaining(`$1$${salt}$`)]);
  expect([readdirSync(`${folder}/new`), statSync(`${folder}/new/db`).mode & 0o777]).toEqual([['db'], 0o600]);
  expect(project.secrets.known).toContain(password);
});

test('an option that a lookup lacks is warned about', async () => {
  const { render, warnings } = await setUp('{}', { files: { a: 'text\n' } });
  expect([await render("{{ lookup('file', 'a', rstirp=false) }}"), warnings]).toEqual(["'text'", ['lookup']]);
});
