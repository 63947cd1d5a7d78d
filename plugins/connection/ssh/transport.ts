import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { messageOf, processChannel } from 'fettle/plugin';
import type { Client } from 'ssh2';
import type { SshConfig } from './config.ts';
import { cannotConnect } from './errors.ts';

/** Bytes to and from an SSH server. */
export interface Transport {
  readonly stream: Duplex;
  /** What a proxy command said, to explain a failure. */
  complaint?(): string;
  close(): void;
}

/** Node would drop each of a name's addresses but the last after 250 ms, which is too soon for a distant host. */
const ONE_ADDRESS_MS = 2000;

const REASONS: Record<string, string> = {
  ECONNREFUSED: 'Connection refused',
  EHOSTUNREACH: 'No route to host',
  ENETUNREACH: 'Network is unreachable',
  ETIMEDOUT: 'Connection timed out',
  EMFILE: 'fettle has too many files open; raise the limit with ulimit -n, or lower forks',
};

export function notConnected({ host, port }: SshConfig, reason: string): Error {
  return cannotConnect('connection-failed', `connect to host ${host} port ${port}: ${reason}`);
}

export function socketFailure(config: SshConfig, error: NodeJS.ErrnoException): Error {
  if (error.syscall !== 'getaddrinfo') return notConnected(config, REASONS[error.code ?? ''] ?? messageOf(error));
  const reason = error.code === 'EAI_AGAIN' ? 'Temporary failure in name resolution' : 'Name or service not known';
  return cannotConnect('unknown-host', `Could not resolve hostname ${config.host}: ${reason}`);
}

/** ssh2 writes each packet in three pieces. This sends all that it writes in one tick with one system call. */
function batchWrites(stream: Duplex): Duplex {
  const write: (chunk: Buffer) => boolean = stream.write.bind(stream);
  stream.write = (chunk: Buffer) => {
    if (stream.writableCorked === 0) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    return write(chunk);
  };
  return stream;
}

export function direct(config: SshConfig): Transport {
  const family = { inet: 4, inet6: 6 }[config.word('addressfamily') ?? 'any'];
  const host = config.host.replace(/^\[(.*)\]$/, '$1');
  const stream = connect({
    host,
    port: config.port,
    family,
    localAddress: config.word('bindaddress'),
    // Without this, every request would wait 40 ms for an acknowledgement.
    noDelay: true,
    autoSelectFamilyAttemptTimeout: ONE_ADDRESS_MS,
  });
  const close = () => {
    stream.uncork();
    stream.destroy();
  };
  return { stream: batchWrites(stream), close };
}

export async function throughCommand(config: SshConfig, command: string): Promise<Transport> {
  const { env, cwd } = config.local;
  const channel = await processChannel([env.SHELL || '/bin/sh', '-c', `exec ${config.expand(command)}`], { env, cwd });
  let said = '';
  channel.stderr.on('data', (chunk) => {
    said = `${said}${chunk}`.slice(-1000);
  });
  // It ends only when the command has, so that the command's last words are there to explain why.
  const stream = new Duplex({
    read: () => channel.stdout.resume(),
    write: (chunk, _encoding, done) => channel.stdin.write(chunk, () => done()),
  });
  channel.stdout.on('data', (chunk) => stream.push(chunk) || channel.stdout.pause());
  void channel.closed.then(() => stream.destroy());
  const close = () => {
    stream.uncork();
    stream.destroy();
    channel.destroy();
  };
  return { stream: batchWrites(joinWrites(stream)), complaint: () => said.trim(), close };
}

/** For streams that would otherwise pass on each piece of a batch by itself. */
function joinWrites(stream: Duplex): Duplex {
  stream._writev = (pieces, done) => stream._write(Buffer.concat(pieces.map(({ chunk }) => chunk)), 'binary', done);
  return stream;
}

export function throughJump(config: SshConfig, jump: Client): Promise<Transport> {
  return new Promise((resolve, reject) => {
    jump.forwardOut('127.0.0.1', 0, config.host, config.port, (error, stream) => {
      if (error) reject(notConnected(config, `the jump host says: ${error.message.replace(/^.*failure: /, '')}`));
      else resolve({ stream: batchWrites(joinWrites(stream)), close: () => stream.destroy() });
    });
  });
}
