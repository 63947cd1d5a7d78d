import { describe, expect, test } from 'vitest';
import { builtCommand } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { addUser, fleetAddress, HOST_KEY, SSH_PACKAGES, startDropbear, startSshd } from '../support/sshd.ts';
import { inTerminal } from '../support/terminal.ts';
import { inventoryOf, play, sshMachine, testHosts, unreachable } from './fleet.ts';

const PASSWORD = 'open sesame $1';
const SERVERS = {
  2201: ['PasswordAuthentication no', 'KbdInteractiveAuthentication yes'],
  2202: ['AuthenticationMethods publickey,password'],
  2203: ['TrustedUserCAKeys /keys/ca.pub', 'HostCertificate /keys/host-cert.pub', 'AcceptEnv GREETING'],
  2204: ['KexAlgorithms sntrup761x25519-sha512@openssh.com'],
  2205: ['LogLevel VERBOSE', 'SetEnv TZ=FAR-14'],
  2206: ['MaxSessions 1'],
};

async function prepare(machine) {
  await addUser(machine, 'pat', { password: PASSWORD });
  await machine.sh(`
    mkdir /keys; cd /keys
    make() { name=$1; shift; ssh-keygen -q -N '' -f $name "$@"; }
    make rsa -t rsa -b 2048; make ecdsa -t ecdsa -b 384; make pkcs8 -t ecdsa -m PKCS8; make host_ecdsa -t ecdsa
    for name in held exposed stranger ca certified; do make $name -t ed25519; done
    for name in locked sealed guarded; do make $name -t ed25519 -a 1 -N 'pass phrase'; done
    ssh-keygen -q -s ca -I user -n deploy certified.pub
    cp ${HOST_KEY}.pub host.pub; ssh-keygen -q -s ca -I host -h host.pub
    cat rsa.pub ecdsa.pub pkcs8.pub held.pub exposed.pub locked.pub sealed.pub guarded.pub >>/home/deploy/.ssh/authorized_keys
    ssh-agent -a /keys/agent >/dev/null; SSH_AUTH_SOCK=/keys/agent ssh-add -q held
    rm held; chmod 644 exposed
    known() { printf '%s %s\n' "$2" "$(cat $3)" >>$1; }
    known hashed 127.3.0.1 host.pub; known hashed '[127.3.0.2]:2208' host_ecdsa.pub; ssh-keygen -q -H -f hashed 2>&1
    known changed '*' stranger.pub
    known revoked '*' host.pub; known revoked '@revoked *' host.pub
    known negated '*,!127.3.0.3' host.pub
    known aliased nickname host.pub
    known authority '@cert-authority *' ca.pub
    printf '# no newline' >learnt`);
  for (const [port, settings] of Object.entries(SERVERS)) await startSshd(machine, { port, settings });
  await startSshd(machine, { port: 2208, hostKeys: [HOST_KEY, '/keys/host_ecdsa'] });
  await startDropbear(machine, { port: 2222 });
  machine.write({
    '/root/.ssh/config': `Include more/*\nHost inner\n  HostName 127.4.0.2\n  User pat\n  ProxyJump gate\n`,
    '/root/.ssh/more/hosts': 'Host gate web*\n  HostName 127.4.0.1\nMatch originalhost web?\n  User pat\n',
  });
}

const options = (...settings) => settings.map((setting) => `-o '${setting}'`).join(' ');
const deploy = (args = '', more = {}) => ({ ansible_user: 'deploy', ansible_ssh_common_args: args, ...more });
const withKey = (name, more) => deploy('', { ansible_private_key_file: `/keys/${name}`, ...more });
const knowing = (file, ...more) => options(`UserKnownHostsFile=/keys/${file}`, ...more);
const pat = (more) => ({ ...withKey('stranger'), ansible_user: 'pat', ansible_password: PASSWORD, ...more });
const as = (stdout, via = 'built-in') => ({ stdout, via });
const whoami = { command: 'id -un' };
const needs = { root: true, packages: [...SSH_PACKAGES, 'dropbear-bin', 'netcat-openbsd'] };

