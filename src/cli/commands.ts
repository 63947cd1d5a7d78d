import { loadSettings } from '../config/load.ts';
import { ExitCode } from '../diagnostics/diagnostic.ts';
import type { Io } from './frame/io.ts';
import { Program } from './frame/program.ts';
import { describeVersion } from './frame/version.ts';

/** Declares a command's arguments, flags and action. */
export type DefineCommand = (program: Program, io: Io) => void;

export const COMMANDS = {
  fettle: () => import('./commands/ad-hoc.ts'),
  'fettle-doc': () => import('./commands/doc.ts'),
  'fettle-config': () => import('./commands/config.ts'),
  'fettle-console': () => import('./commands/console.ts'),
  'fettle-galaxy': () => import('./commands/galaxy.ts'),
  'fettle-inventory': () => import('./commands/inventory.ts'),
  'fettle-links': () => import('./commands/links.ts'),
  'fettle-playbook': () => import('./commands/playbook.ts'),
  'fettle-pull': () => import('./commands/pull.ts'),
  'fettle-vault': () => import('./commands/vault.ts'),
} satisfies Record<string, () => Promise<{ default: DefineCommand }>>;

export type CommandName = keyof typeof COMMANDS;

/** The command that a program name stands for, in fettle's spelling or Ansible's. */
export function commandNamed(name: string): CommandName | undefined {
  const own = name.replace(/^ansible/, 'fettle');
  return Object.hasOwn(COMMANDS, own) ? (own as CommandName) : undefined;
}

/** The first words that the single executable takes for its other commands. The package has a file for each. */
export function commandWordsOf(startedAs: string): string[] {
  if (startedAs !== 'fettle' || process.argv[1] !== process.execPath) return [];
  return Object.keys(COMMANDS).flatMap((name) => name.split('-').slice(1));
}

/** Loads only this command. */
export async function createProgram(name: CommandName, io: Io): Promise<Program> {
  const program = new Program(io.name)
    .exitOverride()
    .enablePositionalOptions()
    .showHelpAfterError('(--help lists the options)')
    .configureOutput({
      writeOut: (text) => io.display.write(text),
      writeErr: (text) => io.display.write(text, { stderr: true }),
      outputError: (text) => io.display.print(`${io.name}: ${text}`, { stderr: true }),
    })
    .helpOption('-h, --help', 'show this help')
    .option('--version', 'show the version and where settings come from')
    .on('option:version', () => {
      io.display.print(describeVersion(io.name, loadSettings({ report: io.report })));
      io.exit(ExitCode.ok);
    });
  (await COMMANDS[name]()).default(program, io);
  const words = commandWordsOf(io.name).join(', ');
  return words && name === 'fettle'
    ? program.addHelpText('after', `\nOther commands, as in "fettle playbook --help":\n  ${words}`)
    : program;
}
