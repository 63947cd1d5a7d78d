// Large output, a large file and a large fleet over SSH, with the controller's peak memory for each.
// As root, after a build, with 2 GB of memory to spare: npx jiti test/trials/connection-sizes.ts
import assert from 'node:assert/strict';
import { builtCommand, Machine } from '../support/machine.ts';
import { fleetInventory, prepareSsh, startSshd } from '../support/sshd.ts';

const machine = await Machine.throwaway();

async function measure(name, argv) {
  const { rc, stdout, stderr } = await machine.execute(['/usr/bin/time', '-f', '%e %M', ...argv], { cwd: '/lab' });
  assert.equal(rc, 0, stdout.slice(-2000) + stderr);
  const [seconds, kilobytes] = stderr.trim().split('\n').at(-1).split(' ');
  console.log(`${name}: ${seconds} s, ${Math.round(kilobytes / 1024)} MB`);
}

function play(name, hosts, tasks) {
  machine.write({ '/lab/site.yml': JSON.stringify([{ hosts, gather_facts: false, tasks }]) });
  return measure(name, [builtCommand('fettle-playbook'), '-i', 'hosts', 'site.yml']);
}

try {
  await prepareSsh(machine);
  await startSshd(machine);
  machine.write({ '/lab/hosts': fleetInventory(1000) });
  await play('100 MB of output', 'host0', [
    { shell: 'yes $(seq -s . 40) | head -c 100000000', register: 'out' },
    { assert: { that: 'out.stdout | length == 100000000', quiet: true } },
  ]);
  await machine.sh('truncate -s 1G /lab/large; echo end >>/lab/large');
  await measure('1 GB by scp', ['scp', 'large', 'deploy@127.0.0.1:']);
  await machine.sh('rm /home/deploy/large');
  await play('1 GB by copy', 'host0', [{ copy: 'src=large dest=~/large' }]);
  await machine.sh('cmp /lab/large /home/deploy/large; rm /home/deploy/large');
  await play('1,000 hosts', 'all', [{ ping: {} }, { command: 'true' }]);
} finally {
  await machine.stop();
}
