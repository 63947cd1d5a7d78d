import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { REPOSITORY } from '../support/cli.ts';
import { builtCommand, Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { PATIENCE_MS } from '../support/patience.ts';
import { addUser, SSH_PACKAGES, startRelay, startSshd } from '../support/sshd.ts';
import { FaultRun } from './faults.ts';
import { dataFile, failed, inventoryOf, play, sshMachine, unreachable } from './fleet.ts';

const deploy = { ansible_host: '127.0.0.1', ansible_user: 'deploy' };

/** Prints the id of the sshd process that serves the connection on which it runs. */
const OWN_SSHD = `#!/bin/sh
pid=$$
until grep -q ^sshd /proc/$pid/comm; do pid=$(ps -o ppid= -p $pid | tr -d ' '); done
echo $pid
`;
/** Before a command line, records its process id as the machine sees it. */
const recordingPid = ['sh', '-c', 'echo $$ >/lab/pid; exec "$@"', 'sh'];

describeWith({ root: true, packages: [...SSH_PACKAGES, 'strace', 'procps'] }, 'when things go wrong', () => {
  const lab = sshMachine(async (machine) => {
    await machine.sh('mkdir -m 777 /lab /shared');
    machine.write({ '/lab/own-sshd': OWN_SSHD });
  });
  const isRunning = async (line) => (await lab.machine.execute(['pgrep', '-fx', line])).rc === 0;
  const eventually = (check) => vi.waitFor(check, { timeout: PATIENCE_MS, interval: 50 });

  test('cut links and a killed controller leave nothing half done', async () => {
    const machine = await Machine.throwaway();
    onTestFinished(() => machine.stop());
    const run = new FaultRun(machine, 12);
    await run.prepare();
    await run.cut(1);
    await run.runAgain();
    await run.kill(1);
    expect(run.problems).toEqual([]);
    expect(Object.values(run.cuts)).not.toContain(0);
  });

  test.each([
    ['INT', 'command', 99],
    ['TERM', 'command', 99],
    ['INT', 'script', 99],
  ])('SIG%s stops a remote %s', async (signal, module, expectedRc) => {
    const { machine } = lab;
    // Validation runs inside a module's script rather than as a supervised command.
    const task =
      module === 'command'
        ? { command: 'sleep 987' }
        : { copy: { content: 'x', dest: '/shared/x', validate: 'sh -c "exec sleep 987" %s' } };
    const playbook = dataFile(machine, [{ hosts: 'all', gather_facts: false, become: true, tasks: [task] }]);
    const child = machine.start([
      ...recordingPid,
      builtCommand('fettle-playbook'),
      '-i',
      inventoryOf(machine, { h: deploy }),
      playbook,
    ]);
    const [output, closed] = [text(child.stdout), once(child, 'close')];
    await eventually(async () => expect(await isRunning('sleep 987')).toBe(true));
    await machine.sh(`kill -${signal} $(cat /lab/pid)`);
    expect((await closed)[0]).toBe(expectedRc);
    expect(await output).toContain('PLAY RECAP');
    await eventually(async () => expect(await isRunning('sleep 987')).toBe(false));
    expect(await machine.sh('ls -A /shared')).toBe('');
  });

  test('a timeout kills a command that ignores SIGTERM, and the host stays usable', async () => {
    const stubborn = { shell: "trap '' TERM; sleep 986", timeout: 1, ignore_errors: true };
    const { steps } = await play(lab.machine, { h: deploy }, [stubborn, { ping: {} }]);
    expect([steps[0].h.failed, steps[1].h.ping]).toEqual([true, 'pong']);
    await eventually(async () => expect(await isRunning('sleep 986')).toBe(false));
  });

  test('a command whose link was lost is not sent again', async () => {
    const cutOwnLink = { shell: 'echo ran >>/lab/count; kill $(/lab/own-sshd); sleep 5' };
    const { results } = await play(lab.machine, { h: { ...deploy, ansible_ssh_retries: 3 } }, [cutOwnLink]);
    expect([results.h.unreachable, lab.machine.read('/lab/count')]).toEqual([true, 'ran\n']);
  });

  test('a link that was lost between tasks is made again', async () => {
    const drop = {
      shell: 'kill {{ server.stdout }}; while kill -0 {{ server.stdout }}; do sleep 0.05; done; sleep 0.3',
      delegate_to: 'localhost',
    };
    const { rc, results } = await play(lab.machine, { h: deploy }, [
      { command: '/lab/own-sshd', register: 'server' },
      drop,
      { ping: {} },
    ]);
    expect([rc, results.h.ping]).toEqual([0, 'pong']);
  });

  test('silent, frozen and flooding hosts fail alone', async () => {
    await startRelay(lab.machine, { port: 2300, delayMs: 600_000 });
    const alive = '-o ServerAliveInterval=1 -o ServerAliveCountMax=1';
    const hosts = {
      silent: { ...deploy, ansible_port: 2300, ansible_ssh_timeout: 1, line: ':' },
      frozen: {
        ...deploy,
        ansible_ssh_extra_args: alive,
        line: 'kill -STOP $(/lab/own-sshd)',
      },
      flood: { ansible_connection: 'local', line: 'yes' },
      good: { ...deploy, line: 'echo fine' },
    };
    const { results } = await play(lab.machine, hosts, [{ shell: '{{ line }}; sleep 0.1' }]);
    expect(results).toMatchObject({
      silent: unreachable('timed out'),
      frozen: unreachable('Keepalive timeout'),
      flood: failed('MiB of output'),
      good: { stdout: 'fine' },
    });
  });

  test("a host's control sequences do not reach the terminal", async () => {
    const argv = ['fettle', 'h', '-i', inventoryOf(lab.machine, { h: deploy }), '-a', "printf '\\033]0;title\\007'"];
    const { stdout } = await lab.machine.execute(argv);
    expect([stdout.includes('title'), /[\x1b\x07]/.test(stdout)]).toEqual([true, false]);
  });

  test('a full disk keeps the old file, and the session goes on', async () => {
    await lab.machine.sh(
      'mkdir /small; mount -t tmpfs -o size=64k none /small; echo old >/small/file; yes "touch /small/ran" | head -c 5000000 >/lab/large',
    );
    const copy = { copy: 'src=/lab/large dest=/small/file', ignore_errors: true };
    const { steps } = await play(lab.machine, { h: deploy }, [copy, { shell: 'ls -A /small; cat /small/file' }], {
      become: true,
    });
    expect(steps[0].h).toMatchObject(failed('No space left'));
    expect(steps[1].h.stdout).toBe('file\nold');
  });

  test.each(['ro', 'noexec'])('/tmp mounted %s and a missing home do no harm', async (option) => {
    const { machine } = lab;
    const user = `homeless${option}`;
    await addUser(machine, user, { password: 'letmein' });
    machine.write({ '/lab/hello.sh': '#!/bin/sh\necho hello\n' });
    // The checkout may be below /tmp, and must stay as it is.
    await machine.sh(`rm -r /home/${user}; mount --bind '${REPOSITORY}' '${REPOSITORY}'
      for d in /tmp /var/tmp; do mount --rbind $d $d; mount -o remount,bind,${option} $d; done`);
    onTestFinished(() => machine.sh(`umount -R /tmp /var/tmp; umount '${REPOSITORY}'`));
    const tasks = [{ copy: `content=x dest=/lab/${user}` }, { command: 'true' }, { script: '/lab/hello.sh' }];
    const { rc, results } = await play(
      machine,
      { h: { ...deploy, ansible_user: user, ansible_password: 'letmein' } },
      tasks,
    );
    expect([rc, results.h.stdout]).toEqual([0, 'hello\r\n']);
  });

  test('reboot and wait_for_connection ride out a restart of the server', async () => {
    const { machine } = lab;
    await startSshd(machine, { port: 2301 });
    const restart = `kill $1 $(cat /run/sshd-2301.pid)
      sleep 1; echo second >/lab/boot; /usr/sbin/sshd -f /run/sshd-2301.conf`;
    machine.write({ '/lab/boot': 'first\n', '/lab/restart': `#!/bin/sh\nsleep 0.2; ${restart}\n` });
    const reboot = {
      reboot_command: 'setsid -f /lab/restart $(/lab/own-sshd) >/dev/null 2>&1',
      boot_time_command: 'cat /lab/boot',
    };
    const tasks = [{ reboot }, { wait_for_connection: {} }, { command: 'cat /lab/boot' }];
    const { steps } = await play(machine, { h: { ...deploy, ansible_port: 2301 } }, tasks, { become: true });
    expect([steps[0].h.rebooted, steps[0].h.changed, steps[2].h.stdout]).toEqual([true, true, 'second']);
  });

  test('shutdown runs the program that it finds, but not in check mode or on the controller', async () => {
    lab.machine.write({ '/lab/power/shutdown': '#!/bin/sh\necho "$@" >>/tmp/shutdowns\n' });
    const shutdown = { search_paths: '/lab/power', delay: 130, msg: 'a "$b"' };
    const tasks = [{ shutdown, check_mode: true }, { shutdown }, { shutdown, connection: 'local' }];
    const { steps } = await play(lab.machine, { h: deploy }, tasks);
    expect(steps.map(({ h }) => h.shutdown)).toEqual([true, true, false]);
    expect(lab.machine.read('/tmp/shutdowns')).toBe('-h 2 a "$b"\n');
  });

  test('wait_for_connection gives up in time, as a failure', async () => {
    const { results } = await play(lab.machine, { h: { ...deploy, ansible_port: 1 } }, [
      { wait_for_connection: 'timeout=1' },
    ]);
    expect(results.h).toMatchObject(failed('timed out waiting for ping module test'));
  });

  test('no secret is in the arguments of any program, on either side', async () => {
    const { machine } = lab;
    await addUser(machine, 'traced', { password: 'SECRET-login', sudo: 'ALL' });
    await startSshd(machine, { port: 2302, settings: ['PubkeyAuthentication no'] });
    const vaulted = await machine.sh(
      `echo key >/lab/key; ${builtCommand('fettle-vault')} encrypt_string --vault-password-file /lab/key --stdin-name vaulted`,
      { input: 'SECRET-vault' },
    );
    machine.write({ '/lab/vaulted.yml': `${vaulted}\n`, '/lab/script.sh': '#!/bin/sh\n# SECRET-script\n' });
    // sudo is set-uid, which only a tracer that runs as root can follow.
    const trace = (file) => ['strace', '-f', '-e', 'trace=execve', '-s', '100000', '-o', file];
    const tracer = machine.start([
      ...recordingPid,
      ...trace('/lab/server.trace'),
      '-p',
      machine.read('/run/sshd-2302.pid').trim(),
    ]);
    await once(tracer.stderr, 'data');
    const login = { ...deploy, ansible_port: 2302, ansible_user: 'traced', ansible_password: 'SECRET-login' };
    const hosts = { a: login, b: { ...login, ansible_connection: 'openssh' } };
    const tasks = [
      { copy: { content: '{{ vaulted }}', dest: '/lab/{{ inventory_hostname }}.conf' } },
      { lineinfile: { path: '/lab/{{ inventory_hostname }}.conf', line: 'x={{ vaulted }}' } },
      { command: 'wc -c', args: { stdin: '{{ vaulted }}' } },
      { script: '/lab/script.sh' },
    ];
    const { rc } = await play(machine, hosts, tasks, {
      prefix: trace('/lab/controller.trace'),
      args: ['-e', '@/lab/vaulted.yml', '--vault-password-file', '/lab/key'],
      become: true,
      vars: { ansible_become_password: 'SECRET-login' },
      environment: { TOKEN: 'SECRET-environment' },
    });
    await Promise.all([once(tracer, 'close'), machine.sh('kill $(cat /lab/pid)')]);
    const traces = machine.read('/lab/controller.trace') + machine.read('/lab/server.trace');
    expect([rc, existsSync(machine.path('/lab/b.conf'))]).toEqual([0, true]);
    for (const program of ['"ssh"', '"sudo"', '"wc"', 'askpass']) expect(traces).toContain(program);
    expect(traces.match(/.*SECRET.*/g)).toBeNull();
  });
});
