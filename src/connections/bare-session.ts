import type { CustomSession } from '../plugin/connection.ts';
import type { Connection } from '../session/channel.ts';
import { Unreachable } from '../session/host.ts';

const SSH_FAILED = 255;

/**
 * For a host whose login turns out not to be a POSIX shell. Each line has a connection of its own, since such hosts
 * often hang up after one.
 */
export function bareSession(connect: () => Promise<Connection>, onRoundTrip: () => void): CustomSession {
  return {
    async run(line, signal) {
      const connection = await connect();
      const hangUp = () => void connection.close();
      signal.addEventListener('abort', hangUp);
      try {
        signal.throwIfAborted();
        onRoundTrip();
        const channel = await connection.open(line, { terminal: false });
        signal.addEventListener('abort', channel.destroy);
        const said = { stdout: '', stderr: '' };
        for (const name of ['stdout', 'stderr'] as const) {
          channel[name].setEncoding('utf8').on('data', (text: string) => {
            said[name] += text;
          });
        }
        const loss = await channel.closed;
        signal.removeEventListener('abort', channel.destroy);
        signal.throwIfAborted();
        const rc = channel.exitCode;
        if (rc !== undefined && !(loss && rc === SSH_FAILED)) return { rc, ...said };
        throw (
          loss ?? new Unreachable({ code: 'session-lost', summary: 'the host gave no exit status for the command' })
        );
      } finally {
        signal.removeEventListener('abort', hangUp);
        await connection.close();
      }
    },
    async close() {},
  };
}
