import { posix } from 'node:path';
import {
  commandFailure,
  concluded,
  type Decision,
  notUnderstood,
  type ProgramPlan,
  shellSplit,
  underUmask,
} from 'fettle/internal';
import {
  type Command,
  defineModule,
  type Host,
  ModuleFailure,
  type ReadOnlyHost,
  type Reply,
  type TaskContext,
} from 'fettle/plugin';
import { hasDependencies } from './pip/dependencies.ts';
import { type Environment, planVirtualenv, readEnvironment } from './pip/environment.ts';
import { type Args, options } from './pip/options.ts';
import { parseSimple, requirementsOf } from './pip/requirements.ts';

const VERBS = {
  present: ['install'],
  latest: ['install', '-U'],
  forcereinstall: ['install', '-U', '--force-reinstall'],
  absent: ['uninstall', '-y'],
};

/** Variables that have pip work elsewhere, or on what is installed already. */
const STEERING = ['TARGET', 'PREFIX', 'ROOT', 'PYTHON', 'UPGRADE', 'CONSTRAINT', 'FORCE_REINSTALL'].map(
  (name) => `PIP_${name}`,
);

type Outcome = { changed: boolean; stdout: string; stderr: string };

interface Task {
  /** With the full path of `virtualenv`. */
  readonly args: Args;
  readonly requirements: readonly string[];
  readonly hostEnv: ReadonlyMap<string, string>;
  /** Undefined when the task names nothing. */
  readonly environment?: Environment;
}

async function read(host: ReadOnlyHost, given: Args, context: TaskContext): Promise<Task> {
  if (given.state === 'latest' && given.version) throw new ModuleFailure('version is incompatible with state=latest');
  const { cwd, env: hostEnv } = await host.platform();
  const args = { ...given, virtualenv: given.virtualenv && posix.resolve(cwd, given.chdir ?? '', given.virtualenv) };
  const requirements = requirementsOf(args.name ?? [], args.version);
  const hasWork = requirements.length > 0 || args.requirements;
  return { args, requirements, hostEnv, environment: hasWork ? await readEnvironment(args, context) : undefined };
}

function decide(task: Task): Decision {
  const { args, requirements, hostEnv, environment } = task;
  if (!environment) return { steps: [], warnings: ['No valid name or requirements file found.'] };
  const { name = null, version = null, state } = args;
  const reportFor = (pip: readonly string[]) => (outcome: Outcome) =>
    concluded({
      cmd: [...pip, ...wordsOf(requirements, args)],
      ...{ name, version, state, requirements: args.requirements ?? null, virtualenv: args.virtualenv ?? null },
      ...outcome,
    });
  const { pip } = environment;
  if (!pip) {
    return planVirtualenv(args, (pip, made) =>
      planPip(pip, task, ({ stdout, stderr }) =>
        reportFor(pip)({ changed: true, stdout: made.stdout + stdout, stderr: made.stderr + stderr }),
      ),
    );
  }
  const isSteered = STEERING.some((variable) => hostEnv.has(variable));
  const settled = isSteered ? undefined : settledOutput(requirements, environment, args);
  return settled ? reportFor(pip)({ changed: false, ...settled }) : planPip(pip, task, reportFor(pip));
}

function wordsOf(requirements: readonly string[], args: Args): string[] {
  const extra = shellSplit(args.extra_args ?? '');
  const isEditable = args.editable && args.state !== 'absent' && !extra.includes('-e');
  const targets = requirements.flatMap((requirement) => (isEditable ? ['-e', requirement] : requirement));
  return [...VERBS[args.state], ...extra, ...targets, ...(args.requirements ? ['-r', args.requirements] : [])];
}

/** What pip would print, if the installed packages' own records show that there is nothing to do. */
function settledOutput(requirements: readonly string[], { installed, python }: Environment, args: Args) {
  if (!installed || !python || args.requirements || args.extra_args || args.editable) return undefined;
  const lines = requirements.map((requirement) => {
    const wanted = parseSimple(requirement);
    if (!wanted) return undefined;
    const found = installed.get(wanted.name);
    if (args.state === 'absent' && !found) return `WARNING: Skipping ${requirement} as it is not installed.\n`;
    if (args.state !== 'present' || !found || (wanted.version ?? found.version) !== found.version) return undefined;
    if (!hasDependencies(wanted.name, installed, python)) return undefined;
    return `Requirement already satisfied: ${requirement} in ${found.folder} (${found.version})\n`;
  });
  if (lines.includes(undefined)) return undefined;
  return args.state === 'absent' ? { stdout: '', stderr: lines.join('') } : { stdout: lines.join(''), stderr: '' };
}

