import { type ConnectionDetails, expandWord, type Platform, shellSplit, type TransferEnds } from 'fettle/internal';
import { ModuleFailure, quote } from 'fettle/plugin';
import type { Args } from './options.ts';

/** Starts each line of rsync's output that reports a change. */
export const CHANGED = '<<CHANGED>>';

const ARCHIVE_PARTS = ['recursive', 'links', 'perms', 'times', 'owner', 'group'] as const;

export function rsyncFlags(args: Args, isTrial: boolean): string[] {
  const flags = [
    args.delay_updates && ['--delay-updates', '-F'],
    args.compress && '--compress',
    args.rsync_timeout > 0 && `--timeout=${args.rsync_timeout}`,
    isTrial && '--dry-run',
    args.delete && '--delete-after',
    args.existing_only && '--existing',
    args.checksum && '--checksum',
    args.copy_links && '--copy-links',
    args.archive && '--archive',
    ...ARCHIVE_PARTS.map((part) => args[part] === !args.archive && `--${args.archive ? 'no-' : ''}${part}`),
    args.dirs && '--dirs',
    args.partial && '--partial',
    args.link_dest !== undefined && ['-H', '-vv', ...args.link_dest.map((folder) => `--link-dest=${folder}`)],
  ];
  return flags.flat().filter((flag) => flag !== false);
}

/** A remote command with flags of its own, such as `--rsync-path=sudo -u app rsync` or `--rsh=ssh -p 2222`. */
const REMOTE_COMMAND = /^--rsync-path=.*[\s/]rsync$|^--rsh=ssh -[Filop] [^-]/;

/** Whether this can only have been written for older Ansible, which did not split it, as `--filter=- *.log` was. */
function isOneFlag(text: string): boolean {
  return /^--[\w-]+=[^'"]*\s[^'"]*$/.test(text) && (REMOTE_COMMAND.test(text) || !/\s--?\w/.test(text));
}

/** Ansible splits `rsync_opts` into words as a shell would, so `--exclude='*.log'` loses its quotes. */
export function ownFlags({ rsync_opts }: Args, { env }: Platform): string[] {
  return rsync_opts.flatMap((text) => (isOneFlag(text) ? text : shellSplit(text))).map((word) => expandWord(word, env));
}

/** A quiet rsync does not list its changes. In a bundle such as `-avq`, what follows one of `efBMT@` is a value. */
export function withoutQuiet(flags: readonly string[]): string[] {
  return flags
    .filter((flag) => !/^(--quiet|-q+)$/.test(flag))
    .map((flag) => flag.replace(/^-[^-efBMT@]+/, (letters) => letters.replaceAll('q', '')));
}

const CONTAINER_TOOLS = new Set(['docker', 'podman']);

/** rsync splits this itself: it knows quotes, doubled to stand for themselves, and no backslashes. */
const rshOf = (words: readonly string[]) =>
  `--rsh=${words.map((word) => (/^[^\s'"]+$/.test(word) ? word : `'${word.replaceAll("'", "''")}'`)).join(' ')}`;

/** How rsync reaches the target, and what goes before a path there. */
export function transport(
  target: ConnectionDetails,
  { isFromController }: TransferEnds,
  args: Args,
): { flags: string[]; prefix: string } {
  const { address, become, connection } = target;
  const user = args.set_remote_user ? target.user : undefined;
  const remoteRsync = args.rsync_path ?? (become && becomeRsync(become));
  const flags = remoteRsync ? [`--rsync-path=${remoteRsync}`] : [];
  if (CONTAINER_TOOLS.has(connection)) {
    const rsh = rshOf([connection, 'exec', ...(user ? ['-u', user] : []), '-i']);
    return { flags: ['--blocking-io', rsh, ...flags], prefix: `${address}:` };
  }
  if (['chroot', 'kubectl'].includes(connection)) {
    throw new ModuleFailure(
      `synchronize cannot use the ${connection} connection`,
      {},
      'use copy, which works over any',
    );
  }
  const port = args.dest_port ?? target.port;
  const key = args.private_key ?? target.privateKeyFile;
  const ssh = [
    'ssh',
    ...(args.ssh_connection_multiplexing ? [] : ['-S', 'none']),
    ...(key ? ['-i', key] : []),
    ...(port === undefined ? [] : ['-o', `Port=${port}`]),
    ...(args.verify_host ? ['-o', 'StrictHostKeyChecking=yes'] : []),
    ...(isFromController || args.use_ssh_args ? target.sshArgs : []),
    ...(isFromController || args.verify_host
      ? []
      : ['-o', 'StrictHostKeyChecking=no', '-o', 'UserKnownHostsFile=/dev/null']),
  ];
  const host = address.includes(':') ? `[${address}]` : address;
  return { flags: [rshOf(ssh), ...flags], prefix: `${user ? `${user}@` : ''}${host}:` };
}

/** rsync's own stream is the only one, so there is no way to give a password. */
function becomeRsync({ method, user }: NonNullable<ConnectionDetails['become']>): string {
  if (method === 'sudo' || method === 'doas') return `${method} -n -u ${quote(user)} rsync`;
  throw new ModuleFailure(`synchronize cannot become another user by ${method}`, {}, 'use sudo, or set rsync_path');
}
