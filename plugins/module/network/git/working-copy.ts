import { failWith, flagsOf, type ProgramPlan } from 'fettle/internal';
import { ModuleFailure, type Step, sh } from 'fettle/plugin';
import type { Checkout } from './checkout.ts';
import { failureOf, type Git } from './git.ts';
import type { Args } from './options.ts';
import type { Remote, Target } from './refs.ts';

/** Run in a submodule, prints something if its remote branch is at another commit. */
const IS_BEHIND = sh`branch=$(git config -f "$toplevel/.gitmodules" "submodule.$name.branch")
  case $(git ls-remote origin "\${branch:+refs/heads/}\${branch:-HEAD}") in "$(git rev-parse HEAD)"*) ;; *) echo behind;; esac`;

/** The steps that change the repository at `dest`, and what must be read to choose them. */
export class WorkingCopy {
  constructor(
    private readonly git: Git,
    private readonly dest: string,
    private readonly args: Args,
  ) {}

  cloning(target: Target): Step[] {
    const { bare, remote, reference, separate_git_dir: gitDir, single_branch, verify_commit, refspec } = this.args;
    const isNamed = target.kind === 'branch' || target.kind === 'tag';
    const depth = this.#depthFlags(target);
    const words = [
      ...(bare ? ['--bare'] : ['--origin', remote]),
      ...depth,
      // A full clone starts on the default branch, as in Ansible.
      ...(isNamed && (depth.length > 0 || single_branch) ? ['--branch', target.name] : []),
      ...flagsOf({ '--single-branch': single_branch, '--no-checkout': verify_commit && !bare }),
      ...(reference ? ['--reference', reference] : []),
      ...(gitDir ? [`--separate-git-dir=${gitDir}`] : []),
    ];
    const { git, dest } = this;
    return [
      git.command(undefined, ['clone', ...words, '--', git.publicUrl, dest]),
      ...(bare && remote !== 'origin' ? [this.#command(['remote', 'add', remote, git.publicUrl])] : []),
      ...(git.url === git.publicUrl ? [] : [git.urlStep(dest, gitDir ?? (bare ? dest : `${dest}/.git`))]),
      ...(refspec ? [this.#command(['fetch', ...depth, '--', remote, refspec])] : []),
    ];
  }

  ignoresDepth(target: Target): boolean {
    return Boolean(this.args.depth) && this.#depthFlags(target).length === 0;
  }

  /** Nothing when the checkout already has all that it would bring. */
  fetching({ refs, target }: Remote, checkout: Checkout): Step[] {
    const { bare, remote, refspec, force, single_branch } = this.args;
    const depth = this.#depthFlags(target);
    const branches = bare ? 'refs/heads/' : `refs/remotes/${remote}/`;
    const isNarrow = (depth.length > 0 || single_branch) && target.commit !== undefined;
    const wanted = isNarrow ? [`refs/${target.kind === 'tag' ? 'tags' : 'heads'}/${target.name}`] : [...refs.keys()];
    const localName = (name: string) => name.replace(/^refs\/heads\//, () => branches);
    const isCurrent = wanted.every((name) => name === 'HEAD' || checkout.refs.get(localName(name)) === refs.get(name));
    if (isCurrent && !refspec) return [];
    const names = isNarrow ? wanted : depth.length > 0 ? [] : ['refs/heads/*', 'refs/tags/*'];
    // A tag that has moved is followed only by force, as git itself does.
    const mayMove = (name: string) => force || bare || isNarrow || name.startsWith('refs/heads/');
    const refspecs = names.map((name) => `${mayMove(name) ? '+' : ''}${name}:${localName(name)}`);
    const words = ['fetch', ...depth, ...flagsOf({ '--force': force }), '--', remote, ...refspecs];
    return [this.#command(refspec ? [...words, refspec] : words, 'Failed to download remote objects and refs:')];
  }

  /** The commit of a version that the remote does not list; undefined when the checkout does not have it either. */
  async resolve(revision: string): Promise<string | undefined> {
    return (await this.git.ask(this.dest, 'rev-parse', '--quiet', '--verify', `${revision}^{commit}`)) ?? undefined;
  }

  /** A new clone has no `checkout`, and tracks the branch that it was made for. A narrow one tracks no other. */
  switching({ kind, name }: Target, checkout?: Checkout): Step[] {
    const { remote, bare } = this.args;
    if (kind === 'empty' || bare) return [];
    const checkOut = (...words: string[]) =>
      this.#command(['checkout', '--force', ...words, '--'], `Failed to checkout ${name}`);
    if (kind !== 'branch') return [checkOut(kind === 'tag' ? `refs/tags/${name}` : name)];
    const tracks = (refspec: string) => ['*', name].some((branch) => refspec.includes(`refs/heads/${branch}:`));
    return [
      ...(checkout && !checkout.tracked.some(tracks)
        ? [this.#command(['remote', 'set-branches', '--add', remote, name])]
        : []),
      checkOut('--track', '-B', name, `refs/remotes/${remote}/${name}`),
    ];
  }

  /** Comes before the checkout, so that files nobody has signed never reach `dest`. Check mode may lack the commit. */
  async verifying({ refs, target: { kind, name } }: Remote): Promise<ProgramPlan<void>> {
    const { remote, bare, version, gpg_allowlist: allowed } = this.args;
    const branch = bare ? `refs/heads/${name}` : `${remote}/${name}`;
    const revision = kind === 'tag' ? `refs/tags/${name}` : kind === 'branch' ? branch : name;
    const isAnnotated =
      kind === 'revision'
        ? (await this.git.ask(this.dest, 'cat-file', '-t', name)) === 'tag'
        : refs.has(`${revision}^{}`);
    const failure = `Failed to verify GPG signature of commit/tag "${version}"`;
    const command = this.#command([isAnnotated ? 'verify-tag' : 'verify-commit', '--raw', revision], failure);
    return {
      command,
      judge(reply) {
        if (reply.rc !== 0) throw failureOf(command, reply);
        const fingerprint = /^\[GNUPG:\] VALIDSIG .* (\w+)$/m.exec(reply.stderr)?.[1] ?? '';
        if (allowed.length > 0 && !allowed.includes(fingerprint)) {
          throw new ModuleFailure(`The gpg_allowlist does not include the public key "${fingerprint}" for this commit`);
        }
      },
      dryRun: { outcome: undefined },
    };
  }

  /** A failure counts as a submodule that is missing, so that updating it brings out the cause. */
  async submoduleStatus(): Promise<string> {
    return (await this.git.ask(this.dest, 'submodule', 'status', '--recursive')) ?? '-';
  }

  updatingSubmodules(status: string): Step[] {
    const { track_submodules, force } = this.args;
    if (!track_submodules && !/^[-+U]/m.test(status)) return [];
    const flags = flagsOf({ '--remote': track_submodules, '--force': force });
    return [
      this.#command(['submodule', 'sync', '--recursive']),
      this.#command(['submodule', 'update', '--init', '--recursive', ...flags], 'Failed to init/update submodules:'),
    ];
  }

  /** Whether the steps of `updatingSubmodules` would move any. */
  async submodulesWouldMove(status: string): Promise<boolean> {
    if (!this.args.track_submodules || /^-/m.test(status)) return true;
    return (
      (await this.git.run(this.dest, ['submodule', 'foreach', '--quiet', '--recursive', IS_BEHIND.text])).stdout !== ''
    );
  }

  movingGitDir(gitDir: string): Step[] {
    return [
      sh`[ ! -e ${gitDir} ] || ${failWith(`Separate-git-dir path ${gitDir} already exists.`)}`,
      this.#command(['init', `--separate-git-dir=${gitDir}`]),
    ];
  }

  #depthFlags(target: Target): string[] {
    const { depth = 0, refspec } = this.args;
    return depth > 0 && (target.kind !== 'revision' || refspec) ? ['--depth', String(depth)] : [];
  }

  #command(words: readonly string[], failure?: string) {
    return this.git.command(this.dest, words, failure);
  }
}
