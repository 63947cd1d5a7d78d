import {
  type Config,
  defineLookup,
  defineOptions,
  describeSettings,
  didYouMean,
  expectString,
  fromPlain,
  type Origin,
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

type Source = Parameters<Config['resolve']>[0];

/** The options of plugins that can be read, by `type.plugin.option`. */
const PLUGIN_OPTIONS = new Map<string, Source>([
  [
    'shell.sh.remote_tmp',
    {
      type: 'str',
      default: '~/.ansible/tmp',
      env: ['ANSIBLE_REMOTE_TEMP', 'ANSIBLE_REMOTE_TMP'],
      ini: ['defaults.remote_tmp'],
    },
  ],
  [
    'shell.sh.async_dir',
    { type: 'str', default: '~/.ansible_async', env: ['ANSIBLE_ASYNC_DIR'], ini: ['defaults.async_dir'] },
  ],
  ['connection.ssh.port', { type: 'int', env: ['ANSIBLE_REMOTE_PORT'], ini: ['defaults.remote_port'] }],
  ['connection.ssh.remote_user', { type: 'str', env: ['ANSIBLE_REMOTE_USER'], ini: ['defaults.remote_user'] }],
  [
    'become.sudo.become_user',
    { type: 'str', default: 'root', env: ['ANSIBLE_BECOME_USER'], ini: ['privilege_escalation.become_user'] },
  ],
]);

function describeOrigin(origin: Origin): string {
  if (origin.from === 'env') return `env: ${origin.variable}`;
  return origin.from === 'file' ? origin.span.file.path : origin.from === 'flag' ? 'cli' : 'default';
}

export default defineLookup({
  doc: 'The values of settings, under the names that `fettle-config dump` shows.',
  options,
  run(terms, args, { controller: { settings }, warn }) {
    const known = describeSettings(settings);
    const plugin = args.plugin_name && `${args.plugin_type}.${args.plugin_name.replace(/^ansible\.\w+\./, '')}`;
    return terms.map(expectString).flatMap((name) => {
      const source = PLUGIN_OPTIONS.get(`${plugin}.${name}`);
      const setting = plugin ? source && settings.config.resolve(source) : known.get(name);
      if (setting) {
        const value = fromPlain(setting.value ?? null);
        return [args.show_origin ? [value, describeOrigin(setting.origin)] : value];
      }
      const summary = plugin ? `fettle cannot read the option '${name}' of ${plugin}` : `there is no setting '${name}'`;
      if (args.on_missing === 'error') throw valueError(summary, plugin ? undefined : didYouMean(name, known.keys()));
      if (args.on_missing === 'warn') warn(summary);
      return [];
    });
  },
});
