import dns from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:net';
import ssh2 from 'ssh2';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { direct } from '../../plugins/connection/ssh/transport.ts';
import { logInTo, serve } from './loopback.ts';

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
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const { client, lost, transport } = await logInTo(server, '-oServerAliveInterval=1', '-oServerAliveCountMax=2');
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
