import { setMaxListeners } from 'node:events';
import type { ConnectContext, Connection } from 'fettle/plugin';
import { channelsOf } from './channels.ts';
import { SshConfig } from './config.ts';
import { refuseUnsafeNames, type SshDestination, sshArguments } from './destination.ts';
import { cannotConnect, NeedsOpenSsh } from './errors.ts';
import { type Hop, handshake, type LoggedIn } from './handshake.ts';
import { AskForKnownType, HostKeyCheck } from './host-key.ts';
import { type Credentials, findIdentities } from './identities.ts';
import { isOpenSsh } from './internals.ts';
import { type Jump, jumpOf } from './jumps.ts';
import { paced, withRetries } from './pacing.ts';
import { requireSupported } from './supported.ts';
import { parseArguments } from './syntax.ts';
import { direct, type Transport, throughCommand, throughJump } from './transport.ts';

/** sshd allows ten, and one is kept for stopping another. */
const MAX_CHANNELS = 9;
const MOST_JUMPS = 10;

interface HopOptions extends Credentials {
  readonly timeout: number;
  /** The jump hosts that are waiting for this hop. */
  readonly onwards: readonly string[];
}

/** Connects with ssh2. Throws NeedsOpenSsh, before any password has been sent, if the host needs more than that. */
export async function connectBuiltIn(destination: SshDestination, context: ConnectContext): Promise<Connection> {
  refuseUnsafeNames(destination);
  if (destination.program !== 'ssh') throw new NeedsOpenSsh('ssh_executable is set');
  const args = parseArguments(sshArguments(destination));
  if (args.operands.length > 0 || args.forwardTo) throw new NeedsOpenSsh('its arguments are more than options');
  const config = new SshConfig(destination.address, args, context);
  const session = await reach(config, { ...destination, onwards: [] }, context);
  context.controller.log(3, `connected as ${config.user} to ${config.host} port ${config.port}`, destination.address);
  return {
    maxChannels: context.isForOneCommand && !isOpenSsh(session.client) ? 1 : MAX_CHANNELS,
    lost: session.lost,
    ...channelsOf(session, context.isForOneCommand),
    sftp: () =>
      new Promise((resolve, reject) => {
        session.client.sftp((error, sftp) =>
          error ? reject(cannotConnect('channel-failed', error.message)) : resolve(sftp.on('error', () => {})),
        );
      }),
    close: async () => session.close(),
  };
}

async function reach(config: SshConfig, options: HopOptions, context: ConnectContext): Promise<LoggedIn> {
  requireSupported(config);
  const hop: Hop = {
    config,
    hostKey: new HostKeyCheck(config, context),
    identities: await findIdentities(config, options, context),
    password: options.password,
    passwordPrompt: options.passwordPrompt,
    isJump: options.onwards.length > 0,
    timeout: config.integer('connecttimeout') ?? options.timeout,
  };
  const jump = jumpOf(config);
  const bastion = jump && useBastion(jump, options, context);
  try {
    const through = await bastion?.session;
    const command = through ? undefined : config.proxy('proxycommand');
    const open = async (): Promise<Transport> => {
      if (through) return throughJump(config, through.client);
      return command ? throughCommand(config, command) : direct(config);
    };
    const attempt = () =>
      paced(command ?? `${config.host}:${config.port}`, context, () => handshake(hop, open, context));
    const again = (error: unknown) => (error instanceof AskForKnownType ? attempt() : Promise.reject(error));
    const retries = (config.integer('connectionattempts') ?? 1) - 1;
    const session = await withRetries(retries, context.signal, () => attempt().catch(again));
    void session.lost.then(bastion?.release);
    return session;
  } catch (error) {
    bastion?.release();
    throw error;
  }
}

interface Bastion {
  readonly session: Promise<LoggedIn>;
  readonly unwanted: AbortController;
  users: number;
}

const createBastions = () => new Map<string, Bastion>();

/** One connection to a jump host, shared by the hosts behind it and closed with the last of them. */
function useBastion(jump: Jump, { timeout, onwards }: HopOptions, context: ConnectContext) {
  const key = JSON.stringify(jump);
  if (onwards.includes(key) || onwards.length >= MOST_JUMPS) {
    throw cannotConnect('jump-loop', `the jump host ${jump.destination} is configured to be reached through itself`);
  }
  const bastions = context.shared(createBastions);
  const forget = () => bastions.get(key) === bastion && bastions.delete(key);
  const connect = (): Bastion => {
    const unwanted = new AbortController();
    setMaxListeners(0, unwanted.signal);
    const config = new SshConfig(jump.destination, jump, context);
    const session = reach(config, { timeout, onwards: [...onwards, key] }, { ...context, signal: unwanted.signal });
    session.then(({ lost }) => lost).then(forget, forget);
    return { session, unwanted, users: 0 };
  };
  const bastion = bastions.get(key) ?? connect();
  bastions.set(key, bastion);
  bastion.users++;
  let released = false;
  const release = () => {
    context.signal.removeEventListener('abort', release);
    if (released) return;
    released = true;
    if (--bastion.users > 0) return;
    forget();
    bastion.unwanted.abort();
    bastion.session.then(({ close }) => close(), forget);
  };
  context.signal.addEventListener('abort', release);
  return { session: bastion.session, release };
}
