import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import psrp from '../../plugins/connection/psrp.ts';
import { ChannelRefused } from '../../src/session/channel.ts';
import { scratch } from '../support/cli.ts';
import { freePort, listen } from '../support/ports.ts';
import { makeCertificate, PASSWORD, winRmServer } from '../support/winrm.ts';
import { connect, resolve, run } from './winrm-client.ts';

let server, folder, host, client, secure;

beforeAll(() => {
  server = winRmServer();
  folder = mkdtempSync(join(tmpdir(), 'fettle-test-'));
  [host, client] = ['host', 'client'].map((name) => makeCertificate(folder, name));
  secure = { scheme: 'https', ca_trust_path: host.cert };
});

afterAll(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

/** A service against whose rules the test must not offend. */
async function serve(options) {
  const service = await server.serve(options);
  onTestFinished(() => expect(service.violations()).toEqual([]));
  return service;
}

async function expectToWork(service, variables, options) {
  const connection = await connect(service, variables, options);
  expect(await run(connection, 'cat; echo "<&>" >&2', 'hello')).toEqual({ stdout: 'hello', stderr: '<&>\n' });
  await connection.close();
  await expect.poll(service.actions).toContain('Delete');
  return [...new Set(service.events.flatMap(({ login, sealed }) => (login ? login + (sealed ? ', sealed' : '') : [])))];
}

describe('logins', () => {
  test.for([
    ['ntlm, sealed', {}],
    ['ntlm, sealed', { transport: 'ntlm', user: 'LAB\\zoë' }],
    ['ntlm, sealed', { transport: 'ntlm', user: 'mira@lab.test' }],
    ['ntlm', { transport: 'ntlm', message_encryption: 'never' }],
    ['basic', { transport: 'basic' }],
    ['basic', { transport: 'plaintext' }],
  ])('over HTTP it is %s with %j', async ([login, variables]) => {
    expect(await expectToWork(await serve({ allowUnencrypted: true }), variables)).toEqual([login]);
  });

  test.for([
    ['basic', {}],
    ['ntlm', { transport: 'ntlm' }],
    ['ntlm, sealed', { transport: 'ntlm', message_encryption: 'always' }],
  ])('over HTTPS it is %s with %j', async ([login, variables]) => {
    expect(await expectToWork(await serve({ tls: host }), { ...secure, ...variables })).toEqual([login]);
  });

  test.for(['certificate', 'ssl'])('with a certificate and the transport %s', async (transport) => {
    const service = await serve({ tls: { ...host, clients: client.cert } });
    const variables = { ...secure, transport, cert_pem: client.cert, cert_key_pem: client.key };
    expect(await expectToWork(service, { ...variables, ansible_password: undefined })).toEqual(['certificate']);
  });

  test('a wrong password is tried once for each transport', async () => {
    const service = await serve({ tls: host });
    const failure = await connect(service, { ...secure, transport: 'ntlm, basic', password: 'wrong' }).catch((e) => e);
    expect(failure.message).toMatch(/ntlm: the specified credentials were rejected.*basic: the specified/);
    await expect.poll(() => service.events.flatMap(({ denied }) => denied ?? [])).toEqual(['Negotiate', 'Basic']);
  });

  test('the next transport is tried when the host lacks one', async () => {
    const service = await serve({ tls: host, offers: ['Basic'] });
    expect(await expectToWork(service, { ...secure, transport: ['ntlm', 'basic'] })).toEqual(['basic']);
  });

  test('a password never goes over HTTP unless that is asked for', async () => {
    const service = await serve({ offers: ['Basic'], allowUnencrypted: true });
    const hint = expect.stringContaining('the server offers Basic');
    await expect(connect(service)).rejects.toMatchObject({ code: 'login-denied', diagnostic: { hint } });
    await expect.poll(() => service.events).toEqual([{ denied: 'Negotiate', shells: 0 }]);
  });
});

describe('certificates', () => {
  test('a stranger, or another name, hears nothing', async () => {
    const service = await serve({ tls: host });
    for (const variables of [{ ca_trust_path: undefined }, { ca_trust_path: client.cert }, { host: 'localhost' }]) {
      await expect(connect(service, { ...secure, ...variables })).rejects.toMatchObject({
        code: 'certificate-refused',
      });
    }
    expect(service.events).toEqual([]);
  });

  test('trust comes from a variable, a folder or the environment', async () => {
    const service = await serve({ tls: host });
    const hashed = scratch({ 'host.pem': readFileSync(host.cert) });
    execFileSync('openssl', ['rehash', hashed]);
    await expectToWork(service, { scheme: 'https', server_cert_validation: 'ignore' });
    await expectToWork(service, { scheme: 'https', ca_trust_path: hashed });
    await expectToWork(service, { scheme: 'https' }, { env: { REQUESTS_CA_BUNDLE: host.cert } });
  });

  test('a file that is missing is named', async () => {
    await expect(
      connect({ port: await freePort() }, { ...secure, ca_trust_path: join(folder, 'none.pem') }),
    ).rejects.toThrow(/cannot use .*none.pem/);
  });

  test.for([
    '-newkey rsa:2048 -sha1',
    '-newkey rsa:2048 -sha512 -sigopt rsa_padding_mode:pss',
    '-newkey rsa:2048 -sha384',
    '-newkey ec -pkeyopt ec_paramgen_curve:P-384 -sha384',
  ])('an NTLM login is bound to a certificate made with %s', async (options) => {
    const tls = makeCertificate(scratch(), 'own', options);
    await expectToWork(await serve({ tls }), { scheme: 'https', ca_trust_path: tls.cert, transport: 'ntlm' });
  });

  test('a host refuses an NTLM login that is bound to another certificate, or to none', async () => {
    const ntlm = { ...secure, transport: 'ntlm' };
    const denied = { code: 'login-denied' };
    await expect(connect(await serve({ tls: { ...host, boundTo: client.cert } }), ntlm)).rejects.toMatchObject(denied);
    await expect(connect(await serve({ tls: host }), { ...ntlm, send_cbt: false })).rejects.toMatchObject(denied);
  });
});

describe('streams', () => {
  test('megabytes of any bytes go both ways, in full envelopes of the smallest size', async () => {
    const service = await serve();
    const input = randomBytes(3_000_000);
    const { stdout, loss } = await run(await connect(service), 'cat', input);
    expect([stdout === input.toString('latin1'), loss]).toEqual([true, undefined]);
    await expect.poll(() => service.actions().filter((action) => action === 'Send').length).toBe(28);
  });

  test('a command answers line by line, and may be silent for longer than the operation timeout', async () => {
    const service = await serve();
    const channel = await (await connect(service, { operation_timeout_sec: 1, read_timeout_sec: 20 })).open('cat', {});
    await expect.poll(() => service.events.filter(({ fault }) => fault).length).toBeGreaterThan(1);
    for (const line of ['one\n', 'two\n']) {
      channel.stdin.write(line);
      expect(String(await once(channel.stdout, 'data'))).toBe(line);
    }
    expect(service.events.find(({ action }) => action === 'Receive').seconds).toBe(1);
  });

  test('hundreds of messages follow each other on one TLS connection', async () => {
    const channel = await (await connect(await serve({ tls: host }), secure)).open('cat', {});
    const heard = text(channel.stdout);
    for (let count = 0; count < 300; count++) await new Promise((sent) => channel.stdin.write('x', sent));
    channel.stdin.end();
    expect([await heard, await channel.closed]).toEqual(['x'.repeat(300), undefined]);
  });

  test('a command that does not read its input still gives its output', async () => {
    const connection = await connect(await serve());
    expect(await run(connection, 'exec <&-; echo no >&2', randomBytes(500_000))).toEqual({
      stdout: '',
      stderr: 'no\n',
    });
  });

  test('the exit code is known when the channel closes, and all output has been heard', async () => {
    const channel = await (await connect(await serve())).open('printf last; exit 7', {});
    let heard = '';
    channel.stdout.on('data', (chunk) => (heard += chunk));
    await channel.closed;
    expect([heard, channel.exitCode]).toEqual(['last', 7]);
  });

  test('a line that cmd.exe would cut short is refused', async () => {
    const connection = await connect(await serve());
    for (const line of ['x'.repeat(8192), 'one\ntwo'])
      await expect(connection.open(line, {})).rejects.toThrow('one line');
  });
});

describe('shells', () => {
  test('each is deleted, whether it is unused, done or still at work', async () => {
    const service = await serve();
    await (await connect(service)).close();
    const connection = await connect(service);
    await run(connection, 'true');
    const deaf = await connection.open('sleep 600', {});
    deaf.stdin.write(randomBytes(500_000));
    await connection.close();
    await expect
      .poll(() => [service.actions().filter((name) => name === 'Delete').length, service.shells()])
      .toEqual([3, 0]);
  });

  test('at the quota a further channel is refused, and one that has ended makes room', async () => {
    const service = await serve({ maxShells: 1 });
    const connection = await connect(service);
    const first = await connection.open('cat', {});
    await expect(connection.open('cat', {})).rejects.toThrow(ChannelRefused);
    await expect(connect(service)).rejects.toMatchObject({
      code: 'winrm-quota',
      message: expect.stringContaining('1 concurrent shells'),
    });
    first.destroy();
    expect((await run(connection, 'echo next')).stdout).toBe('next\n');
  });

  test('one whose command does not start is deleted', async () => {
    const service = await serve({ mishaps: { 'Command 1': 5 } });
    await expect((await connect(service)).open('true', {})).rejects.toThrow('The test asked for this fault. (5)');
    await expect.poll(service.actions).toEqual(['Create', 'Command', 'Delete']);
  });
});

describe('a link that fails', () => {
  const TIMED_OUT = 0x8033_8029;
  const PIECE = 110_000;

  test.for([
    ['cut before', 1],
    ['cut after', 2],
    ['altered', 2],
    ['unsealed', 2],
    [TIMED_OUT, 1],
  ])('at a Send (%s) leaves no input twice, and none after a gap', async ([mishap, pieces]) => {
    const service = await serve({ mishaps: { 'Send 2': mishap } });
    const [file, input] = [join(scratch(), 'got'), randomBytes(4 * PIECE)];
    const connection = await connect(service);
    const { loss } = await run(connection, `cat >${file}.part; mv ${file}.part ${file}`, input);
    expect(loss.code).toMatch(/^(connection-failed|winrm-altered|winrm-fault)$/);
    await expect.poll(() => existsSync(file)).toBe(true);
    const got = readFileSync(file);
    expect([Math.floor(got.length / PIECE), got.equals(input.subarray(0, got.length))]).toEqual([pieces, true]);
    await expect.poll(service.shells).toBe(0);
    expect((await run(connection, 'echo again')).stdout).toBe('again\n');
  });

  test('at a Command does not start it again', async () => {
    const service = await serve({ mishaps: { 'Command 1': 'cut after' } });
    await expect((await connect(service)).open('true', {})).rejects.toMatchObject({ code: 'connection-failed' });
    await expect.poll(service.actions).toEqual(['Create', 'Command', 'Delete']);
  });

  test('at a Receive passes on no output after the gap, and lets the command finish', async () => {
    const file = join(scratch(), 'go');
    const service = await serve({ mishaps: { 'Receive 1': 'cut after' } });
    const line = `echo lost; until [ -e ${file} ]; do sleep 0.05; done; echo late; rm ${file}`;
    expect(await run(await connect(service), line)).toMatchObject({ stdout: '', loss: { code: 'connection-failed' } });
    writeFileSync(file, '');
    await expect.poll(() => existsSync(file)).toBe(false);
  });

  test('input that a busy service did not take is offered again', async () => {
    await expectToWork(await serve({ mishaps: { 'Send 1': 170 } }));
  });

  test('a silent host is given up at the read timeout, or when nobody waits', async () => {
    const silent = { port: await listen(net.createServer()) };
    const expectToGiveUp = async (scheme) => {
      const variables = { scheme, operation_timeout_sec: 1, read_timeout_sec: 2 };
      await expect(connect(silent, { scheme }, { signal: AbortSignal.timeout(50) })).rejects.toThrow(
        'Failed to connect',
      );
      await expect(connect(silent, variables)).rejects.toThrow('no answer within 2 seconds');
    };
    await Promise.all(['http', 'https'].map(expectToGiveUp));
  });

  test('what is not WinRM gets a reason', async () => {
    const web = { port: await listen(http.createServer((_, response) => response.end('<html>'))) };
    await expect(connect({ port: await freePort() })).rejects.toThrow('ECONNREFUSED');
    await expect(connect(await serve(), { path: 'other' })).rejects.toThrow('404');
    await expect(connect(web, { transport: 'basic' })).rejects.toThrow('not a SOAP envelope');
    await expect(connect(web, secure)).rejects.toMatchObject({
      diagnostic: { hint: expect.stringContaining('ansible_winrm_scheme') },
    });
  });
});

describe('proxies', () => {
  /** It keeps to one connection onwards for each of its own, and leads only to `service`. */
  async function proxyTo(service) {
    const [requests, sockets] = [[], []];
    const proxy = net.createServer(async (socket) => {
      const [first] = await once(socket, 'data');
      requests.push(String(first));
      sockets.push(socket);
      const onwards = net.connect(service.port, '127.0.0.1').on('error', () => {});
      if (String(first).startsWith('CONNECT')) socket.write('HTTP/1.1 200 OK\r\n\r\n');
      else onwards.write(first);
      socket
        .on('close', () => onwards.destroy())
        .pipe(onwards)
        .pipe(socket);
    });
    return { address: `127.0.0.1:${await listen(proxy)}`, requests, sockets };
  }

  test('HTTPS goes through a tunnel', async () => {
    const service = await serve({ tls: host });
    const { address, requests } = await proxyTo(service);
    await expectToWork(service, { ...secure, transport: 'ntlm', proxy: `http://me:p#ss@${address}` });
    expect(requests[0]).toContain(`CONNECT 127.0.0.1:${service.port} `);
    expect(requests[0]).toContain(`proxy-authorization: Basic ${btoa('me:p#ss')}`);
  });

  test.for([
    [true, {}, 'http_proxy', ''],
    [true, {}, 'ALL_PROXY', '10.0.0.0/8'],
    [false, {}, 'http_proxy', 'example.test, 127.0.0.0/8'],
    [false, {}, 'all_proxy', '127.0.0.1'],
    [false, {}, 'https_proxy', ''],
    [false, { proxy: null }, 'http_proxy', ''],
  ])('it is %s that one is used with %j, %s and no_proxy=%s', async ([isUsed, variables, name, no_proxy]) => {
    const service = await serve();
    const { address, requests } = await proxyTo(service);
    await expectToWork(service, variables, { env: { [name]: address, no_proxy } });
    expect(requests[0]?.split(' ')[1]).toBe(isUsed ? `http://127.0.0.1:${service.port}/wsman` : undefined);
  });

  test('an idle connection that is closed is replaced, with a new login', async () => {
    const service = await serve();
    const { address, sockets } = await proxyTo(service);
    const connection = await connect(service, { proxy: address });
    await once(sockets[0].end(), 'close');
    expect(await run(connection, 'cat', 'again')).toEqual({ stdout: 'again', stderr: '' });
  });

  test("a proxy's refusal is not taken for the host's", async () => {
    const proxy = net.createServer((socket) => socket.once('data', () => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')));
    const variables = { ...secure, proxy: `127.0.0.1:${await listen(proxy)}` };
    await expect(connect({ port: await freePort() }, variables)).rejects.toThrow('the proxy answered 403 Forbidden');
  });
});

describe('variables', () => {
  test.for([
    [{}, { url: 'https://127.0.0.1:5986/wsman', operationTimeout: 20, timeout: 30, checksCertificate: true }],
    [{ ansible_port: '5985' }, { url: 'http://127.0.0.1:5985/wsman' }],
    [{ ansible_port: 5985, port: 443, host: '::1', path: 'a/b' }, { url: 'https://[::1]:443/a/b' }],
    [
      { connection_timeout: 60, read_timeout_sec: 5 },
      { operationTimeout: 60, timeout: 70 },
    ],
    [
      { user: 'other', pass: 'second' },
      { kind: 'basic', user: 'other', password: 'second' },
    ],
    [{ user: 'mira@lab.test' }, { kind: 'kerberos', plugin: 'winrm' }],
    [
      { transport: 'ntlm', proxy: 'socks5h://127.0.0.1:1080' },
      { kind: 'ntlm', plugin: 'winrm' },
    ],
  ])('%j', ([variables, expected]) => {
    const { logins, ...rest } = resolve(variables).destination;
    expect({ ...rest, ...logins[0] }).toMatchObject(expected);
  });

  test.for([
    [{ transport: 'digest' }, "not 'digest'"],
    [{ scheme: 'ftp' }, 'ansible_winrm_scheme must be one of'],
    [{ server_cert_validation: false }, 'ansible_winrm_server_cert_validation must be one of'],
    [{ operation_timeout_sec: 30 }, 'read_timeout_sec (30) must exceed'],
    [{ transport: 'basic', message_encryption: 'always' }, 'cannot seal'],
    [{ transport: 'ssl', port: 5985 }, 'needs HTTPS'],
    [{ transport: 'certificate', cert_pem: 'a.pem' }, 'needs both'],
    [{ ansible_password: undefined }, 'needs a password'],
    [{ host: 'me@other.test/' }, 'is not the address of a host'],
  ])('%j is refused', ([variables, message]) => {
    expect(() => resolve(variables)).toThrow(message);
  });

  test("psrp hands its variables to Ansible's plugin, and refuses another endpoint", () => {
    const { logins } = resolve({ ansible_psrp_protocol: 'http', ansible_psrp_auth: 'credssp' }, {}, psrp).destination;
    const given = { ansible_port: 5985, ansible_password: PASSWORD, ansible_psrp_auth: 'credssp' };
    expect(JSON.parse(logins[0].variables)).toMatchObject(given);
    expect(() => resolve({ ansible_psrp_configuration_name: 'Limited' }, {}, psrp)).toThrow('configuration_name');
  });

  test('an unknown one gets a warning, and passwords are secrets', () => {
    const { warnings, secrets } = resolve({ transprot: 'ntlm', proxy: 'http://me:hidden@proxy.test' });
    expect(warnings).toMatchObject([{ hint: 'did you mean "ansible_winrm_transport"?' }]);
    expect([...secrets]).toEqual([PASSWORD, 'hidden']);
  });
});
