import {
  bytesToText,
  decodeEscapes,
  ModuleFailure,
  type ReadOnlyHost,
  type Script,
  sh,
  textToBytes,
} from 'fettle/plugin';
import { type Archive, compareMembers, type Member, parsePermissions } from './archive.ts';
import type { Args } from './options.ts';

const HANDLERS: readonly (readonly [magic: string, handler: string])[] = [
  ['1f8b', 'TgzArchive'],
  ['425a68', 'TarBzipArchive'],
  ['fd377a', 'TarXzArchive'],
  ['28b52ffd', 'TarZstdArchive'],
];

/** tar finds the compression by itself. `path` and `args.dest` are absolute. Throws if it cannot list the file. */
export async function openTar(
  host: ReadOnlyHost,
  path: string,
  magic: string,
  args: Args,
  isGnu: boolean,
): Promise<Archive> {
  const exclusions = args.exclude.map((pattern) => `--exclude=${pattern}`);
  const tar = (...flags: string[]) => sh`tar ${flags} -f ${path} ${args.extra_opts} ${exclusions} -- ${args.include}`;
  const list = async (...flags: string[]) => {
    const { rc, stdout, stderr } = await host.probe(sh`cd -P ${args.dest} && ${tar(...flags)}`);
    if (rc !== 0) throw new ModuleFailure(bytesToText(stderr));
    return bytesToText(stdout).split('\n').slice(0, -1);
  };
  const members = isGnu ? await gnuMembers(list) : await otherMembers(list, args);
  const isRoot = (await host.platform()).uid === 0;
  return {
    handler: HANDLERS.find(([start]) => magic.startsWith(start))?.[1] ?? 'TarArchive',
    members,
    differences: () =>
      isGnu ? gnuDifferences(host, tar('--diff'), args, isRoot) : compareMembers(host, members, tar('-xO'), args),
    unpack: tar('-x', ...(args.keep_newer ? ['--keep-newer-files'] : [])),
  };
}

type List = (...flags: string[]) => Promise<string[]>;

async function gnuMembers(list: List): Promise<Member[]> {
  // Escapes stand for bytes, not for characters.
  const unescaped = (line: string) =>
    bytesToText(Buffer.from(decodeEscapes(textToBytes(line).toString('latin1')), 'latin1'));
  const names = await list('--list', '--show-transformed-names', '--quoting-style=escape');
  return names.map((line) => ({ name: unescaped(line).replace(/^\/+/, '') })).filter(({ name }) => name);
}

/** These tars list names as they are in the archive, so --strip-components is applied here. */
async function otherMembers(list: List, { extra_opts }: Args): Promise<Member[]> {
  const stripped = Number(/--strip(?:-components)?[= ](\d+)/.exec(extra_opts.join(' '))?.[1] ?? 0);
  const [names, details] = await Promise.all([list('-t'), list('-tv')]);
  return names.flatMap((full, i) => {
    const name = full.split('/').slice(stripped).join('/').replace(/^\/+/, '');
    const line = details[i] ?? '';
    const { type, mode } = parsePermissions(line);
    const arrow = line.indexOf(` ${full} -> `);
    const target = arrow < 0 ? undefined : line.slice(arrow + ` ${full} -> `.length);
    // BusyBox shows a hard link as a file with an arrow.
    if (type === 'file' && target !== undefined) return name ? { name, type: 'other' as const } : [];
    return name ? { name, type, mode, target } : [];
  });
}

/** What the task itself sets, or only root could restore, is no reason to unpack again. */
async function gnuDifferences(host: ReadOnlyHost, compare: Script, args: Args, isRoot: boolean): Promise<string[]> {
  const { stdout, stderr } = await host.probe(sh`cd -P ${args.dest} && ${compare}`);
  const has = (flag: string) => args.extra_opts.includes(flag);
  const keepsOwners = isRoot && !has('--no-same-owner') && !has('-o');
  const ignored = [
    (!keepsOwners || args.owner !== undefined) && ': Uid differs',
    (!keepsOwners || args.group !== undefined) && ': Gid differs',
    (args.mode !== undefined || has('--no-same-permissions')) && ': Mode differs',
    (has('--touch') || has('-m')) && ': Mod time differs',
  ].filter((ending) => ending !== false);
  const lines = bytesToText(stdout)
    .split('\n')
    .filter((line) => / differs?$|: Not linked to /.test(line));
  // A name that --strip-components left empty is not missing.
  const missing = bytesToText(stderr)
    .split('\n')
    .filter((line) => /^tar: (?!: ).*: Cannot (stat|open|readlink)/.test(line));
  return [...lines.filter((line) => !ignored.some((ending) => line.endsWith(ending))), ...missing];
}
