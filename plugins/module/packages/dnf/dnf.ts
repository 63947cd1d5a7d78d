import {
  type Attempt,
  commandFailure,
  type Decision,
  firstProgram,
  flagsOf,
  missingProgram,
  notUnderstood,
} from 'fettle/internal';
import type { Command, Forecast, Reply, TaskContext } from 'fettle/plugin';
import { transactionFailure, unknownRepositories, unknownSpecs } from './failures.ts';
import type { Args } from './options.ts';
import { parseTransaction, type Row } from './transaction.ts';

const PREFERRED = { auto: [], yum: [], dnf: ['dnf-3'], dnf4: ['dnf-3'], yum4: ['dnf-3'], dnf5: ['dnf5'] };

/** What stands in place of the table, or an empty table's summary. yum has a sentence for each command. */
const NOTHING_TO_DO = /^(Nothing to do|No [Pp]ackages |Transaction Summary:?\n(=+\n)?(\n|Skip))/m;

const QUIETLY = ['-y', '-q'];

const FORECAST: Forecast = {
  result: { msg: '', results: [] },
  output: 'text',
  unchangedIf: '^(Nothing to do|No [Pp]ackages )',
};

export interface Transaction {
  readonly rows: readonly Row[];
  readonly skipped: readonly string[];
  readonly isTrial: boolean;
}

export interface Request {
  readonly verb: string;
  /** Null stands for all packages. */
  readonly specs: readonly string[] | null;
  /** Those that a trial can be asked about, if not all. */
  readonly trialSpecs?: readonly string[];
}

type Next = (transaction: Transaction) => Decision;

function successOf(command: Command, reply: Reply): string {
  if (reply.rc !== 0) throw commandFailure(command, reply, { results: [] });
  return reply.stdout;
}

/** dnf, dnf5 or yum on the host, with one task's options. */
export class Dnf {
  readonly #unknown = new Set<string>();

  private constructor(
    private readonly program: string,
    private readonly args: Args,
    private readonly context: TaskContext,
  ) {}

  static async find(args: Args, context: TaskContext): Promise<Dnf> {
    // Where both are installed, dnf is a link to dnf5.
    const program = await firstProgram(context.host, [...PREFERRED[args.use_backend], 'dnf5', 'dnf', 'yum']);
    if (!program) throw missingProgram('dnf or yum');
    return new Dnf(program, args, context);
  }

  get isVersion5(): boolean {
    return this.program === 'dnf5';
  }

  /** The standard output of a command that changes nothing. A failure is thrown. */
  async query(verb: string, ...words: string[]): Promise<string> {
    const command = this.#command([verb, ...QUIETLY], words);
    const reply = await this.context.host.run(command);
    return this.#passesOverRepository(reply) ? this.query(verb, ...words) : successOf(command, reply);
  }

