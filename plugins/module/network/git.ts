import { posix } from 'node:path';
import { firstProgram, missingProgram } from 'fettle/internal';
import { defineModule, ModuleFailure, type ModuleResult, sh, type TaskContext } from 'fettle/plugin';
import { archiveFormat, writeArchive } from './git/archive.ts';
import { type Checkout, readCheckout } from './git/checkout.ts';
import { describeMove } from './git/diff.ts';
import { Git } from './git/git.ts';
import { type Args, options } from './git/options.ts';
import { type Remote, readRemote, type Target } from './git/refs.ts';
import { WorkingCopy } from './git/working-copy.ts';

interface Task {
  readonly args: Args;
  readonly context: TaskContext;
  readonly git: Git;
  readonly dest: string;
  readonly copy: WorkingCopy;
}

type Outcome = ModuleResult & { readonly before: string | null; readonly after: string | null };

async function run(given: Args, context: TaskContext): Promise<ModuleResult> {
  checkArgs(given);
  const { host } = context;
  const { cwd, env } = await host.platform();
  const gitDir = given.separate_git_dir && posix.resolve(cwd, given.separate_git_dir);
  const args = { ...given, separate_git_dir: gitDir };
  const git = new Git(args, context, env);
  const dest = posix.resolve(cwd, args.dest ?? '');
  const [program, checkout] = await Promise.all([
    args.executable ?? firstProgram(host, ['git']),
    args.dest ? readCheckout(host, git, dest, args) : null,
  ]);
  if (!program) throw missingProgram('git');

  const task = { args, context, git, dest, copy: new WorkingCopy(git, dest, args, context) };
  const outcome = checkout ? await update(checkout, task) : await clone(task);
  if (context.diff && outcome.before !== outcome.after) {
    context.addDiff({ prepared: await describeMove(git, dest, outcome.before, outcome.after, context) });
  }
  // In check mode a commit that is still to come cannot be archived, and the task is a change anyway.
  const canArchive = context.check ? checkout && !outcome.changed : checkout || args.clone;
  if (!args.archive || !outcome.after || !canArchive) return outcome;
  return { ...outcome, changed: (await writeArchive(git, dest, outcome.after, args, context)) || outcome.changed };
}

function checkArgs({ dest, clone, archive, version, remote }: Args): void {
  if (!dest && clone) throw new ModuleFailure('the destination directory must be specified unless clone=no');
  const option = [version, remote].find((word) => word.startsWith('-'));
  if (option) {
    throw new ModuleFailure(`"${option}" cannot be a version or a remote, since git would take it for an option`);
  }
  if (archive) archiveFormat(archive);
}

async function clone(task: Task): Promise<Outcome> {
  const { args, context, git, dest, copy } = task;
  const { target } = withTarget(await readRemote(git, args.version, undefined), args);
  if (context.check || !args.clone) return { changed: true, before: null, after: predict(target) };
  await copy.clone(target);
  if (args.verify_commit) await copy.verify(target);
  if (!args.bare) await copy.switchTo(target);
  if (await hasSubmodules(task)) await copy.updateSubmodules();
  return { changed: true, before: null, after: await git.ask(dest, 'rev-parse', '--quiet', '--verify', 'HEAD') };
}

/** git clones a repository whose HEAD names a missing branch with no more than a warning, and checks out nothing. */
function withTarget(remote: Remote, { bare }: Args): Remote {
  if (remote.target.kind !== 'empty' || remote.refs.size === 0 || bare) return remote;
  throw new ModuleFailure("the remote's HEAD names a branch that it does not have", {}, 'set version');
}

const predict = (target: Target) => (target.kind === 'revision' ? target.name : (target.commit ?? null));

const hasSubmodules = async ({ args, context, dest }: Task) =>
  args.recursive && !args.bare && (await context.host.probe(sh`[ -f ${dest}/.gitmodules ]`)).rc === 0;

async function update(checkout: Checkout, task: Task): Promise<Outcome> {
  const { args, context, git, dest, copy } = task;
  const { commit: before, isModified, gitDir } = checkout;
  const newGitDir = args.separate_git_dir === gitDir ? undefined : args.separate_git_dir;
  const move = newGitDir ? { git_dir_before: gitDir, git_dir_now: newGitDir } : undefined;
  if (args.update && isModified && !args.force) {
    throw new ModuleFailure(`Local modifications exist in the destination: ${dest} (force=no).`, { before });
  }
  if (newGitDir && !context.check) await copy.moveGitDir(newGitDir);
  if (!args.update) return { changed: !!move, before, after: before, ...move };

  const remote = await readRemoteFor(checkout, task);
  const isNewUrl = comparable(git.url) !== comparable(checkout.url ?? '');
  if (isNewUrl && !context.check) await git.storeUrl(dest, newGitDir ?? gitDir);
  const { after, submodulesChanged } = context.check
    ? await preview(remote, checkout, task)
    : await advance(remote, checkout, task);
  return {
    changed: before !== after || isModified || isNewUrl || submodulesChanged || !!move,
    before,
    after,
    remote_url_changed: isNewUrl,
    submodules_changed: submodulesChanged || undefined,
    msg: isModified ? `Local modifications exist in the destination: ${dest}` : undefined,
    ...move,
  };
}

const comparable = (url: string) => url.replace(/^file:\/\/|\/+$/g, '');

/** As in Ansible, HEAD follows the branch that a checkout is on, and only otherwise the remote's default branch. */
async function readRemoteFor({ branch }: Checkout, { args, git, dest }: Task): Promise<Remote> {
  const followed = args.version === 'HEAD' ? branch : null;
  const remote = await readRemote(git, followed ?? args.version, dest);
  if (followed === null || remote.target.kind === 'branch') return withTarget(remote, args);
  throw new ModuleFailure(`${dest} is on the branch ${followed}, which the remote does not have`, {}, 'set version');
}

async function preview({ target, refs }: Remote, checkout: Checkout, { args, git, dest, copy }: Task) {
  const commit = target.kind === 'revision' ? await copy.resolve(target.name) : undefined;
  const bareHead = args.bare ? refs.get((await git.ask(dest, 'symbolic-ref', 'HEAD')) ?? '') : undefined;
  return {
    after: bareHead ?? commit ?? predict(target) ?? checkout.commit,
    submodulesChanged: checkout.hasSubmodules && args.recursive && (await copy.submodulesWouldMove()),
  };
}

async function advance(remote: Remote, checkout: Checkout, task: Task) {
  const { args, git, dest, copy } = task;
  const { target } = remote;
  await copy.fetch(remote, checkout);
  if (args.verify_commit) await copy.verify(target);
  const commit = target.commit ?? (await copy.resolve(target.name));
  const isThere = commit === checkout.commit && checkout.branch === (target.kind === 'branch' ? target.name : null);
  const stays = isThere && !checkout.isModified;
  if (!stays && !args.bare) await copy.switchTo(target);
  const needsSubmodules = stays ? checkout.hasSubmodules && args.recursive : await hasSubmodules(task);
  const submodulesChanged = needsSubmodules && (await copy.updateSubmodules());
  const after = stays ? checkout.commit : await git.ask(dest, 'rev-parse', '--quiet', '--verify', 'HEAD');
  return { after, submodulesChanged };
}

export default defineModule({
  doc: 'Clones a git repository and keeps it at a version.',
  options,
  supportsCheck: true,
  run,
});
