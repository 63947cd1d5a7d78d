import { expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { addUser, SSH_PACKAGES } from '../support/sshd.ts';
import { failed, play, sshMachine } from './fleet.ts';

const PYTHON = `import os
from ansible.module_utils.basic import AnsibleModule
AnsibleModule({}).exit_json(word=os.environ.get("WORD"), server=os.getppid())
`;

describeWith({ root: true, packages: [...SSH_PACKAGES, 'python3'] }, 'after a change, a task', () => {
  const lab = sshMachine((machine) => machine.write({ '/lab/library/look.py': PYTHON }));
  let users = 0;

  /** Runs the tasks that `tasksFor` gives for a new account with bash and sudo, and gives their results. */
  async function results(tasksFor, { prepare = (_user) => ':', ...keywords } = {}) {
    const user = `user${++users}`;
    await addUser(lab.machine, user, { shell: '/bin/bash', sudo: 'NOPASSWD: ALL' });
    await lab.machine.sh(prepare(user));
    const hosts = { h: { ansible_host: '127.0.0.1', ansible_user: user } };
    const { steps } = await play(lab.machine, hosts, tasksFor(user), { ignore_errors: true, ...keywords });
    return steps.map(({ h }) => h);
  }

  test.each([
    ['reported', {}],
    ['said to be no change', { changed_when: false }],
  ])('loses a sudo that was revoked in place, by a command that is %s', async (_, verdict) => {
    const revoke = (user) => ({
      shell: `sleep 0.05; echo '${user} ALL=(ALL) ALL' >/etc/sudoers.d/${user}`,
      ...verdict,
    });
    const [, after] = await results((user) => [revoke(user), { ping: {} }], { become: true });
    expect(after).toMatchObject(failed('Missing sudo password'));
  });

  test('sees a file that a profile sources, wherever it is, in a shell and in Python', async () => {
    const prepare = (user) =>
      `mkdir -m 777 /srv/${user}; echo '[ ! -f /srv/${user}/env ] || . /srv/${user}/env' >/home/${user}/.bashrc`;
    const seen = await results(
      (user) => [
        { look: {} },
        {
          copy: { content: 'export WORD=new; umask 077', dest: `/srv/${user}/env`, mode: '0644' },
          changed_when: false,
        },
        { copy: { content: 'x', dest: `/srv/${user}/private` } },
        { look: {} },
        { shell: 'echo $WORD' },
      ],
      { prepare },
    );
    expect(seen).toMatchObject([{ word: null }, {}, { mode: '0600' }, { word: 'new' }, { stdout: 'new' }]);
  });

  test('starts in a home that was mounted over', async () => {
    const cover = (user) => ({ shell: `mount -t tmpfs none /home/${user}; touch /home/${user}/new`, become: true });
    const seen = await results((user) => [{ ping: {} }, cover(user), { command: 'ls' }]);
    expect(seen[2].stdout).toBe('new');
  });

  test('finds a setsid that was moved', async () => {
    const move = { command: 'mv /usr/bin/setsid /usr/local/bin/setsid' };
    expect(await results(() => [move, { command: 'true' }], { become: true })).toMatchObject([{ rc: 0 }, { rc: 0 }]);
  });

  test('sees what another login changed', async () => {
    const write = (user) => ({
      copy: { content: 'export WORD=far', dest: `/home/${user}/.bashrc` },
      vars: { ansible_user: 'root' },
    });
    const hosts = { h: { ansible_host: '127.0.0.1' } };
    await addUser(lab.machine, 'far', { shell: '/bin/bash' });
    const { results: last } = await play(lab.machine, hosts, [{ ping: {} }, write('far'), { shell: 'echo $WORD' }], {
      remote_user: 'far',
    });
    expect(last.h.stdout).toBe('far');
  });

  /** sudo writes a line for each login. */
  async function logins(tasks, setting = '') {
    const prepare = (user) =>
      `echo 'Defaults:${user} logfile=/run/${user}.log,loglinelen=0${setting}' >>/etc/sudoers.d/${user}; sleep 0.05`;
    const seen = await results(() => tasks, { prepare, become: true });
    expect(seen.filter((result) => result.failed)).toEqual([]);
    return lab.machine.read(`/run/user${users}.log`).match(/COMMAND=/g).length;
  }
  const unchanged = [
    { ping: {} },
    { command: 'true', changed_when: false },
    { file: { path: '/etc', state: 'directory' } },
  ];

  test('logs in again, and otherwise does not', async () => {
    expect(await logins([...unchanged, ...unchanged])).toBe(1);
    expect(await logins([{ command: 'true' }, ...unchanged, { command: 'true' }])).toBe(2);
  });

  test('shares a login with other writes that no login can see', async () => {
    const write = { copy: { content: 'x', dest: '/srv/{{ item }}', mode: '0644' }, loop: ['a', 'b', 'c'] };
    expect(await logins([write, { file: { path: '/srv/a', state: 'absent' } }, { ping: {} }])).toBe(2);
  });

  test('has a login of its own, changed or not, where sudo limits the time of a command', async () => {
    expect(await logins(unchanged, ',command_timeout=600')).toBe(3);
  });
});
