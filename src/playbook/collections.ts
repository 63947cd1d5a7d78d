import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ansibleCoreFolder } from '../config/ansible-core.ts';
import type { Settings } from '../config/settings.ts';
import { entriesOf } from '../machine/file-system.ts';

const QUALIFIED_NAME = /^(\w+\.\w+)\.([\w.]+)$/;

/** The two spellings of Ansible's own collection. */
export const CORE_COLLECTIONS = ['ansible.builtin', 'ansible.legacy'];

/** The one name that all spellings of a plugin of Ansible's own come to. Any other name stays as it is. */
export function coreName(name: string): string {
  const collection = CORE_COLLECTIONS.find((each) => name.startsWith(each) && name[each.length] === '.');
  return collection ? name.slice(collection.length + 1) : name;
}

export const shortName = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

/** Splits `namespace.collection.rest`; undefined for any other name. */
export function splitQualified(name: string): { collection: string; rest: string } | undefined {
  const [, collection, rest] = QUALIFIED_NAME.exec(name) ?? [];
  return collection && rest ? { collection, rest } : undefined;
}

/** The collection that a file belongs to, going by its path. */
export function collectionAt(path: string): string | undefined {
  return /.*\/ansible_collections\/(\w+)\/(\w+)\//.exec(path)?.slice(1).join('.');
}

/** A configured path may or may not end in `ansible_collections`. */
export const collectionRoot = (path: string): string =>
  basename(path) === 'ansible_collections' ? path : join(path, 'ansible_collections');

/** Where collections are installed. */
export class Collections {
  readonly #besidePlaybooks = new Set<string>();
  readonly #found = new Map<string, string>();

  constructor(private readonly settings: Settings) {}

  /** A `collections` folder beside a playbook comes before the configured ones. */
  addPlaybookFolder(folder: string): void {
    this.#besidePlaybooks.add(join(folder, 'collections'));
  }

  /** The `ansible_collections` folders, best first. They need not exist. */
  roots(): string[] {
    const { collectionsPath, collectionsScanSysPath } = this.settings;
    const besideAnsible = collectionsScanSysPath ? ansibleCoreFolder(this.settings) : undefined;
    return [...this.#besidePlaybooks, ...collectionsPath, ...(besideAnsible ? [besideAnsible] : [])].map(
      collectionRoot,
    );
  }

  /** The name of each collection under the roots. */
  installed(): string[] {
    const within = (folder: string) => entriesOf(folder).map(({ name }) => name);
    return this.roots().flatMap((root) =>
      within(root).flatMap((space) => within(join(root, space)).map((name) => `${space}.${name}`)),
    );
  }

  /** The folder of `namespace.collection`. */
  find(name: string): string | undefined {
    const folder =
      this.#found.get(name) ??
      this.roots()
        .map((root) => join(root, ...name.split('.')))
        .find(existsSync);
    if (folder) this.#found.set(name, folder);
    return folder;
  }
}
