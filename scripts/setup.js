// Installs what is missing and builds, so that `npm run demo`, `npm test` and `npm run bench` work in a fresh clone.
// With --package, as npm's `prepare` step, it adds the type declarations.
import { execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';

// Standard output is left alone: `npm pack` prints the package's name there.
const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isPackaging = process.argv.includes('--package');

// npm also prepares after `npm ci`, where nobody has asked for a build.
if (isPackaging && process.env.npm_command === 'ci') process.exit();

// For a global install from git, npm prepares without the development dependencies.
const isOutdated = !isPackaging && changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json');
if (isOutdated || !existsSync('node_modules/esbuild')) {
  run('npm', 'ci', '--include=dev', '--ignore-scripts', '--global=false', '--prefix=.');
}
run(process.execPath, 'scripts/build.js');
if (isPackaging) run('node_modules/.bin/tsc', '-p', 'tsconfig.types.json');
