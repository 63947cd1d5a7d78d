import { expect, test } from 'vitest';
import { dataFile, inventoryOf, sshMachine } from '../connection/fleet.ts';
import { builtCommand } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { addUser, SSH_PACKAGES } from '../support/sshd.ts';

const PASSWORD = 'pat-password';
const log = (word) => `echo "{{ inventory_hostname }}:${word}:$(id -un)" >>/lab/log`;

describeWith({ root: true, packages: SSH_PACKAGES }, 'over SSH, with a password for sudo', () => {
  const lab = sshMachine((machine) => addUser(machine, 'pat', { password: PASSWORD, sudo: 'ALL' }));

  test('a run is resumed after a wrong password, a failure and the death of the controller', async () => {
    const { machine } = lab;
    const tasks = [
      { command: 'id -un', become: false, register: 'login' },
      { copy: { content: 'x', dest: '/root/{{ inventory_hostname }}' }, notify: 'Restart' },
      { shell: log('{{ login.stdout }}') },
      { shell: 'test -e /lab/mended -o {{ inventory_hostname }} = b' },
      { name: 'Migrate', shell: `[ {{ inventory_hostname }} = b ] || kill -KILL $(cat /lab/pid)` },
      { shell: log('end') },
    ];
    const handlers = [{ name: 'Restart', shell: log('restart') }];
    const site = dataFile(machine, [{ hosts: 'all', gather_facts: false, become: true, tasks, handlers }]);
    const login = (address) => ({ ansible_host: address, ansible_user: 'pat', ansible_become_password: '{{ typed }}' });
    const hosts = inventoryOf(machine, { a: login('127.2.0.1'), b: login('127.2.0.2') });
    const run = async (flags, password = PASSWORD) => {
      machine.write({ '/lab/log': '', '/lab/group_vars/all.yml': `typed: ${password}` });
      const argv = [builtCommand('fettle-playbook'), '-i', hosts, site, ...flags];
      const ran = await machine.execute(['sh', '-c', 'echo $$ >/lab/pid; exec "$@"', 'sh', ...argv]);
      return { ...ran, logged: machine.read('/lab/log').split('\n').filter(Boolean).sort() };
    };

    expect(await run(['--journal', '/lab/journal'], 'not-this-one')).toMatchObject({ rc: 2, logged: [] });
    const resume = ['--resume', '/lab/journal'];
    expect((await run(resume)).logged).toEqual(['a:pat:root', 'b:end:root', 'b:pat:root', 'b:restart:root']);
    machine.write({ '/lab/mended': '' });
    expect((await run(resume)).stdout).not.toContain('PLAY RECAP');
    expect((await run(resume)).stderr).toMatch(/"Migrate" .* on a$/m);
    const { rc, logged, stdout } = await run([...resume, '--interrupted', 'skip']);
    expect([rc, logged]).toEqual([0, ['a:end:root', 'a:restart:root']]);
    expect(stdout.match(/ok=7 +changed=7 +unreachable=0 +failed=0/g)).toHaveLength(2);
  });
});
