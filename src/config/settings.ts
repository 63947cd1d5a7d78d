import type { Config } from './config.ts';
import { CALLBACKS } from './table/callbacks.ts';
import { COLORS } from './table/colors.ts';
import { CONNECTION } from './table/connection.ts';
import { DEVICES } from './table/devices.ts';
import { ENGINE } from './table/engine.ts';
import { GALAXY } from './table/galaxy.ts';
import { INVENTORY } from './table/inventory.ts';
import { OUTPUT } from './table/output.ts';
import { PATHS } from './table/paths.ts';
import type { SettingValue } from './table/spec.ts';
import { VAULT } from './table/vault.ts';

/** Every setting that has an effect. The rest of Ansible's are in table/no-effect.ts. */
export const SETTINGS = {
  ...ENGINE,
  ...PATHS,
  ...CONNECTION,
  ...DEVICES,
  ...OUTPUT,
  ...CALLBACKS,
  ...COLORS,
  ...INVENTORY,
  ...VAULT,
  ...GALAXY,
};

export type SettingName = keyof typeof SETTINGS;
export type SettingValues = { readonly [Name in SettingName]: SettingValue<(typeof SETTINGS)[Name]> };

/** Command-line flags, or a program's choices. One that is undefined is not set. */
export type SettingOverrides = { readonly [Name in SettingName]?: SettingValues[Name] | undefined };

/** Those of a command's flags that are settings. */
export function settingsAmong(flags: SettingOverrides): SettingOverrides {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => Object.hasOwn(SETTINGS, name)));
}

export interface Settings extends SettingValues {
  /** What the values were read from: ansible.cfg, the environment and the working folder. */
  readonly config: Config;
}

const READERS_BY_DEFAULT = 50;

/** How many hosts may be logged in to and read at once. Unless `forks` is set, it bounds only those being changed. */
export const readersOf = ({ forks, config }: Settings): number =>
  config.origins.get('forks')?.from === 'default' ? READERS_BY_DEFAULT : forks;
