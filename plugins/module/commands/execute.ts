import { type Parsed, rstrip, shellQuote } from 'fettle/internal';
import {
  type Forecast,
  ModuleFailure,
  type ModuleResult,
  type ReadOnlyHost,
  type Reply,
  sh,
  type TaskContext,
  textToBytes,
} from 'fettle/plugin';
import { timed } from './timed.ts';

/** What `command` and `shell` have in common. */
export const executionOptions = {
  cmd: { type: 'str', doc: "The command line. It may also be given as the task's free-form text." },
  argv: { type: 'list', elements: 'str', doc: 'The program and its arguments as a list, in place of `cmd`.' },
  chdir: { type: 'path', doc: 'The directory to run it in.' },
  creates: { type: 'path', doc: 'Do not run it if a path matches this pattern.' },
  removes: { type: 'path', doc: 'Run it only if a path matches this pattern.' },
  stdin: { type: 'str', doc: 'Text for its standard input.' },
  stdin_add_newline: { type: 'bool', default: true, doc: 'End `stdin` with a line break.' },
  strip_empty_ends: { type: 'bool', default: true, doc: 'Remove line breaks from the end of `stdout` and `stderr`.' },
  warn: { type: 'bool', deprecated: 'the warn option was removed from Ansible, and has no effect', doc: 'No effect.' },
} as const;

export const executionRules = {
  freeForm: 'cmd',
  mutuallyExclusive: [['cmd', 'argv']],
  requiredOneOf: [['cmd', 'argv']],
} as const;

type Args = Parsed<typeof executionOptions>;

/** Python's errno for each way that a program can fail to start, which Ansible registers as `rc`. */
const UNSTARTED = {
  missing: { errno: 2, advice: 'No such file or directory (the program, or the interpreter in its #! line)' },
  denied: { errno: 13, advice: 'Permission denied (it is not executable)' },
};
const NO_DIRECTORY_RC = 3;

export function exitStatus(rc: number): ModuleResult {
  return rc === 0 ? { rc } : { rc, failed: true, msg: 'non-zero return code' };
}

/** Runs `argv` unless `creates`, `removes` or check mode say not to. `cmd` is what the result shows of it. */
export async function execute(argv: string[], cmd: string | string[], args: Args, context: TaskContext) {
  const { host, check } = context;
  const notRun = { changed: false, stdout: '', stderr: '', rc: 0, cmd, start: null, end: null, delta: null };
  const reason = await reasonToSkip(host, args, check, notRun);
  if (reason) {
    const msg = `${check ? 'Would' : 'Did'} not run command since '${reason.pattern}' ${reason.finding}`;
    return { ...notRun, stdout: `skipped, since ${reason.pattern} ${reason.finding}`, msg };
  }
  if (check) {
    const outcome = (args.creates ?? args.removes) !== undefined ? { changed: true } : { skipped: true };
    return { ...notRun, ...outcome, msg: 'Command would have run if not in check mode' };
  }

  const stdin = args.stdin ? textToBytes(args.stdin + (args.stdin_add_newline ? '\n' : '')) : undefined;
  const result = { changed: true, cmd, msg: '' };
  const failure = { ...result, ...exitStatus(1), rc: undefined };
  const forecast: Forecast = { result, failure, output: 'command', stripsOutput: args.strip_empty_ends };
  const { outcome: reply, ...times } = await timed(context, () =>
    host.run({ argv, cwd: args.chdir, stdin, live: true }, forecast),
  );
  if (reply.unstarted) throw notStarted(reply.unstarted, argv, args, notRun);
  const text = (output: string) => (args.strip_empty_ends ? rstrip(output, '\r\n') : output);
  return {
    ...notRun,
    changed: true,
    stdout: text(reply.stdout),
    stderr: text(reply.stderr),
    ...times,
    msg: '',
    ...exitStatus(reply.rc),
  };
}

function notStarted(why: NonNullable<Reply['unstarted']>, argv: string[], { chdir }: Args, notRun: ModuleResult) {
  if (why === 'cwd') {
    const hint = `check that ${chdir} exists on the host and that this user may enter it`;
    return new ModuleFailure('Unable to change directory before execution.', { ...notRun, rc: null }, hint);
  }
  const fields = { rc: UNSTARTED[why].errno, stdout: '', stderr: '', cmd: argv.map(shellQuote).join(' ') };
  return new ModuleFailure('Error executing command.', fields, `${argv[0]}: ${UNSTARTED[why].advice}`);
}

/**
 * With IFS empty, an unquoted variable is matched as a pattern but not split. As in Python's glob, a backslash is an
 * ordinary character, and `.*` does not match `.` or `..`.
 */
const matches = (pattern: string) => sh`
  IFS= pattern=${pattern.replaceAll('\\', '[\\\\]')}
  for path in $pattern; do
    case $path in "$pattern") ;; . | .. | */. | */..) continue ;; esac
    if [ -e "$path" ] || [ -h "$path" ]; then exit 0; fi
  done
  exit 1`;

async function reasonToSkip(host: ReadOnlyHost, args: Args, check: boolean, notRun: ModuleResult) {
  const { chdir, creates, removes } = args;
  const enter = chdir ? sh`CDPATH= cd -P -- ${chdir} || exit ${NO_DIRECTORY_RC}` : sh``;
  const exists = async (pattern: string) => {
    const { rc } = await host.probe(sh`${enter}${matches(pattern)}`);
    if (rc === NO_DIRECTORY_RC) throw notStarted('cwd', [], args, notRun);
    return rc === 0;
  };
  const [created, present] = await Promise.all([
    creates && exists(creates),
    removes && exists(removes),
    check && exists('.'),
  ]);
  if (creates && created) return { pattern: creates, finding: 'exists' };
  return removes && !present ? { pattern: removes, finding: 'does not exist' } : undefined;
}
