// The values of settings, in the layouts of `ansible-config dump`.
import type { SettingState } from '../../config/describe.ts';
import type { Styled } from '../../plugin/callback.ts';
import { fromPlain, type Plain } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import type { Value } from '../../values/value.ts';
import type { Listing, Listings, Selection } from './selection.ts';

export function withoutDefaults({ base, kinds }: Selection): Selection {
  const changed = (listing: Listing): Listing =>
    new Map([...listing].filter(([, state]) => originOf(state) !== 'default'));
  const changedIn = (listings: Listings): Listings =>
    new Map(
      Array.from(listings, ([name, listing]) => [name, changed(listing)] as const).filter(([, { size }]) => size > 0),
    );
  return {
    base: base && { general: changed(base.general), servers: changedIn(base.servers) },
    kinds: new Map(Array.from(kinds, ([kind, plugins]) => [kind, changedIn(plugins)])),
  };
}

export function dumpRecords({ base, kinds }: Selection): Value {
  const records = (listing: Listing) =>
    Array.from(listing, ([name, state]) => fromPlain({ name, origin: originOf(state), value: shown(state) }));
  const byPlugin = (plugins: Listings): Plain[] =>
    Array.from(plugins, ([name, listing]) => ({ [name]: records(listing) }));
  if (!base) return fromPlain([...kinds.values()].flatMap(byPlugin));
  return fromPlain([
    ...records(base.general),
    { GALAXY_SERVERS: new Map(Array.from(base.servers, ([name, listing]) => [name, records(listing)])) },
    ...Array.from(kinds, ([kind, plugins]) => ({ [`${kind.toUpperCase()}_PLUGINS`]: byPlugin(plugins) })),
  ]);
}

export function dumpLines({ base, kinds }: Selection): Styled[] {
  const pluginLines = (plugins: Listings) =>
    [...plugins].flatMap(([name, listing]) => [heading(name, ':', '_'), ...listingLines(listing)]);
  if (!base) return [...kinds.values()].flatMap(pluginLines);
  return [
    ...listingLines(base.general),
    { text: '\nGALAXY_SERVERS:\n\n' },
    ...[...base.servers].flatMap(([name, listing]) => [heading(name, '', '='), ...listingLines(listing)]),
    ...[...kinds].flatMap(([kind, plugins]) =>
      plugins.size > 0 ? [heading(kind.toUpperCase(), ':', '='), ...pluginLines(plugins)] : [],
    ),
  ];
}

const heading = (name: string, ending: string, rule: string): Styled => ({
  text: `\n${name}${ending}\n${rule.repeat(name.length)}\n`,
});

function listingLines(listing: Listing): Styled[] {
  return Array.from(listing, ([name, state]) => ({
    text: `${name}(${originOf(state)}) = ${str(shown(state))}\n`,
    tone: state.origin.from === 'default' ? 'ok' : 'changed',
  }));
}

function originOf({ origin, spec }: SettingState): string {
  if (origin.from === 'env') return `env: ${origin.variable}`;
  if (origin.from === 'file') return origin.span.file.path;
  return spec.name === 'CONFIG_FILE' ? '' : origin.from;
}

const shown = ({ spec, value }: SettingState): Value => (spec.secret && value ? '********' : fromPlain(value ?? null));
