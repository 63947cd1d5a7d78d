import { openProject } from '../../index.ts';
import type { PluginKind } from '../../plugin/kinds.ts';
import type { PluginRegistry } from '../../plugin/registry.ts';
import { ExitCode } from '../../values/diagnostic.ts';
import { dumpJson } from '../../values/json.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import { didYouMean } from '../../values/suggest.ts';
import { entryNames, findEntry } from '../doc/entries.ts';
import { toDocument, toPage, toSnippet } from '../doc/render.ts';
import { MODULE_PATH_FLAGS, PLAYBOOK_DIR_FLAGS, VERBOSITY_FLAGS } from '../flags.ts';
import type { Io } from '../io.ts';
import { choice, type FlagValues, type Program, toggle } from '../program.ts';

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
] as const satisfies PluginKind[];

const FLAGS = {
  kind: choice('-t, --type KIND', 'the kind of plugin, module by default', KINDS),
  list: {
    ...toggle('-l, --list', 'list the plugins, or those of the collections that are named'),
    conflicts: 'snippet',
  },
  snippet: toggle('-s, --snippet', 'print a task to paste and fill in'),
  json: toggle('-j, --json', 'print JSON'),
  ...MODULE_PATH_FLAGS,
  ...PLAYBOOK_DIR_FLAGS,
  ...VERBOSITY_FLAGS,
};

type Flags = FlagValues<typeof FLAGS>;

export default function define(program: Program, io: Io): void {
  program
    .description('Show the options of modules and other plugins.')
    .argument('[plugin...]', 'plugins, by short or qualified name')
    .examples({
      "A module's options": `${program.name()} lineinfile`,
      'Every filter': `${program.name()} -t filter -l`,
    })
    .run(FLAGS, async (flags, names) => {
      if (!flags.list && names.length === 0) program.error('error: name a plugin, or list them with -l');
      const { playbookDir } = await io.configure(flags);
      // Documentation needs no vault, so nothing is asked for.
      const settings = { ...flags, askVaultPass: false, vaultIdentityList: [] };
      const { plugins } = await openProject({ settings, onEvent: io.onEvent });
      if (playbookDir) plugins.addFolder(playbookDir);
      return flags.list ? list(plugins, names, flags, io) : show(plugins, names, flags, io);
    });
}

async function list(plugins: PluginRegistry, collections: string[], { kind = 'module', json }: Flags, io: Io) {
  const isWanted = (name: string) =>
    collections.length === 0 || collections.some((start) => name.startsWith(`${start}.`));
  const names = entryNames(plugins, kind).filter(isWanted);
  const rows = await Promise.all(
    names.map(async (name) => [name, (await findEntry(plugins, kind, name))?.summary ?? ''] as const),
  );
  const width = Math.max(...names.map((name) => name.length));
  if (json) printJson(Object.fromEntries(rows), io);
  else for (const [name, summary] of rows) io.display.print(`${name.padEnd(width)} ${summary}`.trimEnd());
  return ExitCode.ok;
}

async function show(plugins: PluginRegistry, names: string[], { kind = 'module', json, snippet }: Flags, io: Io) {
  const documents: [string, PlainObject][] = [];
  for (const name of names) {
    const entry = await findEntry(plugins, kind, name);
    if (!entry) {
      // As in Ansible, this is not a failure.
      const hint = didYouMean(name, plugins.names(kind));
      io.report({ severity: 'warning', code: `unknown-${kind}`, summary: `${name} was not found`, hint });
    } else if (json) documents.push([name, toDocument(entry, kind)]);
    else io.display.print(snippet ? toSnippet(entry) : toPage(entry, kind));
  }
  if (json) printJson(Object.fromEntries(documents), io);
  return ExitCode.ok;
}

function printJson(data: PlainObject, io: Io): void {
  io.display.print(dumpJson(fromPlain(data), { indent: 4, sortKeys: true }));
}
