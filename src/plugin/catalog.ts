import { shortName } from '../playbook/collections.ts';
import type { NameTraits } from './traits.ts';

/**
 * Built-in plugins of one kind, by name, each loaded when it is first used. A plugin of ansible.builtin is listed
 * under its short name. Any other is listed under its qualified name, and answers to its short name too.
 */
export type Catalog<Plugin> = Readonly<Record<string, CatalogEntry<Plugin>>>;
export type CatalogEntry<Plugin> = (() => Promise<{ default: Plugin }>) & { readonly traits?: NameTraits };

/** The catalog entry of a module or action that has traits to declare before it is loaded. */
export const withTraits = <Plugin>(load: CatalogEntry<Plugin>, traits: NameTraits): CatalogEntry<Plugin> =>
  Object.assign(() => load(), { traits });

/** Catalog entries for plugins that share a file, whose default export holds them by short name. */
export function sharingFile<Plugin>(
  names: readonly string[],
  load: () => Promise<{ default: Readonly<Record<string, Plugin>> }>,
): Catalog<Plugin> {
  const pick = async (name: string) => {
    const plugin = (await load()).default[shortName(name)];
    if (!plugin) throw new Error(`the plugin ${name} is catalogued but not defined`);
    return { default: plugin };
  };
  return Object.fromEntries(names.map((name) => [name, () => pick(name)]));
}
