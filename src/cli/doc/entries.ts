import { SETTINGS } from '../../config/settings.ts';
import { withNames } from '../../config/spec.ts';
import { builtinNames } from '../../index.ts';
import type { PluginKind } from '../../plugin/kinds.ts';
import type { Options } from '../../plugin/options/options.ts';
import type { OptionSpec } from '../../plugin/options/spec.ts';
import { type PluginRegistry, shortName } from '../../plugin/registry.ts';

/** What is known of a plugin, all of it from the declaration that the plugin itself runs on. */
export interface Entry {
  /** Qualified by its collection. */
  readonly name: string;
  readonly summary: string;
  readonly options: Readonly<Record<string, OptionDoc>>;
  readonly rules: Options<unknown>['rules'];
}

export type OptionDoc = Omit<OptionSpec, 'type'> & { readonly type: string; readonly setBy?: readonly string[] };

interface Documented {
  readonly doc?: string;
  readonly options?: Partial<Pick<Options<unknown>, 'specs' | 'rules'>>;
}

/** To someone writing a task, an action is a module. */
const kindsFor = (kind: PluginKind): PluginKind[] => (kind === 'module' ? ['action', 'module'] : [kind]);

/** Each plugin once, under its longest name. */
export function entryNames(plugins: PluginRegistry, kind: PluginKind): string[] {
  const names = new Set(kindsFor(kind).flatMap((each) => plugins.names(each)));
  const inCollections = new Set([...names].filter((name) => name.includes('.')).map(shortName));
  return [...names]
    .filter((name) => !inCollections.has(name))
    .map((name) => qualified(name, kind))
    .sort();
}

export async function findEntry(plugins: PluginRegistry, kind: PluginKind, name: string): Promise<Entry | undefined> {
  for (const each of kindsFor(kind)) {
    const plugin = (await plugins.find(each, name)) as Documented | undefined;
    if (!plugin) continue;
    return {
      name: plugins.names(each).find((known) => known.endsWith(`.${name}`)) ?? qualified(name, kind),
      summary: plugin.doc ?? '',
      options: kind === 'callback' ? settingsOf(shortName(name)) : (plugin.options?.specs ?? {}),
      rules: plugin.options?.rules ?? {},
    };
  }
  return undefined;
}

/** A project's own plugin is in no collection, and keeps its short name. */
function qualified(name: string, kind: PluginKind): string {
  const isCore = !name.includes('.') && kindsFor(kind).some((each) => builtinNames(each).includes(name));
  return isCore ? `ansible.builtin.${name}` : name;
}

/** The rows of the settings table that a callback reads, where their names do not start with its own. */
const SETTING_PREFIXES: Readonly<Record<string, string>> = {
  default: 'display|show|check_mode_markers|callback_(result|format)',
  minimal: 'callback_(result|format)',
  tree: 'callback_tree',
};

function settingsOf(callback: string): Entry['options'] {
  const isOwn = new RegExp(`^(${SETTING_PREFIXES[callback] ?? callback.replace(/\W/g, '')})(_|$)`);
  const rows = Object.entries(SETTINGS).map(([property, spec]) => withNames(property, spec));
  return Object.fromEntries(
    rows
      .filter(({ name }) => isOwn.test(name.toLowerCase()))
      .map(({ name, env, ini, ...spec }) => [name.toLowerCase(), { ...spec, setBy: [...env, ...ini.map(iniKey)] }]),
  );
}

const iniKey = (key: string) => key.replace(/^(.*)\./, '[$1] ');
