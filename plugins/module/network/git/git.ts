import { shellSplit, underUmask } from 'fettle/internal';
import { ModuleFailure, quote, type Reply, type Script, sh, type TaskContext } from 'fettle/plugin';
import { percentDecode } from '../../shared/http/percent.ts';
import type { Args } from './options.ts';

/** Answers git's request for credentials from the environment. */
const CREDENTIAL_HELPER =
  '!f() { printf "username=%s\\npassword=%s\\n" "$FETTLE_GIT_USER" "$FETTLE_GIT_PASSWORD"; }; f';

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

  /** Supervised, since git may wait on the network or start daemons. A `failure` that ends in a colon gets its words. */
  async run(cwd: string | undefined, words: readonly string[], failure?: string): Promise<Reply> {
    const argv = [...this.#program, ...words];
    const reply = await this.context.host.run({ argv: underUmask(this.args.umask, argv), cwd, env: this.#env });
    if (reply.rc === 0) return reply;
    const [stdout, stderr] = [reply.stdout, reply.stderr];
    const fields = { cmd: argv.map(quote).join(' '), rc: reply.rc, stdout, stderr };
    if (failure && !failure.endsWith(':')) throw new ModuleFailure(failure, fields, stderr.trim() || undefined);
    throw new ModuleFailure(`${failure ?? ''} ${stderr}`.trim(), fields);
  }

  /** Stores the URL without putting its credentials in an argument. */
  async storeUrl(folder: string, gitDir: string): Promise<void> {
    const { remote } = this.args;
    if (this.url === this.publicUrl) {
      await this.run(folder, ['config', '--replace-all', `remote.${remote}.url`, this.url]);
      return;
    }
    const section = `[remote ${JSON.stringify(remote)}]\n\turl = ${JSON.stringify(this.url)}\n`;
    await this.context.host.apply([
      sh`${this.script(folder, ['config', '--unset-all', `remote.${remote}.url`])}; cat >>${gitDir}/config`.withInput(
        Buffer.from(section),
      ),
    ]);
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
