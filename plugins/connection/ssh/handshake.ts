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
import { hookLogin, prepareCommands } from './internals.ts';
import { matchesPattern } from './syntax.ts';
import { notConnected, socketFailure, type Transport } from './transport.ts';

/** One server on the way to a host, or the host itself. */
export interface Hop {
  readonly config: SshConfig;
  readonly hostKey: HostKeyCheck;
  readonly identities: Identities;
  readonly password?: string;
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
export function handshake(hop: Hop, open: () => Promise<Transport>, context: ConnectContext): Promise<LoggedIn> {
  const { config, hostKey } = hop;
  const { signal } = context;
  const client = new Client();
  let transport: Transport | undefined;
  let stage: 'connecting' | 'keyed' | 'ready' | 'over' = 'connecting';
  let timer: NodeJS.Timeout | undefined;

  return new Promise((resolve, reject) => {
    let reportLoss = (_: Unreachable) => {};
    const lost = new Promise<Unreachable>((report) => {
      reportLoss = report;
    });
    const allow = (seconds?: number) => {
      clearTimeout(timer);
      if (seconds) timer = setTimeout(() => fail(notConnected(config, 'Connection timed out')), seconds * 1000);
    };
    const abort = () => fail(signal.reason);
    const fail = (error: unknown) => {
      stage = 'over';
      allow();
      signal.removeEventListener('abort', abort);
      reject(error);
      reportLoss(cannotConnect('connection-lost', `the connection to ${config.host} was lost: ${messageOf(error)}`));
      transport?.close();
    };
    const broke = (error: Ssh2Error) => {
      // ssh2 reports a key that could not sign, and goes on to the next.
      if (error.level === 'agent' || stage === 'over') return;
      fail(stage === 'ready' ? error : explain(error, config, stage === 'keyed', transport?.complaint?.()));
    };
    const close = () => {
      client.end();
      fail(new Error('it was closed'));
    };
    const closedByHost = () => broke(new Error('Connection closed by the host'));

    client.on('error', broke).on('end', closedByHost).on('close', closedByHost);
    client.on('ready', () => {
      stage = 'ready';
      allow();
      signal.removeEventListener('abort', abort);
      if (!hop.isJump)
        prepareCommands(client, environmentFor(config), forwardedAgent(config) !== undefined && !hostKey.isSuspect);
      resolve({ client, lost, close });
    });

    const authenticator = new Authenticator({ ...hop, context, fail, isSuspect: () => hostKey.isSuspect });
    let trusted: Buffer | undefined;
    const verify = async (key: Buffer) => {
      // Keys are exchanged again from time to time.
      if (trusted) return trusted.equals(key);
      stage = 'keyed';
      allow(LOGIN_SECONDS);
      await hostKey.verify(key);
      trusted = key;
      return true;
    };
    const options: ConnectConfig = {
      ...settingsOf(hop),
      // ssh2 takes any returned value, even a promise, for the verdict.
      hostVerifier: (key: Buffer, verdict: (accepted: boolean) => void) => void verify(key).then(verdict).catch(fail),
      authHandler(_methods, _partial, use) {
        try {
          use(authenticator.next());
        } catch (error) {
          fail(error);
        }
      },
    };

    signal.throwIfAborted();
    signal.addEventListener('abort', abort);
    allow(hop.timeout);
    const start = (opened: Transport) => {
      transport = opened;
      opened.stream.on('error', broke);
      if (stage === 'over') return opened.close();
      client.connect({ ...options, sock: opened.stream });
      hookLogin(client, authenticator);
    };
    open().then(start).catch(fail);
  });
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
