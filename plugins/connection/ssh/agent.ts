import { connect } from 'node:net';
import type { SshConfig } from './config.ts';
import { readStrings } from './wire-format.ts';

const REQUEST_IDENTITIES = Buffer.of(0, 0, 0, 1, 11);
/** The length, the kind of message and the number of keys. */
const ANSWER_HEADER = 9;

export function agentPath(config: SshConfig): string | undefined {
  const setting = config.word('identityagent') ?? 'SSH_AUTH_SOCK';
  if (setting === 'none') return undefined;
  const [, variable] = /^(?:\$|(?=SSH_AUTH_SOCK$))(\w+)$/.exec(setting) ?? [];
  return variable ? config.local.env[variable] || undefined : config.path(setting);
}

/** The agent's public keys, or none if it does not answer. ssh2's own listing hides certificates and FIDO keys. */
export function agentKeys(path: string, signal: AbortSignal): Promise<Buffer[]> {
  return new Promise((resolve) => {
    let answer = Buffer.alloc(0);
    const socket = connect({ path, signal }, () => socket.write(REQUEST_IDENTITIES));
    socket.on('error', () => {}).on('close', () => resolve([]));
    socket.on('data', (chunk) => {
      answer = Buffer.concat([answer, chunk]);
      if (answer.length < 4 || answer.length < 4 + answer.readUInt32BE(0)) return;
      const keysAndComments = readStrings(answer.subarray(ANSWER_HEADER), Number.POSITIVE_INFINITY);
      resolve(keysAndComments.filter((_, index) => index % 2 === 0));
      socket.destroy();
    });
  });
}
