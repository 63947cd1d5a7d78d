import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, symlinkSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { listen } from '../support/ports.ts';

export const FILE = Buffer.from('a\0\xff\nHTTP/1.1 500 Not a header\n', 'latin1');
export const digestOf = (algorithm, data = FILE) => createHash(algorithm).update(data).digest('hex');
const BASIC = `Basic ${Buffer.from('mira:open "up"').toString('base64')}`;

/** By the first part of the path. Any other path describes the request in JSON. */
const ROUTES = {
  file: ({ headers }) => (headers['if-modified-since'] ? [304, {}, ''] : [200, {}, FILE]),
  uncached: () => [200, {}, FILE],
  named: () => [200, { 'Content-Disposition': 'attachment; filename="../../report.bin"' }, FILE],
  sums: () => [200, {}, `${'0'.repeat(64)}  other\n${digestOf('sha256')} *./file\n`],
  packed: () => [200, { 'Content-Encoding': 'gzip' }, gzipSync('unpacked')],
  latin: () => [200, { 'Content-Type': 'text/plain; charset=iso-8859-1' }, Buffer.from('café', 'latin1')],
  hostile: () => [200, { Failed: 'yes', 'Ansible-Facts': 'x', 'X-Twice': ['a', 'b'] }, ''],
  status: (_, query) => [
    Number(query.get('code')),
    { Location: query.get('to') ?? '', 'Set-Cookie': 'visit=1; Path=/' },
    '',
  ],
  private: ({ headers }) => headers.authorization !== BASIC && [401, { 'WWW-Authenticate': 'Basic realm="x"' }, 'no'],
  offers: ({ headers }) =>
    headers.authorization !== BASIC && [401, { 'WWW-Authenticate': ['NTLM', 'Basic realm="a, Digest b"'] }, 'no'],
  disposed: (_, query) => [200, { 'Content-Disposition': query.get('as') }, FILE],
  digest: ({ headers }) => !headers.authorization && [401, { 'WWW-Authenticate': 'Digest realm="x", nonce="n"' }, 'no'],
};

async function answer(request, response) {
  const { method, url, headers } = request;
  const { pathname, searchParams } = new URL(url, 'http://server');
  const body = (await buffer(request)).toString('latin1');
  if (pathname === '/stalled') return;
  if (pathname === '/other') return response.socket.end('SSH-2.0-other\r\n');
  if (pathname === '/raw') return response.socket.end(searchParams.get('text'));
  if (pathname === '/upgraded')
    return response.socket.write('HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\n');
  if (pathname === '/dropped') return response.socket.end();
  if (pathname === '/reset') return response.socket.resetAndDestroy();
  if (pathname === '/endless') return response.writeHead(200, { 'Content-Type': 'text/event-stream' }).flushHeaders();
  if (pathname === '/slow') {
    response.writeHead(200, { 'Content-Type': 'application/json' }).write('[1,');
    return setTimeout(() => response.end('2]'), 200);
  }
  if (pathname === '/cut') {
    return response.writeHead(200, { 'Content-Length': 100 }).write('half', () => response.destroy());
  }
  const echo = [200, { 'Content-Type': 'application/json' }, JSON.stringify({ method, url, headers, body })];
  const [status, fields, content] = ROUTES[pathname.split('/')[1]]?.(request, searchParams) || echo;
  response.writeHead(status, { ...fields, 'Content-Length': Buffer.byteLength(content) }).end(content);
}

export const webServer = async (path = undefined) =>
  `http://127.0.0.1:${await listen(http.createServer(answer), path)}`;

/** It asks for a client certificate, and accepts its own. `pem` holds that certificate and its key. */
export async function secureServer() {
  const pem = `${scratch()}/tls.pem`;
  const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
  execFileSync('openssl', ['req', '-x509', ...key, ...subject, '-keyout', pem, '-out', pem], { stdio: 'ignore' });
  const own = readFileSync(pem);
  const server = https.createServer(
    { key: own, cert: own, ca: own, requestCert: true, rejectUnauthorized: false },
    ({ url, socket }, response) => {
      const Location = url.split('?to=')[1];
      if (Location) response.writeHead(302, { Location, 'Set-Cookie': ['plain=1', 'guarded=1; Secure'] });
      response.end(socket.authorized ? 'known' : 'stranger');
    },
  );
  return { url: `https://127.0.0.1:${await listen(server)}`, pem };
}

const BASICS =
  'sh setsid stat cat rm mv cp mkdir mktemp chmod chown date readlink head dd id uname env sleep wc awk gzip sha1sum sha256sum md5sum';

/** A host that has the basic tools and `programs`, each given as name or name=path. Its temporary files go to `tmp`. */
export function hostWith(programs, environment = {}, signal = undefined) {
  const [bin, tmp] = [scratch(), scratch()];
  for (const program of [...BASICS.split(' '), 'printf=/usr/bin/printf', ...programs]) {
    const [name, target = name] = program.split('=');
    symlinkSync(execFileSync('sh', ['-c', 'command -v "$0"', target], { encoding: 'utf8' }).trim(), `${bin}/${name}`);
  }
  const proxies = Object.keys(process.env).filter((name) => /_proxy$/i.test(name));
  const env = { ...Object.fromEntries(proxies.map((name) => [name, undefined])), PATH: bin, TMPDIR: tmp, HOME: bin };
  return Object.assign(localHost({ env, environment, signal }), { tmp, home: bin });
}
