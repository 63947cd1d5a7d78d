import { expect, test } from 'vitest';
import { describeWindows } from './lab.ts';
import { comparable, PLAY_FILES, recorded } from './play.ts';

describeWindows('a host whose sshd gives PowerShell', (lab) => {
  test("a play gives ansible-core's results, on a first run and on a second", async () => {
    const cwd = lab.project(PLAY_FILES);
    for (const expected of recorded()) {
      const { rc, stdout } = await lab.run(cwd, ['-l', 'win']);
      expect(rc, stdout).toBe(0);
      expect(comparable(lab.machine.read(`${cwd}/results.json`))).toEqual(expected);
    }
  });

  test('a module for the other kind of host is refused, and names the one to use', async () => {
    const tasks = [
      { name: 'posix', 'ansible.builtin.copy': { content: 'x', dest: '/tmp/{{ inventory_hostname }}' } },
      { name: 'windows', win_ping: {}, when: 'inventory_hostname == "linux"' },
      {
        name: 'shared',
        slurp: 'src=/etc/hostname',
        collections: ['ansible.windows'],
        when: 'inventory_hostname == "linux"',
      },
      { name: 'sudo', raw: 'id -un', become: true },
      { name: 'runas', raw: 'id', become: true, become_method: 'runas' },
    ];
    const { results, resultsOf } = await lab.play(tasks, {}, { hosts: 'all' });
    expect(results.posix.msg).toMatch(
      'ansible.builtin.copy does not run on Windows: use ansible.windows.win_copy instead',
    );
    expect(results.sudo.msg).toMatch('sudo cannot be used on a Windows host');
    expect(results.runas.msg).toMatch('runas needs become_user');
    expect(resultsOf('linux')).toMatchObject({
      posix: { changed: true },
      windows: { msg: expect.stringContaining('win_ping is for Windows') },
      shared: { source: '/etc/hostname' },
      sudo: { stdout_lines: ['root'] },
      runas: { msg: expect.stringContaining('runas is for Windows') },
    });
  });

  test('each kind of host gets its own version of a module, wherever that lies', async () => {
    const inPowerShell = `#!powershell\nWrite-Host '{"from": "PowerShell"}'`;
    const files = {
      ...Object.fromEntries(['ping', 'both', 'debug', 'win_copy'].map((name) => [`library/${name}.ps1`, inPowerShell])),
      'library/posix/both': `#!/bin/sh\necho '{"from": "sh"}'`,
    };
    const tasks = [
      { name: 'ping', ping: {} },
      { name: 'legacy', 'ansible.legacy.ping': {} },
      { name: 'delegated', ping: {}, delegate_to: '{{ "win" if inventory_hostname == "linux" else "linux" }}' },
      { name: 'both', both: {} },
      { name: 'debug', debug: 'msg=action' },
      { name: 'copy', win_copy: 'content=a dest=/tmp/namesake' },
    ];
    const { results, resultsOf } = await lab.play(tasks, files, { hosts: 'all' });
    const [own, builtIn, debug] = [{ from: 'PowerShell' }, { ping: 'pong' }, { msg: 'action' }];
    const copy = { changed: true, size: 1 };
    expect(results).toMatchObject({ ping: own, legacy: own, delegated: builtIn, both: own, debug, copy });
    expect(resultsOf('linux')).toMatchObject({ ping: builtIn, delegated: own, both: { from: 'sh' }, debug });
  });

  test('--preflight finds such modules, and missing utilities', async () => {
    const cwd = lab.project({
      'library/needy.ps1': '#AnsibleRequires -PowerShell Ansible.ModuleUtils.Absent\n',
      'site.yml': `
- hosts: all
  tasks:
    - service: name=a state=started
    - { file: path=/a, when: is_linux }
    - { win_ping: , when: not is_linux }
    - { command: id, delegate_to: linux }
- hosts: win
  tasks: [needy: , win_ping: , slurp: src=a]`,
    });
    const { rc, stdout, stderr } = await lab.run(cwd, ['--preflight']);
    expect((stdout + stderr).match(/^\[(ERROR|WARNING)\].*/gm)).toEqual([
      expect.stringContaining('service does not run on Windows: use ansible.windows.win_service instead'),
      expect.stringContaining('needs the module utility Ansible.ModuleUtils.Absent'),
    ]);
    expect(rc).not.toBe(0);
  });
});
