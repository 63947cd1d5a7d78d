import { type ConnectContext, messageOf, type Unreachable } from 'fettle/plugin';
import type { ConnectConfig, Client as Ssh2Client } from 'ssh2';
import Client from 'ssh2/lib/client.js';
import { agentPath } from './agent.ts';
import { allowedAlgorithms } from './algorithms.ts';
import { Authenticator } from './authenticator.ts';
import type { SshConfig } from './config.ts';
import { cannotConnect, DROPPED, NeedsOpenSsh } from './errors.ts';
import type { HostKeyCheck } from './host-key.ts';
import type { Identities } from './identities.ts';
import { allowChatterInRekeys, hookLogin, keepAliveOnData, prepareCommands } from './internals.ts';
import { matchesPattern } from './syntax.ts';
import { notConnected, socketFailure, type Transport } from './transport.ts';

/** One server on the way to a host, or the host itself. */
export interface Hop {
  readonly config: SshConfig;
  readonly hostKey: HostKeyCheck;
  readonly identities: Identities;
  readonly password?: string;
  readonly passwordPrompt?: string;
  readonly isJump: boolean;
  /** Seconds. */
  readonly timeout: number;
}

export interface LoggedIn {
  readonly client: Ssh2Client;
  readonly lost: Promise<Unreachable>;
  close(): void;
}

/** sshd's own limit for a login, which leaves time for a slow PAM stack or a person. */
const LOGIN_SECONDS = 120;
/** Unless ssh's options say otherwise, a host that is silent for five minutes counts as lost. */
const ALIVE = { seconds: 30, count: 10 };

type Ssh2Error = NodeJS.ErrnoException & { level?: string };

/** Opens the transport, checks the host's key and logs in. */
export async function handshake(hop: Hop, open: () => Promise<Transport>, context: ConnectContext): Promise<LoggedIn> {
  context.signal.throwIfAborted();
  const connection = new ClientConnection(hop, context);
  const abort = () => connection.fail(context.signal.reason);
  context.signal.addEventListener('abort', abort);
  try {
    const { client } = connection;
    await connection.logIn(open);
    client.on('handshake', () => context.controller.log(4, 'the server renewed the session keys', hop.config.host));
    const forwardsAgent = forwardedAgent(hop.config) !== undefined && !hop.hostKey.isSuspect;
    if (!hop.isJump) prepareCommands(client, environmentFor(hop.config), forwardsAgent);
    const lost = connection.ended.then((error) =>
      cannotConnect('connection-lost', `the connection to ${hop.config.host} was lost: ${messageOf(error)}`),
    );
    return { client, lost, close: () => connection.close() };
  } finally {
    context.signal.removeEventListener('abort', abort);
  }
}

