import { FettleError } from '../diagnostics/diagnostic.ts';
import type { Dict } from '../values/value.ts';
import { converge } from './converge.ts';
import { DEVICE } from './device.ts';
import { Unsupported } from './fallback.ts';
import {
  ModuleFailure,
  type ModulePlugin,
  type ModuleResult,
  NoPython,
  type RunModule,
  type TaskContext,
} from './module.ts';
import { expandPath } from './options/expand-path.ts';
import type { Options } from './options/options.ts';

/** Runs a module on a task's rendered arguments. `name` is for messages. */
export async function runModule(
  module: ModulePlugin,
  args: Dict,
  context: TaskContext,
  name = 'this module',
): Promise<ModuleResult | Dict> {
  const kind = await requireSession(module, context, name);
  const parsed = await parseForHost(module.options, args, context, name, kind);
  if (context.async === 'unattended' && 'run' in module && module.async !== 'detaches') {
    const refusal = new Unsupported(
      `fettle's ${name} cannot be left to the host, as async with poll: 0 asks`,
      'set poll above 0',
    );
    return fallBack(refusal, argumentsToPassOn(module, args), context, name);
  }
  try {
    if ('run' in module && context.check && !module.supportsCheck) return skipInCheckMode(module, name);
    if (module.platforms && kind === 'posix') {
      const { kernel } = await context.host.system();
      if (!module.platforms.includes(kernel)) throw new Unsupported(`fettle does not support ${name} on ${kernel}`);
    }
    return await ('run' in module ? module.run(parsed, context) : converge(module, parsed, context));
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    return fallBack(error, module.fallback && argumentsToPassOn(module, args), context, name);
  }
}

/** Gives the host's kind of session, if the module can work with it. */
export async function requireSession(
  { runsOn = ['posix'] }: Pick<ModulePlugin, 'runsOn'>,
  context: TaskContext,
  name: string,
): Promise<string> {
  const kind = await context.sessionKind();
  if (runsOn === 'any' || runsOn.includes(kind)) return kind;
  // As in Ansible, it runs on the controller.
  if (kind === DEVICE && runsOn.includes('posix')) return 'posix';
  throw new WrongSession(name, runsOn, kind);
}

/** A module was aimed at a kind of host that it is not for. */
export class WrongSession extends FettleError {
  /** `onWindows` is the module that does the same there. */
  constructor(
    readonly module: string,
    readonly runsOn: readonly string[],
    readonly kind: string,
    onWindows?: string,
  ) {
    const leaveOut = 'leave the host out with "when" or "delegate_to"';
    let summary = `${module} needs a ${runsOn.join(' or ')} session, but this host's connection gives a ${kind} session`;
    let hint = `use a module for this kind of host, or ${leaveOut}`;
    if (kind === 'powershell')
      summary = `${module} does not run on Windows${onWindows ? `: use ${onWindows} instead` : ''}`;
    if (kind === 'posix' && runsOn.join() === 'powershell') {
      summary = `${module} is for Windows, but this host has a POSIX shell`;
      hint = `if the host is Windows, set ansible_shell_type to powershell or cmd; otherwise ${leaveOut}`;
    }
    super({ code: 'wrong-session', summary, hint });
  }
}

const argumentsToPassOn = ({ fallback }: ModulePlugin, args: Dict) =>
  fallback?.arguments ? fallback.arguments(args) : args;

/** It never throws Unsupported: a module that called this one may have changed something by now. */
async function fallBack(refusal: Unsupported, args: Dict | undefined, context: TaskContext, name: string) {
  const { summary, hint: remedy } = refusal.diagnostic;
  const hintWith = (other?: string) => [remedy, other].filter(Boolean).join(', or ') || undefined;
  const python = args && context.pythonVersionOf(name);
  if (!python?.load || !args) {
    const hint = hintWith(python && `${python.installation}, and its Python module will run instead`);
    throw new FettleError({ code: refusal.code, summary, hint });
  }
  context.controller.log(3, `${summary}, so the Python module ${python.name} runs instead`, context.hostName);
  return runModule(await python.load(), args, context, name).catch((error: unknown) => {
    if (!(error instanceof NoPython)) throw error;
    const hint = hintWith('install Python on the host, or name it in ansible_python_interpreter');
    throw new ModuleFailure(`${summary}, and ${python.name} cannot run instead: ${error.message}`, error.fields, hint);
  });
}

function skipInCheckMode({ earlyCheckSkip }: RunModule<unknown>, name: string): ModuleResult {
  const msg = earlyCheckSkip?.(name) ?? `remote module (${name}) does not support check mode`;
  return { changed: false, skipped: earlyCheckSkip ? 'early' : true, msg };
}

/** Parsing is synchronous, so the few arguments with paths to expand are parsed again once the host has answered. */
async function parseForHost<Args>(
  options: Options<Args>,
  args: Dict,
  context: TaskContext,
  owner: string,
  kind: string,
) {
  const paths: string[] = [];
  const parsed = options.parse(args, {
    owner,
    secrets: context.controller.secrets,
    warn: (message) => context.warn(message),
    expandPath(path) {
      paths.push(path);
      return path;
    },
  });
  if (paths.length === 0 || kind !== 'posix') return parsed;
  const expanded = await Promise.all(paths.map((path) => expandPath(context.host, path)));
  return options.parse(args, { owner, expandPath: (path) => expanded[paths.indexOf(path)] ?? path });
}
