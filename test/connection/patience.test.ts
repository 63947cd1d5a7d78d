import dns from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:net';
import ssh2 from 'ssh2';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { SshConfig } from '../../plugins/connection/ssh/config.ts';
import { handshake } from '../../plugins/connection/ssh/handshake.ts';
import { parseArguments } from '../../plugins/connection/ssh/syntax.ts';
import { direct } from '../../plugins/connection/ssh/transport.ts';

const context = {
  signal: new AbortController().signal,
  shared: (create) => create({ settings: { config: { env: {}, cwd: '/' } }, terminal: {} }),
};

/** Starts the server, and gives the configuration that reaches its port on `host`. */
async function serve(server, host, ...args) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return new SshConfig(host, parseArguments(['-F', '/dev/null', `-p${server.address().port}`, ...args]), context);
}

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test('a host whose keepalives are held up is lost only once it falls silent', async () => {
  const server = new ssh2.Server({ hostKeys: [ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 }).private] });
  const output = new Promise((resolve) => {
    server.on('connection', (peer) => {
      peer.on('error', () => {}).on('authentication', (attempt) => attempt.accept());
      peer.on('session', (accept) => accept().on('exec', (start) => resolve(start())));
    });
  });
  const config = await serve(server, '127.0.0.1', '-oServerAliveInterval=1', '-oServerAliveCountMax=2');
  const hostKey = { verify: async () => {}, algorithms: () => ['ecdsa-sha2-nistp256'] };
  const hop = { config, hostKey, identities: { usable: [], notes: [] }, timeout: 0 };
  const transport = direct(config);
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const { client, lost } = await handshake(hop, async () => transport, context);
  const channel = await new Promise((resolve) => client.exec('x', (_, stream) => resolve(stream)));

  // Nothing more reaches the server, as behind a long upload.
  transport.stream.cork();
  for (let second = 0; second < 10; second++) {
    vi.advanceTimersByTime(1000);
    (await output).write('alive');
    expect(String(await Promise.race([once(channel, 'data'), lost]))).toBe('alive');
  }
  vi.advanceTimersByTime(3000);
  expect((await lost).message).toContain('Keepalive timeout');
});

test("a name's first address gets longer than Node's 250 ms", async () => {
  const config = await serve(createServer(), 'two-addresses.invalid');
  const addresses = ['127.0.0.1', '127.0.0.2'].map((address) => ({ address, family: 4 }));
  vi.spyOn(dns, 'lookup').mockImplementation((_name, _options, found) => process.nextTick(found, null, addresses));
  const { stream, close } = direct(config);
  onTestFinished(close);
  // Node runs overdue timers before it looks at sockets, so to it a pause is a host that has not answered yet.
  stream.once('connectionAttempt', () =>
    process.nextTick(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300)),
  );
  await once(stream, 'connect');
  expect(stream.remoteAddress).toBe('127.0.0.1');
});
