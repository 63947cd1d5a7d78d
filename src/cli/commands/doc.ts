import { settingsAmong } from '../../config/settings.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { dumpJson } from '../../formats/json/index.ts';
import { openProject } from '../../index.ts';
import { shortName } from '../../playbook/collections.ts';
import type { PluginKind } from '../../plugin/kinds.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import { type Library, pluginLibrary } from '../doc/library.ts';
import { roleLibrary } from '../doc/roles.ts';
import { MODULE_PATH_FLAGS, PLAYBOOK_DIR_FLAGS, VERBOSITY_FLAGS } from '../frame/flags.ts';
import type { Io } from '../frame/io.ts';
import { choice, type FlagValues, type Program, repeated, text, toggle } from '../frame/program.ts';
import { usageError } from '../frame/usage-error.ts';

const KINDS = [
  'module',
  'filter',
  'test',
  'lookup',
  'callback',
  'inventory',
  'vars',
  'cache',
  'connection',
  'become',
  'shell',
  'strategy',
  'terminal',
] as const satisfies PluginKind[];

const FLAGS = {
  kind: choice('-t, --type KIND', 'the kind of plugin, module by default', [...KINDS, 'role']),
  list: {
    ...toggle('-l, --list', 'list the plugins, or those of the collections that are named'),
    conflicts: 'snippet',
  },
  listFiles: {
    ...toggle('-F, --list_files, --list-files', 'as -l, with the file of each plugin'),
    conflicts: 'snippet',
  },
  snippet: toggle('-s, --snippet', 'print a task to paste and fill in'),
  json: toggle('-j, --json', 'print JSON'),
  rolesPath: repeated('-r, --roles-path FOLDERS', 'where to look for roles, separated by colons; repeatable'),
  entryPoint: text('-e, --entry-point NAME', 'only this entry point of a role'),
  ...MODULE_PATH_FLAGS,
  ...PLAYBOOK_DIR_FLAGS,
  ...VERBOSITY_FLAGS,
};

type Flags = FlagValues<typeof FLAGS>;

export default function define(program: Program, io: Io): void {
  program
    .description('Show the options of modules, other plugins and roles.')
    .argument('[plugin...]', 'plugins, by short or qualified name')
    .examples({
      "A module's options": `${program.name()} lineinfile`,
      'Every filter': `${program.name()} -t filter -l`,
    })
    .run(FLAGS, async (flags, names) => {
      const lists = flags.list || flags.listFiles;
      if (!lists && names.length === 0) program.error('error: name a plugin, or list them with -l');
      if (flags.snippet && !/^(module|lookup|inventory)$/.test(flags.kind ?? 'module')) {
        throw usageError('there are snippets only for modules, lookups and inventory plugins');
      }
      const { playbookDir } = await io.configure(flags);
      // Documentation needs no vault, so nothing is asked for.
      const settings = { ...settingsAmong(flags), askVaultPass: false, vaultIdentityList: [], vaultPasswordFile: '' };
      const project = await openProject({ settings, onEvent: io.onEvent });
      if (playbookDir) project.plugins.addFolder(playbookDir);
      const { kind = 'module' } = flags;
      const library = kind === 'role' ? roleLibrary(project, flags) : pluginLibrary(project, kind, flags);
      await (lists ? list : show)(library, names, flags, io);
    });
}

async function list(library: Library, wanted: string[], { json, listFiles }: Flags, io: Io): Promise<void> {
  const isWanted = (name: string) => wanted.length === 0 || wanted.some((start) => `${name}.`.startsWith(`${start}.`));
  const names = library.names(isWanted).filter(isWanted);
  const describe = async (name: string) =>
    listFiles ? { summary: library.pathOf(name), listed: library.pathOf(name) } : library.summarize(name);
  const rows = await Promise.all(names.map(async (name) => [name, await describe(name)] as const));
  const width = names.reduce((widest, name) => Math.max(widest, name.length), 0);
  if (json) printJson(Object.fromEntries(rows.map(([name, { listed }]) => [name, listed])), io);
  else for (const [name, { summary }] of rows) io.display.print(`${name.padEnd(width)} ${summary}`.trimEnd());
}

async function show(library: Library, names: string[], { kind = 'module', json }: Flags, io: Io): Promise<void> {
  const documents: [string, PlainObject][] = [];
  for (const name of names) {
    const found = await library.find(name);
    if (!found) {
      // As in Ansible, this is not a failure.
      const hint = didYouMean(
        name,
        library.names().flatMap((known) => [shortName(known), known]),
      );
      io.report({ severity: 'warning', code: `unknown-${kind}`, summary: `${name} was not found`, hint });
    } else if (json) documents.push([name, found.document()]);
    else io.display.print(found.page());
  }
  if (json) printJson(Object.fromEntries(documents), io);
}

function printJson(data: PlainObject, io: Io): void {
  io.display.print(dumpJson(fromPlain(data), { indent: 4, sortKeys: true, lenient: true }));
}
