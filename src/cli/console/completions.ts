import type { HostConsole } from '../../executor/console.ts';
import { pluginLibrary } from '../doc/library.ts';
import { CONSOLE_COMMANDS } from './commands.ts';

/** What Tab offers for the last word of a line, and that word. */
export async function completions(typed: string, hosts: HostConsole): Promise<[string[], string]> {
  const [first = '', ...rest] = typed.trimStart().split(/\s+/);
  const word = first === 'cd' && rest.length > 0 ? typed.replace(/.*[\s:,&!]/, '') : (rest.at(-1) ?? first);
  const offers = rest.length === 0 || first === 'help' ? names(word, hosts) : await argumentsOf(first, hosts);
  return [[...new Set(offers)].filter((offer) => offer.startsWith(word)).sort(), word];
}

function names(word: string, { project }: HostConsole): string[] {
  const { plugins, collections } = project;
  const inCollections = pluginLibrary(project, 'module', {}).names((collection) => word.startsWith(`${collection}.`));
  return [
    ...CONSOLE_COMMANDS.keys(),
    ...['help', 'exit', ...plugins.names('module'), ...plugins.names('action')],
    ...collections.installed().map((collection) => `${collection}.`),
    ...inCollections,
  ];
}

async function argumentsOf(command: string, { inventory, project }: HostConsole): Promise<string[]> {
  if (command === 'cd') return [...inventory.groups.keys(), ...inventory.hosts.keys()];
  const entry = await pluginLibrary(project, 'module', {}).entry(command);
  return Object.keys(entry?.options ?? {}).map((option) => `${option}=`);
}
