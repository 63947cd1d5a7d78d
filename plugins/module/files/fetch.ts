import { createHash } from 'node:crypto';
import { createWriteStream, mkdirSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep, win32 } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { expandPath, expandUser, PERMISSION_BITS, readWindowsFile, scratchName } from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  type Host,
  ModuleFailure,
  readFile,
  sh,
  type TaskContext,
} from 'fettle/plugin';
import { off, on } from '../shared/specs.ts';
import { accessFailure, checksumOfFile, explainAccess } from './copy/source.ts';
import { keepLocalLabel } from './local-label.ts';

const options = defineOptions(
  {
    src: { type: 'str', required: true, doc: 'The file on the host.' },
    dest: { type: 'str', required: true, doc: 'The controller directory under which it is stored as HOST/SRC.' },
    flat: off('Store it at `dest` itself, or under its own name if that ends in /.'),
    fail_on_missing: on('Fail if the file cannot be read.'),
    validate_checksum: on('Fail, keeping the old copy, if the file changes on its way.'),
  },
  { ignoresUnknown: true },
);
type Args = ArgsOf<typeof options>;

/** Up to this size a file arrives with its status, in one round trip. */
const LARGEST_AT_ONCE = 64 * 1024;
/** MD5 is slower than a fast link. */
const LARGEST_WITH_MD5 = 64 * 1024 * 1024;

function localPath(src: string, { dest, flat }: Args, { hostName, searchPath }: TaskContext): string {
  const base = resolve(searchPath.at(-1) ?? '.', expandUser(dest, process.env));
  if (flat && !dest.endsWith('/')) {
    if (!statSync(base, { throwIfNoEntry: false })?.isDirectory()) return base;
    throw new ModuleFailure('dest is an existing directory', {}, 'end it with a slash to fetch the file into it');
  }
  const path = flat ? join(base, basename(src)) : join(base, hostName, src);
  if (path.startsWith(join(base, sep))) return path;
  throw new ModuleFailure(`Detected directory traversal: ${path} is not within ${base}`);
}

const PROBLEMS = {
  folder: 'remote file is a directory, fetch cannot work on directories, not transferring',
  missing: 'the remote file does not exist, not transferring',
  unreadable: 'the remote file is not a readable regular file, not transferring',
};

interface RemoteFile {
  readonly size: number;
  readonly checksum: string;
  chunks(): AsyncIterable<Buffer> | Buffer[];
}

async function readPosixFile(host: Host, src: string): Promise<RemoteFile | keyof typeof PROBLEMS> {
  const { status, checksum, ancestor, content } = await readFile(host, src, {
    follow: true,
    content: LARGEST_AT_ONCE,
    checksum: 'sha1',
  });
  if (status?.type === 'directory') return 'folder';
  if (!status && !ancestor?.isClosed) return 'missing';
  if (!status || checksum === undefined) return 'unreadable';
  return {
    size: content?.length ?? status.size,
    checksum,
    chunks: () => (content ? [content] : host.stream(sh`exec cat <${src}`)),
  };
}

/** Receives the file beside `dest`, and renames it once `accept` has seen its checksum. */
async function store(
  chunks: AsyncIterable<Buffer> | Buffer[],
  dest: string,
  accept: (checksum: string) => void,
): Promise<string> {
  const old = statSync(dest, { throwIfNoEntry: false });
  const target = old ? realpathSync(dest) : dest;
  explainAccess(dest, () => mkdirSync(dirname(target), { recursive: true }));
  const scratch = join(dirname(target), scratchName());
  const hash = createHash('sha1');
  async function* summed() {
    for await (const chunk of chunks) {
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    await pipeline(summed, createWriteStream(scratch, { flags: 'wx', mode: old ? 0o600 : 0o666 }));
    const checksum = hash.digest('hex');
    accept(checksum);
    if (old) await keepLocalLabel(target, scratch);
    if (old) await chmod(scratch, old.mode & PERMISSION_BITS);
    renameSync(scratch, target);
    return checksum;
  } catch (error) {
    rmSync(scratch, { force: true });
    throw accessFailure(dest, error);
  }
}

export default defineModule({
  doc: 'Copies a file from the host to the controller.',
  earlyCheckSkip: () => 'check mode not (yet) supported for this module',
  runsOn: ['posix', 'powershell'],
  async: 'never',
  options,
  async run(args, context) {
    const { host } = context;
    const isWindows = (await context.sessionKind()) === 'powershell';
    const src = isWindows ? win32.normalize(args.src) : await expandPath(host, args.src);
    const dest = explainAccess(args.dest, () => localPath(isWindows ? src.replaceAll('\\', '/') : src, args, context));
    const file = await (isWindows ? readWindowsFile(await context.session(), src) : readPosixFile(host, src));
    if (typeof file === 'string') {
      if (args.fail_on_missing) throw new ModuleFailure(PROBLEMS[file], { file: src });
      return { file: src, msg: `${PROBLEMS[file]}, ignored` };
    }

    const { size, checksum: remote_checksum } = file;
    const md5 = async () => (size > LARGEST_WITH_MD5 ? null : checksumOfFile(dest, 'md5'));
    const old = explainAccess(dest, () => statSync(dest, { throwIfNoEntry: false }));
    if (old && !old.isFile()) throw new ModuleFailure(`${dest} on the controller is not a regular file`);
    if (old?.size === size && (await checksumOfFile(dest)) === remote_checksum) {
      return { file: src, dest, checksum: remote_checksum, md5sum: await md5() };
    }
    context.beforeWriting(dest);
    const checksum = await store(file.chunks(), dest, (received) => {
      if (!args.validate_checksum || received === remote_checksum) return;
      throw new ModuleFailure('checksum mismatch', { file: src, dest, checksum: received, remote_checksum });
    });
    return { changed: true, file: src, dest, checksum, remote_checksum, md5sum: await md5(), remote_md5sum: null };
  },
});
