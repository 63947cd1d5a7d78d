import { ModuleFailure, type Reply, type TaskContext } from 'fettle/plugin';
import { flagsOf } from '../../shared/index.ts';
import { commandFailure, firstProgram, missingProgram, outputOf } from '../tools.ts';
import type { Args } from './options.ts';
import { parseTransaction, type Row } from './transaction.ts';

const PREFERRED = { auto: [], yum: [], dnf: ['dnf-3'], dnf4: ['dnf-3'], yum4: ['dnf-3'], dnf5: ['dnf5'] };

/** dnf, dnf5 or yum on the host, with one task's options. */
export class Dnf {
  private constructor(
    private readonly program: string,
    private readonly args: Args,
    private readonly context: TaskContext,
  ) {}

  static async find(args: Args, context: TaskContext): Promise<Dnf> {
    // Where both are installed, dnf is a link to dnf5.
    const program = await firstProgram(context.host, [...PREFERRED[args.use_backend], 'dnf5', 'dnf', 'yum']);
    if (!program) throw missingProgram('dnf or yum', 'dnf');
    return new Dnf(program, args, context);
  }

  /** Standard output. A failure is thrown. */
  async query(verb: string, ...words: string[]): Promise<string> {
    const argv = [this.program, verb, '-y', '-q', ...this.#settings(), ...words];
    const reply = await this.#run(argv);
    if (reply.rc !== 0) throw commandFailure({ argv }, reply, { results: [] });
    return reply.stdout.toString();
  }

  /** What changed; or what would, with `isTrial`. */
  async transact(verb: string, specs: readonly string[], isTrial: boolean): Promise<Row[]> {
    const argv = [
      this.program,
      verb,
      isTrial ? '--assumeno' : '-y',
      ...this.#settings(),
      ...this.#flags(verb),
      ...specs,
    ];
    const reply = await this.#run(argv);
    const { stdout, stderr } = outputOf(reply);
    const wasDeclined = isTrial && /^(Operation aborted|Exiting on user command)/m.test(stderr + stdout);
    if (reply.rc === 0 || wasDeclined) return parseTransaction(stdout);
    const unknown = [...(stdout + stderr).matchAll(/^(?:No match for argument: (.*)|No package (.*) available\.)$/gm)];
    if (unknown.length === 0) throw commandFailure({ argv }, reply, { failures: [], results: [] });
    const failures = unknown.map(([, dnf, yum]) => `No package ${dnf ?? yum} available.`);
    throw new ModuleFailure('Failed to install some of the specified packages', { failures, results: [], rc: 1 });
  }

  #run(argv: readonly string[]): Promise<Reply> {
    return this.context.host.run({ argv, env: { LC_ALL: 'C.UTF-8', LANGUAGE: 'C' }, live: true });
  }

  #settings(): string[] {
    const { args } = this;
    const each = (flag: string, values: readonly (string | undefined)[]) =>
      values
        .flatMap((value) => value?.split(',') ?? [])
        .filter((value) => value.trim())
        .map((value) => `${flag}=${value.trim()}`);
    const best = args.best ?? (args.nobest === undefined ? undefined : !args.nobest);
    return [
      ...(args.conf_file ? [`--config=${args.conf_file}`] : []),
      ...(args.installroot === '/' ? [] : [`--installroot=${args.installroot}`]),
      ...each('--releasever', [args.releasever]),
      ...each('--disablerepo', args.disablerepo),
      ...each('--enablerepo', args.enablerepo),
      ...each('--disableplugin', args.disable_plugin),
      ...each('--enableplugin', args.enable_plugin),
      ...each('--exclude', args.exclude),
      ...each(this.program === 'dnf5' ? '--setopt=disable_excludes' : '--disableexcludes', [args.disable_excludes]),
      ...(best === undefined ? [] : [`--setopt=best=${Number(best)}`]),
      `--setopt=install_weak_deps=${Number(args.install_weak_deps)}`,
      `--setopt=clean_requirements_on_remove=${Number(args.autoremove)}`,
      ...flagsOf({
        '--cacheonly': args.cacheonly,
        '--nogpgcheck': args.disable_gpg_check,
        '--setopt=localpkg_gpgcheck=1': !args.disable_gpg_check,
        '--setopt=sslverify=0': !args.sslverify,
        '--setopt=*.sslverify=0': !args.sslverify,
        '--setopt=skip_missing_names_on_install=0': this.program === 'yum' && !args.skip_broken,
      }),
    ];
  }

  #flags(verb: string): string[] {
    const { args, program } = this;
    if (verb !== 'install' && verb !== 'upgrade') return [];
    return flagsOf({
      '--allowerasing': args.allowerasing,
      '--skip-broken': args.skip_broken && !(program === 'dnf5' && verb === 'upgrade'),
      '--skip-unavailable': args.skip_broken && program === 'dnf5',
      '--security': args.security && verb === 'upgrade',
      '--bugfix': args.bugfix && verb === 'upgrade',
      '--downloadonly': args.download_only,
      [`${program === 'dnf5' ? '--destdir' : '--downloaddir'}=${args.download_dir}`]:
        args.download_only && args.download_dir,
    });
  }
}
