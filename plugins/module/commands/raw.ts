import { type BareSession, parseBoolean } from 'fettle/internal';
import {
  type Command,
  defineModule,
  defineOptions,
  ModuleFailure,
  type ModuleResult,
  Reply,
  type TaskContext,
  textToBytes,
  Unsupported,
} from 'fettle/plugin';
import { exitStatus } from './execute.ts';

const IGNORED = {
  type: 'str',
  deprecated: 'raw ignores it, as it does in Ansible; use shell',
  doc: 'No effect.',
} as const;

const options = defineOptions(
  {
    cmd: { type: 'str', required: true, doc: "The command line, usually given as the task's free-form text." },
    executable: { type: 'str', doc: 'The shell to use. Over SSH and without become, the default is the login shell.' },
    chdir: IGNORED,
    creates: IGNORED,
    removes: IGNORED,
  },
  { freeForm: 'cmd', ignoresUnknown: true },
);

async function ansibleUsesTerminal(context: TaskContext): Promise<boolean> {
  const { controller, hostTemplar } = context;
  if ((await context.connectionDetails()).connection !== 'ssh') return false;
  const own = await hostTemplar.settle(() => hostTemplar.variable('ansible_ssh_use_tty'));
  return parseBoolean(own ?? null) ?? controller.settings.sshUsetty;
}

/** In Ansible the become program is part of the command line, so its refusal is that line's output. */
function refusalAsReply(error: unknown, joinsErrors: boolean): Reply {
  if (!(error instanceof ModuleFailure)) throw error;
  const [said, nothing] = [textToBytes(String(error.fields.module_stderr)), Buffer.alloc(0)];
  return new Reply(Number(error.fields.rc), joinsErrors ? said : nothing, joinsErrors ? nothing : said);
}

/** For `raw` and `script`. Playbooks count on what Ansible's terminal does to their output: CRLF, and errors in `stdout`. */
export async function runRaw(command: Command, context: TaskContext): Promise<ModuleResult> {
  const joinsErrors = await ansibleUsesTerminal(context);
  const reply = await context.host
    .run({ ...command, joinsErrors, live: true })
    .catch((error) => refusalAsReply(error, joinsErrors));
  return resultOf(reply, joinsErrors);
}

export function resultOf(
  { rc, stdout, stderr }: Pick<Reply, 'rc' | 'stdout' | 'stderr'>,
  isFromTerminal = false,
): ModuleResult {
  const text = isFromTerminal ? stdout.replaceAll('\n', '\r\n') : stdout;
  return { rc, stdout: text, stderr, changed: true, ...exitStatus(rc) };
}

/**
 * Ansible hands the line to ssh as it is, so there it is the login shell that reads it. Undefined while that may be a
 * router's command line, which no harmless question could tell from a shell.
 */
async function defaultShell(context: TaskContext): Promise<string | undefined> {
  const { connection, become, hasShell, executable = '/bin/sh' } = await context.connectionDetails();
  if (become || connection !== 'ssh') return executable;
  return hasShell ? ((await context.host.platform()).env.get('SHELL') ?? executable) : undefined;
}

async function runWithoutShell(line: string, context: TaskContext): Promise<ModuleResult> {
  const terminal = await ansibleUsesTerminal(context);
  return resultOf(await (await context.session<BareSession>()).run(line, context.signal, { terminal }));
}

export default defineModule({
  doc: "Runs a command line on the host, without the task's environment.",
  invocation: false,
  runsOn: 'any',
  async: 'never',
  options,
  supportsCheck: true,

  async run({ cmd, executable }, context) {
    const { host, check } = context;
    if (host.environment.size > 0) context.warn('raw module does not support the environment keyword');
    if (check) return { skipped: true };
    if ((await context.sessionKind()) !== 'posix') {
      if ((await context.connectionDetails()).become)
        context.warn('on Windows, raw runs as the login user whatever become says');
      if (executable) throw new Unsupported('raw takes "executable" only on a host with a POSIX shell');
      return resultOf(await (await context.session()).run(cmd, context.signal));
    }
    const shell = executable || (await defaultShell(context));
    if (!shell) return runWithoutShell(cmd, context);
    return runRaw({ argv: [shell, '-c', cmd], withoutEnvironment: true }, context);
  },
});
