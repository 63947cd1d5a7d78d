import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatKeyLine, parseKeyLine } from '../../plugins/module/system/ssh-keys/authorized-line.ts';
import { describeWith } from '../support/packages.ts';
import { converging, throwawayMachine } from './support.ts';

const [A, B] = ['4', '5'].map(
  (end) => `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINxdsJT9C7bv4qfSzhI87OanhrjoHEZn85y9w69TaQt${end}`,
);
const KEYS = '/home/ann/.ssh/authorized_keys';
const ANN = 'echo ann:x:4101:4100::/home/ann:/bin/sh >>/etc/passwd; mkdir -p /home/ann/.ssh; echo secret >/etc/private';
const holding = (text, path = KEYS) => `printf '${text}' >${path}`;
const planted = (target, link) => `rm -rf ${link}; ln -s ${target} ${link}; chown -h 4101 ${link}`;

const AUTHORIZED = [
  {
    does: 'creates a private folder and file',
    given: 'rmdir /home/ann/.ssh',
    args: { user: 'ann', key: `${A} a\r\n` },
    look: `stat -c '%a %u:%g' /home/ann/.ssh ${KEYS}; cat ${KEYS}`,
    leaves: `700 4101:4100\n600 4101:4100\n${A} a\n`,
  },
  {
    does: 'keeps other lines as they are',
    given: holding(`# c\\r\\nno-pty  ${B}   b`),
    args: { user: 'ann', key: `${A} a` },
    leaves: `# c\r\nno-pty  ${B}   b\n${A} a\n`,
  },
  {
    does: 'ignores the order of options',
    given: holding(`no-pty,command="a, b" ${A} a\\n`),
    args: { user: 'ann', key: `command="a, b",no-pty ${A} a` },
    changed: false,
  },
  {
    does: 'restricts every copy of a key',
    given: holding(`${A} a\\nno-pty ${A} a\\n`),
    args: { user: 'ann', key: `${A} a`, key_options: 'no-pty' },
    leaves: `no-pty ${A} a\n`,
  },
  {
    does: 'removes every copy of a key',
    given: holding(`${A} a\\n${B}\\nno-pty ${A}\\n`),
    args: { user: 'ann', key: A, state: 'absent' },
    leaves: `${B}\n`,
  },
  {
    does: 'drops the others when exclusive',
    given: holding(`${B}\\n${A} a\\n`),
    args: { user: 'ann', key: `${A} a`, exclusive: true },
    leaves: `${A} a\n`,
  },
  {
    does: "replaces root's link and keeps its keys",
    given: `${holding(`${B}\\n`, '/etc/keys')}; ln -s /etc/keys ${KEYS}`,
    args: { user: 'ann', key: `${A} a` },
    look: `cat ${KEYS} /etc/keys`,
    leaves: `${B}\n${A} a\n${B}\n`,
  },
  {
    does: 'writes through a link with follow',
    given: `${holding(`${B}\\n`, '/etc/keys')}; ln -s /etc/keys ${KEYS}`,
    args: { user: 'ann', key: `${A} a`, follow: true },
    look: 'cat /etc/keys',
    leaves: `${B}\n${A} a\n`,
  },
  {
    does: "does not read another's file through the user's link",
    given: planted('/etc/private', KEYS),
    args: { user: 'ann', key: A },
    look: `ls -l ${KEYS} /etc/private`,
    fails: /does not belong/,
  },
  {
    does: "does not hand over another's folder through the user's link",
    given: planted('/etc', '/home/ann/.ssh'),
    args: { user: 'ann', key: A },
    look: 'ls -ld /etc /etc/authorized_keys',
    fails: /does not belong/,
  },
  {
    does: 'refuses a comment with a second line',
    args: { user: 'ann', key: A, comment: `x\n${B}` },
    fails: /line break/,
  },
  { does: 'takes null for no keys', given: holding(`${A}\\n`), args: { user: 'ann', key: null }, changed: false },
  {
    does: 'does not drop every key for a null',
    given: holding(`${A}\\n`),
    args: { user: 'ann', key: null, exclusive: 'yes' },
    fails: /missing required arguments: key/,
  },
  { does: 'refuses an empty path', args: { user: 'ann', key: A, path: '' }, fails: /names no folder/ },
];

