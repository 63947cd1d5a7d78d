import { describeSettings, type SettingState } from '../../config/describe.ts';
import { SETTINGS, type Settings } from '../../config/settings.ts';
import { type NamedSpec, splitKey, withNames, writtenDefault } from '../../config/spec.ts';
import type { Styled } from '../../plugin/callback.ts';
import { fromPlain } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import { compareText } from '../../values/strings.ts';
import type { Dict, Value } from '../../values/value.ts';

const TYPE_NAMES: Readonly<Record<string, string>> = { str: 'string', bool: 'boolean', int: 'integer' };

export function definitions(settings: Settings): Dict {
  const describe = ({ spec, hasEffect }: SettingState) =>
    fromPlain({
      type: TYPE_NAMES[spec.type] ?? spec.type,
      description: hasEffect ? spec.doc : `No effect. ${spec.doc}`,
      default: spec.type.startsWith('path') ? writtenDefault(spec) : spec.default,
      choices: spec.choices,
      env: spec.env.map((name) => ({ name })),
      ini: spec.ini.map(splitKey),
    });
  return new Map(states(settings).map((state) => [state.spec.name, describe(state)]));
}

export function dumpRecords(settings: Settings, onlyChanged = false): Value {
  const record = (state: SettingState) => ({ name: state.spec.name, origin: originOf(state), value: shown(state) });
  return fromPlain(states(settings, onlyChanged).map(record));
}

export function dumpLines(settings: Settings, onlyChanged = false): Styled[] {
  return states(settings, onlyChanged).map((state) => ({
    text: `${state.spec.name}(${originOf(state)}) = ${str(shown(state))}\n`,
    tone: state.origin.from === 'default' ? 'ok' : 'changed',
  }));
}

export function sampleFile(disabled: boolean): string {
  const sections = new Map<string, string>();
  for (const spec of effectiveSpecs().filter(({ ini }) => ini.length > 0)) {
    const { section, key } = splitKey(spec.ini.at(-1) ?? '');
    sections.set(section, (sections.get(section) ?? `[${section}]\n`) + sampleEntry(spec, key, disabled, ';'));
  }
  return [...sections.values()].join('');
}

export function sampleEnvironment(disabled: boolean): string {
  const specs = effectiveSpecs().filter(({ env }) => env.length > 0);
  return specs.map((spec) => sampleEntry(spec, spec.env.at(-1) ?? '', disabled, '#')).join('');
}

/** A setting with no default is always commented out, since an empty value is not the same as none. */
function sampleEntry(spec: NamedSpec, name: string, disabled: boolean, comment: string): string {
  const value = writtenDefault(spec);
  const type = TYPE_NAMES[spec.type] ?? spec.type;
  const text = comment === '#' && /[^\w./:,-]/.test(value) ? `'${value}'` : value;
  return `# (${type}) ${spec.doc}\n${disabled || value === '' ? comment : ''}${name}=${text}\n\n`;
}

const effectiveSpecs = () => Object.entries(SETTINGS).map(([property, spec]) => withNames(property, spec));

function states(settings: Settings, onlyChanged = false): SettingState[] {
  return [...describeSettings(settings).values()]
    .filter(({ spec }) => spec.env.length + spec.ini.length > 0 || spec.name === 'CONFIG_FILE')
    .filter((state) => !onlyChanged || originOf(state) !== 'default')
    .sort((a, b) => compareText(a.spec.name, b.spec.name));
}

function originOf({ origin, spec }: SettingState): string {
  if (origin.from === 'env') return `env: ${origin.variable}`;
  if (origin.from === 'file') return origin.span.file.path;
  return spec.name === 'CONFIG_FILE' ? '' : origin.from;
}

const shown = ({ spec, value }: SettingState): Value => (spec.secret && value ? '********' : fromPlain(value ?? null));
