import {
  checksumPaths,
  groupBy,
  joinPath,
  linesOf,
  listTree,
  mapConcurrently,
  parentOf,
  type Tree,
  type TreeEntry,
} from 'fettle/internal';
import { defineModule, interruptibly, ModuleFailure, type ReadOnlyHost, sh } from 'fettle/plugin';
import { statusFields } from '../shared/status-fields.ts';
import { containsPattern, entryTest } from './criteria.ts';
import { readLocalNames, withNames } from './names.ts';
import { type Args, options } from './options.ts';

/** One directory's entries, and how far down they are, counted from 1. */
interface Level {
  readonly depth: number;
  readonly entries: readonly TreeEntry[];
}

/** In the order of Python's os.walk: a directory's files, then its directories, then what those hold. */
function levelsOf(entries: readonly TreeEntry[]): Level[] {
  const byParent = groupBy(entries, ({ name }) => parentOf(name));
  const isFolder = ({ name, status }: TreeEntry) => status.type === 'directory' || byParent.has(name);
  const walk = (parent: string, depth: number): Level[] => {
    const held = byParent.get(parent) ?? [];
    const folders = held.filter(isFolder);
    const level = { depth, entries: [...held.filter((entry) => !isFolder(entry)), ...folders] };
    return [level, ...folders.flatMap(({ name }) => walk(name, depth + 1))];
  };
  return walk('.', 1);
}

/** Where `date` has no %N, the end of the second, so that a new file's age is not negative. */
async function hostTime(host: ReadOnlyHost): Promise<number> {
  const text = (await host.query(sh`exec date +%s.%N`)).trim();
  return /^\d+\.\d+$/.test(text) ? Number(text) : Number.parseInt(text, 10) + 1;
}

async function search(host: ReadOnlyHost, args: Args, signal: AbortSignal) {
  const { contains, follow, limit = Number.POSITIVE_INFINITY } = args;
  const deepest = args.recurse ? args.depth || undefined : 1;
  // Ansible counts the level below the deepest as examined.
  const depth = args.recurse && deepest !== undefined ? Math.max(deepest, 0) + 1 : deepest;
  const [test, trees, now] = await Promise.all([
    host.platform().then((platform) => entryTest(args, platform)),
    Promise.all(args.paths.map((path) => listTree(host, path, { follow, depth }))),
    args.age === undefined ? 0 : hostTime(host),
  ]);
  const levels = trees.flatMap((tree) => (tree ? levelsOf(tree.entries) : []));
  let found = await interruptibly(signal, () =>
    levels.flatMap((level) =>
      level.depth > (deepest ?? level.depth) ? [] : level.entries.filter((entry) => test(entry, now)),
    ),
  );
  if (contains !== undefined && args.file_type === 'file') {
    const verdicts = await mapConcurrently(found, 64, (entry) => containsPattern(host, entry, contains, args, signal));
    found = found.filter((_, i) => verdicts[i]);
  }
  const last = found[limit - 1];
  const visited = last ? levels.slice(0, levels.findIndex(({ entries }) => entries.includes(last)) + 1) : levels;
  return {
    trees,
    found: found.slice(0, limit),
    examined: visited.reduce((sum, { entries }) => sum + entries.length, 0),
  };
}

const CLOSED_FOLDER = /^find: '?\.(?:\/(.*?))?'?: Permission denied$/;

/** As in Ansible, a directory that may not be read is listed without a warning. */
function skippedPaths(paths: readonly string[], trees: readonly (Tree | null)[]) {
  const skipped = new Map<string, string>();
  const warnings: string[] = [];
  for (const [i, path] of paths.entries()) {
    const others: string[] = [];
    for (const line of linesOf(trees[i]?.errors ?? `'${path}' is not a directory`)) {
      const [isClosed, name] = CLOSED_FOLDER.exec(line) ?? [];
      const folder = name ? joinPath(path, name) : path;
      if (isClosed) skipped.set(folder, `[Errno 13] Permission denied: '${folder}'`);
      else others.push(line);
    }
    if (others.length === 0) continue;
    skipped.set(path, others.join('\n'));
    warnings.push(`Skipped ${trees[i] ? 'part of ' : ''}'${path}': ${others.join('\n')}`);
  }
  return { skipped, warnings };
}

export default defineModule({
  doc: 'Lists the files that meet all of the criteria.',
  async: 'detaches',
  options,
  readsAhead: true,
  supportsCheck: true,
  async run(args, context) {
    const { host } = context;
    if (args.limit !== undefined && args.limit <= 0)
      throw new ModuleFailure(`limit cannot be ${args.limit} (use None for unlimited)`);
    // An age goes by the clock, and a search without bounds takes too long to make on a guess.
    if (args.age !== undefined || (args.recurse && !args.depth)) context.inTurnOnly();
    const [{ trees, found, examined }, names] = await Promise.all([
      search(host, args, context.signal),
      readLocalNames(host),
    ]);
    const summed = args.get_checksum
      ? found.filter(({ status }) => status.type === 'file').map(({ path }) => path)
      : [];
    const [entries, checksums] = await Promise.all([
      withNames(host, found, names),
      checksumPaths(host, '.', summed, args.checksum_algorithm),
    ]);
    const { skipped, warnings } = skippedPaths(args.paths, trees);
    for (const warning of warnings) context.warn(warning);
    const outcome = warnings.length > 0 ? 'Not all paths examined, check warnings for details' : 'All paths examined';
    return {
      files: entries.map(({ path, status }) => ({ ...statusFields(path, status), checksum: checksums.get(path) })),
      matched: found.length,
      examined,
      msg: found.length === args.limit ? 'Limit of matches reached' : outcome,
      skipped_paths: skipped,
    };
  },
});
