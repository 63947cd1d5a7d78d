// Installs what is missing and builds, so that `npm run demo`, `npm test` and `npm run bench` work in a fresh clone.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';

const run = (program, ...args) => execFileSync(program, args, { stdio: 'inherit' });
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  run('npm', 'ci', '--include=dev', '--ignore-scripts');
}
run(process.execPath, 'scripts/build.js');
