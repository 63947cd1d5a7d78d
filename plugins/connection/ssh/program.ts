import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Channel, type ConnectContext, type Connection, processChannel, type Unreachable } from 'fettle/plugin';
import { ONE_PROMPT, serveAskpass } from './askpass.ts';
import { SshConfig } from './config.ts';
import { refuseUnsafeNames, type SshDestination, sshArguments } from './destination.ts';
import { cannotConnect, DENIED, DROPPED, NeedsOpenSsh } from './errors.ts';
import { paced } from './pacing.ts';
import { parseArguments } from './syntax.ts';

const SSH_FAILED = 255;
/**
 * A socket's path may have 103 bytes on macOS, of which 42 go to the names below the folder. ssh would also split it at
 * a space, and expand a % or $ in it.
 */
const FIT_FOR_SOCKETS = /^\/[\w./-]{0,60}$/;

const options = (...settings: string[]) => settings.flatMap((setting) => ['-o', setting]);

function explainExit(code: number | null, said: string): Unreachable | undefined {
  if (code !== SSH_FAILED) return undefined;
  if (said.includes('Permission denied')) return cannotConnect(DENIED, said);
  return cannotConnect(
    /(kex|ssh)_exchange_identification/.test(said) ? DROPPED : 'connection-failed',
    said || 'ssh failed',
  );
}

/** As much of the configuration as can be read here. */
function knownConfig(destination: SshDestination, context: ConnectContext): SshConfig | undefined {
  try {
    return new SshConfig(destination.address, parseArguments(sshArguments(destination)), context);
  } catch (error) {
    if (error instanceof NeedsOpenSsh) return undefined;
    throw error;
  }
}

/** Connects with the ssh program. One master process logs in, and each session is a client of it. */
export async function connectProgram(destination: SshDestination, context: ConnectContext): Promise<Connection> {
  refuseUnsafeNames(destination);
  const { address, password, passphrase, privateKey } = destination;
  if (privateKey) {
    const hint = 'use ansible_private_key_file or ssh-agent for this host';
    throw cannotConnect(DENIED, 'ansible_private_key cannot be given to the ssh program', hint);
  }
  const { settings, terminal } = context.controller;
  const config = knownConfig(destination, context);
  const folder = mkdtempSync(join(FIT_FOR_SOCKETS.test(tmpdir()) ? tmpdir() : '/tmp', 'fettle-ssh-'));
  const master = join(folder, 'master');
  const askpass =
    password || passphrase || terminal.interactive ? await serveAskpass(folder, destination, context) : undefined;
  const args = [
    ...sshArguments(destination),
    ...options(ONE_PROMPT, 'RemoteCommand=none', 'EscapeChar=none'),
    ...(password ? [] : options('PasswordAuthentication=no')),
    ...(config?.values.has('serveraliveinterval') === false
      ? options('ServerAliveInterval=30', 'ServerAliveCountMax=10')
      : []),
    ...(context.isForOneCommand || config?.values.has('controlpath')
      ? []
      : options('ControlMaster=auto', 'ControlPersist=30', `ControlPath=${master}`)),
  ];
  const env = { ...settings.config.env, ...askpass?.env, ...(context.isForOneCommand && { TERM: 'vt100' }) };
  const ssh = (...words: string[]) =>
    processChannel([destination.program, ...words], { cwd: settings.config.cwd, env, explainExit });
  // ssh obeys the last of -t and -T, and a terminal that nobody asked for would garble the session.
  const open: Connection['open'] = (command, { terminal }) =>
    ssh(...args, terminal ? '-tt' : '-T', '--', address, ...(command ? [command] : []));

  const close = async () => {
    if (existsSync(master)) await finished(await ssh('-F', '/dev/null', '-S', master, '-O', 'exit', '--', 'host'));
    askpass?.close();
    rmSync(folder, { recursive: true, force: true });
  };
  // A master at the user's own ControlPath outlives the run, and keeps the groups that it logged in with.
  const expire = async () => {
    if (!existsSync(master)) await finished(await ssh(...args, '-O', 'stop', '--', address));
  };
  const logIn = async () => {
    context.signal.throwIfAborted();
    const failure = await finished(await open('exit 0', { terminal: false }), context.signal);
    if (failure) throw failure;
  };
  if (context.isForOneCommand) return { maxChannels: 1, open, close };
  try {
    await paced(config?.proxy('proxyjump') ?? config?.proxy('proxycommand') ?? address, context, logIn);
  } catch (error) {
    await close();
    throw error;
  }
  return { maxChannels: 9, open, close, expire };
}

async function finished(channel: Channel, signal?: AbortSignal): Promise<Unreachable | undefined> {
  signal?.addEventListener('abort', channel.destroy);
  channel.stdin.end();
  channel.stdout.resume();
  const failure = await channel.closed;
  signal?.removeEventListener('abort', channel.destroy);
  channel.destroy();
  return failure;
}
