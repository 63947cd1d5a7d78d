import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { SshConfig } from '../../plugins/connection/ssh/config.ts';
import { handshake } from '../../plugins/connection/ssh/handshake.ts';
import { parseArguments } from '../../plugins/connection/ssh/syntax.ts';
import { direct } from '../../plugins/connection/ssh/transport.ts';

// The SSH client in this process, against a server in this process.

const context = {
  signal: new AbortController().signal,
  controller: { log() {} },
  shared: (create) => create({ settings: { config: { env: {}, cwd: '/' } }, terminal: {} }),
};

/** Starts the server, and gives the configuration that reaches its port on `host`. */
export async function serve(server, host, ...args) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return new SshConfig(host, parseArguments(['-F', '/dev/null', `-p${server.address().port}`, ...args]), context);
}

/** Starts an ssh2 server that has an ECDSA key and lets anyone in, and logs in to it. */
export async function logInTo(server, ...args) {
  const config = await serve(server, '127.0.0.1', ...args);
  const hostKey = { verify: async () => {}, algorithms: () => ['ecdsa-sha2-nistp256'] };
  const hop = { config, hostKey, identities: { usable: [], notes: [] }, timeout: 0 };
  const transport = direct(config);
  return { ...(await handshake(hop, async () => transport, context)), transport };
}
