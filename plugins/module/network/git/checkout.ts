import { notUnderstood } from 'fettle/internal';
import { ModuleFailure, type ReadOnlyHost, sh } from 'fettle/plugin';
import type { Git } from './git.ts';
import type { Args } from './options.ts';
import { parseRefs, type Refs } from './refs.ts';

/** A repository on the host, as it was when it was read. */
export interface Checkout {
  readonly gitDir: string;
  /** Null before the first commit. */
  readonly commit: string | null;
  /** Null when HEAD is detached. */
  readonly branch: string | null;
  readonly url: string | null;
  /** The refspecs that the remote is fetched with. */
  readonly tracked: readonly string[];
  readonly refs: Refs;
  readonly isModified: boolean;
  readonly hasSubmodules: boolean;
}

const NO_CHECKOUT_RC = 3;

/** One round trip. Null when `dest` holds no repository. */
export async function readCheckout(host: ReadOnlyHost, git: Git, dest: string, args: Args): Promise<Checkout | null> {
  // Without this test, git would answer for a repository further up.
  const marker = `${dest}/${args.bare ? 'config' : '.git'}`;
  const read = (...words: string[]) =>
    host.probe(sh`[ -e ${marker} ] || exit ${NO_CHECKOUT_RC}; ${git.script(dest, words)}`);
  // A submodule that follows its branch differs from the recorded commit by design.
  const ignored = args.track_submodules ? 'all' : 'untracked';
  const [location, refs, config, status, submodules] = await Promise.all([
    read('rev-parse', '--git-dir'),
    read('show-ref', '--head', '--dereference'),
    read('config', '--null', '--get-regexp', '^remote\\.'),
    args.bare
      ? undefined
      : read('status', '--porcelain', '--branch', '--untracked-files=no', `--ignore-submodules=${ignored}`),
    host.probe(sh`[ -f ${dest}/.gitmodules ]`),
  ]);
  if (location.rc === NO_CHECKOUT_RC) return null;
  const failed = [location, status].find((reply) => reply && reply.rc !== 0);
  if (failed) throw new ModuleFailure(`git cannot read ${dest}: ${failed.stderr.trim()}`, { rc: failed.rc });
  const gitDir = location.stdout.trimEnd();
  const [heading = '', ...changes] = (status?.stdout ?? '').trimEnd().split('\n');
  // Unseen modifications would be overwritten.
  if (status && !heading.startsWith('## ')) throw notUnderstood('git status', status.stdout);
  const known = parseRefs(refs.stdout);
  const valuesOf = (name: string) => {
    const start = `remote.${args.remote}.${name}\n`;
    return config.stdout.split('\0').flatMap((entry) => (entry.startsWith(start) ? entry.slice(start.length) : []));
  };
  // A clone whose signature was refused has no files yet, which git reports as all of them being deleted.
  const isUnfilled =
    changes.length > 0 &&
    (await host.query(sh`exec ls -A ${dest}`)) === '.git\n' &&
    changes.every((line) => line.startsWith('D '));
  return {
    gitDir: gitDir.startsWith('/') ? gitDir : `${dest}/${gitDir}`,
    commit: isUnfilled ? null : (known.get('HEAD') ?? null),
    branch: isUnfilled ? null : (/^## (\S+?)(?:\.\.\.|$)/.exec(heading)?.[1] ?? null),
    url: valuesOf('url').at(-1) ?? null,
    tracked: valuesOf('fetch'),
    refs: known,
    isModified: changes.length > 0 && !isUnfilled,
    hasSubmodules: submodules.rc === 0,
  };
}
