import { ExitCode } from '../../diagnostics/diagnostic.ts';
import { inspect, withConsole } from '../../index.ts';
import { Conversation } from '../console/conversation.ts';
import { PLAYBOOK_DIR_FLAGS } from '../frame/flags.ts';
import type { Io } from '../frame/io.ts';
import { type FlagValues, integer, type Program, toggle } from '../frame/program.ts';
import { announceSettings } from '../frame/version.ts';
import { describeHosts } from '../run/listing.ts';
import { projectOptions, RUN_FLAGS } from '../run/options.ts';
import { obtainPasswords } from '../run/passwords.ts';

// A plan and a report sum up one run, and a console has many.
const { plan: _plan, reportFile: _reportFile, ...SHARED_FLAGS } = RUN_FLAGS;

const FLAGS = {
  ...SHARED_FLAGS,
  ...PLAYBOOK_DIR_FLAGS,
  step: toggle('--step', 'ask before each task'),
  taskTimeout: integer('--task-timeout SECONDS', 'fail a task when it takes longer'),
};

export default function define(program: Program, io: Io): void {
  program
    .description('Run modules and commands on hosts as you type them, over connections that stay open.')
    .argument('[pattern]', 'the hosts to start with (default: all)')
    .examples({ 'Work on the web servers as root': `${program.name()} web -i hosts --become` })
    .run(FLAGS, (flags, [pattern = 'all']) => converse(pattern, flags, io));
}

async function converse(pattern: string, flags: FlagValues<typeof FLAGS>, io: Io): Promise<number> {
  const settings = await io.configure(flags);
  announceSettings(settings, io);
  const project = projectOptions(flags, io);
  if (flags.listHosts) {
    io.display.print(describeHosts(await inspect(project, async (inspector) => inspector.hosts(pattern)), '  '));
    return ExitCode.ok;
  }
  const { check = false, flushCache, live, step } = flags;
  const options = { ...project, check, flushCache, live, step, passwords: await obtainPasswords(settings, io) };
  await withConsole(options, (hosts) => new Conversation(hosts, { pattern, check }, settings, io).hold());
  return ExitCode.ok;
}
