import { SETTINGS } from './settings.ts';
import { snakeCase } from './table/spec.ts';

/** The rows of the settings tables that a plugin reads, by the plugin's own name for each. */
type Rows = Readonly<Record<string, string>>;

const named = (...properties: string[]): Rows =>
  Object.fromEntries(properties.map((property) => [snakeCase(property), property]));

/** `junitOutputDir` is the junit callback's `output_dir`. */
function startingWith(prefix: string): Rows {
  const properties = Object.keys(SETTINGS).filter((property) => property.startsWith(prefix));
  return Object.fromEntries(
    properties.map((property) => [snakeCase(property.slice(prefix.length)).slice(1), property]),
  );
}

const RESULT_FORMAT = {
  pretty_results: 'callbackFormatPretty',
  result_format: 'callbackResultFormat',
  result_indentation: 'callbackResultIndentation',
};

const CACHE = { _prefix: 'factCachingPrefix', _timeout: 'factCachingTimeout', _uri: 'factCachingConnection' };

const LOGIN = {
  ...named('hostKeyChecking', 'privateKeyFile', 'remoteUser', 'timeout'),
  pipelining: 'sshPipelining',
  port: 'remotePort',
};

/** By kind and plugin. */
export const PLUGIN_SETTINGS: Readonly<Record<string, Readonly<Record<string, Rows>>>> = {
  become: {
    su: named('becomeExe', 'becomeFlags', 'becomePass', 'becomeUser'),
    sudo: named('becomeExe', 'becomeFlags', 'becomePass', 'becomeUser'),
  },
  cache: {
    jsonfile: CACHE,
    memcached: CACHE,
    redis: { ...CACHE, _keyset_name: 'factCachingRedisKeysetName', _sentinel_service_name: 'factCachingRedisSentinel' },
    yaml: CACHE,
  },
  callback: {
    amqp: startingWith('amqp'),
    default: {
      ...named('checkModeMarkers', 'displayFailedStderr', 'displayOkHosts', 'displaySkippedHosts'),
      ...named('showCustomStats', 'showPerHostStart', 'showTaskPathOnFailure'),
      ...RESULT_FORMAT,
    },
    json: named('jsonIndent', 'showCustomStats'),
    junit: startingWith('junit'),
    mail: startingWith('mail'),
    minimal: RESULT_FORMAT,
    profile_roles: startingWith('profileRoles'),
    profile_tasks: startingWith('profileTasks'),
    report: startingWith('report'),
    slack: startingWith('slack'),
    tree: { directory: 'callbackTreeDir' },
  },
  connection: {
    ssh: {
      ...LOGIN,
      ...named('pkcs11Provider', 'privateKey', 'privateKeyPassphrase'),
      ...named('sshArgs', 'sshCommonArgs', 'sshExecutable', 'sshExtraArgs'),
      ...named('scpExecutable', 'scpExtraArgs', 'sftpBatchMode', 'sftpExecutable', 'sftpExtraArgs'),
      ...named('sshTransferMethod', 'sshpassPrompt'),
      control_path: 'sshControlPath',
      control_path_dir: 'sshControlPathDir',
      password_mechanism: 'sshPasswordMechanism',
      reconnection_retries: 'sshRetries',
      use_tty: 'sshUsetty',
      verbosity: 'sshVerbosity',
    },
  },
  inventory: {
    constructed: { use_extra_vars: 'inventoryUseExtraVars' },
    script: { always_show_stderr: 'inventoryScriptStderr' },
    yaml: { yaml_extensions: 'inventoryYamlExtensions' },
  },
  shell: {
    sh: {
      ...named('adminUsers', 'asyncDir', 'commonRemoteGroup', 'remoteTmp', 'systemTmpdirs'),
      world_readable_temp: 'allowWorldReadableTmpfiles',
    },
  },
  vars: { host_group_vars: { _valid_extensions: 'yamlValidExtensions', stage: 'varsPluginStage' } },
};

/** By kind, the options of a plugin that is not listed. */
const TYPICAL: Readonly<Record<string, Rows | undefined>> = {
  become: PLUGIN_SETTINGS.become?.sudo,
  cache: CACHE,
  callback: PLUGIN_SETTINGS.callback?.default,
  connection: LOGIN,
  shell: PLUGIN_SETTINGS.shell?.sh,
};

/** The row of the settings tables that a plugin's option reads. */
export const settingBehind = (kind: string, plugin: string, option: string): string | undefined =>
  (PLUGIN_SETTINGS[kind]?.[plugin] ?? TYPICAL[kind])?.[option];

/** Plugins read these too, but Ansible counts them among the general settings. */
const SHARED = new Set([
  ...['becomeExe', 'becomeFlags', 'becomeUser', ...Object.values(CACHE), 'displaySkippedHosts', 'showCustomStats'],
  ...['hostKeyChecking', 'privateKeyFile', 'remotePort', 'remoteUser', 'timeout', 'yamlValidExtensions'],
]);

const OF_PLUGINS = new Set(Object.values(PLUGIN_SETTINGS).flatMap(Object.values).flatMap(Object.values));

export const isGeneral = (property: string): boolean => SHARED.has(property) || !OF_PLUGINS.has(property);
