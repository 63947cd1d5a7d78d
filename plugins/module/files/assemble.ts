import { readdirSync, readFileSync, statSync } from 'node:fs';
import {
  type ArgsOf,
  compareText,
  compileRegex,
  decodeEscapes,
  defineModule,
  defineOptions,
  expandPath,
  isVault,
  ModuleFailure,
  type TaskContext,
  textToBytes,
} from 'fettle/plugin';
import { checksumOf, joinPath, listTree, readFile } from '../shared/index.ts';
import { install } from './copy/install.ts';
import { decryptOption, installOptions } from './copy/options.ts';
import { explainAccess, sourceOfBytes } from './copy/source.ts';

const { force: _force, directory_mode: _directoryMode, ...writing } = installOptions;

const options = defineOptions({
  src: { type: 'str', required: true, doc: 'The directory of fragments, which are joined in order of name.' },
  remote_src: { type: 'bool', default: true, doc: '`src` is on the host, not on the controller.' },
  delimiter: { type: 'str', doc: 'A line to put between fragments.' },
  regexp: { type: 'str', doc: 'Use only the fragments whose names match this pattern.' },
  ignore_hidden: { type: 'bool', default: false, doc: 'Leave out fragments whose names start with a dot.' },
  ...decryptOption,
  ...writing,
  dest: { type: 'path', required: true, doc: 'The file to write.' },
});
type Args = ArgsOf<typeof options>;

/** The fragments are joined on the controller. */
const LARGEST = 256 * 1024 * 1024;

interface Fragment {
  readonly name: string;
  readonly size: number;
  read(): Buffer | Promise<Buffer>;
}

async function remoteFragments({ src }: Args, { host }: TaskContext): Promise<Fragment[]> {
  const folder = await expandPath(host, src);
  const tree = await listTree(host, folder, { depth: 1, dereference: true });
  if (!tree) throw new ModuleFailure(`Source (${folder}) does not exist or is not a directory`);
  if (/Permission denied/.test(tree.errors)) throw new ModuleFailure(`cannot read all of ${folder}: ${tree.errors}`);
  const read = async (path: string) => {
    const { content } = await readFile(host, path, { follow: true, content: true });
    if (!content) throw new ModuleFailure(`the fragment ${path} is gone`);
    return content;
  };
  return tree.entries
    .filter(({ status }) => status.type === 'file')
    .map(({ name, path, status }) => ({ name, size: status.size, read: () => read(path) }));
}

function localFragments({ src, decrypt }: Args, context: TaskContext): Fragment[] {
  const folder = context.findFile('files', src);
  const read = (path: string) => {
    const bytes = explainAccess(path, () => readFileSync(path));
    return decrypt && isVault(bytes) ? context.controller.files.readBytes(path) : bytes;
  };
  return explainAccess(folder, () => readdirSync(folder)).flatMap((name) => {
    const path = joinPath(folder, name);
    const status = statSync(path, { throwIfNoEntry: false });
    return status?.isFile() ? { name, size: status.size, read: () => read(path) } : [];
  });
}

function joined(fragments: readonly Buffer[], delimiter = ''): Buffer {
  const between = decodeEscapes(delimiter).replace(/(?<=[^\n])$/, '\n');
  const gapAfter = (fragment: Buffer) => textToBytes((fragment.at(-1) === 0x0a ? '' : '\n') + between);
  return Buffer.concat(
    fragments.flatMap((fragment, i) => (i < fragments.length - 1 ? [fragment, gapAfter(fragment)] : [fragment])),
  );
}

export default defineModule({
  doc: 'Makes one file out of a directory of fragments.',
  options,
  supportsCheck: true,
  async run(args, context) {
    const regex = compileRegex(args.regexp ?? '');
    const found = args.remote_src ? await remoteFragments(args, context) : localFragments(args, context);
    const fragments = found
      .filter(({ name }) => regex.test(name) && !(args.ignore_hidden && name.startsWith('.')))
      .sort((a, b) => compareText(a.name, b.name));
    if (fragments.reduce((sum, { size }) => sum + size, 0) > LARGEST) {
      throw new ModuleFailure(`the fragments in ${args.src} are too large: the limit is 256 MB in all`);
    }
    const bytes = joined(await Promise.all(fragments.map(({ read }) => read())), args.delimiter);
    const result = await install(sourceOfBytes(bytes), {}, { ...args, force: true }, context);
    return { ...result, path: undefined, src: args.src, md5sum: checksumOf(bytes, 'md5'), msg: 'OK' };
  },
});
