import { once } from 'node:events';
import ssh2 from 'ssh2';
import { expect, onTestFinished, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { SSH_PACKAGES, startDropbear, startSshd } from '../support/sshd.ts';
import { play, sshMachine } from './fleet.ts';
import { logInTo } from './loopback.ts';

const PORT = { byVolume: 2201, byTime: 2202, dropbear: 2222 };
const CLOCK = '/lab/clock';

async function prepare(machine) {
  machine.write({ [CLOCK]: '+0\n', '/root/.ssh/config': `Host gate\n  HostName 127.4.0.1\n  Port ${PORT.byVolume}\n` });
  await machine.sh('head -c 12M /dev/urandom >/lab/blob');
  await startSshd(machine, { port: PORT.byVolume, settings: ['RekeyLimit 512K'] });
  await startSshd(machine, { port: PORT.byTime, settings: ['RekeyLimit default 1'] });
  // Dropbear's limits are fixed at a gigabyte and eight hours, so it gets a clock that the test can move.
  const library = await machine.sh('dpkg -L libfaketime | grep /libfaketime.so');
  const env = { LD_PRELOAD: library, FAKETIME_TIMESTAMP_FILE: CLOCK, FAKETIME_NO_CACHE: '1' };
  await startDropbear(machine, { port: PORT.dropbear, env });
}

const TRANSFERS = [
  { copy: { src: '/lab/blob', dest: '/lab/{{ inventory_hostname }}.up' } },
  { fetch: { src: '/lab/{{ inventory_hostname }}.up', dest: '/lab/{{ inventory_hostname }}.down', flat: true } },
];
const needs = { root: true, packages: [...SSH_PACKAGES, 'dropbear-bin', 'libfaketime'] };

describeWith(needs, 'a server that renews the session keys', () => {
  const lab = sshMachine(prepare);

  /** Runs the tasks, which must leave each host's copy of the blob. Gives how often the keys were renewed. */
  async function transfer(hosts, tasks = TRANSFERS, keywords = {}) {
    const { rc, stdout, stderr, results } = await play(lab.machine, hosts, tasks, { args: ['-vvvv'], ...keywords });
    expect(rc, JSON.stringify(results)).toBe(0);
    for (const name of Object.keys(hosts)) await lab.machine.sh(`cmp blob ${name}.down; rm ${name}.*`, { cwd: '/lab' });
    return `${stdout}${stderr}`.split('the server renewed the session keys').length - 1;
  }

  const host = (port, args = '') => ({ ansible_host: '127.0.0.1', ansible_port: port, ansible_ssh_common_args: args });

  test.each([
    '-c aes128-gcm@openssh.com -o KexAlgorithms=ecdh-sha2-nistp256',
    '-c aes256-gcm@openssh.com -o KexAlgorithms=curve25519-sha256 -C',
    '-c aes128-ctr -m hmac-sha2-256-etm@openssh.com',
    '-c aes192-ctr -m hmac-sha2-512',
    '-c aes256-ctr -m hmac-sha2-256',
    '-J gate',
  ])('loses nothing of an upload or a download with %s', async (args) => {
    expect(await transfer({ one: host(PORT.byVolume, args) })).toBeGreaterThan(10);
  });

  test('loses nothing when several channels carry data both ways', async () => {
    const hosts = { a: {}, b: {}, c: {}, d: {} };
    const tasks = TRANSFERS.map((task) => ({ ...task, delegate_to: '127.0.0.2', port: PORT.byVolume }));
    expect(await transfer(hosts, tasks, { strategy: 'free' })).toBeGreaterThan(10);
  });

  test('keeps a command and later transfers when it goes by time', async () => {
    const tasks = [{ shell: 'sleep 1.1; echo; sleep 1.1' }, ...TRANSFERS];
    expect(await transfer({ one: host(PORT.byTime) }, tasks)).toBeGreaterThan(0);
  });

  test('loses nothing with Dropbear', async () => {
    const tick = `day=0; while :; do day=$((day + 1)); echo "+\${day}d" >${CLOCK}.new; mv ${CLOCK}.new ${CLOCK}; sleep 0.02; done`;
    const tasks = [
      // The clock stands still until the login is over, or Dropbear would find that too slow.
      { shell: `(${tick}) >/dev/null 2>&1 & echo $! >/lab/ticker; until grep -q d ${CLOCK}; do sleep 0.01; done` },
      ...TRANSFERS,
      { shell: 'kill "$(cat /lab/ticker)"' },
    ];
    expect(await transfer({ one: host(PORT.dropbear) }, tasks)).toBeGreaterThan(0);
  });
});

/** A session with a server that the test can make misbehave, and the two ends of a channel on it. */
async function openChannel() {
  const hostKey = () => ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 }).private;
  const server = new ssh2.Server({ hostKeys: [hostKey()] });
  const accepted = new Promise((resolve) => {
    server.on('connection', (peer) => {
      peer.on('error', () => {}).on('authentication', (attempt) => attempt.accept());
      peer.on('session', (accept) => accept().on('exec', (start) => resolve({ peer, far: start() })));
    });
  });
  const session = await logInTo(server);
  onTestFinished(session.close);
  const near = await new Promise((resolve) => session.client.exec('x', (_, stream) => resolve(stream)));
  return { ...session, ...(await accepted), near, otherKey: ssh2.utils.parseKey(hostKey()) };
}

test('messages that are to be ignored may come while keys are renewed', async () => {
  const { peer, near, far, lost } = await openChannel();
  peer.rekey();
  const cipher = peer._protocol._cipher;
  for (const payload of [Buffer.from([2, 0, 0, 0, 0]), Buffer.from([4, 0, 0, 0, 0, 0, 0, 0, 0, 0])]) {
    const packet = cipher.allocPacket(payload.length);
    packet.set(payload, 5);
    cipher.encrypt(packet);
  }
  far.write('still here');
  expect(String(await Promise.race([once(near, 'data'), lost]))).toBe('still here');
});

test('another host key at a renewal ends the connection', async () => {
  const { peer, lost, otherKey } = await openChannel();
  peer._protocol._hostKeys['ecdsa-sha2-nistp256'] = otherKey;
  peer.rekey();
  expect((await lost).message).toContain('Host denied');
});

test('a renewal that stalls holds up an upload, instead of gathering it in memory', async () => {
  const { peer, near, far, transport } = await openChannel();
  // The server's first message arrives, and the client's answer does not.
  transport.stream.cork();
  peer.rekey();
  await once(transport.stream, 'data');
  const megabyte = Buffer.alloc(2 ** 20);
  let taken = 0;
  for (let count = 0; count < 16; count++) near.write(megabyte, () => taken++);
  near.end();
  await new Promise(setImmediate);
  expect(taken).toBeLessThanOrEqual(2);

  transport.stream.uncork();
  let arrived = 0;
  await once(
    far.on('data', (chunk) => (arrived += chunk.length)),
    'end',
  );
  expect(arrived).toBe(16 * megabyte.length);
});
