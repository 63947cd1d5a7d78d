// What settings there are: for `fettle-config list` and `init`.
import type { SettingState } from '../../config/describe.ts';
import { SETTINGS } from '../../config/settings.ts';
import { type NamedSpec, splitKey, withNames, writtenDefault } from '../../config/table/spec.ts';
import { dumpJson } from '../../formats/json/index.ts';
import { fromPlain } from '../../values/plain.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { Listing, Selection } from './selection.ts';

const TYPE_NAMES: Readonly<Record<string, string>> = { str: 'string', bool: 'boolean', int: 'integer' };

export function definitions({ base, kinds }: Selection): Dict {
  const describeAll = (listing: Listing) => mapValues(listing, describe);
  const described = base
    ? describeAll(base.general).set('GALAXY_SERVERS', mapValues(base.servers, describeAll))
    : new Map();
  if (kinds.size === 0) return described;
  // Ansible quirk: the kinds are in capitals when all are listed.
  const plugins = Array.from(kinds, ([kind, listings]): [Value, Value] => [
    base ? kind.toUpperCase() : kind,
    mapValues(listings, describeAll),
  ]);
  return described.set('PLUGINS', new Map(plugins));
}

const mapValues = <Item>(map: ReadonlyMap<string, Item>, convert: (item: Item) => Value): Dict =>
  new Map(Array.from(map, ([name, item]) => [name, convert(item)]));

function describe({ spec, hasEffect }: SettingState): Value {
  return fromPlain({
    type: TYPE_NAMES[spec.type] ?? spec.type,
    description: hasEffect ? spec.doc : `No effect. ${spec.doc}`,
    default: spec.type.startsWith('path') ? writtenDefault(spec) : spec.default,
    choices: spec.choices,
    env: spec.env.map((name) => ({ name })),
    ini: spec.ini.map(splitKey),
  });
}

export function sampleFile(specs: readonly NamedSpec[], disabled: boolean): string {
  const sections = new Map<string, string>();
  for (const spec of specs.filter(({ ini }) => ini.length > 0)) {
    const { section, key } = splitKey(spec.ini.at(-1) ?? '');
    sections.set(section, (sections.get(section) ?? `[${section}]\n`) + sampleEntry(spec, key, disabled, ';'));
  }
  return [...sections.values()].join('');
}

export function sampleEnvironment(specs: readonly NamedSpec[], disabled: boolean): string {
  const named = specs.filter(({ env }) => env.length > 0);
  return named.map((spec) => sampleEntry(spec, spec.env.at(-1) ?? '', disabled, '#')).join('');
}

export function sampleVariables(states: readonly SettingState[], disabled: boolean): string {
  const entryOf = ({ spec, variables = [] }: SettingState) => {
    const isUnset = disabled || spec.default === undefined;
    const line = `${variables.at(-1)}: ${dumpJson(fromPlain(spec.default ?? ''))}`;
    return variables.length === 0 ? '' : `${description(spec)}${isUnset ? '#' : ''}${line}\n\n`;
  };
  return states.map(entryOf).join('');
}

const description = ({ type, doc }: NamedSpec) => `# (${TYPE_NAMES[type] ?? type}) ${doc}\n`;

/** An empty value is not the same as none, and `forks` limits more when it is set: these are always commented out. */
function sampleEntry(spec: NamedSpec, name: string, disabled: boolean, comment: string): string {
  const value = writtenDefault(spec);
  const text = comment === '#' && /[^\w./:,-]/.test(value) ? `'${value}'` : value;
  const isUnset = disabled || value === '' || spec.name === SETTINGS.forks.name;
  return `${description(spec)}${isUnset ? comment : ''}${name}=${text}\n\n`;
}

export const effectiveSpecs = (): NamedSpec[] =>
  Object.entries(SETTINGS).map(([property, spec]) => withNames(property, spec));
