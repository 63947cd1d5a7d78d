import { posix } from 'node:path';
import {
  absolute,
  applyStage,
  asOneStep,
  attributeCommands,
  describeStatus,
  expandPath,
  joinPath,
  readAccounts,
  runGrouped,
  Scratch,
  statPaths,
  wantsAttributes,
} from 'fettle/internal';
import {
  defineModule,
  type Host,
  ModuleFailure,
  type ModuleResult,
  messageOf,
  type Reply,
  readFile,
  StepFailed,
  sh,
  type TaskContext,
} from 'fettle/plugin';
import { sourceOfFile } from '../copy/source.ts';
import { type Archive, climbs, type Listing, statMembers } from './archive.ts';
import { type Args, options } from './options.ts';
import { openTar, WHICH_TAR } from './tar.ts';
import { openZip } from './zip.ts';

const sourceOf = ({ src, remote_src, copy, decrypt }: Args, context: TaskContext) =>
  !remote_src && copy ? sourceOfFile(context.findFile('files', src), decrypt, context.controller) : undefined;

/** The archive's path on the host, after sending or downloading it if need be. */
async function obtain(args: Args, scratch: Scratch, context: TaskContext): Promise<string> {
  const { src, validate_certs } = args;
  const source = sourceOf(args, context);
  if (source) return scratch.write(source.open());
  if (!src.includes('://')) return expandPath(context.host, src);
  const dest = await scratch.newPath();
  await context.runModule('ansible.builtin.get_url', { url: src, dest, validate_certs });
  return dest;
}

/** bsdtar would take a program's zip archive for its own. A tar archive starts with a name, which may be PKG-INFO. */
const ZIP_OR_PROGRAM = /^(504b0[357]|7f454c46|4d5a9000)/;

async function open(path: string, args: Args, scratch: Scratch, context: TaskContext): Promise<Archive> {
  const { host } = context;
  const [file, version] = await Promise.all([
    readFile(host, path, { follow: true, extras: [sh`[ -f ${path} ] && head -c 4 ${path} | od -An -tx1`] }),
    host.probe(WHICH_TAR),
  ]);
  if (file.status?.type !== 'file' || (file.status.size > 0 && !file.extras[0])) {
    throw new ModuleFailure(`Source '${args.src}' does not exist or is not readable`);
  }
  const { size } = file.status;
  const magic = file.extras[0]?.replace(/\s/g, '') ?? '';
  const asZip = () => openZip(context, { path, size }, args, scratch);
  const asTar = async () => {
    const archive = await openTar(host, path, magic, args, version.stdout);
    if (!archive.members.some(({ name }) => name)) throw new ModuleFailure('tar finds no members in it');
    return archive;
  };
  try {
    // A zip archive may follow a program that unpacks it.
    return await (ZIP_OR_PROGRAM.test(magic)
      ? asZip()
      : asTar().catch((error) => asZip().catch(() => Promise.reject(error))));
  } catch (error) {
    if (!(error instanceof ModuleFailure)) throw error;
    throw new ModuleFailure(`Failed to find handler for "${args.src}": ${messageOf(error)}`, {}, error.diagnostic.hint);
  }
}

/** A program may change a name, or pass over a member, and still succeed. */
async function missingMember(host: Host, { members, isListedAsUnpacked }: Archive, args: Args) {
  const expected = isListedAsUnpacked ? members.filter(({ name }) => name && !climbs(name)) : [];
  const statuses = await statMembers(host, expected, args);
  const missing = expected.find(({ name }) => !statuses.has(name));
  return missing && `the program reported no error, but ${missing.name} is not there`;
}

/** Unpacks the archive. With `keep_newer` that may turn out to change nothing. */
async function unpack(host: Host, archive: Archive, args: Args): Promise<ModuleResult> {
  const files = archive.members.flatMap(({ name }) => name || []);
  const versions = async () => {
    const statuses = await statPaths(host, args.dest, args.keep_newer ? files : []);
    return Array.from(statuses.values(), ({ type, inode, ctime }) =>
      type === 'file' ? `${inode} ${ctime}` : type,
    ).join();
  };
  const before = await versions();
  const { script, command } = await archive.unpacking();
  const reply = await host.apply([sh`cd -P ${args.dest} && ${script}`]).then(
    ([reply]) => reply as Reply,
    (error: unknown) => (error instanceof StepFailed ? error.reply : Promise.reject(error)),
  );
  const { stdout: out, stderr: err } = reply;
  const extract_results = { cmd: command, rc: reply.rc, out, err };
  const fault = reply.rc === 0 ? await missingMember(host, archive, args) : err;
  if (fault !== undefined) {
    throw new ModuleFailure(`failed to unpack ${args.src} to ${args.dest}: ${fault}`, { extract_results });
  }
  return { changed: !args.keep_newer || before !== (await versions()), extract_results };
}

