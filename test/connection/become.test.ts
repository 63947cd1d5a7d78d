import { describe, expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { addUser, SSH_PACKAGES, startDropbear } from '../support/sshd.ts';
import { failed, play, sshMachine, testHosts, unreachable } from './fleet.ts';

const PASSWORD = "it's a $ecret";
const SHELLS = { bash: '.bashrc', tcsh: '.tcshrc', csh: '.cshrc', zsh: '.zshenv', fish: '.config/fish/config.fish' };

async function prepare(machine) {
  await addUser(machine, 'pat', { password: PASSWORD, sudo: 'ALL' });
  await addUser(machine, 'ttyonly', { sudo: 'NOPASSWD: ALL' });
  await addUser(machine, 'both', { password: PASSWORD, sudo: 'ALL' });
  await addUser(machine, 'ruled', { sudo: 'NOPASSWD: /bin/sh ^-c echo BECOME-SUCCESS-[a-z]{32} ; .*$' });
  await addUser(machine, 'suonly', { password: PASSWORD, sudo: '/usr/bin/su - pat -c /bin/sh -c *' });
  await addUser(machine, 'plain');
  await addUser(machine, 'outsider', { password: PASSWORD });
  await addUser(machine, 'barred', { shell: '/usr/sbin/nologin' });
  for (const [shell, rc] of Object.entries(SHELLS)) {
    await addUser(machine, shell, { shell: `/usr/bin/${shell}`, password: PASSWORD, sudo: 'ALL' });
    machine.write({ [`/home/${shell}/${rc}`]: 'printf "welcome\\nno newline"\nls /no/such/file\n' });
  }
  machine.write({
    '/etc/sudoers.d/terminal': 'Defaults:ttyonly,both requiretty\nDefaults:bash log_input,log_output\n',
    '/etc/doas.conf': 'permit nopass deploy\npermit pat\n',
  });
  await machine.sh(
    'for name in bash tcsh csh zsh fish; do chown -R $name /home/$name; done; rm -rf /home/plain/.[bp]*',
  );
  await startDropbear(machine, { port: 2222 });
}

const become = (user, more) => ({ ansible_user: user, ansible_become: true, ...more });
const asking = (user, more) => become(user, { ansible_become_password: PASSWORD, ...more });
const su = { ansible_become_method: 'su', ansible_become_user: 'pat' };
const doas = { ansible_become_method: 'doas' };
const wrong = { ansible_become_password: 'not this one' };
const as = (user) => ({ stdout: `${user}\nin\r\x03\x04`, stderr: 'err', rc: 0 });
const task = { shell: 'id -un; cat; echo err >&2', args: { stdin: 'in\r\x03\x04' } };
const needs = {
  root: true,
  packages: [...SSH_PACKAGES, 'dropbear-bin', 'opendoas', 'tcsh', 'zsh', 'fish', 'ksh93u+m'],
};

describeWith(needs, 'become and login shells', () => {
  const lab = sshMachine(prepare);

  describe('become', () => {
    testHosts(lab, task, [
      ['sudo needs no password', become('deploy'), as('root')],
      ['sudo takes a password', asking('pat'), as('root')],
      ['sudo is not sent a password that it does not ask for', asking('deploy'), as('root')],
      [
        'sudo takes the legacy variables',
        become('pat', { ansible_sudo_pass: PASSWORD, ansible_sudo_user: 'plain' }),
        as('plain'),
      ],
      ['sudo fails on a wrong password', become('pat', wrong), failed('Incorrect sudo password')],
      ['sudo fails without a password', become('pat'), failed('Missing sudo password')],
      [
        'sudo fails without a password or -n',
        become('pat', { ansible_become_flags: '-H' }),
        failed('Missing sudo password'),
      ],
      ['sudo takes flags', asking('pat', { ansible_become_flags: '-in' }), as('root')],
      [
        'sudo reports an unknown user',
        become('deploy', { ansible_become_user: 'ghost' }),
        failed('unknown user ghost'),
      ],
      ['sudo gets a terminal for requiretty', become('ttyonly'), as('root')],
      ['sudo takes a password on a terminal', asking('both'), as('root')],
      ['sudo gets a terminal from Dropbear', asking('both', { ansible_port: 2222 }), as('root')],
      ['sudo gets a terminal from the ssh program', asking('both', { ansible_connection: 'openssh' }), as('root')],
      ['sudo works locally', become('', { ansible_connection: 'local', ansible_become_user: 'plain' }), as('plain')],
      ['the login user does not become itself', become('plain', { ansible_become_user: 'plain' }), as('plain')],
      [
        'become_exe and become_flags are shell code',
        asking('pat', { ansible_become_exe: 'A=1 sudo', ansible_become_flags: '$(echo -H) -n' }),
        as('root'),
      ],
      [
        'become_user is never shell code, even if it repeats a flag',
        become('deploy', { ansible_become_flags: '-n -g $USER', ansible_become_user: '$USER' }),
        failed('unknown user $USER'),
      ],
      [
        "sudosu takes sudo's password",
        become('pat', { ansible_become_method: 'sudosu', ansible_sudo_pass: PASSWORD }),
        as('root'),
      ],
      [
        "dzdo takes sudo's flags",
        asking('pat', { ansible_become_method: 'dzdo', ansible_dzdo_exe: 'sudo' }),
        as('root'),
      ],
      ['su needs no password from root', become('root', su), as('pat')],
      ['su takes a password', asking('plain', su), as('pat')],
      ['su fails on a wrong password', become('plain', { ...su, ...wrong }), failed('Incorrect su password')],
      ['su fails without a password', become('plain', su), failed('Missing su password')],
      ['su can be run by sudo', become('deploy', { ...su, ansible_become_exe: 'sudo su -' }), as('pat')],
      [
        "su can be run by a sudo that asks for a password, under a rule for Ansible's command",
        asking('suonly', { ...su, ansible_become_exe: 'sudo -p "Password: " su -' }),
        as('pat'),
      ],
      ['su can make a terminal of its own', asking('plain', { ...su, ansible_become_flags: '- --pty' }), as('pat')],
      ["sudo works under a rule for Ansible's command", become('ruled'), as('root')],
      ['sudo takes -n beside a flag with a value', asking('pat', { ansible_become_flags: '-ng root' }), as('root')],
      ['become_exe may be several commands', become('deploy', { ansible_become_exe: 'cd / && sudo' }), as('root')],
      ['become_flags may redirect errors', become('deploy', { ansible_become_flags: '-n 2>/dev/null' }), as('root')],
      ['su passes through fish', asking('tcsh', { ...su, ansible_become_user: 'fish' }), as('fish')],
      ['doas needs no password', become('deploy', doas), as('root')],
      ['doas takes a password', asking('pat', doas), as('root')],
      ['doas fails on a wrong password', become('pat', { ...doas, ...wrong }), failed('Incorrect doas password')],
      ['doas fails without a password', become('pat', doas), failed('Missing doas password')],
    ]);
  });

  describe('login shells with noisy rc files', () => {
    testHosts(lab, task, [
      ...Object.keys(SHELLS).flatMap((shell) => [
        [shell, { ansible_user: shell }, as(shell)],
        [`${shell} with sudo`, asking(shell), as('root')],
      ]),
      [
        'tcsh with the csh plugin',
        asking('tcsh', { ansible_shell_type: 'csh', ansible_become_flags: '-H X=a!b' }),
        as('root'),
      ],
      ['nologin is reported', { ansible_user: 'barred' }, unreachable('account is currently not available')],
    ]);
  });

  test('refuses ksh93 as sh, and says what to set', async () => {
    await lab.machine.sh('mkdir /ksh; ln -s /bin/ksh93 /ksh/sh');
    const { results } = await play(lab.machine, { '127.0.0.1': { ansible_shell_executable: '/ksh/sh' } }, [task]);
    expect(results['127.0.0.1']).toMatchObject(unreachable('ksh93; set ansible_shell_executable'));
  });

  test.each([
    ['on a terminal', 'both'],
    ['between unprivileged users', 'pat'],
  ])('copies a private file %s', async (_, user) => {
    await lab.machine.sh('head -c 5000000 /dev/urandom >/lab/blob');
    const copy = { copy: `src=/lab/blob dest=/home/plain/${user} mode=600` };
    const { rc } = await play(lab.machine, { '127.0.0.1': asking(user, { ansible_become_user: 'plain' }) }, [copy]);
    expect([rc, await lab.machine.sh(`cmp /lab/blob /home/plain/${user}; stat -c %U /home/plain/${user}`)]).toEqual([
      0,
      'plain',
    ]);
  });

  test('sees new groups and variables, and does not block userdel', async () => {
    const asNew = { command: 'id -Gn', become_user: 'new' };
    const { steps, rc } = await play(
      lab.machine,
      { h: { ansible_host: '127.0.0.1', ansible_user: 'bash', ansible_become_password: PASSWORD } },
      [
        { command: 'useradd new' },
        asNew,
        { command: 'usermod -aG users -u 4321 new' },
        asNew,
        { command: 'userdel new' },
        { lineinfile: { path: '~/.bashrc', line: 'export ADDED=yes' }, become: false },
        { command: 'printenv ADDED', become: false },
      ],
      { become: true },
    );
    expect([rc, steps[1].h.stdout, steps[3].h.stdout, steps[6].h.stdout]).toEqual([0, 'new', 'new users', 'yes']);
  });

  describe('failed_when', () => {
    const ghost = become('deploy', { ansible_become_user: 'ghost' });
    testHosts(lab, { command: 'id', failed_when: false }, [
      ['overrules an unknown become_user', ghost, { rc: 1, failed_when_result: false }],
      ['overrules a user who is not in sudoers', asking('outsider'), { rc: 1, failed_when_result: false }],
      ['does not overrule a missing password', become('pat'), failed('Missing sudo password')],
      ['does not overrule a wrong password', become('pat', wrong), failed('Incorrect sudo password')],
    ]);
    testHosts(lab, { raw: 'id', failed_when: '"unknown user" not in result.stdout', register: 'result' }, [
      ["finds a refusal in raw's output", ghost, { rc: 1, stderr: '', failed_when_result: false }],
    ]);
  });

  test('sees a new profile under sudo -i, and a new secure_path', async () => {
    const login = { command: 'printenv LATE', become_flags: '-i -n', failed_when: false };
    const path = { command: 'printenv PATH' };
    const tasks = [
      path,
      { copy: { dest: '/etc/sudoers.d/path', content: 'Defaults:deploy secure_path=/new:/usr/sbin:/usr/bin\n' } },
      path,
      login,
      { copy: { dest: '/etc/profile.d/late.sh', content: 'export LATE=yes\n' } },
      login,
    ];
    const { steps } = await play(lab.machine, { h: { ansible_host: '127.0.0.1', ...become('deploy') } }, tasks);
    expect([2, 3, 5].map((index) => steps[index].h.stdout)).toEqual(['/new:/usr/sbin:/usr/bin', '', 'yes']);
  });

  test.each([
    ['deploy', 'the built-in client', {}],
    [
      'ttyonly',
      "the user's own ControlPath",
      { ansible_connection: 'openssh', ansible_ssh_args: '-o ControlMaster=auto -o ControlPersist=60 -S /run/%C' },
    ],
  ])("sees %s's new groups after reset_connection, with %s", async (user, _, variables) => {
    const { results } = await play(lab.machine, { '127.0.0.1': { ansible_user: user, ...variables } }, [
      { command: `usermod -aG users ${user}`, become: true },
      { meta: 'reset_connection' },
      { command: 'id -Gn' },
    ]);
    expect(results['127.0.0.1'].stdout).toBe(`${user} users`);
  });

  test('runs tasks in a chroot', async () => {
    await lab.machine.sh('mkdir /jail /notes; mount --rbind / /jail; mount -t tmpfs none /jail/notes');
    const { rc } = await play(lab.machine, { '/jail': { ansible_connection: 'chroot' } }, [
      { copy: 'content=inside dest=/notes/note' },
      { command: 'cp /notes/note /notes/copy' },
    ]);
    expect([rc, await lab.machine.sh('cat /jail/notes/copy; ls /notes')]).toEqual([0, 'inside']);
  });
});
