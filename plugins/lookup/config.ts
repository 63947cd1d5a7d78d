import { describeSettings, didYouMean, type Origin, type SettingState, settingBehind } from 'fettle/internal';
import {
  type ArgsOf,
  defineLookup,
  defineOptions,
  expectString,
  fromPlain,
  type LookupContext,
  type Value,
  valueError,
} from 'fettle/plugin';

const options = defineOptions(
  {
    on_missing: {
      type: 'str',
      default: 'error',
      choices: ['error', 'skip', 'warn'],
      doc: 'What to do about an unknown name.',
    },
    show_origin: { type: 'bool', default: false, doc: 'Give pairs of the value and where it came from.' },
    plugin_type: { type: 'str', doc: 'The kind of the plugin whose option to read.' },
    plugin_name: { type: 'str', doc: 'The plugin whose option to read.' },
  },
  { requiredTogether: [['plugin_type', 'plugin_name']] },
);

/** The setting behind a plugin's option. */
function pluginSetting(known: Iterable<SettingState>, type: string, plugin: string, option: string) {
  const wanted = settingBehind(type, plugin, option);
  const setting = [...known].find(({ property }) => property === wanted);
  if (!setting || setting.value !== undefined) return setting;
  const usual = { become_exe: plugin, become_flags: plugin === 'sudo' ? '-H -S -n' : '' }[option];
  return { ...setting, value: usual ?? (option.endsWith('_args') ? '' : undefined) };
}

const READ_VARIABLES = ['become', 'connection', 'shell'];

/** The variables that override a built-in plugin's option, strongest first: `ansible_ssh_port` before `ansible_port`. */
function usualVariables(type: string, plugin: string, option: string): string[] {
  const general = option === 'remote_user' ? 'user' : option;
  const names = [`ansible_${plugin}_${general.replace(/^(become|ssh)_/, '')}`, `ansible_${general}`];
  return READ_VARIABLES.includes(type) ? names : [];
}

function firstSet(names: readonly string[], configured: Value, templar: LookupContext['templar']) {
  const found = names.map((name) => ({ name, value: templar.variable(name) })).find(({ value }) => value !== undefined);
  // Some of these variables are always there, and then only repeat the setting.
  return found && found.value !== configured ? found : undefined;
}

function describeOrigin(origin: Origin): string {
  if (origin.from === 'env') return `env: ${origin.variable}`;
  return origin.from === 'file' ? origin.span.file.path : origin.from === 'flag' ? 'cli' : 'default';
}

type Documented = ReadonlyMap<string, SettingState>;

function valuesOf(
  names: readonly string[],
  { plugin_type: type = '', plugin_name, on_missing, show_origin }: ArgsOf<typeof options>,
  documented: Documented | undefined,
  { controller, templar, warn }: LookupContext,
): Value[] {
  const known = describeSettings(controller.settings);
  const plugin = plugin_name?.split('.').at(-1);
  return names.flatMap((name) => {
    const setting = plugin
      ? (documented?.get(name) ?? pluginSetting(known.values(), type, plugin, name))
      : known.get(name);
    if (setting) {
      const configured = fromPlain(setting.value ?? null);
      const overriding = setting.variables?.toReversed() ?? (plugin ? usualVariables(type, plugin, name) : []);
      const variable = firstSet(overriding, configured, templar);
      const value = variable?.value ?? configured;
      if (value === null && setting.isRequired)
        throw valueError(`the required option '${name}' of ${plugin} is not set`);
      return [show_origin ? [value, variable ? `var: ${variable.name}` : describeOrigin(setting.origin)] : value];
    }
    const summary = plugin ? `fettle cannot read the option '${name}' of ${plugin}` : `there is no setting '${name}'`;
    if (on_missing === 'error') throw valueError(summary, plugin ? undefined : didYouMean(name, known.keys()));
    if (on_missing === 'warn') warn(summary);
    return [];
  });
}

export default defineLookup({
  doc: 'The values of settings, under the names that `fettle-config dump` shows.',
  readsAhead: true,
  options,
  run(terms, args, context) {
    const { controller, templar } = context;
    const { plugin_type: kind, plugin_name: name } = args;
    const read = (documented?: Documented) => valuesOf(terms.map(expectString), args, documented, context);
    if (!kind || !name) return read();
    return controller.pluginSettings(kind, name).then((documented) => templar.settle(() => read(documented)));
  },
});
