import {
  asOneStep,
  checksumOf,
  type Diff,
  type FileAttributes,
  hasContent,
  joinPath,
  labelOptions,
  makeFolders,
  missingFolders,
  type ReadOptions,
  SMALL_FILE,
  type StreamedContent,
  unchangedDiff,
  type WriteOptions,
} from 'fettle/internal';
import {
  bytesToText,
  converge,
  type HostFile,
  ModuleFailure,
  type ModuleResult,
  type Plan,
  planWrite,
  type ReadOnlyHost,
  readFile,
  type TaskContext,
} from 'fettle/plugin';
import type { InstallArgs } from './options.ts';
import type { Source } from './source.ts';

export interface Origin {
  /** Its name within a `dest` that is a directory. Without one, such a `dest` is refused. */
  readonly name?: string;
  /** For the diff's header and for `src`. */
  readonly path?: string;
}

/** Ansible reports a bare name with the working directory before it, once it has written the file. */
const withFolder = (path: string): string => (path.includes('/') ? path : `./${path}`);

/** Unlike the editors, copy leaves what the validator said to `stderr`. */
export const REFUSAL = 'failed to validate';

/** The `mode` to ask for, with `preserve` worked out. */
export const withModeOf = <Args extends FileAttributes>(args: Args, mode: number): Args =>
  args.mode === 'preserve' ? { ...args, mode } : args;

export async function readDestination(
  host: ReadOnlyHost,
  args: InstallArgs,
  name: string | undefined,
  reading: ReadOptions,
): Promise<HostFile> {
  const isFolder = args.dest.endsWith('/');
  const path = isFolder && name !== undefined ? joinPath(args.dest, name) : args.dest;
  const comparing = args.force ? { ...reading, attributes: args } : {};
  const read = (follow: boolean) => readFile(host, path, { ...comparing, follow, inside: isFolder ? undefined : name });
  const found = await read(args.follow);
  // As in Ansible, a link that leads nowhere is replaced.
  const file = found.link && !found.status && args.force ? await read(false) : found;
  if (name === undefined && (isFolder || file.status?.type === 'directory')) {
    throw new ModuleFailure('can not use content with a dir as dest');
  }
  return file;
}

export const folderAttributes = (args: InstallArgs): FileAttributes => ({
  ...labelOptions(args),
  owner: args.owner,
  group: args.group,
  mode: args.directory_mode,
});

/** As in Ansible, a copy that takes the place of a link gets neither the link's SELinux label nor the default. */
export const overLink = ({ status }: HostFile): WriteOptions =>
  status?.type === 'link' ? { dropsLabel: true, labelFrom: 'folder' } : {};

/** Writes the file, after the directories that a `dest` which ends in a slash asks for. */
export function planInstall(file: HostFile, content: StreamedContent, args: InstallArgs & WriteOptions): Plan {
  const plan = planWrite(file, content, { ...args, ...overLink(file), overwrite: args.force, refusal: REFUSAL });
  if (!args.dest.endsWith('/') || file.link) return plan;
  const making = makeFolders(file, missingFolders(file, args.dest), folderAttributes(args));
  return { ...plan, steps: [...asOneStep(making), ...plan.steps] };
}

/** What to read of a file in order to compare it with the source, and, given the context, to show the difference. */
export function comparisonWith({ size }: Pick<Source, 'size'>, context?: TaskContext): ReadOptions {
  const content = context?.diff ? context.controller.settings.maxDiffSize || true : size <= SMALL_FILE && size;
  return { checksum: 'sha1', expectedSize: size, content };
}

/** Makes `dest` hold the source's bytes: one round trip if it already does. */
export async function install(
  source: Source,
  origin: Origin,
  given: InstallArgs,
  context: TaskContext,
): Promise<ModuleResult> {
  const args = withModeOf(given, source.mode);
  // A large file is summed while the host sums its own, or while it is being sent.
  const summing = Promise.resolve(source.checksum());
  summing.catch(() => {});
  const read = async (host: ReadOnlyHost) => {
    const file = await readDestination(host, args, origin.name, comparisonWith(source, context));
    // The diff of a link that is replaced starts from what it leads to.
    const isShownThrough = context.diff && file.status?.type === 'link';
    const shown = isShownThrough
      ? await readFile(host, file.path, { ...comparisonWith(source, context), follow: true })
      : file;
    return { file, shown, checksum: file.checksum === undefined ? undefined : await summing };
  };
  const noDiff = context.diff ? undefined : [];
  const decide = (found: Awaited<ReturnType<typeof read>>): Plan => {
    const { file, checksum } = found;
    if (file.status && !args.force) return { steps: [], result: { dest: file.path, src: origin.path } };
    if (hasContent(file, { checksum })) {
      const plan = planInstall(file, { checksum }, args);
      const diff = noDiff ?? (plan.diff ? undefined : unchangedDiff(file.realPath));
      return { ...plan, result: { ...plan.result, dest: file.path, path: file.path, checksum, diff } };
    }
    const input = source.open();
    const bytes = input instanceof Uint8Array ? input : undefined;
    const plan = planInstall(file, { input, size: source.size }, args);
    return {
      ...plan,
      // In check mode Ansible gives no more than this.
      result: { diff: noDiff },
      diff: context.diff ? [copyDiff(found.shown, bytes, origin.path, context)] : undefined,
      finish: async (replies, host) => ({
        ...(await plan.finish?.(replies, host)),
        dest: withFolder(file.path),
        src: origin.path,
        checksum: await summing,
        md5sum: bytes && checksumOf(bytes, 'md5'),
      }),
    };
  };
  return converge({ read, decide }, args, context);
}

/** `bytes` is undefined for a source that is too large to hold. */
export function copyDiff(
  file: HostFile,
  bytes: Uint8Array | undefined,
  header: string | undefined,
  { controller }: TaskContext,
): Diff {
  const limit = controller.settings.maxDiffSize;
  const reasons = [
    file.content?.includes(0) && 'destination file appears to be binary',
    bytes?.includes(0) && (limit === 0 || bytes.length <= limit) && 'source file appears to be binary',
    file.status?.type === 'file' &&
      limit > 0 &&
      file.status.size > limit &&
      `destination file size is greater than ${limit}`,
    (!bytes || (limit > 0 && bytes.length > limit)) && `source file size is greater than ${limit}`,
  ].filter(Boolean);
  if (!bytes || reasons.length > 0) return { prepared: reasons.map((reason) => `diff skipped: ${reason}\n`).join('') };
  return {
    before: file.content ? bytesToText(file.content) : '',
    beforeHeader: file.status ? file.path : undefined,
    after: bytesToText(bytes),
    afterHeader: header ?? file.path,
  };
}

export function checkChecksum(checksum: string | undefined, expected: string): void {
  if (checksum === expected) return;
  const fields = { checksum, expected_checksum: expected };
  throw new ModuleFailure('Copied file does not match the expected checksum. Transfer failed.', fields);
}
