// Real FRR behind a real sshd. plays/frr.json is what Ansible registered, with frr.frr 2.0 and netcommon 8.4.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Machine } from '../support/machine.ts';
import { comparable, playFile, playOf } from '../support/network/lab.ts';
import { FRR_PACKAGES, startFrr } from '../support/network/routers.ts';
import { describeWith } from '../support/packages.ts';
import { addUser, prepareSsh, startSshd } from '../support/sshd.ts';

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

  test('raw over ssh does without a terminal if it gets none, and obeys reset_connection', async () => {
    const sshd = await startSshd(machine, { port: 2221, settings: ['PermitTTY no'] });
    const tasks = ['raw: show version', 'raw: show version', 'meta: reset_connection', 'raw: show version'];
    const { rc, stdout } = await play(playOf(tasks), 'ansible_port=2221');
    expect([rc, stdout.match(/"stdout": "FRRouting/g).length]).toEqual([0, 3]);
    expect(sshd.log().match(/Accepted publickey/g).length).toBeGreaterThan(1);
  });

  test.each([
    ['scp', ''],
    ['sftp', ''],
    ['scp', 'ansible_ssh_executable=/usr/bin/ssh'],
  ])('net_put and net_get copy what differs with %s %s', async (protocol, client) => {
    const user = `${protocol}${client.length}`;
    await addUser(machine, user);
    await machine.sh(
      `mkdir -p /lab/templates; cd /lab; rm -f 'an image' back; head -c 300000 /dev/urandom >image; : >empty`,
    );
    machine.write({ '/lab/templates/name.j2': '{{ inventory_hostname }}\n' });
    const put = `net_put: { protocol: ${protocol}, src: image, dest: an image }`;
    const get = `net_get: { protocol: ${protocol}, src: an image }`;
    const tasks = [
      ...[put, get].flatMap((task) => [`{ ${task}, check_mode: true }`, task, task]),
      `net_put: { protocol: ${protocol}, src: empty }`,
      `net_put: { protocol: ${protocol}, src: name.j2, mode: text, dest: empty }`,
      `net_get: { protocol: ${protocol}, src: missing, dest: back }`,
    ];
    const { stdout, stderr } = await play(
      playOf(tasks),
      `ansible_connection=network_cli ansible_user=${user} ${client}`,
    );
    expect(stdout.match(/^(ok|changed|fatal)/gm).join(' '), stdout + stderr).toBe(
      'changed changed ok changed changed ok changed changed fatal',
    );
    expect(stdout).toMatch('No such file');
    expect(await machine.sh(`cd /lab; cmp image 'an image' && [ ! -e back ] && cat /home/${user}/empty`)).toMatch(
      /^r1\s*$/,
    );
  });

  test.each(['ssh', 'openssh'])('raw over %s reaches vtysh', async (connection) => {
    const { stdout } = await play(playOf(['raw: show version', 'raw: nonsense']), `ansible_connection=${connection}`);
    expect(stdout).toMatch(/changed.*"stdout": "FRRouting[\s\S]*FAILED.*"rc": 1.*Unknown command: nonsense/);
  });
});
