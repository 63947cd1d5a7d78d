import { applyStage, percentDecode, shellSplit, underUmask } from 'fettle/internal';
import {
  type Command,
  ModuleFailure,
  quote,
  type Reply,
  type Script,
  type Step,
  type StepFailed,
  sh,
  type TaskContext,
  textToBytes,
} from 'fettle/plugin';
import type { Args } from './options.ts';

/** Answers git's request for credentials from the environment. */
const CREDENTIAL_HELPER =
  '!f() { printf "username=%s\\npassword=%s\\n" "$FETTLE_GIT_USER" "$FETTLE_GIT_PASSWORD"; }; f';

export interface GitCommand extends Command {
  /** The command line as a failure shows it. */
  readonly shown: string;
  /** The message of a failure. One that ends in a colon gets git's own words. */
  readonly failure?: string;
}

export function failureOf({ shown, failure }: GitCommand, { rc, stdout, stderr }: Reply): ModuleFailure {
  const fields = { cmd: shown, rc, stdout, stderr };
  if (failure && !failure.endsWith(':')) return new ModuleFailure(failure, fields, stderr.trim() || undefined);
  return new ModuleFailure(`${failure ?? ''} ${stderr}`.trim(), fields);
}

const isGitCommand = (step: Step): step is GitCommand => 'shown' in step;
const explain = ({ step, reply }: StepFailed) => (isGitCommand(step) ? failureOf(step, reply) : undefined);

/** git on the host, set up for one task. */
export class Git {
  /** As the checkout stores it. */
  readonly url: string;
  /** Without credentials, which reach git through its environment and so stay out of every argument list. */
  readonly publicUrl: string;
  readonly #program: readonly string[];
  readonly #env: Record<string, string>;

  constructor(
    private readonly args: Args,
    private readonly context: TaskContext,
    hostEnv: ReadonlyMap<string, string>,
  ) {
    // A plain path would make git ignore depth, and share files with the original.
    this.url = args.repo.startsWith('/') ? `file://${args.repo}` : args.repo;
    const [, scheme, user = '', password = '', rest = ''] =
      /^(https?:\/\/)([^/:]*):?([^/]*)@(.*)$/is.exec(this.url) ?? [];
    this.publicUrl = scheme ? scheme + rest : this.url;
    this.#program = args.executable ? shellSplit(args.executable) : ['git'];
    this.#env = { LC_ALL: 'C', LANGUAGE: 'C', GIT_TERMINAL_PROMPT: '0', ...sshEnv(args, hostEnv) };
    if (!scheme) return;
    context.controller.secrets.add([password, percentDecode(password)]);
    const helper = `credential.${scheme}${rest.split('/')[0]}.helper`;
    const settings = [`${helper}=`, `${helper}=${CREDENTIAL_HELPER}`, `url.${this.publicUrl}.insteadof=${this.url}`];
    Object.assign(this.#env, {
      GIT_CONFIG_PARAMETERS: settings.map((setting) => `'${setting.replaceAll("'", "'\\''")}'`).join(' '),
      FETTLE_GIT_USER: percentDecode(user),
      FETTLE_GIT_PASSWORD: percentDecode(password),
    });
  }

  /** For a command that only reads what is on the host. */
  script(folder: string, words: readonly string[]): Script {
    return sh`cd ${folder} && GIT_OPTIONAL_LOCKS=0 ${this.#program} ${words}`;
  }

  /** Null when git answers with a failure. */
  async ask(folder: string, ...words: string[]): Promise<string | null> {
    const { rc, stdout } = await this.context.host.probe(this.script(folder, words));
    return rc === 0 ? stdout.trimEnd() : null;
  }

  /** Supervised, since git may wait on the network or start daemons. */
  command(cwd: string | undefined, words: readonly string[], failure?: string): GitCommand {
    const argv = [...this.#program, ...words];
    return { argv: underUmask(this.args.umask, argv), cwd, env: this.#env, shown: argv.map(quote).join(' '), failure };
  }

  /** For a command that changes nothing outside a scratch folder. */
  async run(cwd: string | undefined, words: readonly string[], failure?: string): Promise<Reply> {
    const command = this.command(cwd, words, failure);
    const reply = await this.context.host.run(command);
    if (reply.rc !== 0) throw failureOf(command, reply);
    return reply;
  }

  /** False if check mode held the steps back. */
  apply(steps: readonly Step[]): Promise<boolean> {
    return applyStage({ steps, explain }, this.context);
  }

  /** Stores the URL without putting its credentials in an argument. */
  urlStep(folder: string, gitDir: string): Step {
    const { remote } = this.args;
    const key = `remote.${remote}.url`;
    if (this.url === this.publicUrl) return this.command(folder, ['config', '--replace-all', key, this.url]);
    const section = `[remote ${JSON.stringify(remote)}]\n\turl = ${JSON.stringify(this.url)}\n`;
    return sh`${this.script(folder, ['config', '--unset-all', key])}; cat >>${gitDir}/config`.withInput(
      textToBytes(section),
    );
  }
}

function sshEnv(args: Args, hostEnv: ReadonlyMap<string, string>): Record<string, string> {
  const given = args.ssh_opts ?? '';
  const setting = (name: string, value: string) => (given.includes(name) ? [] : ['-o', `${name}=${value}`]);
  const checking = args.accept_hostkey ? 'no' : args.accept_newhostkey ? 'accept-new' : undefined;
  const words = [
    ...(checking ? setting('StrictHostKeyChecking', checking) : []),
    ...(args.key_file ? ['-i', args.key_file, ...setting('IdentitiesOnly', 'yes')] : []),
  ];
  // The variable would override core.sshCommand. Without it ssh still cannot prompt, since it has no terminal.
  if (words.length === 0 && !given) return {};
  const program = hostEnv.get('GIT_SSH_COMMAND') ?? quote(hostEnv.get('GIT_SSH') ?? 'ssh');
  return { GIT_SSH_COMMAND: [program, given, ...[...words, ...setting('BatchMode', 'yes')].map(quote)].join(' ') };
}
