import { posix } from 'node:path';
import { asOneStep, inBatches, joinPath, Scratch, type StreamedContent } from 'fettle/internal';
import {
  converge,
  defineModule,
  type HostFile,
  ModuleFailure,
  type Plan,
  planAttributes,
  planWrite,
  readFile,
  type Script,
  sh,
} from 'fettle/plugin';
import { type Args, options } from './options.ts';
import { packedContent } from './packing.ts';
import { findSources, type Sources } from './sources.ts';

interface Found {
  readonly sources: Sources;
  readonly file: HostFile;
  /** Undefined when there is nothing to pack. */
  readonly content?: StreamedContent;
}

function destState({ sources, file, content }: Found, { format }: Args): string {
  const hasMembers = sources.isArchive || format === 'tar' || format === 'zip';
  if (content && hasMembers) return sources.missing.length > 0 ? 'incomplete' : 'archive';
  if (content) return 'compress';
  if (!file.status) return 'absent';
  return /\.(tar|tar\.(gz|bz2|xz)|tgz|tbz2|zip)$/i.test(sources.dest) ? 'archive' : 'compress';
}

/** Only what was packed goes: a directory that still holds something stays. */
function removal({ sources: { members, present, dest }, file }: Found): Script[] {
  const resolved = (path: string) => posix.resolve(file.platform.cwd, path);
  if (present.some(({ path }) => joinPath(resolved(dest), '').startsWith(joinPath(resolved(path), '')))) {
    throw new ModuleFailure('Error, created archive can not be contained in source paths when remove=true');
  }
  const pathsOf = (isFolder: boolean) =>
    [...(isFolder ? present : []), ...members].filter((entry) => entry.isFolder === isFolder).map(({ path }) => path);
  return asOneStep([
    ...inBatches(pathsOf(false)).map((batch) => sh`rm -f ${batch}`),
    ...inBatches(pathsOf(true).reverse()).map((batch) => sh`{ rmdir ${batch} 2>/dev/null; true; }`),
  ]);
}

function decide(found: Found, args: Args): Plan {
  const { sources, file, content } = found;
  const plan = content
    ? planWrite(file, content, { ...args, overwrite: true, labelFrom: 'folder' })
    : planAttributes(file, args);
  return {
    steps: [...plan.steps, ...(args.remove && content ? removal(found) : [])],
    finish: plan.steps.length > 0 ? plan.finish : undefined,
    result: {
      ...plan.result,
      dest: sources.dest,
      dest_state: destState(found, args),
      arcroot: sources.root,
      archived: sources.members.map(({ path }) => path),
      missing: sources.missing,
      expanded_paths: sources.expanded,
      expanded_exclude_paths: sources.excluded,
    },
  };
}

export default defineModule({
  doc: 'Packs files on the host into an archive, or compresses one file.',
  options,
  fallback: { when: 'on a host without the compressor or zip, and for a name with a newline in a zip archive' },
  supportsCheck: true,
  run(args, context) {
    const { host } = context;
    return Scratch.forTask(context, (scratch) => {
      const read = async (): Promise<Found> => {
        const sources = await findSources(host, args);
        const file = await readFile(host, sources.dest, { follow: true, checksum: 'sha1', attributes: args });
        if (!sources.isArchive && sources.present.length > sources.members.length) {
          throw new ModuleFailure(`${sources.dest} cannot be both the source and the destination`);
        }
        const content =
          sources.present.length > 0 ? await packedContent(host, sources, file, args, scratch) : undefined;
        return { sources, file, content };
      };
      return converge({ read, decide }, args, context);
    });
  },
});
