import { join } from 'node:path';
import { ansibleCoreFolder } from '../config/ansible-core.ts';
import type { Settings } from '../config/settings.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import { entriesOf, isFile } from '../machine/file-system.ts';
import type { Collections } from '../playbook/collections.ts';
import type { PluginKind } from '../plugin/kinds.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import { type PluginFile, pluginFilesIn } from './plugin-files.ts';

/** The collections that modules moved to when they left Ansible, and whose short names therefore still work. */
const FORMERLY_BUILT_IN =
  /^(community\.\w+|ansible\.(posix|netcommon|utils|windows)|amazon\.aws|azure\.azcollection|chocolatey\.chocolatey|containers\.podman|google\.cloud|kubernetes\.core|openstack\.cloud|arista\.eos|cisco\.(asa|ios|iosxr|nxos)|frr\.frr|junipernetworks\.junos|vyos\.vyos)$/;
const FIRST_CHOICES = ['ansible.posix', 'community.general'];

const folderName = (kind: string) => (kind === 'module' ? 'modules' : kind);

/** Knows the places where users keep plugins. It lists each once, and only when a plugin of its kind is asked for. */
export class PluginFinder {
  readonly #projectFolders = new Map<string, Set<string> | undefined>();
  readonly #listings = new Map<string, PluginFile[]>();

  constructor(
    private readonly settings: Settings,
    private readonly collections: Collections,
    private readonly readData: (path: string) => Value,
  ) {}

  /** True when the folder is new. */
  addFolder(folder: string): boolean {
    if (this.#projectFolders.has(folder)) return false;
    this.#projectFolders.set(folder, undefined);
    return true;
  }

  /** Whether adding the folder could change what a name means. */
  wouldAddPlugins(folder: string): boolean {
    return !this.#projectFolders.has(folder) && entriesOf(folder).some(({ name }) => /^library$|_plugins$/.test(name));
  }

  /** Beside playbooks and in roles, then on the configured path. */
  local(kind: PluginKind): PluginFile[] {
    const name = kind === 'module' ? 'library' : `${kind}_plugins`;
    const configured = kind === 'module' ? this.settings.library : this.settings[`${kind}Plugins`];
    return [...this.subfolders(name), ...configured].flatMap((folder) => this.#list(folder, kind));
  }

  /** Those of playbooks and roles. */
  folders(): string[] {
    return [...this.#projectFolders.keys()];
  }

  /** The folders of this name beside playbooks and in roles. */
  subfolders(name: string): string[] {
    return [...this.#projectFolders].flatMap(([folder, known]) => {
      const names = known ?? new Set(entriesOf(folder).map((entry) => entry.name));
      this.#projectFolders.set(folder, names);
      return names.has(name) ? [join(folder, name)] : [];
    });
  }

  inCollection(kind: PluginKind, collection: string): PluginFile[] {
    const folder = this.collections.find(collection);
    return folder ? this.#list(join(folder, 'plugins', folderName(kind)), kind, collection) : [];
  }

  /** The modules of the user's own ansible-core. */
  inAnsibleCore(): PluginFile[] {
    const folder = ansibleCoreFolder(this.settings);
    return folder ? this.#list(join(folder, 'ansible/modules'), 'module', 'ansible.builtin') : [];
  }

  /** What the collection's meta/runtime.yml says of a name: a `redirect`, a `deprecation` or a `tombstone`. */
  routing(kind: PluginKind | 'module_utils' | 'doc_fragments', collection: string, name: string): Dict | undefined {
    const folder = this.collections.find(collection);
    const path = folder && join(folder, 'meta/runtime.yml');
    let value = path && isFile(path) ? this.readData(path) : undefined;
    for (const key of ['plugin_routing', folderName(kind), name]) value = isDict(value) ? value.get(key) : undefined;
    return isDict(value) ? value : undefined;
  }

  /** The action that a vendor's module shares with the others of its platform: `ios` for `ios_config`. */
  platformAction(collection: string, module: string): string | undefined {
    const [prefix = '', rest] = module.split('_');
    const isShared = rest !== undefined && this.settings.networkGroupModules.includes(prefix);
    const exists = isShared && this.inCollection('module', collection).some(({ name }) => name === module);
    return exists ? `${collection}.${prefix}` : undefined;
  }

  /** The installed collections in which a short name that nothing else answers to is looked for. */
  homesOfShortNames(): string[] {
    return [
      ...new Set([...FIRST_CHOICES, ...this.collections.installed().filter((name) => FORMERLY_BUILT_IN.test(name))]),
    ];
  }

  #list(folder: string, kind: PluginKind, collection?: string): PluginFile[] {
    return getOrAdd(this.#listings, folder + kind, () => pluginFilesIn(folder, kind, collection));
  }
}
