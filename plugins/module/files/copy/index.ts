import { basename } from 'node:path';
import {
  defineModule,
  dumpJson,
  isDict,
  isList,
  ModuleFailure,
  str,
  type TaskContext,
  textToBytes,
  type Value,
} from 'fettle/plugin';
import { isApartFromLogins } from '../../shared/apart-from-logins.ts';
import { checkChecksum, install } from './install.ts';
import { type Args, options } from './options.ts';
import { type Source, sourceOfBytes, sourceOfFile, statLocal } from './source.ts';

function contentBytes(content: Value): Buffer {
  if (content instanceof Uint8Array) return Buffer.from(content);
  return textToBytes(isDict(content) || isList(content) ? dumpJson(content) : str(content));
}

async function verified(source: Source, { checksum: expected }: Args): Promise<Source> {
  if (expected) checkChecksum(await source.checksum(), expected);
  return source;
}

async function copyLocal(src: string, args: Args, context: TaskContext) {
  const path = context.findFile('files', src);
  const status = statLocal(path);
  if (status.isDirectory()) return (await import('./local-tree.ts')).copyLocalTree(path, src, args, context);
  const source = await verified(sourceOfFile(path, args.decrypt, context.controller, status), args);
  return install(source, { name: basename(path), path }, args, context);
}

export default defineModule({
  doc: 'Copies a file, a directory or some text to the host.',
  controllerFile: { folder: 'files', options: ['src'], onlyWith: { remote_src: false } },
  // A file's text is often a secret that nobody marked.
  invocation: { content: null },
  async: 'never',
  options,
  readsAhead: true,
  isApartFromLogins,
  supportsCheck: true,
  async run(args, context) {
    const { src, content } = args;
    if (!args.dest) throw new ModuleFailure('dest is required');
    if (src && content !== undefined) throw new ModuleFailure('src and content are mutually exclusive');
    if (content !== undefined)
      return install(await verified(sourceOfBytes(contentBytes(content)), args), {}, args, context);
    if (!src) throw new ModuleFailure('src (or content) is required');
    return args.remote_src
      ? (await import('./remote.ts')).copyRemote(src, args, context)
      : copyLocal(src, args, context);
  },
});
