import { dirname } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { ExitCode } from '../../diagnostics/diagnostic.ts';
import { applyPlan, inspect, runPlaybook } from '../../index.ts';
import { TAG_FLAGS } from '../frame/flags.ts';
import type { Io } from '../frame/io.ts';
import { choice, type FlagValues, ownFlags, type Program, text, toggle } from '../frame/program.ts';
import { usageError } from '../frame/usage-error.ts';
import { announceSettings } from '../frame/version.ts';
import { execute } from '../run/execute.ts';
import { describePlaybook } from '../run/listing.ts';
import { mergeSlices } from '../run/merge.ts';
import { projectOptions, RUN_FLAGS } from '../run/options.ts';
import { checkPlanFlags, PLAN_FLAGS } from '../run/plan-flags.ts';

function parseSlice(value: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(value)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('It must be K/N, with K from 1 to N.');
}

const FLAGS = {
  ...RUN_FLAGS,
  ...TAG_FLAGS,
  startAtTask: text('--start-at-task NAME', 'skip the tasks before the first one with this name'),
  step: toggle('--step', 'ask before each task'),
  forceHandlers: toggle('--force-handlers', 'run notified handlers even on hosts that have failed'),
  listTasks: toggle('--list-tasks', 'list the tasks that would run, and run nothing'),
  listTags: toggle('--list-tags', 'list the tags, and run nothing'),
  syntaxCheck: toggle('--syntax-check', 'load the playbooks, and run nothing'),
  ...ownFlags({
    ...PLAN_FLAGS,
    preflight: toggle('--preflight', 'report every problem that can be found without a host, and run nothing'),
    explain: {
      ...text('--explain VARIABLE', 'show where a variable gets its value, and run nothing'),
      conflicts: 'preflight',
    },
    journal: text('--journal FILE', 'record the run, so that it can be resumed'),
    resume: text('--resume FILE', 'carry on the run that this journal records'),
    resumeAt: text('--resume-at NAME', 'with --resume: take unfinished hosts back to the task with this name'),
    resumeAnyway: toggle('--resume-anyway', 'with --resume: accept changes to finished tasks, variables and hosts'),
    interrupted: choice('--interrupted ACTION', 'with --resume: what to do with a command that was cut short', [
      'rerun',
      'skip',
    ]),
    slice: { ...text('--slice K/N', 'run on only the Kth of N stable shares of the hosts'), parse: parseSlice },
    sliceAnyway: toggle(
      '--slice-anyway',
      'slice a play even when that changes its meaning, as with run_once or serial',
    ),
    merge: toggle('--merge', "take the arguments as slices' JSON results, and give one recap and exit code"),
  }),
};

export default function define(program: Program, io: Io): void {
  program
    .description('Run playbooks on the hosts of an inventory.')
    .argument('<playbook...>', 'playbook files, or the names of playbooks in collections')
    .examples({
      'Run a playbook': `${program.name()} -i hosts site.yml`,
      'Only some hosts and tags, with a variable': `${program.name()} site.yml -l web -t deploy -e version=1.4`,
      'Carry on a run that was given --journal, and failed': `${program.name()} site.yml --resume site.journal`,
      'Will it run?': `${program.name()} site.yml --preflight`,
      'Where does a value come from?': `${program.name()} site.yml -l web1 --explain http_port`,
      'See what would change, and keep a page to look at': `${program.name()} site.yml --plan --report plan.html`,
      'Save a plan for review, and later make only its changes': `${program.name()} site.yml --plan --out site.plan; ${program.name()} site.yml --apply site.plan`,
    })
    .run(FLAGS, (flags, playbooks) => run(playbooks, flags, io));
}

function journalOptions({
  journal,
  resume,
  resumeAt: at,
  resumeAnyway: anyway,
  interrupted,
}: FlagValues<typeof FLAGS>) {
  if (resume !== undefined) return { journal, resume: { file: resume, at, anyway, interrupted } };
  if ((at ?? anyway ?? interrupted) === undefined) return { journal };
  throw usageError('--resume-at, --resume-anyway and --interrupted need --resume FILE');
}

async function run(playbooks: string[], flags: FlagValues<typeof FLAGS>, io: Io): Promise<number> {
  checkPlanFlags(flags);
  const settings = await io.configure(flags);
  announceSettings(settings, io);
  if (flags.merge) return mergeSlices(playbooks, io.display);
  if (flags.showPlan) return (await import('../run/saved-plan.ts')).showPlan(playbooks, flags, settings, io);

  const { startAtTask, step, explain, out, apply, allow, allowDependent } = flags;
  const slice = flags.slice && { ...flags.slice, acceptChangedMeaning: flags.sliceAnyway };
  const common = { ...projectOptions(flags, io), slice };
  // The inventory is read before any playbook is, and may need the plugins beside one.
  const playbookDir = dirname(settings.config.path(playbooks[0] ?? '.'));
  const inspection = { ...common, settings: { ...common.settings, playbookDir } };
  if (flags.preflight) {
    const { printPreflight } = await import('../run/preflight.ts');
    return printPreflight(await inspect(inspection, (inspector) => inspector.preflight(playbooks)), io.display);
  }
  if (explain !== undefined) {
    const { ExplanationPrinter } = await import('../run/explanation.ts');
    const printer = new ExplanationPrinter(io.display, explain, settings);
    for (const play of await inspect(inspection, (inspector) => inspector.explain(playbooks, explain))) {
      printer.play(play);
    }
  } else if (flags.syntaxCheck) {
    for (const { name } of await inspect(inspection, (inspector) => inspector.checkSyntax(playbooks))) {
      io.display.print(`\nplaybook: ${name}`);
    }
  } else if (flags.listHosts || flags.listTasks || flags.listTags) {
    // Whoever asks which tags there are also wants those of tasks that run only on request.
    const listsEveryTag = flags.listTags && settings.tagsRun.length + settings.tagsSkip.length === 0;
    const listing = listsEveryTag ? { ...inspection, tags: ['all', 'never'] } : inspection;
    for (const playbook of await inspect(listing, (inspector) => inspector.list(playbooks))) {
      io.display.print(describePlaybook(playbook, flags));
    }
  } else if (out !== undefined || flags.markdown) {
    return (await import('../run/saved-plan.ts')).makePlan(playbooks, flags, { out, startAtTask, slice }, settings, io);
  } else if (apply !== undefined) {
    const own = { startAtTask, slice, allow, allowDependent };
    return execute(flags, settings, io, ({ check, ...options }) => applyPlan(apply, playbooks, { ...options, ...own }));
  } else {
    const own = { startAtTask, step, slice, ...journalOptions(flags) };
    return execute(flags, settings, io, (options) => runPlaybook(playbooks, { ...options, ...own }));
  }
  return ExitCode.ok;
}
