import { once } from 'node:events';
import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import { createServer } from 'node:net';

/** macOS and the BSDs have it. */
const O_EXLOCK = 0x20;

/**
 * Locks an open file, and gives the function that releases it, or undefined if another run has the lock. The kernel
 * holds it, so that no death leaves it behind. Node has no flock: on Linux the lock is a socket's abstract name.
 */
export async function lock(descriptor: number, path: string): Promise<(() => void) | undefined> {
  try {
    if (process.platform !== 'linux') {
      const holder = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | O_EXLOCK);
      return () => closeSync(holder);
    }
    const { dev, ino } = fstatSync(descriptor, { bigint: true });
    const holder = createServer((socket) => socket.destroy()).unref();
    await once(holder.listen({ path: `\0fettle journal ${dev} ${ino}`, exclusive: true }), 'listening');
    return () => holder.close();
  } catch (error) {
    if (['EADDRINUSE', 'EAGAIN'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}
