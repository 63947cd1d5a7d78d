// Applies patches/ to node_modules, unless that is done already. It is no `postinstall` script, since CI installs with
// --ignore-scripts and users' installations have only the bundle.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';

export default function applyPatches() {
  const patchPackage = createRequire(import.meta.url).resolve('patch-package/index.js');
  execFileSync(process.execPath, [patchPackage, '--error-on-fail', '--error-on-warn'], {
    cwd: new URL('..', import.meta.url),
    encoding: 'utf8',
  });
}
