import { ExitCode, FettleError, type Report } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../machine/expand-path.ts';
import { chooseVersion } from './ansible-version.ts';
import { Config, type Resolved } from './config.ts';
import { readConfigFile } from './config-file.ts';
import { SETTINGS, type SettingOverrides, type Settings } from './settings.ts';
import { type SettingSpec, type SettingValue, withNames } from './table/spec.ts';

export interface LoadSettingsOptions {
  readonly overrides?: SettingOverrides;
  readonly env?: Environment;
  readonly cwd?: string;
  readonly report: Report;
  readonly signal?: AbortSignal;
}

/** Each setting comes from an override, or else the environment, ansible.cfg or its default. */
export function loadSettings(options: LoadSettingsOptions): Settings {
  const { env = { ...process.env }, cwd = process.cwd(), report } = options;
  const overrides: Readonly<Record<string, SettingValue>> = options.overrides ?? {};
  const config = new Config(env, cwd, report, readConfigFile(env, cwd, report), options.signal);
  const resolve = (property: string, spec: SettingSpec): Resolved => {
    const given = overrides[property];
    if (given === undefined) return config.resolve(withNames(property, spec));
    const value = placeOverride(config, spec, given);
    const configured = spec.adds && config.resolve(withNames(property, spec)).value;
    const isAdded = typeof value === 'object' && typeof configured === 'object';
    return { value: isAdded ? [...value, ...configured] : value, origin: { from: 'flag' } };
  };

  config.home = String(resolve('home', SETTINGS.home).value);
  const values = Object.entries(SETTINGS).map(([property, spec]) => {
    const { value, origin } = resolve(property, spec);
    config.origins.set(property, origin);
    return [property, value];
  });
  const settings: Settings = Object.fromEntries([...values, ['config', config]]);
  Object.assign(settings, { ansibleVersion: chooseVersion(settings) });
  if (settings.forks < 1) {
    throw new FettleError({ code: 'bad-setting', summary: 'forks must be at least 1' }, ExitCode.badOptions);
  }
  if (settings.pluginFiltersCfg) {
    const summary = `plugin_filters_cfg is not supported: the modules that ${settings.pluginFiltersCfg} rejects will run`;
    report({ severity: 'warning', code: 'setting-unsupported', summary });
  }
  return settings;
}

/** An empty path unsets the setting. A pathlist is left as it is given: an inventory source need not be a path. */
function placeOverride(config: Config, spec: SettingSpec, given: SettingValue): SettingValue {
  const { type } = spec;
  if (typeof given === 'string' && /^(list|pathlist|pathspec)$/.test(type)) return placeOverride(config, spec, [given]);
  if (given === '-') return given; // standard input, for a password
  if (type === 'path' && typeof given === 'string') return given === '' ? undefined : config.path(given);
  if (type !== 'pathspec' || typeof given !== 'object') return given;
  return given.flatMap((paths) => paths.split(':')).map((path) => config.path(path));
}
