import { describeSettings, type SettingState } from '../../config/describe.ts';
import { isGeneral, PLUGIN_SETTINGS } from '../../config/plugin-settings.ts';
import type { Settings } from '../../config/settings.ts';
import { serverSources } from '../../galaxy/servers/server-settings.ts';
import { shortName } from '../../playbook/collections.ts';
import type { Project } from '../../project/project.ts';
import { compareText } from '../../text/strings.ts';

/** Settings by the names that they are shown under, in order. */
export type Listing = ReadonlyMap<string, SettingState>;
/** By the name of a plugin or of a Galaxy server. */
export type Listings = ReadonlyMap<string, Listing>;

/** The settings that `--type` chooses. */
export interface Selection {
  /** Absent when one kind of plugin was asked for. */
  readonly base?: { readonly general: Listing; readonly servers: Listings };
  readonly kinds: ReadonlyMap<string, Listings>;
}

/** Those that ansible-config takes. */
export const KINDS = 'become cache callback cliconf connection httpapi inventory lookup netconf shell vars'.split(' ');

export function select(settings: Settings, type = 'base', plugins: readonly string[] = []): Selection {
  const states = [...describeSettings(settings).values()];
  const isWanted = (plugin: string) => plugins.length === 0 || plugins.map(shortName).includes(plugin);
  const listingsOf = (kind: string): Listings => {
    const names = Object.keys(PLUGIN_SETTINGS[kind] ?? {}).filter(isWanted);
    return new Map(names.map((plugin) => [plugin, pluginListing(states, kind, plugin)]));
  };
  const kinds = KINDS.filter((kind) => type === 'all' || type === kind);
  const base = { general: generalListing(states), servers: serverListings(settings) };
  return {
    base: KINDS.includes(type) ? undefined : base,
    kinds: new Map(kinds.map((kind) => [kind, listingsOf(kind)])),
  };
}

/** Adds the Python plugins among those that are named. */
export async function withPythonPlugins(
  selection: Selection,
  names: readonly string[],
  project: Project,
): Promise<Selection> {
  const kinds = new Map(selection.kinds);
  for (const [kind, builtIn] of kinds) {
    const listings = new Map(builtIn);
    for (const name of names) {
      const settings = await project.pluginSettings(kind, name);
      if (settings) listings.set(name, sorted([...settings].filter(([option]) => !option.startsWith('_'))));
    }
    kinds.set(kind, listings);
  }
  return { ...selection, kinds };
}

export function pluginListing(states: readonly SettingState[], kind: string, plugin: string): Listing {
  const rows = Object.entries(PLUGIN_SETTINGS[kind]?.[plugin] ?? {});
  return sorted(
    rows.flatMap(([name, row]) => states.filter(({ property }) => property === row).map((state) => [name, state])),
  );
}

function generalListing(states: readonly SettingState[]): Listing {
  const canBeSet = ({ spec }: SettingState) => spec.env.length + spec.ini.length > 0 || spec.name === 'CONFIG_FILE';
  const general = states.filter((state) => canBeSet(state) && isGeneral(state.property));
  return sorted(general.map((state) => [state.spec.name, state]));
}

function serverListings({ galaxyServerList, config }: Settings): Listings {
  const listingOf = (server: string) =>
    sorted(
      Object.entries(serverSources(server)).map(([name, source]) => [
        name,
        { property: name, spec: { ...source, name, doc: '' }, hasEffect: true, ...config.resolve(source) },
      ]),
    );
  return new Map(galaxyServerList.map((server) => [server, listingOf(server)]));
}

const sorted = (entries: [string, SettingState][]): Listing => new Map(entries.sort(([a], [b]) => compareText(a, b)));
