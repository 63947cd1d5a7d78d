import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { builtCommand } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { addUser, SSH_PACKAGES } from '../support/sshd.ts';
import { dataFile, failed, inventoryOf, play, sshMachine } from './fleet.ts';
import { onlyPackage } from './only-package.ts';

const deploy = { ansible_host: '127.0.0.1', ansible_user: 'deploy', ansible_become: true };
const CUT_LINKS = "pkill -KILL -f '^sshd(-session)?: [a-z]+(@| \\[priv)'";

/** It talks for long enough to notice that nobody listens. */
const WORK = 'touch /lab/begun; until [ -e /lab/go ]; do echo a; echo b >&2; sleep 0.05; done; seq 30000';
const DONE = 'echo once >>/lab/done';

const SERVICE = `#!/bin/sh -e
case $1 in
  stop) [ ! -e /lab/cuts ] || ${CUT_LINKS} || :; ${WORK} ;;
  start) echo starting; ${DONE} ;;
esac
`;
const PYTHON = `from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({"word": {"no_log": True}})
module.run_command(${JSON.stringify(`${WORK}; ${DONE}`)}, use_unsafe_shell=True, check_rc=True)
module.exit_json(changed=True, said="it is %s" % module.params["word"])
`;

const tasks = {
  command: { shell: `set -e; ${WORK}; ${DONE}` },
  apt: { apt: { name: 'zz-slow' } },
  'a command that runs apt': { command: 'apt-get -y install zz-slow' },
  'a restart': { 'ansible.builtin.service': { name: 'vpn', state: 'restarted', use: 'sysvinit', sleep: 0 } },
  'a Python module': { work: { word: 'hidden-word' } },
  'a validator': { copy: { content: 'x', dest: '/lab/checked', validate: `sh -ec '${WORK}; ${DONE}' %s` } },
};

