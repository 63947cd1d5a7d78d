import type { Resolved } from './config.ts';
import { SETTINGS, type SettingName, type Settings } from './settings.ts';
import { NO_EFFECT } from './table/no-effect.ts';
import { type NamedSpec, withNames } from './table/spec.ts';

export interface SettingState extends Resolved {
  /** Its key in its table, such as `forks`. */
  readonly property: string;
  readonly spec: NamedSpec;
  readonly hasEffect: boolean;
  /** For a Python plugin's option, the variables that override it. Of several that are set, the last wins. */
  readonly variables?: readonly string[];
  /** A Python plugin's option may have to be set. */
  readonly isRequired?: boolean;
}

/** Every setting with its value and origin, under Ansible's name for it, such as DEFAULT_FORKS. */
export function describeSettings(settings: Settings): Map<string, SettingState> {
  const { config } = settings;
  const effective = Object.entries(SETTINGS).map(([property, spec]): SettingState => {
    const origin = config.origins.get(property) ?? { from: 'default' };
    return {
      property,
      spec: withNames(property, spec),
      value: settings[property as SettingName],
      origin,
      hasEffect: true,
    };
  });
  const ignored = Object.entries(NO_EFFECT).map(([property, row]): SettingState => {
    const spec = withNames(property, row);
    return { property, spec, ...config.resolve(spec), hasEffect: false };
  });
  const file: SettingState = {
    property: 'configFile',
    spec: { name: 'CONFIG_FILE', type: 'path', env: [], ini: [], doc: 'The ansible.cfg in use.' },
    value: config.file?.path,
    origin: { from: 'default' },
    hasEffect: true,
  };
  return new Map([...effective, ...ignored, file].map((state) => [state.spec.name, state]));
}
