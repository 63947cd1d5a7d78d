import { expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { addUser, SSH_PACKAGES, startSshd } from '../support/sshd.ts';
import { play, sshMachine } from './fleet.ts';

const PYTHON = `import time
from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({"pause": {"type": "float", "default": 0}})
time.sleep(module.params["pause"])
module.exit_json(changed=True)
`;

describeWith({ root: true, packages: [...SSH_PACKAGES, 'procps', 'python3'] }, 'hosts that share a link', () => {
  const lab = sshMachine(async (machine) => {
    machine.write({ '/lab/library/alter.py': PYTHON });
    await startSshd(machine, { port: 2201, settings: ['MaxSessions 1'] });
    await startSshd(machine, { port: 2202, settings: ['MaxSessions 2'] });
  });

  const hostsOf = (count, variables) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, index) => [`h${index}`, { ansible_host: '127.0.0.1', index, ...variables }]),
    );
  const alter = { alter: { pause: '{{ index / 10 }}' }, loop: [1, 2, 3] };

  test.each([
    ['with forks unset', []],
    ['with a fork for each', ['--forks=8']],
  ])('wait for an outdated Python to make way for a new one, %s', async (_, args) => {
    const { rc, stdout } = await play(lab.machine, hostsOf(8, { ansible_port: 2202 }), [alter], { args });
    expect(rc, stdout).toBe(0);
  });

  test('take turns with a single channel', async () => {
    const tasks = [{ command: 'true' }, alter, { command: 'true', async: 60, poll: 1 }];
    const { rc, stdout } = await play(lab.machine, hostsOf(6, { ansible_port: 2201 }), tasks, { strategy: 'free' });
    expect(rc, stdout).toBe(0);
  });

  test("do not spend sudo's time limit on waiting for their turn", async () => {
    await addUser(lab.machine, 'timed', { sudo: 'NOPASSWD: ALL\nDefaults:timed command_timeout=600' });
    // The first five commands wait for the sixth host's login. Each prints which sudo it runs under.
    const code = `until [ $(pgrep -xc sudo) -ge 6 ] || [ -e /run/ended ]; do sleep 0.05; done; sleep 0.1
      p=$$; until [ $(cat /proc/$p/comm) = sudo ]; do p=$(ps -o ppid= -p $p | tr -d ' '); done
      pgrep -x sudo >>/run/seen; echo $p; touch /run/ended`;
    const hosts = Object.fromEntries(
      Array.from({ length: 6 }, (_, index) => [`h${index}`, { ansible_host: `127.3.0.${index + 1}` }]),
    );
    const { results } = await play(lab.machine, hosts, [{ shell: code }], { remote_user: 'timed', become: true });
    const early = lab.machine.read('/run/seen').split('\n').slice(0, 6);
    expect(Object.values(results).filter(({ stdout }) => early.includes(stdout))).toHaveLength(5);
  });
});
