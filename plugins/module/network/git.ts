import { posix } from 'node:path';
import { carryOut, firstProgram, missingProgram } from 'fettle/internal';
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

interface Outcome {
  readonly result: ModuleResult & { readonly before: string | null; readonly after: string | null };
  /** Whether `dest` really is as the result says, which it need not be in check mode. */
  readonly isThere: boolean;
}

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

  const task = { args, context, git, dest, copy: new WorkingCopy(git, dest, args) };
  const { result, isThere } = checkout ? await update(checkout, task) : await clone(task);
  const { before, after, changed } = result;
  if (context.diff && before !== after)
    context.addDiff({ prepared: await describeMove(git, dest, before, after, context) });
  // A commit that is still to come cannot be archived, and the task is a change anyway.
  if (!args.archive || !after || (changed && !isThere)) return result;
  return { ...result, changed: (await writeArchive(git, dest, after, args, context)) || changed };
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
  const { args, context, git, copy } = task;
  const remote = withTarget(await readRemote(git, args.version, undefined), args);
  const { target } = remote;
  const isThere = args.clone && (await git.apply(copy.cloning(target)));
  if (!isThere) return { isThere, result: { changed: true, before: null, after: predict(target) } };
  if (copy.ignoresDepth(target)) context.warn('depth is ignored: a shallow clone needs a branch, a tag or a refspec.');
  await verify(remote, task);
  await git.apply(copy.switching(target));
  if (await hasSubmodules(task)) await updateSubmodules(task);
  return { isThere, result: { changed: true, before: null, after: await readHead(task) } };
}

async function verify(remote: Remote, { args, context, copy }: Task): Promise<void> {
  if (args.verify_commit) await carryOut(await copy.verifying(remote), context);
}

const readHead = ({ git, dest }: Task) => git.ask(dest, 'rev-parse', '--quiet', '--verify', 'HEAD');

/** git clones a repository whose HEAD names a missing branch with no more than a warning, and checks out nothing. */
function withTarget(remote: Remote, { bare }: Args): Remote {
  if (remote.target.kind !== 'empty' || remote.refs.size === 0 || bare) return remote;
  throw new ModuleFailure("the remote's HEAD names a branch that it does not have", {}, 'set version');
}

const predict = (target: Target) => (target.kind === 'revision' ? target.name : (target.commit ?? null));

const hasSubmodules = async ({ args, context, dest }: Task) =>
  args.recursive && !args.bare && (await context.host.probe(sh`[ -f ${dest}/.gitmodules ]`)).rc === 0;

async function update(checkout: Checkout, task: Task): Promise<Outcome> {
  const { args, git, dest, copy } = task;
  const { commit: before, isModified, gitDir } = checkout;
  const newGitDir = args.separate_git_dir === gitDir ? undefined : args.separate_git_dir;
  const move = newGitDir ? { git_dir_before: gitDir, git_dir_now: newGitDir } : undefined;
  if (args.update && isModified && !args.force) {
    throw new ModuleFailure(`Local modifications exist in the destination: ${dest} (force=no).`, { before });
  }
  const isMoved = await git.apply(newGitDir ? copy.movingGitDir(newGitDir) : []);
  if (!args.update) return { isThere: isMoved, result: { changed: !!move, before, after: before, ...move } };

  const remote = await readRemoteFor(checkout, task);
  const isNewUrl = comparable(git.url) !== comparable(checkout.url ?? '');
  const isFetched = await git.apply([
    ...(isNewUrl ? [git.urlStep(dest, newGitDir ?? gitDir)] : []),
    ...copy.fetching(remote, checkout),
  ]);
  const { isThere, after, submodulesChanged } = await advance(remote, checkout, isFetched, task);
  const result = {
    changed: before !== after || isModified || isNewUrl || submodulesChanged || !!move,
    before,
    after,
    remote_url_changed: isNewUrl,
    submodules_changed: submodulesChanged || undefined,
    msg: isModified ? `Local modifications exist in the destination: ${dest}` : undefined,
    ...move,
  };
  return { isThere, result };
}

const comparable = (url: string) => url.replace(/^file:\/\/|\/+$/g, '');

/** As in Ansible, HEAD follows the branch that a checkout is on, and only otherwise the remote's default branch. */
async function readRemoteFor({ branch }: Checkout, { args, git, dest }: Task): Promise<Remote> {
  const followed = args.version === 'HEAD' ? branch : null;
  const remote = await readRemote(git, followed ?? args.version, dest);
  if (followed === null || remote.target.kind === 'branch') return withTarget(remote, args);
  throw new ModuleFailure(`${dest} is on the branch ${followed}, which the remote does not have`, {}, 'set version');
}

async function advance(remote: Remote, checkout: Checkout, isFetched: boolean, task: Task) {
  const { args, git, copy } = task;
  const { target } = remote;
  const [commit] = await Promise.all([
    target.kind === 'revision' ? copy.resolve(target.name) : target.commit,
    verify(remote, task),
  ]);
  const isAtTarget = commit === checkout.commit && checkout.branch === (target.kind === 'branch' ? target.name : null);
  // A bare repository's HEAD moves with the fetch, whatever the remote's own HEAD is.
  const stays = (target.kind === 'empty' && !args.bare) || (isAtTarget && !checkout.isModified);
  const isThere = (stays || (await git.apply(copy.switching(target, checkout)))) && isFetched;
  const needsSubmodules = isThere && !stays ? await hasSubmodules(task) : checkout.hasSubmodules && args.recursive;
  const submodulesChanged = needsSubmodules && (await updateSubmodules(task));
  if (isThere) return { isThere, submodulesChanged, after: stays ? checkout.commit : await readHead(task) };
  const bareHead = args.bare ? remote.refs.get((await git.ask(task.dest, 'symbolic-ref', 'HEAD')) ?? '') : undefined;
  return { isThere, submodulesChanged, after: bareHead ?? commit ?? predict(target) ?? checkout.commit };
}

/** Whether any of them moved, or would. */
async function updateSubmodules({ git, copy }: Task): Promise<boolean> {
  const status = await copy.submoduleStatus();
  const steps = copy.updatingSubmodules(status);
  if (steps.length === 0) return false;
  return (await git.apply(steps)) ? status !== (await copy.submoduleStatus()) : copy.submodulesWouldMove(status);
}

export default defineModule({
  doc: 'Clones a git repository and keeps it at a version.',
  options,
  supportsCheck: true,
  run,
});
