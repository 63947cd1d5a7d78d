import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';

const QUALIFIED_NAME = /^(\w+\.\w+)\.([\w.]+)$/;

/** Splits `namespace.collection.rest`; undefined for any other name. */
export function splitQualified(name: string): { collection: string; rest: string } | undefined {
  const [, collection, rest] = QUALIFIED_NAME.exec(name) ?? [];
  return collection && rest ? { collection, rest } : undefined;
}

/** The collection that a file belongs to, going by its path. */
export function collectionAt(path: string): string | undefined {
  return /.*\/ansible_collections\/(\w+)\/(\w+)\//.exec(path)?.slice(1).join('.');
}

/** Where collections are installed. */
export class Collections {
  readonly #besidePlaybooks = new Set<string>();
  readonly #found = new Map<string, string>();

  constructor(private readonly configured: readonly string[]) {}

  /** A `collections` folder beside a playbook comes before the configured ones. */
  addPlaybookFolder(folder: string): void {
    this.#besidePlaybooks.add(join(folder, 'collections'));
  }

  /** The `ansible_collections` folders, best first. They need not exist. */
  roots(): string[] {
    return [...this.#besidePlaybooks, ...this.configured].map((path) =>
      basename(path) === 'ansible_collections' ? path : join(path, 'ansible_collections'),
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
