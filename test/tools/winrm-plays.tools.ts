import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { pwsh } from '../support/powershell.ts';
import { comparable, PLAY_FILES, recorded } from '../windows/play.ts';
import { describeWinRm } from '../windows/winrm-lab.ts';
import { PYWINRM_NEEDS, pywinrm } from './pywinrm.ts';
import { ANSIBLE_CORE, condaEnvironment } from './support.ts';

/** Takes the place of PowerShell. Asked to run shutdown.exe, it notes a boot. */
const RESTARTING = `#!/bin/bash
base64 -d <<<"\${*: -1}" | tr -d '\\0' | grep -q shutdown.exe || exec ${pwsh()} "$@"
echo boot >>/tmp/boots
echo '{"stdout": "", "stderr": "", "rc": 0}'`;

describeWinRm('plays over WinRM', (lab) => {
  test('a link that is cut leaves the old file or the new one', async () => {
    // One Send asks about the file, and four more carry it.
    const content = randomBytes(300_000);
    const cuts = { middle: ['Send 3', 'cut after'], lost: ['Send 5', 'cut before'], unheard: ['Send 5', 'cut after'] };
    const hosts = [];
    for (const [name, [operation, mishap]] of Object.entries(cuts)) {
      hosts.push(`${name} ${(await lab.serve({ mishaps: { [operation]: mishap } })).variables}`);
      lab.machine.write({ [`/tmp/cut/${name}`]: 'old' });
    }
    await lab.machine.sh('chown -R win /tmp/cut');
    const site =
      '[{hosts: all, gather_facts: false, tasks: [win_copy: "src=new dest=/tmp/cut/{{ inventory_hostname }}"]}]';
    const { stdout } = await lab.run(lab.project({ hosts: hosts.join('\n'), new: content, 'site.yml': site }));
    expect(stdout).toMatch(/lost .*unreachable=1.*\nmiddle .*unreachable=1/);

    await expect.poll(() => lab.machine.sh('ps -u win -o comm= || true')).toBe('');
    const describe = (bytes) => (bytes.equals(content) ? 'new' : String(bytes));
    const folder = lab.machine.path('/tmp/cut');
    const left = readdirSync(folder).map((name) => [name, describe(readFileSync(`${folder}/${name}`))]);
    expect(Object.fromEntries(left)).toEqual({ middle: 'old', lost: 'old', unheard: 'new' });
  });

  test('files, async jobs and timeouts work, and leave no shell', async () => {
    const service = await lab.serve();
    const large = randomBytes(5_000_000);
    const tasks = Object.entries({
      there: { win_copy: 'src=large dest=/tmp/large' },
      back: { fetch: 'src=/tmp/large dest=back flat=true' },
      slow: { raw: 'Start-Sleep 600', timeout: 5 },
      job: { win_ping: {}, async: 120, poll: 1 },
    }).map(([name, task]) => ({ name, ...task }));
    const { results, cwd } = await lab.play(tasks, { large, hosts: `win ${service.variables}` });
    expect(results).toMatchObject({
      slow: { msg: expect.stringMatching(/time/i) },
      job: { ping: 'pong' },
    });
    expect(readFileSync(lab.machine.path(`${cwd}/back`)).equals(large)).toBe(true);
    await expect.poll(service.shells).toBe(0);
    expect(service.violations()).toEqual([]);
  });

  test('win_reboot waits for a service that is gone for a while', async () => {
    // The first two shells ask for the time of the boot, and restart the host.
    const service = await lab.serve({ mishaps: { 'Create 3': 'cut before', 'Create 4': 'cut before' } });
    lab.machine.write({ '/usr/local/bin/restarting': RESTARTING, '/tmp/boots': 'boot\n' });
    await lab.machine.sh('chown win /tmp/boots; ln -sf restarting /usr/local/bin/PowerShell');
    onTestFinished(() => lab.machine.sh(`ln -sf ${pwsh()} /usr/local/bin/PowerShell`));
    const tasks = [
      { name: 'reboot', win_reboot: { boot_time_command: 'cat /tmp/boots', test_command: 'exit 0' } },
      { name: 'wait', wait_for_connection: {} },
    ];
    const { results } = await lab.play(tasks, { hosts: `win ${service.variables}` });
    expect(results).toMatchObject({ reboot: { rebooted: true }, wait: { elapsed: expect.any(Number) } });
    await expect.poll(service.shells).toBe(0);
  });

  test('ansible-core gives the results that were recorded over SSH', { timeout: 1_800_000 }, async () => {
    const prefix = condaEnvironment(...ANSIBLE_CORE, ...PYWINRM_NEEDS, 'pyspnego');
    // Its line for a script with chdir is longer than cmd.exe's limit.
    const { variables } = await lab.serve({ allowUnencrypted: true, maxEnvelopeSize: 512_000, longestLine: 32_767 });
    const basic = 'ansible_winrm_transport=basic ansible_winrm_user=plain ansible_winrm_pass=only-ascii';
    const cwd = lab.project({ ...PLAY_FILES, hosts: `win ${variables} ${basic}` });
    lab.env.PYTHONPATH = pywinrm();
    for (const expected of recorded()) {
      const { rc, stdout } = await lab.run(cwd, [], `${prefix}/bin/ansible-playbook`);
      expect(rc, stdout).toBe(0);
      expect(comparable(lab.machine.read(`${cwd}/results.json`))).toEqual(expected);
    }
  });
});
