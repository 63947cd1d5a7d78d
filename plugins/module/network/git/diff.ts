import { Scratch } from 'fettle/internal';
import { ModuleFailure, type TaskContext } from 'fettle/plugin';
import type { Git } from './git.ts';

/** What --diff shows when the checkout at `dest` moves from one commit to another. */
export async function describeMove(
  git: Git,
  dest: string,
  before: string | null,
  after: string | null,
  context: TaskContext,
): Promise<string> {
  if (before === null) return `>> Newly checked out ${after}`;
  const diffIn = async (folder: string) => {
    const { rc, stdout } = await context.host.probe(
      git.script(folder, ['diff', '--no-ext-diff', before, after ?? 'HEAD', '--']),
    );
    return rc === 0 ? stdout : undefined;
  };
  const diff =
    (await diffIn(dest)) ?? (after === null ? undefined : await inCopyWith(after, git, dest, context, diffIn));
  return diff ?? `>> Moves from ${before} to ${after}`;
}

/** Check mode must leave the checkout alone, so a new commit is fetched into a copy that borrows its objects. */
function inCopyWith<T>(
  commit: string,
  git: Git,
  dest: string,
  { host }: TaskContext,
  use: (folder: string) => Promise<T>,
) {
  return Scratch.with(host, undefined, async (scratch) => {
    const folder = await scratch.newPath();
    try {
      await git.run(undefined, ['clone', '--quiet', '--bare', '--shared', '--', dest, folder]);
      await git.run(folder, ['fetch', '--quiet', '--no-tags', '--depth=1', '--', git.publicUrl, commit]);
    } catch (error) {
      if (error instanceof ModuleFailure) return undefined;
      throw error;
    }
    return use(folder);
  });
}
