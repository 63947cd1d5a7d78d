export interface SettingTypes {
  str: string;
  bool: boolean;
  int: number;
  /** Separated by commas. */
  list: readonly string[];
  /** Absolute, with `~` and `$NAME` expanded. In ansible.cfg a relative one starts from the file's folder. */
  path: string;
  /** Paths separated by colons. */
  pathspec: readonly string[];
  /** Paths separated by commas. */
  pathlist: readonly string[];
}

/** Where a value is looked for, and what it must be. */
export interface SettingSource {
  readonly type: keyof SettingTypes;
  /** In a path, `{home}` stands for the `home` setting. */
  readonly default?: string | number | boolean | readonly string[];
  readonly choices?: readonly string[];
  /** Environment variables. Of several that are set, the last wins. */
  readonly env?: readonly string[];
  /** Keys of ansible.cfg, as `section.key`. Of several that are set, the last wins. */
  readonly ini?: readonly string[];
}

/**
 * One row of the settings table. A row states only the names that differ from the usual ones: `rolesPath` is
 * `defaults.roles_path` in ansible.cfg, ANSIBLE_ROLES_PATH in the environment, and ROLES_PATH to the `config` lookup.
 */
export interface SettingSpec extends SettingSource {
  /** Ansible's name for the setting. */
  readonly name?: string;
  /** For a setting that has no effect, the reason. */
  readonly doc: string;
  /** A flag goes in front of the configured list, instead of replacing it. */
  readonly adds?: boolean;
  /** Its value is kept out of all output. */
  readonly secret?: boolean;
}

export type SettingSpecs = Readonly<Record<string, SettingSpec>>;

export type SettingValue<Spec extends SettingSource = SettingSource> =
  | (Spec extends { choices: readonly (infer Choice)[] } ? Choice : SettingTypes[Spec['type']])
  | (Spec extends { default: NonNullable<unknown> } ? never : undefined);

export type NamedSpec = SettingSpec & Required<Pick<SettingSpec, 'name' | 'env' | 'ini'>>;

export const snakeCase = (property: string): string => property.replace(/[A-Z]/g, '_$&').toLowerCase();

/** A row with its usual names filled in. */
export function withNames(property: string, spec: SettingSpec): NamedSpec {
  const key = snakeCase(property);
  const name = key.toUpperCase();
  return Object.assign({ name, env: [`ANSIBLE_${name}`], ini: [`defaults.${key}`] }, spec);
}

/** `section.key` in its two parts. A section's name may hold dots. */
export function splitKey(name: string): { section: string; key: string } {
  const dot = name.lastIndexOf('.');
  return { section: name.slice(0, dot), key: name.slice(dot + 1) };
}

/** The default as one would write it in ansible.cfg. */
export function writtenDefault({ type, default: value = '' }: SettingSource): string {
  const text = typeof value === 'object' ? value.join(type === 'pathspec' ? ':' : ',') : String(value);
  return text.replaceAll('{home}', '~/.ansible');
}
