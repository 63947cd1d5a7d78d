import { describeSettings, didYouMean, type Origin, type SettingState, settingBehind } from 'fettle/internal';
import {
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

/** The variable that overrides a plugin's option for this host, if one does: `ansible_ssh_port` before `ansible_port`. */
function variableFor(plugin: string, option: string, configured: Value, templar: LookupContext['templar']) {
  const general = option === 'remote_user' ? 'user' : option;
  const names = [`ansible_${plugin}_${general.replace(/^(become|ssh)_/, '')}`, `ansible_${general}`];
  const found = names.map((name) => ({ name, value: templar.variable(name) })).find(({ value }) => value !== undefined);
  // Some of these variables are always there, and then only repeat the setting.
  return found && found.value !== configured ? found : undefined;
}

function describeOrigin(origin: Origin): string {
  if (origin.from === 'env') return `env: ${origin.variable}`;
  return origin.from === 'file' ? origin.span.file.path : origin.from === 'flag' ? 'cli' : 'default';
}

export default defineLookup({
  doc: 'The values of settings, under the names that `fettle-config dump` shows.',
  readsAhead: true,
  options,
  run(terms, args, { controller: { settings }, templar, warn }) {
    const known = describeSettings(settings);
    const plugin = args.plugin_name?.split('.').at(-1);
    return terms.map(expectString).flatMap((name) => {
      const setting = plugin ? pluginSetting(known.values(), args.plugin_type ?? '', plugin, name) : known.get(name);
      if (setting) {
        const configured = fromPlain(setting.value ?? null);
        const readsVariables = plugin !== undefined && READ_VARIABLES.includes(args.plugin_type ?? '');
        const variable = readsVariables ? variableFor(plugin, name, configured, templar) : undefined;
        const value = variable?.value ?? configured;
        return [
          args.show_origin ? [value, variable ? `var: ${variable.name}` : describeOrigin(setting.origin)] : value,
        ];
      }
      const summary = plugin ? `fettle cannot read the option '${name}' of ${plugin}` : `there is no setting '${name}'`;
      if (args.on_missing === 'error') throw valueError(summary, plugin ? undefined : didYouMean(name, known.keys()));
      if (args.on_missing === 'warn') warn(summary);
      return [];
    });
  },
});
