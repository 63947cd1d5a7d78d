import type { Command, Option } from 'commander';
import { shortName } from '../playbook/collections.ts';
import type { PluginKind } from '../plugin/kinds.ts';
import { COMMANDS, commandNamed, commandWordsOf, createProgram } from './commands.ts';
import type { Io } from './frame/io.ts';
import { namesOf } from './frame/program.ts';
import { usageError } from './frame/usage-error.ts';

// Each script only asks `fettle --complete WORDS...` for candidates, and offers file names when there are none.
const SCRIPTS: Readonly<Record<string, (commands: string) => string>> = {
  bash: (commands) => `_fettle() {
  mapfile -t COMPREPLY < <(fettle --complete "\${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null | cut -f1)
}
complete -o default -F _fettle ${commands}`,
  zsh: (commands) => `_fettle() {
  local -a offers
  offers=(\${(f)"$(fettle --complete "\${(@)words[1,CURRENT]}" 2>/dev/null | tr '\\t' :)"})
  if (( $#offers )); then _describe fettle offers; else _files; fi
}
compdef _fettle ${commands}`,
  fish: (commands) => `function __fettle
  set -l word (commandline -ct)
  fettle --complete (commandline -opc) "$word" 2>/dev/null | grep .; or __fish_complete_path "$word"
end
for name in ${commands}
  complete -c $name -f -a '(__fettle)'
end`,
};

/** The flags whose value is a plugin's name, by key. */
const PLUGIN_FLAGS: Readonly<Record<string, readonly PluginKind[]>> = {
  moduleName: ['module', 'action'],
  transport: ['connection'],
  becomeMethod: ['become'],
};

type Offer = readonly [word: string, description?: string];

/** `fettle --completion SHELL` */
export function printCompletionScript([shell = '']: readonly string[], io: Io): void {
  const script = Object.hasOwn(SCRIPTS, shell) ? SCRIPTS[shell] : undefined;
  if (!script) throw usageError('--completion takes bash, zsh or fish', undefined, 'unknown-shell');
  io.display.write(`${script(Object.keys(COMMANDS).join(' '))}\n`);
}

/** `fettle --complete COMMAND WORDS...`, where the last word is the one being typed. */
export async function printCompletions([path = '', ...words]: readonly string[], io: Io): Promise<void> {
  const startedAs = path.slice(path.lastIndexOf('/') + 1);
  const name = commandNamed(startedAs);
  const typed = words.pop() ?? '';
  if (!name) return;
  let command: Command = await createProgram(name, io);
  for (const word of words) command = command.commands.find((child) => child.name() === word) ?? command;
  const offers = await offersFor(command, words.at(-1) ?? '', typed);
  if (words.length === 0) offers.push(...commandWordsOf(startedAs).map((word): Offer => [word]));
  for (const offer of offers) if (offer[0].startsWith(typed)) io.display.write(`${offer.join('\t')}\n`);
}

async function offersFor(command: Command, previous: string, typed: string): Promise<Offer[]> {
  const options = command.createHelp().visibleOptions(command);
  const awaited = options.find((option) => option.required && namesOf(option).includes(previous));
  if (awaited) return (await valuesOf(awaited)).map((value) => [value]);
  if (typed.startsWith('-')) return options.map((option) => [option.long ?? option.flags, option.description]);
  return command.commands.map((child) => [child.name(), child.description()]);
}

/** Only the built-in plugins: pressing Tab must not run a project's code. */
async function valuesOf(option: Option): Promise<string[]> {
  const { builtinNames } = await import('../index.ts');
  const plugins = (PLUGIN_FLAGS[option.attributeName()] ?? []).flatMap((kind) =>
    builtinNames(kind).flatMap((name) => [name, shortName(name)]),
  );
  return option.argChoices ?? [...new Set(plugins)];
}
