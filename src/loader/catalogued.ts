import { coreName, shortName } from '../playbook/collections.ts';
import type { Purpose } from '../playbook/load-context.ts';
import type { Builtins } from '../plugin/kinds.ts';
import type { NameTraits } from '../plugin/traits.ts';

const NO_TRAITS: NameTraits = {};

/** What the catalogs say about modules and actions. It loads none of them. */
export class Catalogued {
  readonly #traits: Map<string, NameTraits>;
  readonly #onWindows: Map<string, string>;

  constructor(builtins: Builtins) {
    const { action, module, collections } = builtins;
    this.#onWindows = new Map(Object.entries(collections.onWindows));
    const own = [action, module].flatMap(Object.entries).filter(([, entry]) => entry.traits);
    this.#traits = withShortNames([
      ...own.map(([name, { traits }]) => [name, traits] as const),
      ...Object.entries(collections.traits),
    ]);
  }

  traitsOf(name: string): NameTraits {
    return this.#traits.get(coreName(name)) ?? NO_TRAITS;
  }

  /** The module that does the same on Windows. */
  onWindows(name: string): string | undefined {
    return this.#onWindows.get(shortName(name));
  }

  serving(purpose: Purpose): string {
    for (const [name, { serves }] of this.#traits) if (serves === purpose) return name;
    throw new Error(`no built-in plugin serves for ${purpose}`);
  }
}

/** A catalog's entries, each also under its short name unless another has that. */
export function withShortNames<Entry>(entries: readonly (readonly [string, Entry])[]): Map<string, Entry> {
  const named = new Map(entries);
  for (const [name, entry] of entries) if (!named.has(shortName(name))) named.set(shortName(name), entry);
  return named;
}
