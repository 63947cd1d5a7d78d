import { readdirSync, readFileSync, statSync } from 'node:fs';
import {
  checksumOf,
  compareText,
  decodeEscapes,
  expandPath,
  inBatches,
  isVault,
  joinPath,
  linesOf,
  listTree,
} from 'fettle/internal';
import {
  type ArgsOf,
  compileRegex,
  converge,
  defineModule,
  defineOptions,
  type HostFile,
  interruptibly,
  ModuleFailure,
  planWrite,
  StepFailed,
  sh,
  type TaskContext,
  textToBytes,
} from 'fettle/plugin';
import { comparisonWith, copyDiff, readDestination, withModeOf } from './copy/install.ts';
import { decryptOption, installOptions } from './copy/options.ts';
import { explainAccess, sourceOfBytes } from './copy/source.ts';
import { LARGEST_READ_AHEAD } from './shared/read-ahead.ts';

const { force: _force, directory_mode: _directoryMode, ...fileWriting } = installOptions;

const options = defineOptions({
  src: { type: 'str', required: true, doc: 'The directory of fragments, which are joined in order of name.' },
  remote_src: { type: 'bool', default: true, doc: '`src` is on the host, not on the controller.' },
  delimiter: { type: 'str', doc: 'A line to put between fragments.' },
  regexp: { type: 'str', doc: 'Use only the fragments whose names match this pattern.' },
  ignore_hidden: { type: 'bool', default: false, doc: 'Leave out fragments whose names start with a dot.' },
  ...decryptOption,
  ...fileWriting,
  dest: { type: 'path', required: true, doc: 'The file to write.' },
});
type Args = ArgsOf<typeof options>;

/** The fragments are joined on the controller. */
const LARGEST = 256 * 1024 * 1024;

interface Fragment {
  readonly name: string;
  readonly path: string;
  readonly size: number;
}

/** The fragments to use, in order. */
async function chosen(
  files: readonly Fragment[],
  { regexp = '', ignore_hidden, src }: Args,
  signal: AbortSignal,
): Promise<Fragment[]> {
  const regex = compileRegex(regexp);
  const fragments = await interruptibly(signal, () =>
    files.filter(({ name }) => regex.test(name) && !(ignore_hidden && name.startsWith('.'))),
  );
  if (totalSize(fragments) > LARGEST) throw new ModuleFailure(`the fragments in ${src} are over the limit of 256 MB`);
  return fragments.sort((a, b) => compareText(a.name, b.name));
}

const totalSize = (fragments: readonly Fragment[]) => fragments.reduce((sum, { size }) => sum + size, 0);

/** One `cat` sends them all, and their sizes tell them apart. */
async function remoteFragments(args: Args, context: TaskContext): Promise<Buffer[]> {
  const { host, signal } = context;
  const folder = await expandPath(host, args.src);
  const tree = await listTree(host, folder, { depth: 1, dereference: true });
  if (!tree) throw new ModuleFailure(`Source (${folder}) does not exist or is not a directory`);
  // A link that leads nowhere is no fragment.
  const problems = linesOf(tree.errors).filter((line) => !/No such file|symbolic links|Not a directory/.test(line));
  if (problems.length > 0) throw new ModuleFailure(`cannot read all of ${folder}: ${tree.errors}`);
  const files = tree.entries.flatMap(({ name, path, status: { type, size } }) =>
    type === 'file' ? { name, path, size } : [],
  );
  const fragments = await chosen(files, args, signal);
  if (totalSize(fragments) > LARGEST_READ_AHEAD) context.inTurnOnly();
  const texts = inBatches(fragments.map(({ path }) => path)).map(async (batch) => {
    const script = sh`exec cat ${batch}`;
    const reply = await host.probe(script);
    if (reply.rc !== 0) throw new StepFailed(script, reply);
    return reply.stdoutBytes;
  });
  const all = Buffer.concat(await Promise.all(texts));
  if (all.length !== totalSize(fragments))
    throw new ModuleFailure(`the fragments in ${folder} changed while they were read`);
  let end = 0;
  return fragments.map(({ size }) => {
    end += size;
    return all.subarray(end - size, end);
  });
}

async function localFragments(args: Args, context: TaskContext): Promise<Buffer[]> {
  const folder = context.findFile('files', args.src);
  const files = explainAccess(folder, () => readdirSync(folder)).flatMap((name) => {
    const path = joinPath(folder, name);
    const status = statSync(path, { throwIfNoEntry: false });
    return status?.isFile() ? { name, path, size: status.size } : [];
  });
  return (await chosen(files, args, context.signal)).map(({ path }) => {
    const bytes = explainAccess(path, () => readFileSync(path));
    return args.decrypt && isVault(bytes) ? context.controller.files.readBytes(path) : bytes;
  });
}

function joined(fragments: readonly Buffer[], { delimiter = '', remote_src }: Args): Buffer {
  const line = decodeEscapes(delimiter);
  // On the controller, Ansible adds a newline even to a delimiter that ends in one.
  const between = line === '' || (remote_src && line.endsWith('\n')) ? line : `${line}\n`;
  const gapAfter = (fragment: Buffer) => textToBytes((fragment.at(-1) === 0x0a ? '' : '\n') + between);
  return Buffer.concat(
    fragments.flatMap((fragment, i) => (i < fragments.length - 1 ? [fragment, gapAfter(fragment)] : [fragment])),
  );
}

export default defineModule({
  doc: 'Makes one file out of a directory of fragments.',
  async: 'never',
  options,
  readsAhead: true,
  supportsCheck: true,
  async run(args, context) {
    const fragments = args.remote_src ? await remoteFragments(args, context) : await localFragments(args, context);
    const bytes = joined(fragments, args);
    const named = { dest: args.dest, src: args.src, checksum: checksumOf(bytes), md5sum: checksumOf(bytes, 'md5') };
    const source = sourceOfBytes(bytes);
    const read = () =>
      readDestination(context.host, { ...args, force: true }, undefined, comparisonWith(source, context));
    const decide = (file: HostFile) => ({
      ...planWrite(file, bytes, { ...withModeOf(args, source.mode), overwrite: true }),
      diff: args.remote_src ? undefined : copyDiff(file, bytes, undefined, context),
    });
    const result = await converge({ read, decide }, args, context);
    return { ...result, ...named, msg: args.remote_src ? 'OK' : undefined };
  },
});
