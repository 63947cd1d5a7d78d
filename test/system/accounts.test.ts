import { describe, expect, onTestFinished, test } from 'vitest';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { converging, machineAt, throwawayMachine } from './support.ts';

const PASSWD = 'grep ^ann: /etc/passwd';
const HASH = 'grep ^ann: /etc/shadow | cut -d: -f2';
const MEMBERSHIPS = "grep -E '[:,]ann(,|$)' /etc/group | cut -d: -f1 | sort | xargs";

/** What every family of programs must do. `user` and `group` are its commands for creating one. */
function accountRows({ user, group }) {
  const ann = `${group} -g 4100 ann; ${user} ann`;
  const teams = `${ann}; ${group} red; ${group} blue; sed -i '/^red:/s/$/ann/' /etc/group; [ ! -e /etc/gshadow ] || sed -i '/^red:/s/$/ann/' /etc/gshadow`;
  const hashed = (hash) => `${ann}; echo 'ann:${hash}' | chpasswd -e`;
  return {
    groups: [
      { does: 'creates one', args: { name: 'crew', gid: 4200 }, leaves: 'crew:4200\n', result: { gid: 4200 } },
      { does: 'renumbers one', given: `${group} crew`, args: { name: 'crew', gid: 4201 }, leaves: 'crew:4201\n' },
      {
        does: 'keeps the id when none is given',
        given: `${group} -g 77 crew`,
        args: { name: 'crew' },
        changed: false,
        result: { gid: 77 },
      },
      { does: 'removes one', given: `${group} crew`, args: { name: 'crew', state: 'absent' }, leaves: '' },
      { does: 'does not take a name of digits for an id', args: { name: '0', state: 'absent' }, changed: false },
      { does: 'refuses a name that is an option', args: { name: '--help' }, fails: /not a valid name/ },
    ],
    users: [
      {
        does: 'creates one with its home, and the parents of that',
        given: `${group} -g 4100 crew; echo hello >/etc/skel/.sample`,
        args: { name: 'ann', uid: 4101, group: '4100', comment: "Ann O'Neil", shell: '/bin/false', home: '/srv/a/b' },
        look: `${PASSWD}; stat -c '%n %u' /srv/a /srv/a/b /srv/a/b/.sample`,
        leaves: "ann:x:4101:4100:Ann O'Neil:/srv/a/b:/bin/false\n/srv/a 0\n/srv/a/b 4101\n/srv/a/b/.sample 4101\n",
        result: { uid: 4101, group: 4100, home: '/srv/a/b' },
      },
      {
        does: 'changes fields and moves the home',
        given: `${ann}; touch /home/ann/mine`,
        args: { name: 'ann', comment: 'A', shell: '/bin/false', home: '/srv/new/ann', move_home: true },
        look: `${PASSWD}; ls /srv/new/ann`,
        leaves: 'ann:x:4101:4100:A:/srv/new/ann:/bin/false\nmine\n',
        result: { home: '/srv/new/ann' },
      },
      {
        does: 'makes a missing home again',
        given: `${ann}; rm -r /home/ann; echo hello >/etc/skel/.sample`,
        args: { name: 'ann' },
        look: "stat -c '%a %u:%g' /home/ann /home/ann/.sample",
        leaves: '755 4101:4100\n644 4101:4100\n',
      },
      {
        does: 'replaces groups',
        given: teams,
        args: { name: 'ann', groups: 'blue' },
        look: MEMBERSHIPS,
        leaves: 'blue\n',
      },
      {
        does: 'appends groups',
        given: teams,
        args: { name: 'ann', groups: ['blue'], append: true },
        look: MEMBERSHIPS,
        leaves: expect.stringContaining('blue red'),
      },
      { does: 'clears groups', given: teams, args: { name: 'ann', groups: '' }, look: MEMBERSHIPS, leaves: '\n' },
      { does: 'refuses an unknown group', args: { name: 'ann', groups: 'nope' }, fails: /Group nope does not exist/ },
      { does: 'sets a password', args: { name: 'ann', password: '$6$s$h' }, look: HASH, leaves: '$6$s$h\n' },
      {
        does: 'locks a password',
        given: hashed('$6$s$h'),
        args: { name: 'ann', password_lock: true },
        look: HASH,
        leaves: expect.stringMatching(/^!+\$6\$s\$h\n/),
      },
      {
        does: 'unlocks a password',
        given: hashed('!$6$s$h'),
        args: { name: 'ann', password_lock: false },
        look: HASH,
        leaves: '$6$s$h\n',
      },
      {
        does: 'leaves a lock on the same password',
        given: hashed('!$6$s$h'),
        args: { name: 'ann', password: '$6$s$h' },
        look: HASH,
        changed: false,
      },
      {
        does: 'never unlocks to an empty password',
        given: hashed('!'),
        args: { name: 'ann', password_lock: false },
        look: HASH,
        changed: false,
      },
      {
        does: 'locks an empty password with "!"',
        given: `${ann}; sed -i 's/^ann:[^:]*/ann:/' /etc/shadow`,
        args: { name: 'ann', password: '!' },
        look: HASH,
        leaves: '!\n',
      },
      {
        does: "refuses a password that would set another account's",
        given: ann,
        args: { name: 'ann', password: 'x\nroot:x' },
        look: 'cat /etc/shadow',
        fails: /line break/,
      },
      {
        does: 'removes one with its home',
        given: ann,
        args: { name: 'ann', state: 'absent', remove: true },
        look: `${PASSWD}; ls -d /home/ann`,
        leaves: '',
      },
    ],
  };
}

