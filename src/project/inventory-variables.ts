import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import type { Group } from '../inventory/group.ts';
import { InventoryHost } from '../inventory/host.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Membership } from '../inventory/membership.ts';
import { pythonSourceMatches } from '../loader/plugin-files.ts';
import type { VariableReader, VarsPlugin } from '../plugin/vars.ts';
import type { Layer } from '../scopes/layer.ts';
import type { Dict } from '../values/value.ts';
import type { Project } from './project.ts';

type Target = InventoryHost | Group;
type LayerReader = (target: Target) => readonly Layer[];
/** `sources` is the inventory's folders too, for the plugins whose variables count as written in the inventory. */
type Place = (typeof PLACES)[number];

const PLACES = ['sources', 'inventory', 'playbook'] as const;

/** What each word of the `precedence` setting stands for. A place means the vars plugins of its folders. */
const LEVELS: Readonly<Record<string, { readonly all: boolean; readonly place?: Place }>> = {
  all_inventory: { all: true },
  groups_inventory: { all: false },
  all_plugins_inventory: { all: true, place: 'inventory' },
  all_plugins_play: { all: true, place: 'playbook' },
  groups_plugins_inventory: { all: false, place: 'inventory' },
  groups_plugins_play: { all: false, place: 'playbook' },
};

/** The layers of variables that hosts get from the inventory, and from vars plugins, under some playbook folders. */
export class InventoryVariables {
  readonly #folders: Record<Place, readonly string[]>;
  #readers: Partial<Record<Place, LayerReader[]>> = {};
  readonly #siblings = new Map<string, InventoryVariables>();
  #groupLayers = new WeakMap<Membership, readonly Layer[]>();
  #hostLayers = new WeakMap<InventoryHost, { groups: object; own: object; layers: readonly Layer[] }>();
  #prepared: { readonly groups: Dict; readonly done: Promise<void> } | undefined;

  /** With the enabled vars plugins. It keeps up with changes to the inventory. */
  static async open(
    project: Project,
    inventory: Inventory,
    playbookFolders: readonly string[] = [],
    { forTasks = true } = {},
  ) {
    const plugins = (await enabledPlugins(project)).filter(({ stage }) => forTasks || stage !== 'task');
    const variables = new InventoryVariables(project, inventory, plugins, playbookFolders);
    await variables.prepare();
    return variables;
  }

  constructor(
    private readonly project: Project,
    private readonly inventory: Inventory,
    private readonly plugins: readonly VarsPlugin[],
    playbookFolders: readonly string[] = [],
  ) {
    const paths = inventory.sources.filter((source) => existsSync(source));
    const folders = paths.map((path) => (statSync(path).isDirectory() ? path : dirname(path)));
    this.#folders = { sources: folders, inventory: folders, playbook: playbookFolders };
  }