/**
 * The members, and the top directories even if the archive has no entries for them. Nothing outside `dest`.
 * As in Ansible, a name that was stripped to nothing stands for `dest`.
 */
function unpackedPaths({ members }: Listing): string[] {
  const names = members.filter(({ name }) => !climbs(name)).map(({ name }) => posix.normalize(name).replace(/\/$/, ''));
  return [...new Set(names.flatMap((name) => [name.replace(/\/.*/s, ''), name]))];
}

async function mendAttributes(archive: Listing, args: Args, context: TaskContext): Promise<boolean> {
  if (!wantsAttributes(args)) return false;
  const { host } = context;
  const [statuses, accounts] = await Promise.all([
    statPaths(host, args.dest, unpackedPaths(archive)),
    readAccounts(host, args),
  ]);
  // A link that the archive itself made must not lead chown out of `dest`.
  const packed = new Set(archive.members.map(({ name }) => posix.normalize(name)));
  const isOwnLink = (name: string) => packed.has(name) && statuses.get(name)?.type === 'link';
  const isBelowLink = (name: string): boolean =>
    name.includes('/') && (isOwnLink(posix.dirname(name)) || isBelowLink(posix.dirname(name)));
  const files = [...statuses]
    .filter(([name]) => !isBelowLink(name))
    .map(([name, status]) => ({ path: joinPath(args.dest, name), status }));
  const steps = asOneStep(runGrouped(await attributeCommands(host, files, accounts, args)));
  await applyStage({ steps }, context);
  return steps.length > 0;
}

const describe = ({ handler, members }: Listing, { list_files }: Args) => ({
  handler,
  files: list_files ? members.map(({ name }) => name) : undefined,
});

async function unarchive(args: Args, scratch: Scratch, context: TaskContext): Promise<ModuleResult> {
  const { host, check } = context;
  if (check && args.src.includes('://')) return { skipped: true, msg: 'check mode does not download an archive' };
  const source = check ? undefined : sourceOf(args, context);
  const unsent = source && (await (await import('./unsent.ts')).asUnpacked(host, source, args));
  if (unsent) return { changed: await mendAttributes(unsent, args, context), ...describe(unsent, args) };
  const path = absolute(await obtain(args, scratch, context), await host.platform());
  const archive = await open(path, args, scratch, context);
  if (check && archive.handler !== 'ZipArchive') {
    return {
      skipped: true,
      msg: 'remote module (ansible.legacy.unarchive) does not support check mode when using gtar',
    };
  }
  const { isStale, report } = await archive.compare();
  const unpacked = isStale && !check ? await unpack(host, archive, args) : { changed: isStale };
  const mended = await mendAttributes(archive, args, context);
  const diff = report && (unpacked.changed || mended) ? { prepared: report } : undefined;
  if (diff) context.addDiff(diff);
  return { ...unpacked, changed: unpacked.changed || mended, ...describe(archive, args), diff };
}

export default defineModule({
  doc: 'Unpacks a tar or zip archive on the host, unless its files are already there.',
  controllerFile: { folder: 'files', options: ['src'], onlyWith: { remote_src: false, copy: true } },
  async: 'never',
  options,
  readsAhead: true,
  supportsCheck: true,
  async run(args, context) {
    const { host } = context;
    const { creates, dest, src } = args;
    const folder = await readFile(host, dest, { follow: true, extras: [sh`[ -e ${creates ?? ''} ] && echo y`] });
    if (folder.extras[0]) return { skipped: 'early', msg: `skipped, since ${creates} exists` };
    if (folder.status?.type !== 'directory') throw new ModuleFailure(`dest '${dest}' must be an existing dir`);
    // Reading a whole archive takes too long to do on a guess.
    context.inTurnOnly();
    const settled = { ...args, dest: absolute(dest, folder.platform) };
    const result = await Scratch.forTask(context, (scratch) => unarchive(settled, scratch, context));
    if (result.skipped) return result;
    const { status } = result.changed ? await readFile(host, dest, { follow: true }) : folder;
    return { ...result, src, dest, ...describeStatus(status) };
  },
});