function describeAccounts(commands, options = {}, extra = {}) {
  const { groups, users } = accountRows(commands);
  const adding = (rows) => rows.map((row) => ({ ...row, args: { ...row.args, ...extra } }));
  converging('group', adding(groups), { ...options, look: 'grep ^crew: /etc/group | cut -d: -f1,3' });
  converging('user', adding(users), { ...options, look: PASSWD });
}

const SHADOW = { user: 'useradd -m -u 4101 -g ann', group: 'groupadd' };

describeWith({ root: true, packages: ['openssh-client', 'strace'] }, 'accounts with shadow-utils', () => {
  describeAccounts(SHADOW);

  converging('user', [
    {
      does: 'sets expiry and ageing, with day 0 as a date',
      args: { name: 'ann', expires: 0, password_expire_max: 5, password_expire_account_disable: 0 },
      look: 'grep ^ann: /etc/shadow | cut -d: -f5,7,8',
      leaves: '5:0:0\n',
    },
    {
      does: 'makes no group when one has its name',
      given: 'groupadd ann',
      args: { name: 'ann' },
      look: 'id -gn ann',
      leaves: 'users\n',
    },
    {
      does: 'hands the home over with a new id',
      given: 'useradd -m ann',
      args: { name: 'ann', uid: 4444 },
      look: 'stat -c %u /home/ann',
      leaves: '4444\n',
    },
  ]);

  test('check mode accepts a group that an earlier task would create', async () => {
    const { run } = await throwawayMachine();
    expect(await run('user', { name: 'ann', group: 'later' }, { check: true })).toMatchObject({ changed: true });
  });

  test('a failed forced key keeps the old one', async () => {
    const { run, shell } = await throwawayMachine();
    const args = { name: 'ann', generate_ssh_key: true, ssh_key_type: 'ed25519', ssh_key_file: 'keys/id' };
    const { ssh_public_key } = await run('user', args);
    await expect(run('user', { ...args, force: true, ssh_key_type: 'nonsense' })).rejects.toThrow(/nonsense/);
    expect(await shell('cd /home/ann/keys; ls -A; cat id.pub')).toBe(`id\nid.pub\n${ssh_public_key}\n`);
    expect((await run('user', { ...args, force: true })).ssh_public_key).not.toBe(ssh_public_key);
  });

  test('neither a hash nor a passphrase reaches an argument or the environment of a program', async () => {
    const { wrapper, shell } = await throwawayMachine();
    const traced = machineAt([...wrapper, 'strace', '-fv', '-s9999', '-etrace=execve', '-o/tmp/trace']);
    const secrets = { password: '$6$salt$planted-hash', ssh_key_passphrase: 'planted phrase' };
    await traced.run('user', { name: 'ann', generate_ssh_key: true, ssh_key_type: 'ed25519', ...secrets });
    const trace = await shell('cat /tmp/trace');
    expect(trace).toMatch(/chpasswd.*ssh-keygen/s);
    expect(trace).not.toContain('planted');
    expect(await shell("ssh-keygen -y -P 'planted phrase' -f /home/ann/.ssh/id_ed25519")).toMatch(/^ssh-ed25519 /);
    await expect(shell("ssh-keygen -y -P '' -f /home/ann/.ssh/id_ed25519")).rejects.toThrow(/passphrase/);
  });
});

describeWith({ root: true, packages: ['sudo'] }, 'our own shells', () => {
  test('see new groups, and do not block changes to their account', async () => {
    const machine = await Machine.throwaway();
    onTestFinished(() => machine.stop());
    const expectId = (pattern) => ({
      command: 'id',
      become: true,
      become_user: 'ann',
      register: 'r',
      failed_when: `'${pattern}' not in r.stdout`,
    });
    const tasks = [
      { user: { name: 'ann' } },
      expectId('(ann)'),
      { user: { name: 'ann', groups: 'adm' } },
      expectId('(adm)'),
      { user: { name: 'ann', uid: 4555 } },
      expectId('uid=4555'),
      { user: { name: 'ann', state: 'absent' } },
    ];
    machine.write({ '/site.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]) });
    expect((await machine.execute(['fettle-playbook', '/site.yml'])).stdout).toMatch(/ok=7 +changed=7 /);
  });
});

describeWith({ root: true, packages: ['libuser'] }, 'accounts with libuser', () => {
  describeAccounts(SHADOW, {}, { local: true });
});

// Debian builds BusyBox without adduser. FULL_BUSYBOX names one that has it, as `make defconfig` gives.
if (process.env.FULL_BUSYBOX) {
  describe('accounts with BusyBox', () => {
    const machine = () => throwawayMachine({ busybox: process.env.FULL_BUSYBOX });
    describeAccounts({ user: 'adduser -D -u 4101 -G ann', group: 'addgroup' }, { machine });
  });
}

describeWith({ root: true, packages: ['busybox'] }, 'a host with only adduser', () => {
  test('refuses a date of expiry, and accepts an account that rightly has none', async () => {
    const { run, shell } = await throwawayMachine({ busybox: '/bin/busybox' });
    await shell('echo "#!/bin/sh" >/bin/adduser.new; chmod +x /bin/adduser.new; mv /bin/adduser.new /bin/adduser');
    const refusal = { diagnostic: { code: 'unsupported' }, message: expect.stringContaining('expires') };
    await expect(run('user', { name: 'root', expires: 86400 })).rejects.toMatchObject(refusal);
    expect(await run('user', { name: 'root', expires: -1 })).toMatchObject({ changed: false });
  });
});
