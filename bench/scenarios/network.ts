import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unlessItFails } from '../../src/helpers/unless-it-fails.ts';
import { inventoryLine, LOGIN, ScriptedDevice, serve } from '../../test/support/network/scripted-device.ts';
import { assertSame, recapOf } from '../harness.ts';

const DEVICES = 50;
const SAMPLE_MS = 250;

const VENDORS_TASKS = [
  { gather_facts: {} },
  { 'cisco.ios.ios_command': { commands: ['show version'] } },
  { 'cisco.ios.ios_config': { lines: ['ntp server 192.0.2.1'] } },
  { 'cisco.ios.ios_config': { lines: ['description old'], parents: 'interface Ethernet1' } },
  { 'cisco.ios.ios_config': { lines: ['ip domain name example.org'] } },
  { 'cisco.ios.ios_hostname': { config: { hostname: 'r1' } } },
  { 'cisco.ios.ios_interfaces': { config: [{ name: 'Ethernet2', description: '{{ inventory_hostname }}' }] } },
  { 'cisco.ios.ios_interfaces': { state: 'gathered' } },
  { 'cisco.ios.ios_command': { commands: ['show running-config'] } },
  { 'ansible.netcommon.cli_command': { command: 'show privilege' } },
];

const BUILT_IN_TASKS = Array.from({ length: 5 }, (_, index) => [
  { 'ansible.netcommon.cli_command': { command: 'show version' } },
  { 'ansible.netcommon.cli_config': { config: `ntp server 192.0.2.${index}` } },
]).flat();

const processes = () => readdirSync('/proc').filter((name) => /^\d+$/.test(name));

/** Of all processes in the throwaway root but this one. A page that several share counts once. */
function megabytesInUse() {
  const others = processes().filter((pid) => Number(pid) > process.pid);
  const sizeOf = (pid) => Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]);
  return others.reduce((sum, pid) => sum + (unlessItFails(() => sizeOf(pid)) ?? 0), 0) / 1024;
}

/** The same for CPU time, with that of the processes that have ended. */
function cpuSeconds() {
  const ticksOf = (pid) => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
    return (Number(pid) === process.pid ? 0 : fields[11] + fields[12]) + fields[13] + fields[14];
  };
  return processes().reduce((sum, pid) => sum + (unlessItFails(() => ticksOf(pid)) ?? 0), 0) / 100;
}

async function measure(bench, tool, os, tasks) {
  const devices = Array.from({ length: DEVICES }, () => new ScriptedDevice('ios'));
  const servers = await Promise.all(devices.map((device) => serve(device)));
  const vars = {
    ansible_network_os: os,
    ansible_become_method: 'enable',
    ansible_become_password: LOGIN.enablePassword,
  };
  const play = { hosts: 'all', connection: 'ansible.netcommon.network_cli', gather_facts: false, become: true };
  const cwd = bench.folder({
    hosts: servers.map((server, index) => inventoryLine(`r${index}`, server)).join(''),
    'site.yml': JSON.stringify([{ ...play, vars, tasks }]),
  });
  const env = {
    PATH: [dirname(process.execPath), bench.flags.reference, '/usr/bin', '/bin'].filter(Boolean).join(':'),
    ANSIBLE_HOST_KEY_CHECKING: 'false',
    // Modules send some commands in the order of a set.
    PYTHONHASHSEED: '0',
    // Ansible's idle connections would otherwise time out while the other devices have their turn.
    ANSIBLE_PERSISTENT_CONNECT_TIMEOUT: '600',
    ANSIBLE_PERSISTENT_COMMAND_TIMEOUT: '600',
  };
  const before = cpuSeconds();
  let megabytes = 0;
  const sample = () => {
    megabytes = Math.max(megabytes, megabytesInUse());
  };
  // Ansible's many processes take long to measure, and would be slowed by it.
  const sampling = setInterval(sample, tool === bench.fettle ? SAMPLE_MS : 40 * SAMPLE_MS);
  const timing = await bench.once([tool.program('playbook'), '-i', 'hosts', '-f', '20', 'site.yml'], { cwd, env });
  clearInterval(sampling);
  for (const server of servers) server.stop();
  return {
    ...timing,
    megabytes,
    cpu: cpuSeconds() - before,
    left: [recapOf(timing), devices.map(({ received }) => received)],
  };
}

export async function run(bench) {
  const work = `10 tasks, ${DEVICES} network devices`;
  bench.report(`${work}, without Python`, await measure(bench, bench.fettle, 'generic', BUILT_IN_TASKS));
  const python = bench.flags.reference && join(bench.flags.reference, 'python');
  if (!python || spawnSync(python, ['-c', 'import paramiko, ansible_collections.cisco.ios']).status !== 0) {
    return console.log("Vendors' modules need a reference with cisco.ios and paramiko, so they are left out.");
  }
  const own = await measure(bench, bench.fettle, 'cisco.ios.ios', VENDORS_TASKS);
  const reference = bench.reference && (await measure(bench, bench.reference, 'cisco.ios.ios', VENDORS_TASKS));
  const cost = reference && `, against ${reference.cpu.toFixed(0)} s and ${Math.round(reference.megabytes)} MB`;
  const note = `${own.cpu.toFixed(1)} s of CPU${cost ?? ''}`;
  bench.report(`${work}, with cisco.ios`, own, { 'ansible-core': reference }, note);
  if (reference) assertSame('What the devices were sent', own.left, reference.left);
}