function commandOf(argv: readonly string[], { args, hostEnv }: Task): Command {
  const env = {
    LC_ALL: 'C.UTF-8',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    // What pip prints is read, whatever pip.conf says.
    PIP_QUIET: '0',
    ...(args.break_system_packages && { PIP_BREAK_SYSTEM_PACKAGES: '1' }),
    ...(args.virtualenv && { PATH: `${args.virtualenv}/bin:${hostEnv.get('PATH')}` }),
  };
  // A name must not be mistaken for a directory that happens to be in the user's home.
  const cwd = args.chdir ?? hostEnv.get('TMPDIR') ?? '/tmp';
  return { argv: underUmask(args.umask, argv), cwd, env, live: true };
}

function requireStart({ unstarted }: Reply, [program]: readonly string[]): void {
  if (unstarted !== 'missing') return;
  throw new ModuleFailure(`Unable to find any of ${program} to use.  pip needs to be installed.`);
}

function planPip(pip: readonly string[], task: Task, report: (outcome: Outcome) => Decision): Decision {
  const { args, requirements } = task;
  const cmd = [...pip, ...wordsOf(requirements, args)];
  // pip builds a path or URL again each time, and says nothing under --quiet; then only its list can tell.
  const needsList =
    args.state !== 'forcereinstall' &&
    (!!args.requirements ||
      args.editable ||
      isQuiet(args) ||
      requirements.some((name) => /^(git|hg|svn|bzr)\+/.test(name)));
  const listing = (host: Host) => (needsList ? freeze(pip, task, host) : '');
  let before = '';
  return {
    async prepare(host) {
      before = await listing(host);
    },
    command: commandOf(cmd, task),
    forecast: { result: { cmd }, output: 'text', changedIf: isQuiet(args) ? undefined : 'Successfully (un)?installed' },
    async judge(reply, host) {
      requireStart(reply, pip);
      const { stdout, stderr } = reply;
      // pip succeeds even when it may not remove a package, as one that is outside the environment.
      if (reply.rc !== 0 || (args.state === 'absent' && /^Can't uninstall /m.test(stdout))) {
        throw new ModuleFailure((stdout && `stdout: ${stdout}`) + (stderr && `\n:stderr: ${stderr}`), { cmd });
      }
      const changed = needsList
        ? before !== (await listing(host))
        : args.state === 'forcereinstall' || saysChanged(stdout + stderr);
      return report({ changed, stdout, stderr });
    },
    dryRun: trialOf(pip, task, (changed) => report({ changed, stdout: '', stderr: '' })),
  };
}

async function freeze(pip: readonly string[], task: Task, host: Host): Promise<string> {
  const argv = [...pip, 'freeze', '--all'];
  const reply = await host.run(commandOf(argv, task));
  requireStart(reply, pip);
  if (reply.rc !== 0) throw commandFailure({ argv }, reply);
  return reply.stdout;
}

const NOTHING_TO_DO =
  /Requirement already |Skipping .* as it is not installed|is already installed with|Ignoring .*: markers /;

function saysChanged(output: string): boolean {
  if (/Successfully (un)?installed|^Would install /m.test(output)) return true;
  if (NOTHING_TO_DO.test(output)) return false;
  throw notUnderstood('pip', output, 'with extra_args: --quiet, fettle compares the output of pip freeze instead');
}

const isQuiet = ({ extra_args = '' }: Args) => /(^|\s)(-[UIvq]*q|--quiet\b)/.test(extra_args);

function trialOf(
  pip: readonly string[],
  task: Task,
  report: (changed: boolean) => Decision,
): ProgramPlan<Decision>['dryRun'] {
  const { args, requirements } = task;
  const isRemoval = args.state === 'absent';
  if (isRemoval && args.requirements) return { outcome: report(true) };
  const names = requirements.map((requirement) => requirement.replace(/[\s<>=!~[;].*/, ''));
  const argv = [...pip, ...(isRemoval ? ['show', ...names] : [...wordsOf(requirements, args), '--dry-run'])];
  return {
    command: commandOf(argv, task),
    judge(reply) {
      requireStart(reply, pip);
      if (!isRemoval) return report(wouldInstall(reply, args));
      if (reply.rc !== 0 && !reply.stderr.includes('Package(s) not found')) throw commandFailure({ argv }, reply);
      return report(reply.rc === 0);
    },
  };
}

function wouldInstall({ rc, stdout }: Reply, args: Args): boolean {
  // pip before 22.2 has no --dry-run, and an earlier task may be about to provide what is missing.
  if (rc !== 0 || isQuiet(args)) return true;
  const requiresNothing = args.requirements && /^(Looking in .*\n)*$/.test(stdout);
  return !requiresNothing && (!NOTHING_TO_DO.test(stdout) || saysChanged(stdout));
}

export default defineModule({
  doc: 'Installs and removes Python packages.',
  options,
  read,
  decide,
});
