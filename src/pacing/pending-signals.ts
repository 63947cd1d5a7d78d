// Node hands a signal to JavaScript only when the event loop turns. The kernel's accounts show sooner that one has come.
import { existsSync, readFileSync } from 'node:fs';

const ACCOUNTS = '/proc/thread-self/io';
/** What V8 writes to wake the event loop, which it may do at any time. */
const WAKE_UP_BYTES = 8;

/**
 * A number that changes when a signal arrives. macOS and the BSDs count signals. Linux does not, but it counts writes,
 * and libuv's handler writes to a pipe. Other writes change the number too, so a change is only a reason to look.
 */
export function signalMark(): number {
  if (!existsSync(ACCOUNTS)) return process.resourceUsage().signalsCount;
  const [, bytes = 0, writes = 0] = /wchar: (\d+).*syscw: (\d+)/s.exec(readFileSync(ACCOUNTS, 'latin1')) ?? [];
  return Number(bytes) - WAKE_UP_BYTES * Number(writes);
}