  /** A command that works on the cache, which check mode leaves alone. */
  planUpkeep([verb, ...words]: readonly [string, ...string[]], next: () => Decision): Decision {
    const command = this.#command([verb, ...QUIETLY], words);
    const judge = (reply: Reply) => {
      if (this.#passesOverRepository(reply)) return this.planUpkeep([verb, ...words], next);
      successOf(command, reply);
      return next();
    };
    return { command, judge, dryRun: { outcome: next() }, isUpkeep: true };
  }

  /** Asks what the request would do, in a real run too. */
  planTrial(request: Request, next: Next): Decision {
    const trial = this.#attempt(request, true, next, () => this.planTrial(request, next));
    return { ...trial, dryRun: trial };
  }

  planTransaction(request: Request, isLast: boolean, next: Next): Decision {
    const again = () => this.planTransaction(request, isLast, next);
    const { verb, specs, trialSpecs = specs } = request;
    return {
      ...this.#attempt(request, false, next, again),
      forecast: isLast ? FORECAST : undefined,
      dryRun:
        trialSpecs?.length === 0
          ? { outcome: next({ rows: [], skipped: [], isTrial: true }) }
          : this.#attempt({ verb, specs: trialSpecs }, true, next, again),
    };
  }

  #attempt({ verb, specs }: Request, isTrial: boolean, next: Next, again: () => Decision): Attempt<Decision> {
    // The host's own settings could hide the table, or colour it.
    const plainly = this.isVersion5 ? [] : ['--debuglevel=2', '--color=never'];
    const command = this.#command(
      [verb, isTrial ? '--assumeno' : '-y', ...plainly],
      [...this.#flags(verb), ...(specs ?? [])],
    );
    const judge = (reply: Reply) => {
      if (this.#passesOverRepository(reply)) return again();
      const { stdout, stderr } = reply;
      const wasDeclined = isTrial && /^(Operation aborted|Exiting on user command)/m.test(stderr + stdout);
      if (reply.rc !== 0 && !wasDeclined) throw transactionFailure(command.argv, reply);
      const rows = parseTransaction(stdout);
      if (rows.length === 0 && !NOTHING_TO_DO.test(`${stdout}\n${stderr}`))
        throw notUnderstood(this.program, stdout + stderr);
      return next({ rows, skipped: unknownSpecs(stdout + stderr), isTrial });
    };
    return { command, judge };
  }

  #command(start: readonly string[], words: readonly string[]): Command {
    const argv = [this.program, ...start, ...this.#settings(), ...words];
    return { argv, env: { LC_ALL: 'C.UTF-8', LANGUAGE: 'C' }, live: true };
  }

  /** As in Ansible, a repository that the host does not have is left out from now on. The programs refuse its name. */
  #passesOverRepository(reply: Reply): boolean {
    const unknown = unknownRepositories(reply.stderr).filter((name) => !this.#unknown.has(name));
    if (reply.rc === 0 || unknown.length === 0) return false;
    for (const name of unknown) this.#unknown.add(name);
    this.context.warn(`The host has no repository named ${unknown.join(' or ')}.`);
    return true;
  }

  #settings(): string[] {
    const { args } = this;
    const itemsOf = (values: readonly (string | undefined)[]) =>
      values.flatMap((value) => value?.split(',') ?? []).flatMap((value) => value.trim() || []);
    const each = (flag: string, values: readonly (string | undefined)[]) =>
      itemsOf(values).map((value) => `${flag}=${value}`);
    const known = (repositories: readonly string[]) => itemsOf(repositories).filter((name) => !this.#unknown.has(name));
    const best = args.best ?? (args.nobest === undefined ? undefined : !args.nobest);
    return [
      ...(args.conf_file ? [`--config=${args.conf_file}`] : []),
      ...(args.installroot === '/' ? [] : [`--installroot=${args.installroot}`]),
      ...each('--releasever', [args.releasever]),
      ...each('--disablerepo', known(args.disablerepo)),
      ...each('--enablerepo', known(args.enablerepo)),
      ...each('--disableplugin', args.disable_plugin),
      ...each('--enableplugin', args.enable_plugin),
      ...each('--exclude', args.exclude),
      ...each(this.isVersion5 ? '--setopt=disable_excludes' : '--disableexcludes', [args.disable_excludes]),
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
    const { args, isVersion5 } = this;
    if (verb !== 'install' && verb !== 'upgrade') return [];
    return flagsOf({
      '--allowerasing': args.allowerasing,
      '--skip-broken': args.skip_broken && !(isVersion5 && verb === 'upgrade'),
      '--skip-unavailable': args.skip_broken && isVersion5,
      '--security': args.security && verb === 'upgrade',
      '--bugfix': args.bugfix && verb === 'upgrade',
      '--downloadonly': args.download_only,
      [`${isVersion5 ? '--setopt=destdir' : '--downloaddir'}=${args.download_dir}`]:
        args.download_only && Boolean(args.download_dir),
    });
  }
}
