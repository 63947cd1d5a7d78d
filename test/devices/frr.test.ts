// Real FRR behind a real sshd. plays/frr.json is what Ansible registered, with frr.frr 2.0 and netcommon 8.4.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Machine } from '../support/machine.ts';
import { comparable, playFile, playOf } from '../support/network/lab.ts';
import { FRR_PACKAGES, startFrr } from '../support/network/routers.ts';
import { describeWith } from '../support/packages.ts';
import { prepareSsh } from '../support/sshd.ts';

const HOST = 'r1 ansible_host=127.0.0.1 ansible_user=netops';

describeWith({ root: true, packages: FRR_PACKAGES }, 'FRR', () => {
  let [machine, frr] = [];
  beforeAll(async () => {
    machine = await Machine.throwaway();
    await prepareSsh(machine);
    frr = await startFrr(machine);
  });
  afterAll(() => machine?.stop());

  function play(site, variables = 'ansible_connection=network_cli ansible_network_os=frr.frr.frr') {
    machine.write({ '/lab/hosts': `${HOST} ${variables}\n`, '/lab/site.yml': site });
    return machine.execute(['fettle-playbook', '-v', '-i', 'hosts', 'site.yml'], { cwd: '/lab' });
  }

  test("a play gives Ansible's results and configuration, and then changes nothing", async () => {
    const recorded = comparable(playFile('frr.json'));
    expect(await play(playFile('frr.yml'))).toMatchObject({ rc: 0 });
    expect(comparable(machine.read('/lab/seen.json'))).toEqual(recorded);
    const running = await frr.running();
    expect(running).toBe(recorded.shown.stdout.replace('blackhole\n', '$&ip route 203.0.113.0/24 blackhole\n'));
    expect(frr.logins()).toBe(2);

    await play(playFile('frr.yml').replace('backup: true', 'backup: false'));
    expect(Object.values(comparable(machine.read('/lab/seen.json'))).filter(({ changed }) => changed)).toEqual([]);
    expect(await frr.running()).toBe(running);
  });

  test('a jump host works as for a server, and the task after a failure is out of configuration mode', async () => {
    const tasks = ['{ raw: "configure terminal\\nrouter bgp 0", ignore_errors: true }', 'raw: show version'];
    const before = frr.logins();
    const { rc, stdout } = await play(
      playOf(tasks),
      "ansible_connection=network_cli ansible_network_os=frr ansible_ssh_common_args='-J deploy@127.0.0.2'",
    );
    expect([rc, stdout]).toEqual([0, expect.stringMatching(/Unknown command[\s\S]*"stdout": "FRRouting/)]);
    expect(frr.logins() - before).toBe(2);
  });

  test.each(['ssh', 'openssh'])('raw over %s reaches vtysh', async (connection) => {
    const { stdout } = await play(playOf(['raw: show version', 'raw: nonsense']), `ansible_connection=${connection}`);
    expect(stdout).toMatch(/changed.*"stdout": "FRRouting[\s\S]*FAILED.*"rc": 1.*Unknown command: nonsense/);
  });
});
