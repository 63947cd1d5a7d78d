// Runs the example playbook twice in a scratch folder: the first run changes things, the second has nothing to do.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const root = mkdtempSync(join(tmpdir(), 'fettle-demo-'));
const command = [
  'bin/fettle-playbook.js',
  '-i',
  'examples/site/hosts',
  'examples/site/site.yml',
  '-e',
  JSON.stringify({ root }),
];
try {
  for (const title of ['First run', 'Second run']) {
    console.log(`\n${title}: fettle-playbook -i examples/site/hosts examples/site/site.yml`);
    execFileSync(process.execPath, command, { stdio: 'inherit' });
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
