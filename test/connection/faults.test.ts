import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { addUser, SSH_PACKAGES, startRelay, startSshd } from '../support/sshd.ts';
import { FaultRun } from './faults.ts';
import { dataFile, failed, inventoryOf, play, sshMachine, unreachable } from './fleet.ts';

const deploy = { ansible_host: '127.0.0.1', ansible_user: 'deploy' };

describeWith({ root: true, packages: [...SSH_PACKAGES, 'strace', 'procps'] }, 'when things go wrong', () => {
  const lab = sshMachine((machine) => machine.sh('mkdir -m 777 /work /shared'));
  const isRunning = async (line) => (await lab.machine.execute(['pgrep', '-fx', line])).rc === 0;
  const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 50 });

  test('cut links and a killed controller leave nothing half done', async () => {
    const machine = await Machine.throwaway();
    onTestFinished(() => machine.stop());
    const run = new FaultRun(machine, 12);
    await run.prepare();
    await run.cut(1);
    await run.kill(1);
    expect(run.problems).toEqual([]);
    expect(run.cuts).toBeGreaterThan(8);
  });

  test.each([
    ['INT', 'command', 99],
    ['TERM', 'command', 99],
    ['KILL', 'command', 137],
    ['INT', 'script', 99],
  ])('SIG%s stops a remote %s', async (signal, module, expectedRc) => {
    const { machine } = lab;
    // Validation runs inside a module's script rather than as a supervised command.
    const task =
      module === 'command'
        ? { command: 'sleep 987' }
        : { copy: { content: 'x', dest: '/shared/x', validate: 'sh -c "exec sleep 987" %s' } };
    const playbook = dataFile(machine, [{ hosts: 'all', gather_facts: false, become: true, tasks: [task] }]);
    const child = machine.start(['fettle-playbook', '-i', inventoryOf(machine, { h: deploy }), playbook]);
    const [output, closed] = [text(child.stdout), once(child, 'close')];
    await eventually(async () => expect(await isRunning('sleep 987')).toBe(true));
    await machine.sh(`kill -${signal} $(pgrep -f '^node .*${playbook}')`);
    const [rc, killedBy] = await closed;
    expect(rc ?? (killedBy && 137)).toBe(expectedRc);
    if (signal !== 'KILL') expect(await output).toContain('PLAY RECAP');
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
    const cutOwnLink = { shell: 'echo ran >>/work/count; pkill -u deploy -x sshd; sleep 5' };
    const { results } = await play(lab.machine, { h: { ...deploy, ansible_ssh_retries: 3 } }, [cutOwnLink]);
    expect([results.h.unreachable, lab.machine.read('/work/count')]).toEqual([true, 'ran\n']);
  });

  test('a link that was lost between tasks is made again', async () => {
    const drop = { shell: 'pkill -u deploy -x sshd; sleep 0.3', delegate_to: 'localhost' };
    const { rc, results } = await play(lab.machine, { h: deploy }, [{ ping: {} }, drop, { ping: {} }]);
    expect([rc, results.h.ping]).toEqual([0, 'pong']);
  });

  test('silent, frozen and flooding hosts fail alone', async () => {
    await startRelay(lab.machine, { port: 2300, delayMs: 600_000 });
    await addUser(lab.machine, 'frozen');
    const alive = '-o ServerAliveInterval=1 -o ServerAliveCountMax=1';
    const hosts = {
      silent: { ...deploy, ansible_port: 2300, ansible_ssh_timeout: 1, line: ':' },
      frozen: {
        ...deploy,
        ansible_user: 'frozen',
        ansible_ssh_extra_args: alive,
        line: 'pkill -STOP -u frozen -x sshd',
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
      'mkdir /small; mount -t tmpfs -o size=64k none /small; echo old >/small/file; yes "touch /small/ran" | head -c 5000000 >/work/large',
    );
    const copy = { copy: 'src=/work/large dest=/small/file', ignore_errors: true };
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
    machine.write({ '/work/hello.sh': '#!/bin/sh\necho hello\n' });
    await machine.sh(`rm -r /home/${user}; for d in /tmp /var/tmp; do mount -t tmpfs -o ${option} none $d; done`);
    onTestFinished(() => machine.sh('umount /tmp /var/tmp'));
    const tasks = [{ copy: `content=x dest=/work/${user}` }, { command: 'true' }, { script: '/work/hello.sh' }];
    const { rc, results } = await play(
      machine,
      { h: { ...deploy, ansible_user: user, ansible_password: 'letmein' } },
      tasks,
    );
    expect([rc, results.h.stdout]).toEqual([0, 'hello\n']);
  });

  test('reboot and wait_for_connection ride out a restart of the server', async () => {
    const { machine } = lab;
    await startSshd(machine, { port: 2301 });
    const restart = `server=$(cat /run/sshd-2301.pid); pkill -P $server; kill $server; pkill -u deploy -x sshd
      sleep 1; echo second >/work/boot; /usr/sbin/sshd -f /run/sshd-2301.conf`;
    machine.write({ '/work/boot': 'first\n', '/work/restart': `#!/bin/sh\nsleep 0.2; ${restart}\n` });
    const reboot = { reboot_command: 'setsid -f /work/restart >/dev/null 2>&1', boot_time_command: 'cat /work/boot' };
    const tasks = [{ reboot }, { wait_for_connection: {} }, { command: 'cat /work/boot' }];
    const { steps } = await play(machine, { h: { ...deploy, ansible_port: 2301 } }, tasks, { become: true });
    expect([steps[0].h.rebooted, steps[0].h.changed, steps[2].h.stdout]).toEqual([true, true, 'second']);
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
      `echo key >/work/key; ${machine.command(['fettle-vault']).at(-1)} encrypt_string --vault-password-file /work/key --stdin-name vaulted`,
      { input: 'SECRET-vault' },
    );
    machine.write({ '/work/vaulted.yml': `${vaulted}\n`, '/work/script.sh': '#!/bin/sh\n# SECRET-script\n' });
    // sudo is set-uid, which only a tracer that runs as root can follow.
    const trace = (file) => ['strace', '-f', '-e', 'trace=execve', '-s', '100000', '-o', file];
    const tracer = machine.start([...trace('/work/server.trace'), '-p', machine.read('/run/sshd-2302.pid').trim()]);
    await once(tracer.stderr, 'data');
    const login = { ...deploy, ansible_port: 2302, ansible_user: 'traced', ansible_password: 'SECRET-login' };
    const hosts = { a: login, b: { ...login, ansible_connection: 'openssh' } };
    const tasks = [
      { copy: { content: '{{ vaulted }}', dest: '/work/{{ inventory_hostname }}.conf' } },
      { lineinfile: { path: '/work/{{ inventory_hostname }}.conf', line: 'x={{ vaulted }}' } },
      { command: 'wc -c', args: { stdin: '{{ vaulted }}' } },
      { script: '/work/script.sh' },
    ];
    const { rc } = await play(machine, hosts, tasks, {
      prefix: trace('/work/controller.trace'),
      args: ['-e', '@/work/vaulted.yml', '--vault-password-file', '/work/key'],
      become: true,
      vars: { ansible_become_password: 'SECRET-login' },
      environment: { TOKEN: 'SECRET-environment' },
    });
    await machine.sh('pkill -x strace');
    await once(tracer, 'close');
    const traces = machine.read('/work/controller.trace') + machine.read('/work/server.trace');
    expect([rc, existsSync(machine.path('/work/b.conf'))]).toEqual([0, true]);
    for (const program of ['"ssh"', '"sudo"', '"wc"', 'askpass']) expect(traces).toContain(program);
    expect(traces.match(/.*SECRET.*/g)).toBeNull();
  });
});
