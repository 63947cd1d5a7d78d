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
  const { host } = context;
  if (before === null) return `>> Newly checked out ${after}`;
  const diffIn = async (folder: string) => {
    const { rc, stdout } = await host.probe(
      git.script(folder, ['diff', '--no-ext-diff', before, after ?? 'HEAD', '--']),
    );
    return rc === 0 ? stdout : undefined;
  };
  // Check mode must leave the checkout alone, so a new commit is fetched into a copy that borrows its objects.
  const diffInCopy = async (scratch: Scratch) => {
    if (after === null) return undefined;
    const folder = await scratch.newPath();
    try {
      await git.run(undefined, ['clone', '--quiet', '--bare', '--shared', '--', dest, folder]);
      await git.run(folder, ['fetch', '--quiet', '--no-tags', '--depth=1', '--', git.publicUrl, after]);
    } catch (error) {
      if (error instanceof ModuleFailure) return undefined;
      throw error;
    }
    return diffIn(folder);
  };
  return (await diffIn(dest)) ?? (await Scratch.forTask(context, diffInCopy)) ?? `>> Moves from ${before} to ${after}`;
}
