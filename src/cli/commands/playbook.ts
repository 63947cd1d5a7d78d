import { runPlaybook } from '../../index.ts';
import { TAG_FLAGS } from '../flags.ts';
import type { Io } from '../io.ts';
import { type FlagValues, type Program, text, toggle } from '../program.ts';
import { RUN_FLAGS, runOptions } from '../run/options.ts';

const FLAGS = {
  ...RUN_FLAGS,
  ...TAG_FLAGS,
  startAtTask: text('--start-at-task NAME', 'skip the tasks before the first one with this name'),
  step: toggle('--step', 'ask before each task'),
  forceHandlers: toggle('--force-handlers', 'run notified handlers even on hosts that have failed'),
  listTasks: toggle('--list-tasks', 'list the tasks that would run, and run nothing'),
  listTags: toggle('--list-tags', 'list the tags, and run nothing'),
  syntaxCheck: toggle('--syntax-check', 'load the playbooks, and run nothing'),
};

export default function define(program: Program, io: Io): void {
  program
    .description('Run playbooks on the hosts of an inventory.')
    .argument('<playbook...>', 'playbook files, or the names of playbooks in collections')
    .examples({
      'Run a playbook': `${program.name()} -i hosts site.yml`,
      'Only some hosts and tags, with a variable': `${program.name()} site.yml -l web -t deploy -e version=1.4`,
    })
    .run(FLAGS, (flags, playbooks) => run(playbooks, flags, io));
}

async function run(playbooks: string[], flags: FlagValues<typeof FLAGS>, io: Io): Promise<number> {
  const settings = await io.configure(flags);
  const { startAtTask, step } = flags;
  return (await runPlaybook(playbooks, { ...(await runOptions(flags, settings, io)), startAtTask, step })).exitCode;
}