/** One ssh2 client from its first byte to its end, which ssh2 may report in any of several ways. */
class ClientConnection {
  readonly client = new Client();
  #end: (error: unknown) => void = () => {};
  /** Resolves with the cause. */
  readonly ended = new Promise<unknown>((resolve) => {
    this.#end = resolve;
  });
  readonly #authenticator: Authenticator;
  readonly #settings: ConnectConfig;
  #stage: 'connecting' | 'keyed' | 'ready' | 'over' = 'connecting';
  #transport?: Transport;
  #trustedKey?: Buffer;
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly hop: Hop,
    context: ConnectContext,
  ) {
    const isSuspect = () => hop.hostKey.isSuspect;
    this.#authenticator = new Authenticator({ ...hop, context, isSuspect, fail: this.fail });
    this.#settings = settingsOf(hop);
    const closed = () => this.#broke(new Error('Connection closed by the host'));
    this.client.on('error', this.#broke).on('end', closed).on('close', closed);
  }

  async logIn(open: () => Promise<Transport>): Promise<void> {
    this.#allow(this.hop.timeout);
    open()
      .then((transport) => this.#start(transport))
      .catch(this.fail);
    await new Promise((resolve, reject) => {
      this.client.on('ready', () => (this.#trustedKey ? resolve(undefined) : this.fail(this.#outOfOrder())));
      void this.ended.then(reject);
    });
    clearTimeout(this.#timer);
    if (this.#stage !== 'over') this.#stage = 'ready';
  }

  close(): void {
    this.client.end();
    this.fail(new Error('it was closed'));
  }

  readonly fail = (error: unknown): void => {
    this.#stage = 'over';
    clearTimeout(this.#timer);
    this.#end(error);
    this.#transport?.close();
  };

  readonly #broke = (error: Ssh2Error): void => {
    // ssh2 reports a key that could not sign, and goes on to the next.
    if (error.level === 'agent' || this.#stage === 'over') return;
    const complaint = this.#transport?.complaint?.();
    this.fail(this.#stage === 'ready' ? error : explain(error, this.hop.config, this.#stage === 'keyed', complaint));
  };

  #allow(seconds: number): void {
    clearTimeout(this.#timer);
    const giveUp = () => this.fail(notConnected(this.hop.config, 'Connection timed out'));
    if (seconds > 0) this.#timer = setTimeout(giveUp, seconds * 1000);
  }

  #start(transport: Transport): void {
    this.#transport = transport;
    transport.stream.on('error', this.#broke);
    if (this.#stage === 'over') {
      transport.close();
      return;
    }
    this.client.connect({
      ...this.#settings,
      sock: transport.stream,
      // ssh2 takes any returned value, even a promise, for the verdict.
      hostVerifier: (key: Buffer, verdict: (accepted: boolean) => void) => {
        // When keys are exchanged again, the verdict must come at once. While ssh2 waits for one it reads on, and
        // whatever it sends meanwhile is framed for its queue but written to the wire, which corrupts the stream.
        if (this.#trustedKey) verdict(this.#trustedKey.equals(key));
        else this.#verify(key).then(verdict).catch(this.fail);
      },
      authHandler: (_methods, _partial, use) => {
        try {
          if (!this.#trustedKey) throw this.#outOfOrder();
          use(this.#authenticator.next());
        } catch (error) {
          this.fail(error);
        }
      },
    });
    hookLogin(this.client, this.#authenticator);
    allowChatterInRekeys(this.client);
    this.client.once('ready', () => keepAliveOnData(this.client, transport.stream));
  }

  async #verify(key: Buffer): Promise<boolean> {
    if (this.#stage === 'over') return false;
    this.#stage = 'keyed';
    this.#allow(LOGIN_SECONDS);
    await this.hop.hostKey.verify(key);
    this.#trustedKey = key;
    return true;
  }

  #outOfOrder(): Error {
    return notConnected(this.hop.config, 'the server began the login before its key was checked');
  }
}

function settingsOf({ config, hostKey }: Hop): ConnectConfig {
  const interval = config.integer('serveraliveinterval');
  return {
    username: config.user,
    agent: forwardedAgent(config),
    readyTimeout: 0,
    keepaliveInterval: (interval ?? ALIVE.seconds) * 1000,
    keepaliveCountMax: config.integer('serveralivecountmax') ?? (interval === undefined ? ALIVE.count : 3),
    algorithms: {
      kex: allowedAlgorithms(config, 'kexalgorithms'),
      serverHostKey: hostKey.algorithms(),
      cipher: allowedAlgorithms(config, 'ciphers'),
      hmac: allowedAlgorithms(config, 'macs'),
      // ssh2 compresses on the one thread that all hosts share. A server that insists on it is left to ssh.
      compress: ['none'],
    },
  };
}

function forwardedAgent(config: SshConfig): string | undefined {
  return config.flag('forwardagent') ? agentPath(config) : undefined;
}

/** SendEnv and SetEnv. */
function environmentFor(config: SshConfig): Map<string, string> {
  let patterns: string[] = [];
  for (const word of config.words('sendenv') ?? []) {
    patterns = word.startsWith('-')
      ? patterns.filter((old) => !matchesPattern(old, word.slice(1)))
      : [...patterns, word];
  }
  const env = new Map<string, string>();
  for (const [name, value = ''] of Object.entries(config.local.env)) {
    if (patterns.some((pattern) => matchesPattern(name, pattern))) env.set(name, value);
  }
  for (const word of config.words('setenv') ?? []) {
    const [name = '', ...value] = word.split('=');
    env.set(name, value.join('='));
  }
  return env;
}

function explain(error: Ssh2Error, config: SshConfig, keyed: boolean, complaint?: string): Error {
  if (/no matching/i.test(error.message)) return new NeedsOpenSsh(`of this: ${error.message}`);
  const wasCut =
    error.code === 'ECONNRESET' || error.code === 'EPIPE' || /Connection (lost|closed)/.test(error.message);
  if (!wasCut && !complaint && typeof error.code === 'string') return socketFailure(config, error);
  const reason = wasCut ? `Connection closed by ${config.host} port ${config.port}` : error.message;
  return cannotConnect(
    wasCut && !keyed ? DROPPED : 'connection-failed',
    complaint ? `${complaint}\n${reason}` : reason,
  );
}
