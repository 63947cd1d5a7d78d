import { posix } from 'node:path';
import { commandFailure, notUnderstood, outputOf, shellSplit, underUmask } from 'fettle/internal';
import {
  defineModule,
  type Forecast,
  ModuleFailure,
  type ModuleResult,
  type Reply,
  type TaskContext,
} from 'fettle/plugin';
import { hasDependencies } from './pip/dependencies.ts';
import { createVirtualenv, type Environment, readEnvironment } from './pip/environment.ts';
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

async function run(given: Args, context: TaskContext): Promise<ModuleResult> {
  if (given.state === 'latest' && given.version) throw new ModuleFailure('version is incompatible with state=latest');
  const { cwd, env } = await context.host.platform();
  const virtualenv = given.virtualenv && posix.resolve(cwd, given.chdir ?? '', given.virtualenv);
  const args = { ...given, virtualenv };
  const requirements = requirementsOf(args.name ?? [], args.version);
  if (requirements.length === 0 && !args.requirements) {
    context.warn('No valid name or requirements file found.');
    return { changed: false };
  }
  const environment = await readEnvironment(args, context);
  const { name = null, version = null, state } = args;
  const fieldsFor = (pip: readonly string[]) => ({
    cmd: [...pip, ...wordsOf(requirements, args)],
    ...{ name, version, state, requirements: args.requirements ?? null, virtualenv: virtualenv ?? null },
  });
  if (environment.pip) {
    const { pip } = environment;
    const isSteered = STEERING.some((variable) => env.has(variable));
    const settled = isSteered ? undefined : settledOutput(requirements, environment, args);
    if (settled) return { ...fieldsFor(pip), changed: false, ...settled };
    if (!context.check) return { ...fieldsFor(pip), ...(await runPip(pip, requirements, args, context)) };
    return { ...fieldsFor(pip), changed: await wouldChange(pip, requirements, args, context), stdout: '', stderr: '' };
  }
  if (context.check) return { changed: true };

  const created = await createVirtualenv(args, context);
  const { stdout, stderr } = await runPip(created.pip, requirements, args, context);
  return { ...fieldsFor(created.pip), changed: true, stdout: created.stdout + stdout, stderr: created.stderr + stderr };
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

async function call(argv: readonly string[], args: Args, { host }: TaskContext, forecast?: Forecast): Promise<Reply> {
  const { env: hostEnv } = await host.platform();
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
  const reply = await host.run({ argv: underUmask(args.umask, argv), cwd, env, live: true }, forecast);
  if (reply.unstarted === 'missing') {
    throw new ModuleFailure(`Unable to find any of ${argv[0]} to use.  pip needs to be installed.`);
  }
  return reply;
}

async function runPip(pip: readonly string[], requirements: readonly string[], args: Args, context: TaskContext) {
  const cmd = [...pip, ...wordsOf(requirements, args)];
  // pip builds a path or URL again each time, and says nothing under --quiet; then only its list can tell.
  const needsList =
    args.state !== 'forcereinstall' &&
    (!!args.requirements ||
      args.editable ||
      isQuiet(args) ||
      requirements.some((name) => /^(git|hg|svn|bzr)\+/.test(name)));
  const before = needsList ? await freeze(pip, args, context) : '';
  const changedIf = isQuiet(args) ? undefined : 'Successfully (un)?installed';
  const reply = await call(cmd, args, context, { result: { cmd }, output: 'text', changedIf });
  const { stdout, stderr } = outputOf(reply);
  // pip succeeds even when it may not remove a package, as one that is outside the environment.
  if (reply.rc !== 0 || (args.state === 'absent' && /^Can't uninstall /m.test(stdout))) {
    throw new ModuleFailure((stdout && `stdout: ${stdout}`) + (stderr && `\n:stderr: ${stderr}`), { cmd });
  }
  const changed = needsList
    ? before !== (await freeze(pip, args, context))
    : args.state === 'forcereinstall' || saysChanged(stdout + stderr);
  return { changed, stdout, stderr };
}

async function freeze(pip: readonly string[], args: Args, context: TaskContext): Promise<string> {
  const argv = [...pip, 'freeze', '--all'];
  const reply = await call(argv, args, context);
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

async function wouldChange(pip: readonly string[], requirements: readonly string[], args: Args, context: TaskContext) {
  if (args.state === 'absent') {
    if (args.requirements) return true;
    const names = requirements.map((requirement) => requirement.replace(/[\s<>=!~[;].*/, ''));
    const argv = [...pip, 'show', ...names];
    const reply = await call(argv, args, context);
    if (reply.rc !== 0 && !reply.stderr.includes('Package(s) not found')) throw commandFailure({ argv }, reply);
    return reply.rc === 0;
  }
  const trial = await call([...pip, ...wordsOf(requirements, args), '--dry-run'], args, context);
  // pip before 22.2 has no --dry-run, and an earlier task may be about to provide what is missing.
  if (trial.rc !== 0 || isQuiet(args)) return true;
  const said = trial.stdout;
  const requiresNothing = args.requirements && /^(Looking in .*\n)*$/.test(said);
  return !requiresNothing && (!NOTHING_TO_DO.test(said) || saysChanged(said));
}

export default defineModule({
  doc: 'Installs and removes Python packages.',
  async: 'detaches',
  options,
  supportsCheck: true,
  run,
});
