import { lstatSync, readdirSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type FileAttributes, joinPath, labelOptions, PERMISSION_BITS, parentOf, unlessItFails } from 'fettle/internal';
import { bytesToText, ModuleFailure, type ModuleResult, sh, type TaskContext } from 'fettle/plugin';
import { folderAttributes, install, withModeOf } from './install.ts';
import type { Args } from './options.ts';
import { explainAccess, onDisk, sourceOfFile, statLocal } from './source.ts';
import { tarStream } from './tar-stream.ts';
import { copyTree } from './tree.ts';
import type { FileItem, Item, TreeSource } from './tree-items.ts';

const identity = ({ dev, ino }: Stats) => `${dev} ${ino}`;

/** What a link leads to, unless that is nothing or a directory above it. Such a link is copied as a link. */
function followed(path: string, above: readonly string[]): Stats | undefined {
  const status = unlessItFails(() => statSync(onDisk(path)));
  return status && above.includes(identity(status)) ? undefined : status;
}

export async function listItems(
  root: string,
  prefix: string,
  args: Pick<Args, 'local_follow' | 'decrypt'>,
  { controller }: TaskContext,
): Promise<Item[]> {
  const items: Item[] = prefix
    ? [{ type: 'directory', name: prefix, mode: statLocal(root).mode & PERMISSION_BITS }]
    : [];
  const folders = [{ path: root, name: prefix, above: [identity(statLocal(root))] }];
  const add = (path: string, name: string, above: string[]) => {
    const own = lstatSync(onDisk(path));
    const status = own.isSymbolicLink() && args.local_follow !== false ? (followed(path, above) ?? own) : own;
    if (status.isSymbolicLink()) {
      items.push({ type: 'link', name, target: bytesToText(readlinkSync(onDisk(path), 'buffer')) });
    } else if (status.isDirectory()) {
      items.push({ type: 'directory', name, mode: status.mode & PERMISSION_BITS });
      folders.push({ path, name, above: [...above, identity(status)] });
    } else {
      const { size, mode, checksum, open } = sourceOfFile(path, args.decrypt, controller, status);
      items.push({ type: 'file', name, path, size, mode, checksum, content: () => ({ input: open(), size }) });
    }
  };
  for (const { path, name, above } of folders) {
    explainAccess(path, () => {
      for (const entry of readdirSync(onDisk(path), 'buffer').map(bytesToText).sort()) {
        add(joinPath(path, entry), joinPath(name, entry), above);
      }
    });
    // Reading is synchronous, which is several times faster; this lets connections go on meanwhile.
    await setImmediate();
  }
  return items;
}

function tarMember(item: Item, path: string, mode: number | undefined) {
  const size = item.type === 'file' ? item.size : 0;
  const read = () => {
    const bytes = item.type === 'file' && item.content().input;
    if (bytes instanceof Uint8Array && bytes.length === size) return bytes;
    throw new ModuleFailure(`${item.name} changed while it was being copied`);
  };
  return { path, mode, size, read };
}

/** The directories that hold a file, however far down. */
function foldersWithFiles(items: readonly Item[]): Set<string> {
  const folders = new Set(['.']);
  for (const { name, type } of items) {
    if (type === 'file') for (let up = parentOf(name); !folders.has(up); up = parentOf(up)) folders.add(up);
  }
  return folders;
}

/** `src` is as the task wrote it: with a slash at its end, it stands for what the directory holds. */
export async function copyLocalTree(
  path: string,
  src: string,
  args: Args,
  context: TaskContext,
): Promise<ModuleResult> {
  const isContents = /(\/|(^|\/)\.\.?)$/.test(src);
  const [, items] = await Promise.all([
    context.host.platform(),
    listItems(path, isContents ? '' : basename(path), args, context),
  ]);
  const [first, another] = items.filter((item) => item.type === 'file');
  // Ansible shows a diff, and describes the file, only when there is just one.
  const single = another ? undefined : first;
  if (single && items.length === 1) return copyOnlyFile(single, joinPath(args.dest, ''), args, context);
  const filled = foldersWithFiles(items);
  const { tools, kernel } = await context.host.platform();
  // A Mac may have GNU's tools beside its own tar, which cannot write into the files that they have prepared.
  const tar = tools === 'gnu' && kernel !== 'Linux' ? 'gtar' : 'tar';
  const source: TreeSource = {
    items: items.filter((item) => item !== single),
    program: tar,
    setsModes: true,
    label: labelOptions(args),
    labelFrom: 'path',
    attributesOf(item, isThere): FileAttributes {
      if (item.type === 'file') return withModeOf(args, item.mode);
      // Ansible mends a directory that exists only if it copies no file into it.
      return isThere && filled.has(item.name) ? {} : folderAttributes(args);
    },
    fill(files) {
      const archive = tarStream(files.map(({ item, place, mode }) => tarMember(item, place, mode)));
      return sh`${tar} -x -o -p -m ${tools === 'gnu' ? '--overwrite' : []} -f -`.withInput(archive);
    },
  };
  // As in Ansible, a wholly empty directory is not copied.
  const changed = items.length > (isContents ? 0 : 1) && (await copyTree(source, args, context));
  if (!single) return { changed, dest: joinPath(args.dest, ''), src: isContents ? joinPath(path, '') : path };
  const result = await copyOnlyFile(single, joinPath(args.dest, single.name), args, context);
  return { ...result, changed: changed || result.changed };
}

function copyOnlyFile({ name, path }: FileItem, dest: string, args: Args, context: TaskContext): Promise<ModuleResult> {
  const source = sourceOfFile(path, args.decrypt, context.controller);
  return install(source, { name: basename(name), path }, { ...args, dest }, context);
}
