// Records Ansible's answers in fixtures/: npx jiti test/vm/record.ts ANSIBLE_BIN [PLAYBOOK...]. It needs root.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { installPackages } from '../support/debian.ts';
import { bootVm, VM_NEEDS } from '../support/vm.ts';
import { fixtureOf, labelsAfter, PLAYBOOKS } from './labels.ts';

const [bin, ...chosen] = process.argv.slice(2);
if (!bin) throw new Error('name the folder that holds ansible-playbook');
const program = resolve(bin, 'ansible-playbook');
// fettle answers to that name too, and must not record the answers that it is tested against.
const version = execFileSync(program, ['--version'], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });
if (!version.includes('[core 2.20.3]') || version.includes('fettle version')) {
  throw new Error(`${program} is not that of ansible-core 2.20.3`);
}

installPackages(VM_NEEDS.packages);
const vm = await bootVm();
try {
  for (const name of chosen.length > 0 ? chosen : PLAYBOOKS) {
    const { tasks, text } = await labelsAfter(vm, program, name);
    mkdirSync(dirname(fixtureOf(name)), { recursive: true });
    writeFileSync(fixtureOf(name), text);
    console.log(`${name}: ${tasks.length} tasks`);
    for (const { task, hosts } of tasks) if (hosts.vm.failed) console.log(`  ${task.name}: ${hosts.vm.msg}`);
  }
} finally {
  await vm.stop();
}
