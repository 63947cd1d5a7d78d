import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { PINNED_VERSION } from './version.ts';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

/** A folder holding `files` (path to text), removed when the test ends. Files that start with #! are executable. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'fettle-test-')));
  chmodSync(folder, 0o755);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    const file = join(folder, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode: String(text).startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

/** Runs a program with a clean environment whose home is `cwd`. Gives { rc, stdout, stderr }. */
export function execute([program, ...args], { cwd, env = {}, input = '' }) {
  const path = `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`;
  const options = {
    cwd,
    env: { PATH: path, HOME: cwd, LANG: 'C.UTF-8', TZ: 'UTC', ...PINNED_VERSION, ...env },
    maxBuffer: 1 << 28,
  };
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ rc: error?.code ?? error?.signal ?? 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Runs a built command: cli(['fettle-playbook', 'site.yml'], { cwd }). */
export function cli([command, ...args], options) {
  return execute([join(REPOSITORY, 'bin', `${command}.js`), ...args], options);
}
