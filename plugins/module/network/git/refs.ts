import { notUnderstood } from 'fettle/internal';
import type { Git } from './git.ts';

/** Full ref names with their object ids. An annotated tag is also there as `name^{}`, with its commit. */
export type Refs = ReadonlyMap<string, string>;

export function parseRefs(listing: string): Refs {
  return new Map(Array.from(listing.matchAll(/^([\da-f]+)\s(\S+)$/gm), ([, id = '', name = '']) => [name, id]));
}

/** What `version` means on the remote. */
export type Target =
  | { readonly kind: 'branch' | 'tag'; readonly name: string; readonly commit: string }
  /** Anything else that git may understand, such as a commit's id or a ref that `refspec` brings. */
  | { readonly kind: 'revision'; readonly name: string; readonly commit?: undefined }
  /** A repository with no commits yet. */
  | { readonly kind: 'empty'; readonly name: 'HEAD'; readonly commit?: undefined };

export interface Remote {
  readonly refs: Refs;
  readonly target: Target;
}

export async function readRemote(git: Git, version: string, folder: string | undefined): Promise<Remote> {
  const words = ['ls-remote', '--symref', '--', git.publicUrl, 'HEAD', 'refs/heads/*', 'refs/tags/*'];
  const listing = (await git.run(folder, words)).stdout;
  const refs = parseRefs(listing);
  if (refs.size === 0 && /^(?!ref: )./m.test(listing)) throw notUnderstood('git ls-remote', listing);
  const defaultBranch = /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listing)?.[1];
  return { refs, target: targetOf(version, refs, defaultBranch) };
}

export function targetOf(version: string, refs: Refs, defaultBranch: string | undefined): Target {
  if (version === 'HEAD') {
    const head = refs.get('HEAD');
    if (!head) return { kind: 'empty', name: version };
    return defaultBranch ? { kind: 'branch', name: defaultBranch, commit: head } : { kind: 'revision', name: head };
  }
  const branch = refs.get(`refs/heads/${version}`);
  if (branch) return { kind: 'branch', name: version, commit: branch };
  const tag = refs.get(`refs/tags/${version}^{}`) ?? refs.get(`refs/tags/${version}`);
  return tag ? { kind: 'tag', name: version, commit: tag } : { kind: 'revision', name: version };
}