describeWith(needs, 'ssh', () => {
  const lab = sshMachine(prepare);

  describe('logging in', () => {
    testHosts(
      lab,
      whoami,
      [
        ['uses the usual key and the local user name', {}, as('root')],
        ['takes the user from user@host', { ansible_host: 'pat@127.0.0.1' }, as('pat')],
        ['uses an RSA key', withKey('rsa'), as('deploy')],
        ['uses an ECDSA key', withKey('ecdsa'), as('deploy')],
        ['goes on to the next key', deploy('-i /keys/stranger -i /keys/rsa'), as('deploy')],
        ['unlocks a key', withKey('locked', { ansible_private_key_passphrase: 'pass phrase' }), as('deploy')],
        [
          'gives the password to the prompt that sshpass_prompt names',
          withKey('guarded', { ansible_password: 'pass phrase', ansible_sshpass_prompt: 'passphrase' }),
          as('deploy'),
        ],
        [
          'passes over a key whose path is too long',
          withKey('x'.repeat(300), { ansible_ssh_extra_args: '-i /keys/rsa' }),
          as('deploy'),
        ],
        ['reports a port that cannot be', { ansible_port: 99999 }, unreachable('Bad port')],
        ['cannot use a locked key without a terminal', withKey('sealed'), unreachable('Permission denied')],
        [
          'takes a key as text',
          withKey('stranger', { ansible_private_key: "{{ lookup('file', '/keys/rsa') }}" }),
          as('deploy'),
        ],
        ['passes over a key that others can read', withKey('exposed'), unreachable('Permission denied')],
        ['uses the agent', deploy(`-i /keys/stranger ${options('IdentityAgent=/keys/agent')}`), as('deploy')],
        ['survives a dead agent', deploy(options('IdentityAgent=/keys/none')), as('deploy')],
        [
          "leaves the agent's other keys alone under IdentitiesOnly",
          deploy(`-i /keys/stranger ${options('IdentityAgent=/keys/agent', 'IdentitiesOnly=yes')}`),
          unreachable('Permission denied'),
        ],
        [
          "picks the agent's key by its public half",
          deploy(`-i /keys/held.pub ${options('IdentityAgent=/keys/agent', 'IdentitiesOnly=yes')}`),
          as('deploy'),
        ],
        ['sends a password', pat(), as('pat')],
        ['fails on a wrong password', pat({ ansible_password: 'not this' }), unreachable('Permission denied')],
        ['answers keyboard-interactive', pat({ ansible_port: 2201 }), as('pat')],
        [
          'gives a key and a password',
          pat({ ansible_port: 2202, ansible_private_key_file: '~/.ssh/id_ed25519' }),
          as('pat'),
        ],
        [
          'obeys PreferredAuthentications',
          pat({ ansible_ssh_extra_args: options('PreferredAuthentications=publickey') }),
          unreachable('Permission denied'),
        ],
        ['reaches IPv6', { ansible_host: '::1' }, as('root')],
        ['reaches Dropbear', deploy('', { ansible_port: 2222 }), as('deploy')],
        ['accepts the name smart', { ansible_connection: 'smart' }, as('root')],
        ['accepts the name paramiko', { ansible_connection: 'paramiko' }, as('root')],
        ['reads Include and Match', { ansible_host: 'web1' }, as('pat')],
        ['follows ProxyJump from the configuration', { ansible_host: 'inner' }, as('pat')],
        ['follows a chain of jumps', deploy('-J pat@127.4.0.3,[::1]:2222'), as('deploy')],
        ['runs a ProxyCommand', deploy(options('ProxyCommand=nc %h %p')), as('deploy')],
        [
          "reports a ProxyCommand's complaint",
          deploy(options('ProxyCommand=cat /no/tunnel')),
          unreachable('/no/tunnel'),
        ],
        ['reports a closed port', { ansible_port: 1 }, unreachable('port 1: Connection refused')],
        [
          'reports a closed port behind a jump',
          deploy('-J gate', { ansible_port: 1 }),
          unreachable('Connection refused'),
        ],
        ['refuses a name that a shell would run', { ansible_host: '$(touch x)' }, unreachable('invalid characters')],
      ],
      { env: { HOME: '/root' } },
    );
  });

  describe('host keys', () => {
    testHosts(lab, whoami, [
      ['refuses an unknown key', deploy(knowing('none')), unreachable('is not in known_hosts')],
      ['refuses a changed key', deploy(knowing('changed')), unreachable('has changed')],
      [
        'refuses a changed key under accept-new',
        deploy(knowing('changed', 'StrictHostKeyChecking=accept-new')),
        unreachable('has changed'),
      ],
      [
        'refuses a revoked key',
        deploy(knowing('revoked'), { ansible_host_key_checking: false }),
        unreachable('revoked'),
      ],
      [
        'obeys a negated pattern',
        deploy(knowing('negated'), { ansible_host: '127.3.0.3' }),
        unreachable('known_hosts'),
      ],
      ['finds a hashed name', deploy(knowing('hashed'), { ansible_host: '127.3.0.1' }), as('deploy')],
      [
        'asks for the type of key that it knows',
        deploy(knowing('hashed'), { ansible_host: '127.3.0.2', ansible_port: 2208 }),
        as('deploy'),
      ],
      ['obeys HostKeyAlias', deploy(knowing('aliased', 'HostKeyAlias=nickname')), as('deploy')],
      ['goes on when checking is off', deploy(knowing('changed'), { ansible_host_key_checking: false }), as('deploy')],
      [
        'sends no password to a changed key, even when checking is off',
        pat({ ansible_ssh_extra_args: knowing('changed'), ansible_host_key_checking: false }),
        unreachable('Permission denied'),
      ],
      [
        "checks a jump host's key too",
        deploy(options(`ProxyCommand=ssh -W %h:%p -o UserKnownHostsFile=/dev/null gate`)),
        unreachable('127.4.0.1 is not in'),
      ],
    ]);

    test('records a new key so that ssh finds it', async () => {
      const host = deploy(knowing('learnt', 'StrictHostKeyChecking=accept-new'), { ansible_port: 2205 });
      expect((await play(lab.machine, { '127.3.0.9': host }, [whoami])).rc).toBe(0);
      expect(await lab.machine.sh('ssh-keygen -F [127.3.0.9]:2205 -f /keys/learnt')).toContain('|1|');
    });
  });

  describe('the ssh program', () => {
    const openssh = { ansible_connection: 'openssh' };
    testHosts(lab, whoami, [
      ['serves a user certificate', withKey('certified', { ansible_port: 2203 }), as('deploy', 'has a certificate')],
      ['serves a host certificate', deploy(knowing('authority'), { ansible_port: 2203 }), as('deploy', 'authority')],
      ['serves a PKCS#8 key', withKey('pkcs8'), as('deploy', 'only ssh can use')],
      ['serves a post-quantum server', deploy('', { ansible_port: 2204 }), as('deploy', 'no matching key exchange')],
      ['serves a cipher that ssh2 lacks', deploy('-c chacha20-poly1305@openssh.com'), as('deploy', 'ciphers')],
      [
        'enforces an option that ssh2 lacks',
        deploy(options('RevokedHostKeys=/keys/host.pub')),
        { ...unreachable('revoked'), via: 'revokedhostkeys' },
      ],
      [
        'reports a misspelt option',
        deploy(options('StrictHostKeyCheking=no')),
        unreachable('Bad configuration option'),
      ],
      ['is given the password', pat(openssh), { stdout: 'pat' }],
      [
        'fails on a wrong password',
        pat({ ...openssh, ansible_password: 'not this' }),
        unreachable('Permission denied'),
      ],
      ['refuses an unknown key', deploy(knowing('none'), openssh), unreachable('Host key verification failed')],
      [
        'is given the password behind a jump host',
        pat({ ...openssh, ansible_ssh_extra_args: '-J gate' }),
        { stdout: 'pat' },
      ],
      [
        'does not give it to a jump host that would take it',
        pat({
          ...openssh,
          ansible_ssh_extra_args: options('ProxyCommand=ssh -W %h:%p -o PubkeyAuthentication=no pat@gate'),
        }),
        unreachable('Connection closed'),
      ],
      ['ignores -tt', deploy('-tt', openssh), { stdout: 'deploy' }],
    ]);

    test('leaves no process or folder behind', async () => {
      await lab.machine.sh('rm -rf /tmp/fettle-ssh-*');
      expect((await play(lab.machine, { '127.0.0.1': openssh }, [whoami])).rc).toBe(0);
      await expect.poll(() => lab.machine.sh('ls /tmp | grep fettle-ssh- || pgrep -ax ssh || echo none')).toBe('none');
    });
  });

  describe('what travels with a session', () => {
    const forwarding = `-A ${options('IdentityAgent=/keys/agent')}`;
    testHosts(
      lab,
      { shell: 'echo "$LC_TIME/$GREETING/$(ssh-add -l 2>/dev/null | wc -l)"' },
      [
        ['has the locale and no agent by default', deploy(), as('C//0')],
        ['has SetEnv', deploy(options('SetEnv=GREETING=hi REFUSED=1'), { ansible_port: 2203 }), as('C/hi/0')],
        ['has the agent when it is forwarded', deploy(forwarding), as('C//1')],
      ],
      { env: { LC_TIME: 'C' } },
    );
  });

  describe('raw', () => {
    testHosts(lab, { raw: 'echo a; echo b >&2' }, [
      [
        'registers what a terminal would show',
        deploy(),
        { stdout: 'a\r\nb\r\n', stdout_lines: ['a', 'b'], stderr: '' },
      ],
      [
        'keeps errors apart without use_tty',
        deploy('', { ansible_ssh_use_tty: false }),
        { stdout: 'a\n', stderr: 'b\n' },
      ],
    ]);
  });

  test.each([
    ['at the cost of one date', false],
    ['at no cost after facts', true],
  ])("gives commands' times in the host's time zone, %s", async (_, gather_facts) => {
    lab.machine.write({
      '/usr/local/bin/date': '#!/bin/sh\necho "$1" >>/lab/dates; exec /bin/date "$@"',
      '/lab/dates': '',
    });
    const task = { command: '/bin/date "+%F %T.%6N"', changed_when: false };
    const { results } = await play(lab.machine, { '127.0.0.1': { ansible_port: 2205 } }, [task, task], {
      gather_facts,
    });
    await lab.machine.sh('rm /usr/local/bin/date');
    const { start, stdout, end } = results['127.0.0.1'];
    const hoursApart = (time) => Math.round(Math.abs(Date.parse(time) - Date.parse(stdout)) / 3_600_000);
    expect([start, end, new Date().toISOString().slice(0, -1)].map(hoursApart)).toEqual([0, 0, 14]);
    expect(lab.machine.read('/lab/dates').match(/%s/g)).toHaveLength(1);
  });

  test('asks on a terminal about a new key and for a passphrase, once for all hosts', async () => {
    const host = (address) =>
      withKey('locked', { ansible_host: address, ansible_ssh_common_args: knowing('asked', 'HostKeyAlias=all') });
    const inventory = inventoryOf(lab.machine, { a: host('127.5.0.1'), b: host('127.5.0.2') });
    const run = inTerminal(['fettle', 'all', '-i', inventory, '-m', 'ping'], { cwd: '/', prefix: lab.machine.enter });
    await run.expect(/SHA256:.*continue connecting/s);
    run.type('yes\r');
    await run.expect("passphrase for key '/keys/locked'");
    run.type('pass phrase\r');
    const { rc, output } = await run.finished;
    expect([rc, output.includes('pass phrase')]).toEqual([0, false]);
  });

  describe('UseKeychain', () => {
    const keychain = options('IgnoreUnknown=UseKeychain', 'UseKeychain=yes');
    const host = (key, address) => withKey(key, { ansible_host: address, ansible_ssh_common_args: keychain });

    function pingTwo(env) {
      const inventory = inventoryOf(lab.machine, { a: host('locked', '127.5.0.1'), b: host('locked', '127.5.0.2') });
      return inTerminal(['fettle', 'all', '-i', inventory, '-m', 'ping'], { cwd: '/', prefix: lab.machine.enter, env });
    }

    test('lets ssh find the passphrase, and asks nothing', async () => {
      // Like Apple's ssh, this one knows the passphrase by itself.
      lab.machine.write({
        '/lab/apple/keychain': "#!/bin/sh\necho 'pass phrase'\n",
        '/lab/apple/ssh': '#!/bin/sh\nSSH_ASKPASS=/lab/apple/keychain exec /usr/bin/ssh "$@"\n',
      });
      const run = pingTwo({ PATH: `/lab/apple:${process.env.PATH}` });
      expect(await run.expect(/passphrase|pong/)).toBe('pong');
      expect((await run.finished).rc).toBe(0);
    });

    test('asks once for all hosts when the keychain lacks it, and again after a slip', async () => {
      const run = pingTwo();
      for (const typed of ['slip', 'pass phrase']) {
        await run.expect("passphrase for key '/keys/locked'");
        run.type(`${typed}\r`);
      }
      const { rc, output } = await run.finished;
      expect([rc, output.match(/passphrase/g).length]).toEqual([0, 2]);
    });

    test("asks for each host with an ssh whose own question cannot be told from a server's", async () => {
      lab.machine.write({
        '/lab/old/ssh': '#!/bin/sh\n[ "$1" = -V ] || exec /usr/bin/ssh "$@"\necho OpenSSH_8.4p1 >&2\n',
      });
      const run = pingTwo({ PATH: `/lab/old:${process.env.PATH}` });
      for (const _host of ['a', 'b']) {
        await run.expect(/passphrase|pong[\s\S]*pong/).then((seen) => expect(seen).toBe('passphrase'));
        run.type('pass phrase\r');
      }
      expect((await run.finished).rc).toBe(0);
    });

    testHosts(lab, whoami, [['has no bearing on a key that is not locked', host('rsa', '127.5.0.3'), as('deploy')]]);
  });

  test.each([
    ['is long', `/lab/${'é'.repeat(50)}`],
    ['has a space and a percent sign', '/lab/my 100%'],
  ])("keeps the ssh program's sockets out of a TMPDIR that %s", async (_, folder) => {
    lab.machine.write({ [`${folder}/.keep`]: '' });
    const hosts = { '127.5.0.4': pat({ ansible_connection: 'openssh' }) };
    const { results } = await play(lab.machine, hosts, [whoami], { env: { TMPDIR: folder } });
    expect(results['127.5.0.4']).toMatchObject({ stdout: 'pat' });
  });

  test('reaches 200 hosts through one connection to a bastion with the default MaxStartups', async () => {
    const host = (index) => deploy('-J 127.4.0.9:2205', { ansible_host: fleetAddress(index), ansible_port: 2203 });
    const hosts = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`h${index}`, host(index)]));
    const logins = () => lab.machine.read('/run/sshd-2205.log').split('Accepted publickey').length;
    const before = logins();
    const { results } = await play(lab.machine, hosts, [{ ping: {} }]);
    expect(Object.values(results).map(({ ping, msg }) => ping ?? msg)).toEqual(Array(200).fill('pong'));
    expect(logins() - before).toBe(1);
  });

  test('the console logs in once for all its lines, and each line sees the host as it is then', async () => {
    const logins = () => lab.machine.read('/run/sshd-2205.log').split('Accepted publickey').length;
    const before = logins();
    const argv = [
      builtCommand('fettle-console'),
      '-i',
      inventoryOf(lab.machine, { web: { ansible_host: '127.4.0.8', ansible_port: 2205 } }),
      '-u',
      'deploy',
    ];
    const input = 'id -un\nstat path=/lab/typed\nbecome yes\ntouch /lab/typed; id -un\nstat path=/lab/typed\n';
    const { stdout, stderr } = await lab.machine.execute(argv, { input });
    expect(stdout, stderr).toMatch(/\ndeploy\n.*"exists": false.*\nroot\n.*"exists": true/s);
    expect(logins() - before).toBe(1);
  });

  test.each([
    ['a server that allows one session', 2206],
    ['Dropbear', 2222],
  ])('lets many hosts delegate to %s', async (_, port) => {
    const hosts = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`h${index}`, {}]));
    const task = {
      shell: 'sleep 0.1; echo $SSH_CONNECTION',
      delegate_to: '127.6.0.1',
      port,
      become: '{{ inventory_hostname < "h3" }}',
      become_user: 'pat',
    };
    const { results } = await play(lab.machine, hosts, [task]);
    expect(Object.values(results).map(({ rc, msg }) => rc ?? msg)).toEqual(Array(12).fill(0));
    expect(results.h9.stdout).toContain(`127.6.0.1 ${port}`);
  });

  test('lets tasks that wait for a dead delegate fail together', async () => {
    const hosts = Object.fromEntries(Array.from({ length: 5 }, (_, index) => [`h${index}`, {}]));
    const vars = {
      ansible_ssh_common_args: options('ProxyCommand=sh -c "echo >>/lab/attempts; sleep 0.5; exec nc %h %p"'),
    };
    const task = { ...whoami, delegate_to: '127.6.0.1', remote_user: 'nobody', vars };
    const { results } = await play(lab.machine, hosts, [task]);
    expect(Object.values(results)).toMatchObject(Array(5).fill(unreachable('Permission denied')));
    expect(lab.machine.read('/lab/attempts')).toBe('\n');
  });

  test("leaves the user's own ControlMasters running when it is short of files", async () => {
    const shared = deploy(options('ControlMaster=auto', 'ControlPersist=60', 'ControlPath=/run/kept-%h'), {
      ansible_connection: 'openssh',
    });
    const hosts = Object.fromEntries(Array.from({ length: 32 }, (_, index) => [fleetAddress(index), shared]));
    const { rc } = await play(lab.machine, hosts, [{ ping: {} }], {
      prefix: ['prlimit', '--nofile=128'],
      args: ['-f', '4'],
    });
    const stopAll = 'for master in /run/kept-*; do ssh -S $master -O exit host 2>&1; done | grep -c sent';
    expect([rc, await lab.machine.sh(stopAll)]).toEqual([0, '32']);
  });

  test('serves more hosts than it may have files open', async () => {
    const hosts = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [fleetAddress(index), {}]));
    const { rc, results } = await play(lab.machine, hosts, [{ ping: {} }], {
      // The caller has left a descriptor open whose number is above the limit.
      prefix: ['bash', '-c', 'exec prlimit --nofile=64 "$@" 200</dev/null', 'bash'],
      args: ['-f', '8'],
    });
    expect([rc, Object.keys(results).length]).toEqual([0, 50]);
  });
});
