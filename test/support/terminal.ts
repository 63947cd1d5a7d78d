import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { REPOSITORY } from './cli.ts';
import { PINNED_VERSION } from './version.ts';

const PATIENCE_MS = 30_000;
const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * Runs a built command in a real terminal, made by util-linux's `script`:
 *
 *   const run = inTerminal(['fettle-playbook', '-K', 'site.yml'], { cwd });
 *   await run.expect('BECOME password: ');
 *   run.type('secret\r'); // '\x03' is Ctrl-C
 *   const { rc, output } = await run.finished;
 */
export function inTerminal([command, ...args], { cwd, env = {}, columns = 100, prefix = [] }) {
  const line = `stty cols ${columns} rows 40; exec ${[...prefix, join(REPOSITORY, 'bin', `${command}.js`), ...args].map(quote).join(' ')}`;
  const path = `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`;
  const child = spawn('script', ['-qefc', line, '/dev/null'], {
    cwd,
    env: {
      PATH: path,
      HOME: cwd,
      LANG: 'C.UTF-8',
      TZ: 'UTC',
      TERM: 'xterm',
      SHELL: '/bin/sh',
      ...PINNED_VERSION,
      ...env,
    },
  });
  onTestFinished(() => void child.kill('SIGKILL'));

  let output = '';
  let read = 0;
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
  });
  const finished = once(child, 'close').then(([rc]) => ({ rc, output }));

  /** Waits for text or a pattern, after what earlier calls matched. */
  async function expect(wanted) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for (let ended = false; ; ) {
      const rest = output.slice(read);
      const match = typeof wanted === 'string' ? wanted : wanted.exec(rest)?.[0];
      if (match !== undefined && rest.includes(match)) {
        read += rest.indexOf(match) + match.length;
        return match;
      }
      if (ended) throw new Error(`the terminal never showed ${wanted}; it showed:\n${output}`);
      const more = once(child.stdout, 'data', { signal }).then(
        () => false,
        () => true,
      );
      ended = await Promise.race([more, finished.then(() => true)]);
    }
  }

  return { expect, type: (keys) => void child.stdin.write(keys), finished };
}