describeWith({ root: true, packages: [...SSH_PACKAGES, 'procps', 'python3'] }, 'work on a host', () => {
  const lab = sshMachine(async (machine) => {
    await machine.sh(`mkdir -m 777 /lab; ${onlyPackage('zz-slow', `${WORK}; ${DONE}`)}`);
    await addUser(machine, 'seated', { sudo: 'NOPASSWD: ALL\nDefaults:seated requiretty' });
    machine.write({ '/etc/init.d/vpn': SERVICE, '/lab/library/work.py': PYTHON });
  });
  beforeEach(() => lab.machine.sh('dpkg -P zz-slow; cd /lab; rm -f begun go done cuts checked'));

  const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });
  const begun = () => eventually(() => expect(existsSync(lab.machine.path('/lab/begun'))).toBe(true));

  /** Lets the work end, which it must do exactly once, leaving dpkg's records whole. */
  async function expectFinished() {
    const { machine } = lab;
    await machine.sh('touch /lab/go');
    await eventually(() => expect(machine.read('/lab/done')).toBe('once\n'));
    await eventually(async () => expect((await machine.execute(['pgrep', 'apt-get|dpkg'])).stdout).toBe(''));
    expect(await machine.sh('dpkg --audit zz-slow 2>&1 | grep -v "not installed" || :')).toBe('');
  }

  /** Starts a play of one task, does something once the work has begun, and gives how the controller ended. */
  async function disturb(task, disturbance, host = deploy) {
    const { machine } = lab;
    const playbook = dataFile(machine, [{ hosts: 'all', gather_facts: false, tasks: [task] }]);
    const command = [builtCommand('fettle-playbook'), '-i', inventoryOf(machine, { h: host }), playbook];
    const child = machine.start(['sh', '-c', 'echo $$ >/lab/pid; exec "$@" 2>&1', 'sh', ...command]);
    const [output, closed] = [text(child.stdout), once(child, 'close')];
    await begun();
    await machine.sh(disturbance);
    return { rc: (await closed)[0], output: await output };
  }

  describe('goes on', () => {
    test.each(['command', 'apt', 'a restart', 'a Python module'])('when the link is lost during %s', async (kind) => {
      expect((await disturb(tasks[kind], CUT_LINKS)).rc).toBe(4);
      await expectFinished();
    });

    test('when the link is lost during a step, and so do the steps after it', async () => {
      const validate = `sh -ec 'touch /lab/begun; until [ -e /lab/go ]; do sleep 0.05; done; ${DONE}' %s`;
      await disturb({ copy: { content: 'x', dest: '/lab/checked', validate } }, CUT_LINKS);
      await expectFinished();
      await eventually(() => expect(lab.machine.read('/lab/checked')).toBe('x'));
    });

    test.each([
      ['on a terminal', { ansible_user: 'seated' }],
      ['through the ssh program', { ansible_connection: 'openssh' }],
    ])('when the link is lost %s', async (_, variables) => {
      await disturb(tasks.command, CUT_LINKS, { ...deploy, ...variables });
      await expectFinished();
    });

    test.each([
      ['over SSH', deploy],
      ['on the controller', { ansible_connection: 'local' }],
    ])('%s when fettle is killed', async (_, host) => {
      await disturb(tasks.command, 'kill -KILL $(cat /lab/pid)', host);
      await expectFinished();
    });

    test.each([
      ['INT', 'apt', 'dpkg'],
      ['TERM', 'a command that runs apt', 'dpkg'],
      ['INT', 'a restart', 'a restart'],
    ])('after SIG%s during %s, and is named', async (signal, kind, name) => {
      const { rc, output } = await disturb(tasks[kind], `kill -${signal} $(cat /lab/pid)`);
      expect([rc, output]).toEqual([99, expect.stringMatching(new RegExp(`${name}.* is still running on h`))]);
      await expectFinished();
    });

    test('after SIGINT in the second half of a restart, which is all that is left of its shell', async () => {
      lab.machine.write({ '/lab/work': `${WORK}; ${DONE}` });
      const { output } = await disturb(
        { shell: 'echo stop; exec env start=now sh /lab/work' },
        'kill -INT $(cat /lab/pid)',
      );
      expect(output).toMatch(/a restart.* is still running on h/);
      await expectFinished();
    });

    test('after a timeout, if it is writing to the package database', async () => {
      const { output } = await disturb({ ...tasks.apt, timeout: 8 }, ':');
      expect(output).toMatch(/dpkg \(process \d+\) is still running on h/);
      await expectFinished();
    });
  });

  describe('with async', () => {
    const statusOf = async (job) => {
      const wait = { register: 'job', until: 'job is finished', delay: 0.2, retries: 300 };
      return (await play(lab.machine, { h: deploy }, [{ async_status: { jid: job.ansible_job_id }, ...wait }])).results
        .h;
    };

    test.each([
      [
        'command',
        { rc: 0, stdout: expect.stringMatching(/\n30000$/), delta: expect.stringMatching(/^0:\d\d:\d\d\.\d{6}$/) },
      ],
      ['apt', { stdout: expect.stringContaining('Setting up zz-slow') }],
      ['a restart', { name: 'vpn' }],
      ['a Python module', { said: 'it is ********' }],
    ])('%s outlives the run, and a later run gets its result', async (kind, expected) => {
      lab.machine.write({ '/lab/cuts': '' });
      const { results } = await play(lab.machine, { h: deploy }, [{ ...tasks[kind], async: 120, poll: 0 }]);
      expect(results.h).toMatchObject({ changed: true, finished: false });
      await begun();
      expect(JSON.parse(lab.machine.read(results.h.results_file))).toMatchObject({ started: true, finished: false });
      await expectFinished();
      expect(await statusOf(results.h)).toMatchObject({ finished: true, changed: true, ...expected });
      expect(JSON.parse(lab.machine.read(results.h.results_file))).toMatchObject({ changed: true, ...expected });
      expect(existsSync(lab.machine.path(`${results.h.results_file}.d`))).toBe(false);
    });

    test.each(['command', 'apt', 'a restart', 'a Python module'])('polling %s connects again', async (kind) => {
      const { rc, output } = await disturb(
        { ...tasks[kind], async: 120, poll: 1 },
        `sleep 0.2; ${CUT_LINKS}; touch /lab/go`,
      );
      expect([rc, output]).toEqual([0, expect.stringMatching(/ok=1 +changed=1/)]);
      await expectFinished();
    });

    test('a job that is being polled outlives fettle', async () => {
      const { output } = await disturb({ ...tasks['a restart'], async: 120, poll: 1 }, 'kill -INT $(cat /lab/pid)');
      expect(output).toMatch(/job j[\d.]+ is still running on h/);
      await expectFinished();
    });

    test('a failure, and the end of its time, reach the results file', async () => {
      const jobs = [
        { file: { path: '/proc/none', state: 'directory' }, async: 60, poll: 0 },
        { shell: 'sleep 985', async: 1, poll: 0 },
        { wait_for: { path: '/lab/never', timeout: 1 }, async: 60, poll: 0 },
        // As in `sleep 2 && reboot`, which Ansible lets finish.
        { shell: 'sleep 2 && echo late', async: 1, poll: 0 },
      ];
      const { steps } = await play(lab.machine, { h: deploy }, jobs);
      expect(await Promise.all(steps.map(({ h }) => statusOf(h)))).toMatchObject([
        failed('/proc/none'),
        failed('did not complete within the requested time - 1s'),
        failed('Timeout when waiting for file /lab/never'),
        { stdout: 'late' },
      ]);
      expect((await lab.machine.execute(['pgrep', '-fx', 'sleep 985'])).stdout).toBe('');
    });

    test('a job that is over by the first poll succeeds, whatever its limit', async () => {
      const { results } = await play(lab.machine, { h: deploy }, [{ command: 'sleep 2', async: 1, poll: 15 }]);
      expect(results.h).toMatchObject({ rc: 0, finished: true });
    });

    test('edits of one file that nobody waits for all arrive', async () => {
      const edit = { lineinfile: { path: '/lab/checked', line: '{{ item }}', create: true }, loop: ['a', 'b', 'c'] };
      const { results } = await play(lab.machine, { h: deploy }, [{ ...edit, async: 60, poll: 0 }]);
      expect(await statusOf(results.h.results[2])).toMatchObject({ changed: true, msg: 'line added' });
      expect(lab.machine.read('/lab/checked')).toBe('a\nb\nc\n');
    });

    test('a module that cannot be detached is refused before it starts', async () => {
      const download = { get_url: { url: 'file:///etc/passwd', dest: '/lab/checked' }, async: 60 };
      const attempts = [
        { ...tasks['a validator'], async: 60, poll: 1 },
        { ...download, poll: 0 },
        { stat: 'path=/lab/checked' },
        { ...download, poll: 1 },
      ];
      const { steps } = await play(lab.machine, { h: deploy }, attempts, { ignore_errors: true });
      expect(steps.map(({ h }) => h)).toMatchObject([
        failed('does not support async'),
        failed('cannot be left to the host'),
        { stat: { exists: false } },
        { changed: true, dest: '/lab/checked', finished: true },
      ]);
    });
  });
});
