import { DEVICE } from 'fettle/internal';
import { type Host, type Reply, sh, type TaskContext, Unreachable } from 'fettle/plugin';

/** The shell of a network device's tasks is the controller's too. */
export async function isController(context: TaskContext): Promise<boolean> {
  return (await context.sessionKind()) === DEVICE || (await context.connectionDetails()).connection === 'local';
}

/** The first of the folders' programs of that name, or nothing. */
export function findIn(host: Host, folders: readonly string[], program: string): Promise<string> {
  const paths = folders.map((folder) => `${folder}/${program}`);
  return host.query(sh`for path in ${paths}; do [ ! -x "$path" ] || { printf %s "$path"; break; }; done`);
}

/** The time argument of `shutdown`. Most systems count it in minutes. */
export function shutdownTime(delay: number, kernel: string): string {
  const seconds = Math.max(delay, 0);
  const minutes = Math.floor(seconds / 60);
  return { Linux: `${minutes}`, FreeBSD: `+${seconds}s` }[kernel] ?? `+${minutes}`;
}

/** Gives the reply if the command failed. The host may go down before it has answered, which counts as success. */
export async function bringDown(host: Host, line: string): Promise<Reply | undefined> {
  try {
    const reply = await host.run({ argv: ['/bin/sh', '-c', line] });
    return reply.rc > 0 ? reply : undefined;
  } catch (error) {
    if (error instanceof Unreachable) return undefined;
    throw error;
  }
}
