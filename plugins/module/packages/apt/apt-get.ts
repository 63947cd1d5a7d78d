import {
  carryOut,
  commandFailure,
  flagsOf,
  notUnderstood,
  outputOf,
  type Part,
  type PlainObject,
  splitLines,
} from 'fettle/internal';
import { type Forecast, ModuleFailure, type Reply, sh, type TaskContext } from 'fettle/plugin';
import type { Args } from './options.ts';
import { aptCommand, whenUnlocked } from './run.ts';

export type Outcome = { changed: boolean; stdout?: string; stderr?: string; msg?: string; diff?: PlainObject };

const TOTALS = /^\d+ upgraded, /m;
const NOTHING_TO_DO = /^0 upgraded, 0 newly installed, 0 to remove.*\n(?!\d+ not fully installed)/m;

/** Runs apt-get with the task's options, or has it simulate in check mode. Unless told otherwise, that ends the task. */
export async function aptGet(
  words: readonly string[],
  args: Args,
  context: TaskContext,
  { isLast } = { isLast: true },
): Promise<Outcome> {
  const { summary, ...outcome } = await runAptGet(words, args, context, isLast ? forecastOf(words) : undefined);
  if (outcome.changed) context.addDiff({ prepared: summary });
  // Outside diff mode, Ansible registers an empty one.
  return context.diff ? outcome : { ...outcome, diff: {} };
}

function forecastOf([verb]: readonly string[]): Forecast {
  const changedIf = verb === 'autoclean' ? '^Del ' : '^(Inst|Remv|Purg|Conf|Setting up|Removing|Purging) ';
  return { output: 'text', changedIf };
}

/** The same, for a caller that makes its own diff. */
export async function runAptGet(words: readonly string[], args: Args, context: TaskContext, forecast?: Forecast) {
  // A higher level in the host's apt.conf would leave out the totals.
  const flags = ['-q=1', ...settingsOf(args)];
  // Nobody will be there to try again.
  const patience = context.async === 'unattended' ? ['-o', `DPkg::Lock::Timeout=${args.lock_timeout}`] : [];
  const argvWith = (...more: string[]) => ['apt-get', '-y', ...flags, ...more, ...patience, ...words];
  const { argv, reply } = await runGuarded(argvWith(), argvWith('--simulate'), args, context, forecast);
  const output = outputOf(reply);
  if (reply.rc !== 0) {
    // A name that only other packages mention. Playbooks look for Ansible's words.
    const gone = /^Package (\S+) is not available, but is referred to/m.exec(output.stdout)?.[1];
    throw gone ? new ModuleFailure(`No package matching '${gone}' is available`) : commandFailure({ argv }, reply);
  }
  const isCleaning = words[0] === 'autoclean';
  if (!(isCleaning ? /^Reading package lists/m : TOTALS).test(output.stdout)) {
    throw notUnderstood('apt-get', output.stdout);
  }
  const changed = isCleaning ? /^Del /m.test(output.stdout) : !NOTHING_TO_DO.test(output.stdout);
  return { changed, ...output, summary: summaryOf(output.stdout) };
}

/** Runs apt-get or dpkg under the task's `lock_timeout` and `policy_rc_d`. Check mode runs `trial` instead. */
export async function runGuarded(
  argv: readonly string[],
  trial: readonly string[],
  args: Args,
  context: TaskContext,
  forecast?: Forecast,
) {
  const attempt = async (argv: readonly string[], policy?: number) => ({
    command: await aptCommand(policy === undefined ? argv : withPolicyRcD(policy, argv), context.host),
    forecast,
    judge: (reply: Reply) => ({ argv, reply }),
  });
  const plan = { ...(await attempt(argv, args.policy_rc_d)), dryRun: await attempt(trial), extent };
  return whenUnlocked(args.lock_timeout, context, () => carryOut(plan, context));
}

const VERBS: Record<string, string> = { Inst: 'install', Remv: 'remove', Purg: 'purge', Del: 'discard' };

/** Versions count for an upgrade. A package that is new may have had a release since it was planned. */
function extent({ stdout }: Reply): Part[] {
  const actions = stdout.matchAll(/^(Inst|Remv|Purg|Del) (\S+)(?: \[(\S+)\] \((\S+))?/gm);
  return Array.from(actions, ([, verb = '', name, old, next]) => ({
    text: next ? `upgrade ${name} ${old} -> ${next}` : `${VERBS[verb]} ${name}`,
  }));
}

/** The lists of what is to change, which lie between apt's progress messages and its totals. */
function summaryOf(stdout: string): string {
  const lines = splitLines(stdout);
  const last = lines.findIndex((line) => TOTALS.test(line));
  return lines.slice(lines.indexOf('Reading state information...') + 1, last < 0 ? undefined : last + 1).join('\n');
}

export const dpkgFlags = ({ dpkg_options }: Args): string[] =>
  dpkg_options.split(',').flatMap((option) => (option.trim() ? `--${option.trim()}` : []));

export function settingsOf(args: Args): string[] {
  const recommends = args.install_recommends;
  return [
    ...dpkgFlags(args).flatMap((flag) => ['-o', `Dpkg::Options::=${flag}`]),
    ...(recommends === undefined ? [] : ['-o', `APT::Install-Recommends=${recommends}`]),
    ...(args.default_release ? ['-t', args.default_release] : []),
    ...flagsOf({
      '--force-yes': args.force,
      '--allow-downgrades': args.allow_downgrade,
      '--allow-unauthenticated': args.allow_unauthenticated,
      '--allow-change-held-packages': args.allow_change_held_packages,
    }),
  ];
}

/** The flags of every command that may install something. */
export const installFlags = (args: Args): string[] =>
  flagsOf({
    '--no-remove': args.fail_on_autoremove,
    '--auto-remove': args.autoremove && args.state !== 'build-dep',
    '--purge': args.purge && args.autoremove,
  });

/** The host's own policy comes back when the command ends; after a crash, the next run finds it and brings it back. */
function withPolicyRcD(exitCode: number, argv: readonly string[]): string[] {
  const script = sh`policy=/usr/sbin/policy-rc.d saved=/usr/sbin/policy-rc.d.fettle-saved mark='# Written by fettle'
    if [ -e $policy ] || [ -L $policy ]; then grep -qsx "$mark" $policy || mv $policy $saved || exit; fi
    trap 'if [ -e $saved ] || [ -L $saved ]; then mv $saved $policy; else rm -f $policy; fi' EXIT
    trap 'exit 143' HUP INT TERM
    printf '#!/bin/sh\n%s\nexit %d\n' "$mark" ${exitCode} >$policy && chmod 755 $policy && "$@"`;
  return ['sh', '-c', script.text, 'sh', ...argv];
}
