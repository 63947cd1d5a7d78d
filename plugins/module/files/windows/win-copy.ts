import { basename } from 'node:path';
import { inspectWindowsPaths, type WindowsFile, type WindowsSession, writeWindowsFiles } from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  dumpJson,
  fromPlain,
  isDict,
  isList,
  ModuleFailure,
  str,
  type TaskContext,
  textToBytes,
} from 'fettle/plugin';
import { off, on } from '../../shared/specs.ts';
import { listItems } from '../copy/local-tree.ts';
import { decryptOption } from '../copy/options.ts';
import { type Source, sourceOfBytes, sourceOfFile, statLocal } from '../copy/source.ts';
import { checkName, differs, install, installOptions, proposeWrites } from './install.ts';

const options = defineOptions(
  {
    src: { type: 'str', doc: 'A file or folder. A folder that ends in / stands for what it holds.' },
    content: { type: 'raw', doc: 'The text to write, in place of `src`. A list or a mapping is written as JSON.' },
    remote_src: off("`src` is on the host. The collection's own module then does the task."),
    local_follow: on('Copy what links in `src` lead to. Otherwise they are left out.'),
    ...decryptOption,
    ...installOptions,
  },
  { ignoresUnknown: true },
);
type Args = ArgsOf<typeof options>;

/** One file would take the other's place. Two folders only merge. */
function checkDistinct(entries: readonly { name: string; source?: Source }[]): void {
  const seen = new Map<string, (typeof entries)[number]>();
  for (const entry of entries) {
    const other = seen.get(entry.name.toLowerCase());
    if (other && (other.source || entry.source))
      throw new ModuleFailure(`${other.name} and ${entry.name} are one name on Windows, which ignores case`);
    seen.set(entry.name.toLowerCase(), entry);
  }
}

async function copyTree(path: string, src: string, args: Args, context: TaskContext) {
  const { dest, force } = args;
  const items = await listItems(path, src.endsWith('/') ? '' : basename(path), args, context);
  const wanted = items.flatMap((item): { name: string; source?: Source }[] => {
    checkName(item.name);
    if (item.type === 'link') context.warn(`win_copy leaves out ${item.name}, which is a link`);
    if (item.type !== 'file') return item.type === 'link' ? [] : [{ name: item.name, source: undefined }];
    return [{ name: item.name, source: sourceOfFile(item.path, args.decrypt, context.controller) }];
  });
  checkDistinct(wanted);
  const entries = [{ name: '', source: undefined }, ...wanted];
  const session = await context.session<WindowsSession>();
  const sizes = entries.map(({ name, source }) => ({ name, size: force ? source?.size : undefined }));
  const states = await inspectWindowsPaths(session, dest, sizes);
  const [folders, files]: [string[], WindowsFile[]] = [[], []];
  for (const [index, { name, source }] of entries.entries()) {
    const state = states[index] ?? '';
    if (source && (await differs(state, source, args, `${name} in ${dest}`)))
      files.push({ name, size: source.size, checksum: await source.checksum(), open: () => source.open() });
    if (source || state === 'folder') continue;
    if (state !== 'missing')
      throw new ModuleFailure(`cannot copy a folder to ${name && `${name} in `}${dest}, which is a file`);
    folders.push(name);
  }
  const changed = folders.length + files.length > 0;
  const stateOf = new Map(entries.map(({ name }, index) => [name, states[index] ?? '']));
  const writes = [...folders.map((name) => ({ name, checksum: undefined })), ...files];
  await proposeWrites(
    writes.map(({ name, checksum }) => ({ path: name || dest, state: stateOf.get(name) ?? '', checksum })),
    context,
  );
  const change = { folders, files, backup: args.backup && files.length === 1 };
  const [backup_file] = changed && !context.check ? await writeWindowsFiles(session, dest, change) : [];
  return { changed, backup_file, dest, src, operation: 'folder_copy' };
}

async function copyOnHost({ src, dest, force, backup }: Args, context: TaskContext) {
  const theirs = context.pythonVersionOf('ansible.windows.win_copy');
  const module = await theirs?.load?.();
  if (!module || !('run' in module))
    throw new ModuleFailure("win_copy with remote_src needs the collection's module", {}, theirs?.installation);
  return module.run(fromPlain({ _copy_mode: 'remote', src, dest, force, backup }), context);
}

export default defineModule({
  doc: 'Copies a file, a folder or some text to a Windows host.',
  controllerFile: { folder: 'files', options: ['src'], onlyWith: { remote_src: false } },
  runsOn: ['powershell'],
  async: 'never',
  invocation: false,
  options,
  supportsCheck: true,
  async run(args, context) {
    const { src, content, decrypt } = args;
    if (content !== undefined && content !== null) {
      if (src) throw new ModuleFailure('src and content are mutually exclusive');
      const text = isDict(content) || isList(content) ? dumpJson(content) : str(content);
      return { ...(await install(sourceOfBytes(textToBytes(text)), undefined, args, context)), src: null };
    }
    if (!src) throw new ModuleFailure('src (or content) and dest are required');
    if (args.remote_src) return copyOnHost(args, context);
    const path = context.findFile('files', src);
    if (statLocal(path).isDirectory()) return copyTree(path, src, args, context);
    return { ...(await install(sourceOfFile(path, decrypt, context.controller), basename(path), args, context)), src };
  },
});
