import type { Found } from '../template/contracts.ts';
import { FettleError, type Span } from '../values/diagnostic.ts';
import { didYouMean } from '../values/suggest.ts';
import type { Catalog } from './catalog.ts';
import type { Builtins, PluginKind, PluginKinds } from './kinds.ts';

type Load<Plugin> = Catalog<Plugin>[string];

const CORE_PREFIX = /^ansible\.(builtin|legacy)\./;

/** Finds plugins by the names that playbooks use, and loads each when it is first needed. */
export class PluginRegistry {
  readonly #loaded = new Map<Load<unknown>, unknown>();
  readonly #folders = new Set<string>();
  readonly #byName = new Map<PluginKind, Map<string, Load<unknown>>>();

  constructor(private readonly builtins: Builtins) {}

  /** A playbook's or role's folder, whose plugins can be used from now on. */
  addFolder(folder: string): void {
    this.#folders.add(folder);
  }

  /** Without loading anything. `collections` are tried first for a short name, as the keyword of that name asks. */
  has(kind: PluginKind, name: string, collections: readonly string[] = []): boolean {
    return this.#locate(kind, name, collections) !== undefined;
  }

  find<Kind extends PluginKind>(
    kind: Kind,
    name: string,
    collections: readonly string[] = [],
  ): Found<PluginKinds[Kind]> {
    const load = this.#locate(kind, name, collections);
    if (!load) return undefined;
    if (!this.#loaded.has(load)) {
      const loading = load().then(({ default: plugin }) => {
        this.#loaded.set(load, plugin);
        return plugin;
      });
      this.#loaded.set(load, loading);
    }
    return this.#loaded.get(load) as Found<PluginKinds[Kind]>;
  }

  async require<Kind extends PluginKind>(kind: Kind, name: string, span?: Span): Promise<PluginKinds[Kind]> {
    const plugin = await this.find(kind, name);
    if (plugin) return plugin;
    const known = this.names(kind);
    throw new FettleError({
      code: `unknown-${kind}`,
      summary: `there is no ${kind} plugin named "${name}"`,
      span,
      hint: didYouMean(name, known) ?? (known.length < 20 ? `there are ${known.join(', ')}` : undefined),
    });
  }

  names(kind: PluginKind): string[] {
    return [...this.#index(kind).keys()];
  }

  #locate(kind: PluginKind, name: string, collections: readonly string[]): Load<unknown> | undefined {
    const index = this.#index(kind);
    if (name.includes('.')) return index.get(name.replace(CORE_PREFIX, ''));
    for (const collection of collections) {
      const load = index.get(`${collection}.${name}`);
      if (load) return load;
    }
    return index.get(name);
  }

  #index(kind: PluginKind): Map<string, Load<unknown>> {
    let index = this.#byName.get(kind);
    if (index) return index;
    index = new Map(Object.entries<Load<unknown>>(this.builtins[kind]));
    for (const [name, load] of index) {
      if (!index.has(shortName(name))) index.set(shortName(name), load);
    }
    this.#byName.set(kind, index);
    return index;
  }
}

export const shortName = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
