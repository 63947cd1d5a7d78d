import { writeFileSync } from 'node:fs';
import { type Settings, settingsAmong } from '../../config/settings.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { dumpJson } from '../../formats/json/index.ts';
import { dumpYaml } from '../../formats/yaml/dump.ts';
import { inspect, openProject } from '../../index.ts';
import { selectHosts } from '../../inventory/patterns.ts';
import { textToBytes } from '../../text/bytes.ts';
import type { Dict } from '../../values/value.ts';
import { loadExtraVars } from '../../variables/extra-vars.ts';
import * as shared from '../frame/flags.ts';
import type { Io } from '../frame/io.ts';
import { type FlagValues, ownFlags, type Program, text, toggle } from '../frame/program.ts';
import { usageError } from '../frame/usage-error.ts';
import { announceSettings } from '../frame/version.ts';
import { forJson, toToml } from '../inventory/formats.ts';
import { drawGraph } from '../inventory/graph.ts';
import { jsonListing, tomlListing, yamlListing } from '../inventory/listing.ts';
import { InventoryView } from '../inventory/view.ts';
import { projectOptions } from '../run/options.ts';

const FLAGS = {
  list: toggle('--list', 'print every group and host, as an inventory script would'),
  host: text('--host HOST', "print one host's variables"),
  graph: toggle('--graph', 'draw the tree of groups and hosts'),
  yaml: toggle('-y, --yaml', 'print YAML rather than JSON'),
  toml: toggle('--toml', 'print TOML rather than JSON'),
  vars: toggle('--vars', 'with --graph, show variables too'),
  inventoryExport: toggle('--export', 'leave variables on the groups that define them'),
  output: text('--output FILE', 'write to this file'),
  ...ownFlags({
    explain: text('--explain VARIABLE', 'with --host, show where a variable gets its value'),
    showSecrets: toggle('--show-secrets', 'with --explain, do not mask vault values and passwords'),
  }),
  ...shared.INVENTORY_FLAGS,
  ...shared.EXTRA_VARS_FLAGS,
  ...shared.PLAYBOOK_DIR_FLAGS,
  ...shared.VAULT_FLAGS,
  ...shared.VERBOSITY_FLAGS,
};

type InventoryFlags = FlagValues<typeof FLAGS>;

export default function define(program: Program, io: Io): void {
  program
    .description('Show the inventory as fettle sees it.')
    .argument('[group]', 'the group that --graph starts from')
    .examples({
      'Draw the groups': `${program.name()} -i hosts --graph`,
      "One host's variables, with those of group_vars and host_vars": `${program.name()} -i hosts --host web1`,
      'Convert an inventory to YAML': `${program.name()} -i hosts --list --export --yaml`,
    })
    .run(FLAGS, (flags, [group = 'all']) => run(group, flags, io));
}

async function run(group: string, flags: InventoryFlags, io: Io): Promise<void> {
  const settings = await io.configure(flags);
  announceSettings(settings, io);
  if ([flags.list, flags.host, flags.graph].filter(Boolean).length !== 1) {
    throw usageError('give exactly one of --list, --host and --graph');
  }
  if (flags.explain !== undefined) return explain(flags.explain, flags, settings, io);
  const project = await openProject({
    settings: settingsAmong(flags),
    terminal: io.terminal,
    secrets: io.secrets,
    onEvent: io.onEvent,
  });
  const extraVars = loadExtraVars(project, flags.extraVars).toReversed();
  const view = await InventoryView.open(project, { ...flags, extraVars });
  const result = flags.graph ? graph(view, group, flags) : await serialise(select(view, flags), flags);
  if (flags.output) writeFileSync(flags.output, textToBytes(result));
  else if (flags.graph) io.display.print(result);
  else io.display.write(result);
}

async function explain(variable: string, flags: InventoryFlags, settings: Settings, io: Io): Promise<void> {
  const { host: pattern } = flags;
  if (!pattern) throw usageError('--explain needs --host');
  const hosts = await inspect(projectOptions(flags, io), (inspector) =>
    inspector.explainInInventory(pattern, variable),
  );
  if (hosts.length === 0) throw usageError(`no host matches "${pattern}"`);
  const { ExplanationPrinter } = await import('../run/explanation.ts');
  new ExplanationPrinter(io.display, variable, settings).hosts(hosts);
  if (hosts.some(({ definitions }) => definitions[0]?.origin !== 'extra vars')) {
    io.display.print('\nA play can override this with its vars, roles and tasks: see fettle-playbook --explain.');
  }
}

function graph(view: InventoryView, name: string, { vars = false }: InventoryFlags): string {
  const { groups } = view.inventory;
  const group = groups.get(name);
  if (!group) throw usageError(`there is no group "${name}"`, didYouMean(name, groups.keys()));
  return drawGraph(view, group, vars);
}

function select(view: InventoryView, { host: pattern, yaml, toml }: InventoryFlags): Dict {
  if (!pattern) return yaml ? yamlListing(view) : toml ? tomlListing(view) : jsonListing(view);
  const [host, another] = selectHosts(view.inventory, pattern);
  if (!host || another) throw usageError(`--host must name exactly one host, and "${pattern}" does not`);
  return view.hostVariables(host);
}

async function serialise(data: Dict, { yaml, toml }: InventoryFlags): Promise<string> {
  if (yaml) return dumpYaml(data, { lenient: true, markUnsafe: true });
  if (toml) return toToml(data);
  return `${dumpJson(forJson(data), { indent: 4, sortKeys: true, ensureAscii: false, lenient: true })}\n`;
}