  /** The same inventory under other playbook folders. */
  beside(playbookFolders: readonly string[]): InventoryVariables {
    const open = () => new InventoryVariables(this.project, this.inventory, this.plugins, playbookFolders);
    return getOrAdd(this.#siblings, playbookFolders.join('\0'), open);
  }

  /** Lets plugins that have to wait for their variables catch up with the inventory. No promise is made if none does. */
  prepare(): Promise<void> | undefined {
    if (!this.plugins.some((plugin) => plugin.prepare)) return undefined;
    const groups = this.inventory.hostNamesByGroup;
    if (this.#prepared?.groups !== groups) this.#prepared = { groups, done: this.#prepare() };
    return this.#prepared.done;
  }

  async #prepare(): Promise<void> {
    const { inventory } = this;
    const targets = [...inventory.groups.values(), ...inventory.hosts.values()];
    if (!inventory.hosts.has('localhost')) targets.push(new InventoryHost('localhost', undefined, true));
    for (const place of PLACES) {
      for (const folder of this.#folders[place]) {
        for (const plugin of this.#pluginsAt(place)) await plugin.prepare?.(folder, targets, inventory);
      }
    }
    [this.#readers, this.#groupLayers, this.#hostLayers] = [{}, new WeakMap(), new WeakMap()];
  }

  #pluginsAt(place: Place): VarsPlugin[] {
    return this.plugins.filter(({ stage }) => (stage === 'inventory') === (place === 'sources'));
  }

  /** Lowest precedence first. It is the same list until something changes for the host. */
  layers(host: InventoryHost): readonly Layer[] {
    const groups = this.groupLayers(host);
    const known = this.#hostLayers.get(host);
    if (known?.groups === groups && known.own === host.variables) return known.layers;
    const identity = { values: identityOf(host, this.inventory.membership(host)), origin: 'the inventory' };
    const layers = groups.concat(this.ownLayers(host), identity);
    this.#hostLayers.set(host, { groups, own: host.variables, layers });
    return layers;
  }

  /** The part of `layers` that is shared by all hosts in the same groups. */
  groupLayers(host: InventoryHost): readonly Layer[] {
    const membership = this.inventory.membership(host);
    const { precedence } = this.project.settings;
    return getOrAdd(this.#groupLayers, membership, () => precedence.flatMap((word) => this.#level(word, membership)));
  }

  /** What is defined for the host or group itself, without what it inherits. */
  ownLayers(target: Target): Layer[] {
    const layers = asLayers(target.variables, target, 'in the inventory');
    for (const place of PLACES) for (const read of this.#readersOf(place)) layers.push(...read(target));
    return layers;
  }

  #level(word: string, { groups }: Membership): Layer[] {
    const level = LEVELS[word];
    if (!level) {
      const hint = `its words are ${Object.keys(LEVELS).join(', ')}`;
      throw new FettleError({ code: 'bad-setting', summary: `the precedence setting cannot hold "${word}"`, hint });
    }
    const targets = level.all ? [this.inventory.all] : groups;
    const written = (group: Group) =>
      asLayers(group.variables, group, 'in the inventory').concat(
        this.#readersOf('sources').flatMap((read) => read(group)),
      );
    if (!level.place) return targets.flatMap(written);
    return this.#readersOf(level.place).flatMap((read) => targets.flatMap((group) => read(group)));
  }

  #readersOf(place: Place): LayerReader[] {
    this.#readers[place] ??= this.#folders[place]
      .flatMap((folder) => this.#pluginsAt(place).flatMap((plugin) => plugin.open(folder, this.project) ?? []))
      .map((read) => askingOnce(read, `beside the ${place === 'playbook' ? place : 'inventory'}`));
    return this.#readers[place];
  }
}

const MUST_BE_ENABLED = /^\s+REQUIRES_(ENABLED|WHITELIST) *= *True\s*$/m;

async function enabledPlugins({ plugins, settings }: Project): Promise<VarsPlugin[]> {
  const load = (names: readonly string[]) => Promise.all(names.map((name) => plugins.require('vars', name)));
  const found = await load(
    plugins.names('vars').filter((name) => !pythonSourceMatches(plugins.fileOf('vars', name), MUST_BE_ENABLED)),
  );
  const named = await load(settings.varsPluginsEnabled);
  return [...new Set([...found.filter((plugin) => !plugin.requiresEnabled), ...named])];
}

function askingOnce(read: VariableReader, where: string): LayerReader {
  const answers = new Map<Target, readonly Layer[]>();
  return (target) => getOrAdd(answers, target, () => asLayers(read(target), target, where));
}

function asLayers(dicts: readonly Dict[], target: Target, where: string): Layer[] {
  if (dicts.length === 0) return [];
  const origin = target.kind === 'host' ? `host vars ${where}` : `vars of the group ${target.name} ${where}`;
  return dicts.map((values) => ({ values, origin }));
}

function identityOf({ name, shortName, source, implicit }: InventoryHost, { names }: Membership): Dict {
  const identity: Dict = new Map();
  // Ansible quirk: a list of hosts has the folder "None", which at least keeps "{{ inventory_dir }}/etc" from being /etc.
  const folder = source ? (source.folder ?? 'None') : null;
  if (!implicit) identity.set('inventory_file', source?.file ?? null).set('inventory_dir', folder);
  return identity.set('inventory_hostname', name).set('inventory_hostname_short', shortName).set('group_names', names);
}
