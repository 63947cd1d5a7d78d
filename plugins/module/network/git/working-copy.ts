import { flagsOf } from 'fettle/internal';
import { ModuleFailure, sh, type TaskContext } from 'fettle/plugin';
import type { Checkout } from './checkout.ts';
import type { Git } from './git.ts';
import type { Args } from './options.ts';
import type { Remote, Target } from './refs.ts';

const isOutOfPlace = (submoduleStatus: string) => /^[-+U]/m.test(submoduleStatus);

/** Run in a submodule, prints something if its remote branch is at another commit. */
const IS_BEHIND = sh`branch=$(git config -f "$toplevel/.gitmodules" "submodule.$name.branch")
  case $(git ls-remote origin "\${branch:+refs/heads/}\${branch:-HEAD}") in "$(git rev-parse HEAD)"*) ;; *) echo behind;; esac`;

/** The changes that the git module makes to the repository at `dest`. */
export class WorkingCopy {
  constructor(
    private readonly git: Git,
    private readonly dest: string,
    private readonly args: Args,
    private readonly context: TaskContext,
  ) {}

  async clone(target: Target): Promise<void> {
    const { bare, remote, reference, separate_git_dir: gitDir, single_branch, verify_commit, refspec } = this.args;
    const isNamed = target.kind === 'branch' || target.kind === 'tag';
    const depth = this.#depthFlags(target);
    if (this.args.depth && depth.length === 0) {
      this.context.warn('depth is ignored: a shallow clone needs a branch, a tag or a refspec.');
    }
    const words = [
      ...(bare ? ['--bare'] : ['--origin', remote]),
      ...depth,
      // A full clone starts on the default branch, as in Ansible.
      ...(isNamed && (depth.length > 0 || single_branch) ? ['--branch', target.name] : []),
      ...flagsOf({ '--single-branch': single_branch, '--no-checkout': verify_commit && !bare }),
      ...(reference ? ['--reference', reference] : []),
      ...(gitDir ? [`--separate-git-dir=${gitDir}`] : []),
    ];
    await this.git.run(undefined, ['clone', ...words, '--', this.git.publicUrl, this.dest]);
    if (bare && remote !== 'origin') await this.#run(['remote', 'add', remote, this.git.publicUrl]);
    if (this.git.url !== this.git.publicUrl) {
      await this.git.storeUrl(this.dest, gitDir ?? (bare ? this.dest : `${this.dest}/.git`));
    }
    if (refspec) await this.#run(['fetch', ...depth, '--', remote, refspec]);
  }