const HOSTS = '/tmp/known_hosts';
const host = (args) => ({ name: 'h1', path: HOSTS, ...args });
const KNOWN = [
  {
    does: 'replaces a key of the same type',
    given: holding(`h1 ${A}\\nh2 ${A}\\nh1 ssh-rsa AAAA\\n`, HOSTS),
    args: host({ name: 'H1', key: `h1 ${B}` }),
    leaves: `h2 ${A}\nh1 ssh-rsa AAAA\nh1 ${B}\n`,
  },
  {
    does: 'adds what is missing of a scan',
    given: holding(`h1 ${A}\\n`, HOSTS),
    args: host({ key: `# h1:22\nh1 ${A}\nh1 ssh-rsa AAAA\n` }),
    leaves: `h1 ${A}\nh1 ssh-rsa AAAA\n`,
  },
  {
    does: 'keeps other authorities',
    given: holding(`@cert-authority h* ${A}\\n`, HOSTS),
    args: host({ key: `@cert-authority h* ${B}` }),
    leaves: `@cert-authority h* ${A}\n@cert-authority h* ${B}\n`,
  },
  {
    does: 'removes a host but not its revoked keys',
    given: holding(`a,h1 ${A}\\n@revoked h1 ${B}\\n*,!h1 ${A}\\n`, HOSTS),
    args: host({ state: 'absent' }),
    leaves: `@revoked h1 ${B}\n*,!h1 ${A}\n`,
  },
  { does: "refuses another host's key", args: host({ key: `h2 ${A}` }), fails: /not an entry for h1/ },
];

describeWith({ root: true, packages: ['busybox', 'openssh-client'] }, 'SSH key files', () => {
  describe.each([['GNU'], ['BusyBox', '/bin/busybox']])('with %s', (_, busybox) => {
    const machine = () => throwawayMachine({ busybox });
    converging('authorized_key', AUTHORIZED, { machine, given: ANN, look: `cat ${KEYS}` });
    converging('known_hosts', KNOWN, { machine, look: `cat ${HOSTS}` });
  });

  test('authorized_key reads keys from a file on the host, for a home in an unusual place', async () => {
    const { run, shell } = await throwawayMachine();
    await shell(`useradd -m -d /srv/ann ann; ${holding(`${A} a\\n${B} b\\n`, '/tmp/keys')}`);
    await run('authorized_key', { user: 'ann', key: 'file:///tmp/keys' });
    expect(await shell('cat /srv/ann/.ssh/authorized_keys')).toBe(`${A} a\n${B} b\n`);
  });

  test("known_hosts and ssh-keygen find each other's hashed names", async () => {
    const { run, shell } = await throwawayMachine();
    const args = host({ name: '[h1]:2222', key: `[h1]:2222 ${A}`, hash_host: true });
    await run('known_hosts', args);
    expect(await shell(`ssh-keygen -F '[h1]:2222' -f ${HOSTS}`)).toMatch(/^\|1\|\S+ ssh-ed25519/m);
    await shell(`${holding(`[h1]:2222 ${A}\\n`, HOSTS)}; ssh-keygen -H -f ${HOSTS}`);
    expect(await run('known_hosts', args)).toMatchObject({ changed: false });
  });
});

test('a line of authorized_keys reads back as it was written', () => {
  const quoted = fc.stringMatching(/^[a-z ,#=-]*$/).map((text) => `command="${text} ssh-rsa \\" x"`);
  const key = fc.record({
    options: fc.array(fc.oneof(fc.constantFrom('no-pty', 'restrict'), quoted)),
    type: fc.constantFrom('ssh-rsa', 'sk-ssh-ed25519@openssh.com', 'ecdsa-sha2-nistp256-cert-v01@openssh.com'),
    data: fc.base64String({ minLength: 4 }),
    comment: fc.stringMatching(/^([a-z"@#]+( [a-z]+)*)?$/),
  });
  fc.assert(
    fc.property(key, (given) => void expect(parseKeyLine(formatKeyLine(given))).toEqual(given)),
    { seed: 6 },
  );
});
