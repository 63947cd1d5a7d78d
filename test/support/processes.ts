import { readFileSync } from 'node:fs';
import { vi } from 'vitest';
import { PATIENCE_MS } from './patience.ts';

/** A process that has ended but that nobody has reaped is not running. */
export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Waits for a process to write its id to `file`. */
export function pidIn(file) {
  const read = () => {
    const pid = Number(readFileSync(file, 'utf8'));
    if (!pid) throw new Error(`${file} is still empty`);
    return pid;
  };
  return vi.waitFor(read, { timeout: PATIENCE_MS, interval: 20 });
}