  /** Skipped when the checkout already has all that it would bring. */
  async fetch({ refs, target }: Remote, checkout: Checkout): Promise<void> {
    const { bare, remote, refspec, force, single_branch } = this.args;
    const depth = this.#depthFlags(target);
    const branches = bare ? 'refs/heads/' : `refs/remotes/${remote}/`;
    const isNarrow = (depth.length > 0 || single_branch) && target.commit !== undefined;
    const wanted = isNarrow ? [`refs/${target.kind === 'tag' ? 'tags' : 'heads'}/${target.name}`] : [...refs.keys()];
    const localName = (name: string) => name.replace(/^refs\/heads\//, () => branches);
    const isCurrent = wanted.every((name) => name === 'HEAD' || checkout.refs.get(localName(name)) === refs.get(name));
    if (isCurrent && !refspec) return;
    const names = isNarrow ? wanted : depth.length > 0 ? [] : ['refs/heads/*', 'refs/tags/*'];
    // A tag that has moved is followed only by force, as git itself does.
    const mayMove = (name: string) => force || bare || isNarrow || name.startsWith('refs/heads/');
    const refspecs = names.map((name) => `${mayMove(name) ? '+' : ''}${name}:${localName(name)}`);
    const words = ['fetch', ...depth, ...flagsOf({ '--force': force }), '--', remote, ...refspecs];
    await this.#run(refspec ? [...words, refspec] : words, 'Failed to download remote objects and refs:');
  }

  /** The commit of a version that the remote does not list; undefined when the checkout does not have it either. */
  async resolve(revision: string): Promise<string | undefined> {
    return (await this.git.ask(this.dest, 'rev-parse', '--quiet', '--verify', `${revision}^{commit}`)) ?? undefined;
  }

  async switchTo(target: Target): Promise<void> {
    const { remote } = this.args;
    const failure = `Failed to checkout ${target.name}`;
    if (target.kind === 'empty') return;
    if (target.kind !== 'branch') {
      await this.#run(
        ['checkout', '--force', target.kind === 'tag' ? `refs/tags/${target.name}` : target.name, '--'],
        failure,
      );
      return;
    }
    // A narrow clone tracks only the branch that it was made for.
    const tracked = (await this.git.ask(this.dest, 'config', '--get-all', `remote.${remote}.fetch`)) ?? '';
    if (!['*', target.name].some((name) => tracked.includes(`refs/heads/${name}:`))) {
      await this.#run(['remote', 'set-branches', '--add', remote, target.name]);
    }
    await this.#run(
      ['checkout', '--force', '--track', '-B', target.name, `refs/remotes/${remote}/${target.name}`, '--'],
      failure,
    );
  }

  /** Comes before the checkout, so that files nobody has signed never reach `dest`. */
  async verify({ kind, name }: Target): Promise<void> {
    const { remote, bare, gpg_allowlist: allowed } = this.args;
    const revision = kind === 'tag' ? `refs/tags/${name}` : kind === 'branch' && !bare ? `${remote}/${name}` : name;
    const isAnnotated = (await this.git.ask(this.dest, 'cat-file', '-t', revision)) === 'tag';
    const failure = `Failed to verify GPG signature of commit/tag "${this.args.version}"`;
    const { stderr } = await this.#run([isAnnotated ? 'verify-tag' : 'verify-commit', '--raw', revision], failure);
    const fingerprint = /^\[GNUPG:\] VALIDSIG .* (\w+)$/m.exec(stderr)?.[1] ?? '';
    if (allowed.length > 0 && !allowed.includes(fingerprint)) {
      throw new ModuleFailure(`The gpg_allowlist does not include the public key "${fingerprint}" for this commit`);
    }
  }

  async submodulesWouldMove(): Promise<boolean> {
    const status = await this.#submoduleStatus();
    if (!this.args.track_submodules) return isOutOfPlace(status);
    if (/^-/m.test(status)) return true;
    return (await this.#run(['submodule', 'foreach', '--quiet', '--recursive', IS_BEHIND.text])).stdout.length > 0;
  }

  /** Whether any of them moved. */
  async updateSubmodules(): Promise<boolean> {
    const { track_submodules, force } = this.args;
    const before = await this.#submoduleStatus();
    if (!track_submodules && !isOutOfPlace(before)) return false;
    const flags = flagsOf({ '--remote': track_submodules, '--force': force });
    await this.#run(['submodule', 'sync', '--recursive']);
    await this.#run(['submodule', 'update', '--init', '--recursive', ...flags], 'Failed to init/update submodules:');
    return before !== (await this.#submoduleStatus());
  }

  async moveGitDir(gitDir: string): Promise<void> {
    await this.context.host.apply([
      sh`[ ! -e ${gitDir} ] || { echo Separate-git-dir path ${gitDir} already exists. >&2; exit 1; }`,
    ]);
    await this.#run(['init', `--separate-git-dir=${gitDir}`]);
  }

  /** A failure counts as a submodule that is missing, so that updating it brings out the cause. */
  async #submoduleStatus(): Promise<string> {
    return (await this.git.ask(this.dest, 'submodule', 'status', '--recursive')) ?? '-';
  }

  #depthFlags(target: Target): string[] {
    const { depth = 0, refspec } = this.args;
    return depth > 0 && (target.kind !== 'revision' || refspec) ? ['--depth', String(depth)] : [];
  }

  #run(words: readonly string[], failure?: string) {
    return this.git.run(this.dest, words, failure);
  }
}
