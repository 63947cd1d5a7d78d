// Runs fettle from a program: node uptime.mjs INVENTORY
import { loadInventory, runModule, runPlaybook, toPlain } from 'fettle';

const inventory = await loadInventory(process.argv[2]);
const options = { inventory, settings: { forks: 10 }, signal: AbortSignal.timeout(60_000) };

const { results } = await runModule({ pattern: 'all', module: 'ping' }, options);
const reachable = results.filter(({ status }) => status === 'ok').map(({ host }) => host);
console.log(`${reachable.length} of ${inventory.hosts.size} hosts answer`);

const play = {
  hosts: reachable,
  gather_facts: false,
  tasks: [{ name: 'Read the uptime', command: 'cut -d. -f1 {{ source }}', changed_when: false }],
};
const { exitCode } = await runPlaybook(play, {
  ...options,
  extraVars: [{ source: '/proc/uptime' }],
  onEvent(event) {
    if (event.type === 'result') console.log(`${event.host} is up for ${toPlain(event.result).stdout} s`);
  },
});
process.exitCode = exitCode;
