import { DEVICE, type DeviceLine, runModule, type TerminalPlugin } from 'fettle/internal';
import {
  type ArgsOf,
  type Dict,
  defineModule,
  defineOptions,
  fromPlain,
  isTruthy,
  ModuleFailure,
  str,
  type TaskContext,
} from 'fettle/plugin';
import { backUp } from './backup.ts';
import { missingLines } from './missing-lines.ts';
import { withLine } from './with-line.ts';

/** They need a vendor's cliconf plugin. */
const VENDORS_OPTIONS = {
  replace: { type: 'str', doc: 'Replace the whole configuration, if the platform can.' },
  rollback: { type: 'int', doc: 'Go back to this earlier configuration, if the platform can.' },
  commit_comment: { type: 'str', doc: 'A comment for the commit, if the platform keeps one.' },
  defaults: { type: 'bool', default: false, doc: 'Compare with the default settings too, if the platform shows them.' },
  multiline_delimiter: {
    type: 'str',
    doc: 'What surrounds a value of several lines, if the platform has such values.',
  },
  diff_replace: { type: 'str', choices: ['line', 'block', 'config'], doc: 'How much is sent when a line differs.' },
  diff_match: { type: 'str', choices: ['line', 'strict', 'exact', 'none'], doc: 'How lines are compared.' },
  diff_ignore_lines: { type: 'list', elements: 'str', doc: 'Patterns for lines that are not compared.' },
} as const;

const options = defineOptions(
  {
    config: { type: 'str', doc: 'The lines, written and indented as the running configuration shows them.' },
    commit: { type: 'bool', doc: 'With `false`, a platform without commits is left as it is, as in check mode.' },
    backup: { type: 'bool', default: false, doc: 'First save the running configuration on the controller.' },
    backup_options: {
      type: 'dict',
      doc: 'Where the backup goes.',
      options: {
        filename: { type: 'str', doc: "The default has the host's name, the date and the time." },
        dir_path: { type: 'str', doc: 'The default is `backup`, in the role or else beside the playbook.' },
      },
    },
    ...VENDORS_OPTIONS,
  },
  { mutuallyExclusive: [['config', 'rollback']] },
);
type Args = ArgsOf<typeof options>;

type Commands = NonNullable<TerminalPlugin['configuration']>;

async function enterLines(line: DeviceLine, { enter, leave }: Commands, lines: readonly string[]): Promise<void> {
  const outside = line.prompt;
  await line.send(enter);
  const showsMode = line.prompt !== outside;
  // After one exit too many, a line such as `reload` or `no debug all` would be obeyed as a command.
  const hasLeft = () => showsMode && line.prompt === outside;
  try {
    for (const command of lines) {
      if (hasLeft()) await line.send(enter);
      await line.send(command);
    }
  } finally {
    if (line.isLoggedIn && !hasLeft()) await line.send(leave);
  }
}

async function configure(line: DeviceLine, commands: Commands, args: Args, context: TaskContext) {
  const refused = Object.keys(VENDORS_OPTIONS).find((name) => (args[name as keyof Args] ?? false) !== false);
  if (refused) throw new ModuleFailure(`Option ${refused} is not supported on this platform`);
  if (!args.config && !args.backup) return {};
  const running = await line.send(commands.show);
  const backup = args.backup ? await backUp(running, args.backup_options, context) : undefined;
  const missing = missingLines(args.config ?? '', running);
  if (missing.length === 0) return { ...backup };
  context.addDiff({ prepared: missing.join('\n') });
  if (!context.check && args.commit !== false) await enterLines(line, commands, missing);
  return { ...backup, changed: true, commands: missing };
}

/** ansible.netcommon's module knows how to drive a cliconf plugin. */
async function configureInPython(args: Args, context: TaskContext): Promise<Dict> {
  const python = context.pythonVersionOf('ansible.netcommon.cli_config');
  if (!python?.load)
    throw new ModuleFailure('cli_config needs ansible.netcommon for this platform', {}, python?.installation);
  const result = (await runModule(await python.load(), fromPlain(args), context, python.name)) as Dict;
  const running = result.get('__backup__');
  if (!result.delete('__backup__')) return result;
  const backup = await backUp(str(running ?? '').trim(), args.backup_options, context);
  const changed = backup.changed || isTruthy(result.get('changed') ?? false);
  return new Map([...result, ...fromPlain({ ...backup, changed })]);
}

export default defineModule({
  doc: "Adds lines to a network device's configuration.",
  runsOn: [DEVICE],
  options,
  supportsCheck: true,

  run: (args, context) =>
    withLine(context, async (line) => {
      const { terminal, networkOs } = line.device;
      if (terminal.configuration) return configure(line, terminal.configuration, args, context);
      if ('callCliconf' in terminal) return configureInPython(args, context);
      throw new ModuleFailure(`the terminal plugin ${networkOs} does not say how its devices are configured`);
    }),
});
