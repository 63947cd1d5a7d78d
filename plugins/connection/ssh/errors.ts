import { Unreachable } from 'fettle/plugin';

/** The host needs something that only the ssh program can do. The message completes "because …". */
export class NeedsOpenSsh extends Error {}

export function cannotConnect(code: string, reason: string, hint?: string): Unreachable {
  return new Unreachable({ code, summary: `Failed to connect to the host via ssh: ${reason}`, hint });
}

/** The code of a connection that the server ended before the key exchange, as one past MaxStartups does. */
export const DROPPED = 'connection-dropped';
export const DENIED = 'login-denied';
