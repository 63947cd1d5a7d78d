import { catalogued } from '../../builtins.ts';
import { ExitCode, type FettleError } from '../../diagnostics/diagnostic.ts';
import { inspect, runModule } from '../../index.ts';
import { coreName } from '../../playbook/collections.ts';
import { PLAYBOOK_DIR_FLAGS } from '../frame/flags.ts';
import type { Io } from '../frame/io.ts';
import { type FlagValues, integer, type Program, text, toggle } from '../frame/program.ts';
import { usageError } from '../frame/usage-error.ts';
import { announceSettings } from '../frame/version.ts';
import { execute } from '../run/execute.ts';
import { describeHosts } from '../run/listing.ts';
import { projectOptions, RUN_FLAGS } from '../run/options.ts';

const FLAGS = {
  moduleName: text('-m, --module-name MODULE', 'the module to run (default: command)'),
  moduleArgs: text('-a, --args ARGS', 'its arguments, as key=value pairs or JSON'),
  ...RUN_FLAGS,
  ...PLAYBOOK_DIR_FLAGS,
  oneLine: { ...toggle('-o, --one-line', 'print each result on one line'), conflicts: 'plan' },
  callbackTreeDir: text('-t, --tree FOLDER', "also save each host's result in this folder"),
  background: integer('-B, --background SECONDS', 'run in the background, for at most this long'),
  pollInterval: integer('-P, --poll SECONDS', 'with -B, how often to look; 0 does not wait (default: 15)'),
  taskTimeout: integer('--task-timeout SECONDS', 'fail the task when it takes longer'),
};

export default function define(program: Program, io: Io): void {
  program
    .description('Run one module on the hosts that match a pattern.')
    .argument('<pattern>', 'hosts and groups, such as "all" or "web:!web3"')
    .examples({
      'Check that every host answers': `${program.name()} all -i hosts -m ping`,
      'Run a command, and watch its output': `${program.name()} web -a 'apt-get update' --become --live`,
      'Set up completion (bash, zsh or fish)': 'source <(fettle --completion bash)',
      'See what a module would change': `${program.name()} db -m lineinfile -a 'path=/etc/motd line=hello' -CD`,
    })
    .run(FLAGS, (flags, [pattern = '']) => run(pattern, flags, io));
}

async function run(pattern: string, flags: FlagValues<typeof FLAGS>, io: Io): Promise<number> {
  const settings = await io.configure(flags);
  announceSettings(settings, io);
  if (flags.listHosts) {
    io.display.print(
      describeHosts(await inspect(projectOptions(flags, io), async (inspector) => inspector.hosts(pattern)), '  '),
    );
    return ExitCode.ok;
  }
  const { moduleName: module, moduleArgs: args, pollInterval: poll } = settings;
  if (!args && catalogued().traitsOf(module).freeForm === 'command-line') throw missingArguments(module, pattern);
  if (coreName(module) === 'import_playbook') throw usageError('a playbook is run by fettle-playbook');

  const callbacks = [...(flags.oneLine ? ['oneline'] : []), ...(flags.callbackTreeDir ? ['tree'] : [])];
  const call = { pattern, module, args, async: flags.background, poll };
  return execute(flags, settings, io, (options) =>
    runModule(call, { ...options, callbacks: [...options.callbacks, ...callbacks] }),
  );
}

function missingArguments(module: string, pattern: string): FettleError {
  const hint = /\.ya?ml$/.test(pattern)
    ? 'a playbook is run by fettle-playbook'
    : 'give them with -a, or choose a module with -m';
  return usageError(`No argument passed to ${module} module`, hint, 'no-arguments');
}
