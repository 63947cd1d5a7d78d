import { posix } from 'node:path';
import { compareText, listTree, type Platform, statPaths } from 'fettle/internal';
import { fnmatch, ModuleFailure, type ReadOnlyHost, sh } from 'fettle/plugin';
import type { Args } from './options.ts';

export interface Packed {
  readonly path: string;
  /** Within the archive. */
  readonly name: string;
  readonly isFolder: boolean;
}

export interface Sources {
  readonly expanded: readonly string[];
  readonly excluded: readonly string[];
  /** The paths that exist, and those that do not. */
  readonly present: readonly Omit<Packed, 'name'>[];
  readonly missing: readonly string[];
  /** What the members' names are relative to. */
  readonly root: string;
  /** Otherwise one file is compressed. */
  readonly isArchive: boolean;
  readonly dest: string;
  readonly members: readonly Packed[];
  /** It need not be of the same make as the host's other tools. */
  readonly tar: Platform['tools'];
}

async function expand(host: ReadOnlyHost, patterns: readonly string[]): Promise<string[]> {
  const matches = async (pattern: string) => {
    const found = await host.query(sh`pattern=${pattern}; IFS=
for path in $pattern; do [ ! -e "$path" ] && [ ! -h "$path" ] || printf '%s\0' "$path"; done`);
    return found.split('\0').slice(0, -1);
  };
  return (await Promise.all(patterns.map((pattern) => (/[*?]/.test(pattern) ? matches(pattern) : [pattern])))).flat();
}

/** The deepest directory that holds all of the paths, with a slash. As in Ansible, `a/` is held by `a`. */
function commonFolder(paths: readonly string[]): string {
  const names = (paths[0] ?? '').split('/').slice(0, -1);
  const folders = names.map((_, i) => `${names.slice(0, i + 1).join('/')}/`);
  return folders.findLast((folder) => paths.every((path) => path.startsWith(folder))) ?? '';
}

export async function findSources(host: ReadOnlyHost, args: Args): Promise<Sources> {
  const [expanded, excluded] = await Promise.all([expand(host, args.path), expand(host, args.exclude_path)]);
  const paths = [...new Set(expanded)].filter((path) => !excluded.includes(path)).sort(compareText);
  const [first] = paths;
  if (first === undefined) throw new ModuleFailure('Error, no source paths were found', { expanded_paths: expanded });
  const [statuses, trees, { stdout: tarVersion }] = await Promise.all([
    statPaths(host, '.', paths),
    Promise.all(paths.map((path) => listTree(host, path))),
    host.probe(sh`exec tar --version 2>&1`),
  ]);
  const problem = trees.find((tree) => tree?.errors)?.errors;
  if (problem) throw new ModuleFailure(`cannot read all that is to be packed: ${problem}`);

  const isArchive = args.force_archive || paths.length > 1 || !!trees[0] || args.path.some((path) => /[*?]/.test(path));
  const dest = args.dest ?? (isArchive ? undefined : `${first}.${args.format}`);
  if (dest === undefined) throw new ModuleFailure('Error, must specify "dest" when archiving multiple files or trees');
  const root = commonFolder(paths);
  const { cwd } = await host.platform();
  const isWanted = ({ path, name }: Packed) =>
    posix.resolve(cwd, path) !== posix.resolve(cwd, dest) &&
    !(isArchive && args.exclusion_patterns?.some((pattern) => fnmatch(name, pattern) || fnmatch(path, pattern)));
  const members = paths.flatMap((path, i) => {
    const below = trees[i]?.entries.map((entry) => ({ path: entry.path, isFolder: entry.status.type === 'directory' }));
    return (
      below?.sort((a, b) => compareText(a.path, b.path)) ?? (statuses.has(path) ? [{ path, isFolder: false }] : [])
    );
  });
  const unique = new Map(members.map((member) => [member.path, { ...member, name: member.path.slice(root.length) }]));
  return {
    expanded,
    excluded,
    present: paths.flatMap((path, i) => (statuses.has(path) ? { path, isFolder: !!trees[i] } : [])),
    missing: paths.filter((path) => !statuses.has(path)),
    root,
    isArchive,
    dest,
    members: [...unique.values()].filter(isWanted),
    tar: tarVersion.includes('GNU') ? 'gnu' : tarVersion.includes('bsdtar') ? 'bsd' : 'busybox',
  };
}
