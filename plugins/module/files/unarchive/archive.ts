import { execChecksum, type FileStatus, inBatches, joinPath, parseChecksum, statPaths } from 'fettle/internal';
import { joinScripts, type ReadOnlyHost, readFile, type Script, sh } from 'fettle/plugin';
import type { Args } from './options.ts';
import type { Owned } from './owners.ts';

/** An archive on the host that one of its programs could list. */
export interface Archive {
  /** Ansible's name for the format. */
  readonly handler: string;
  readonly members: readonly Member[];
  /** Whether `dest` differs from it, and for a zip archive, how. */
  compare(): Promise<{ isStale: boolean; report?: string }>;
  /** False when `extra_opts` may put the members elsewhere than their names say. */
  readonly isListedAsUnpacked: boolean;
  /** The script that unpacks it when run in `dest`, and its main command, for the result. */
  unpacking(): Promise<{ script: Script; command: readonly string[] }>;
}

export type Listing = Pick<Archive, 'handler' | 'members'>;

export interface Member extends Owned {
  /** As `files` shows it, and relative to `dest`. Empty if --strip-components left nothing of it. */
  readonly name: string;
  /** Undefined where the listing does not say. */
  readonly type?: 'file' | 'directory' | 'link' | 'other';
  readonly mode?: number;
  /** Of a link. In a zip archive the target is the member's content instead. */
  readonly target?: string;
}

/** Whether the name could lead out of `dest`. */
export const climbs = (name: string): boolean => name.split('/').includes('..');

export function statMembers(host: ReadOnlyHost, members: readonly Member[], { dest }: Args) {
  const names = members.map(({ name }) => name);
  return statPaths(host, dest, names);
}

export function hasType({ type }: Member, status: FileStatus): boolean {
  if (type === undefined) return status.type === 'file' || status.type === 'link';
  return type === 'other' || type === status.type;
}

/**
 * For programs that cannot compare. `contents` prints the members one after another; the files in `dest` are joined in
 * the same way, so two checksums compare everything and nothing is written.
 */
export async function isUnpacked(
  host: ReadOnlyHost,
  members: readonly Member[],
  statuses: ReadonlyMap<string, FileStatus>,
  contents: Script,
  args: Args,
): Promise<boolean> {
  const looksRight = (member: Member) => {
    const { name, type, mode } = member;
    const status = statuses.get(name);
    if (!status || !hasType(member, status)) return false;
    return mode === undefined || args.mode !== undefined || type !== 'file' || mode === (status.mode & 0o777);
  };
  if (!members.every(looksRight)) return false;

  const links = members.filter(({ target }) => target !== undefined);
  const isLink = (name: string) => statuses.get(name)?.type === 'link';
  // BusyBox's unzip, for which members have no types, prints nothing for a link.
  const streamed = members
    .filter(({ name, type, target }) =>
      type === undefined ? !isLink(name) : type === 'file' || (type === 'link' && target === undefined),
    )
    .map(({ name }) => name);
  const sum = async (script: Script) => parseChecksum(await host.query(sh`{ ${script}; } | ${execChecksum} sha1`));
  const [wanted, present, targets] = await Promise.all([
    sum(contents),
    sum(sh`cd -P ${args.dest} || exit; ${printing(streamed, isLink)}`),
    Promise.all(links.map(({ name }) => readFile(host, joinPath(args.dest, name)))),
  ]);
  return wanted === present && links.every(({ target }, i) => targets[i]?.link?.target === target);
}

/** Prints files, and the targets of links, with one `cat` for each run of files. */
function printing(names: readonly string[], isLink: (name: string) => boolean): Script {
  const scripts = [sh`:`];
  let run: string[] = [];
  for (const name of [...names, undefined]) {
    if (name !== undefined && !isLink(name)) {
      run.push(name);
      continue;
    }
    scripts.push(...inBatches(run).map((batch) => sh`cat ${batch}`));
    if (name !== undefined) scripts.push(sh`printf %s "$(readlink -- ${name})"`);
    run = [];
  }
  return joinScripts(scripts);
}
