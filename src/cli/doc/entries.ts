import { describeSettings } from '../../config/describe.ts';
import { PLUGIN_SETTINGS } from '../../config/plugin-settings.ts';
import type { Settings } from '../../config/settings.ts';
import { builtinNames } from '../../index.ts';
import type { PluginRegistry } from '../../loader/registry.ts';
import { shortName } from '../../playbook/collections.ts';
import type { PluginKind } from '../../plugin/kinds.ts';
import type { Options } from '../../plugin/options/options.ts';
import type { OptionSpec } from '../../plugin/options/spec.ts';
import type { Project } from '../../project/project.ts';
import type { Dict, Value } from '../../values/value.ts';
import { pluginListing } from '../config/selection.ts';

/** What is known of a plugin: from the declaration that it runs on or, in Python, from its documentation. */
export interface Entry {
  /** Qualified by its collection. */
  readonly name: string;
  readonly summary: string;
  readonly options: Readonly<Record<string, OptionDoc>>;
  readonly rules: Options<unknown>['rules'];
  readonly description?: string;
  readonly returns?: Entry['options'];
  readonly examples?: string;
  /** A Python plugin's documentation as it is written. */
  readonly written?: { readonly doc: Dict; readonly returns: Value };
}

export interface OptionDoc extends Omit<OptionSpec, 'type' | 'elements' | 'options'> {
  readonly type: string;
  readonly elements?: string;
  readonly options?: Entry['options'];
  readonly setBy?: readonly string[];
}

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

export function isBuiltIn(plugins: PluginRegistry, kind: PluginKind, name: string): boolean {
  return kindsFor(kind).some((each) => plugins.has(each, name) && !plugins.fileOf(each, name));
}

/** From the declaration of a plugin that is written for fettle. */
export async function declaredEntry(
  { plugins, settings }: Project,
  kind: PluginKind,
  name: string,
): Promise<Entry | undefined> {
  const hasSettings = !plugins.fileOf(kind, name) && PLUGIN_SETTINGS[kind]?.[shortName(name)];
  for (const each of kindsFor(kind)) {
    const plugin = (await plugins.find(each, name)) as Documented | undefined;
    if (!plugin) continue;
    return {
      name: plugins.names(each).find((known) => known.endsWith(`.${name}`)) ?? qualified(name, kind),
      summary: plugin.doc ?? '',
      options: { ...(hasSettings && settingsOf(settings, kind, shortName(name))), ...plugin.options?.specs },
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

function settingsOf(settings: Settings, kind: PluginKind, plugin: string): Entry['options'] {
  const listing = pluginListing([...describeSettings(settings).values()], kind, plugin);
  return Object.fromEntries(
    Array.from(listing, ([name, { spec, hasEffect }]) => {
      const doc = hasEffect ? spec.doc : `No effect. ${spec.doc}`;
      return [name, { ...spec, doc, setBy: [...spec.env, ...spec.ini.map(iniKey)] }];
    }),
  );
}

const iniKey = (key: string) => key.replace(/^(.*)\./, '[$1] ');
