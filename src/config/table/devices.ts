import type { SettingSpecs } from './spec.ts';

export const DEVICES = {
  persistentCommandTimeout: {
    type: 'int',
    default: 30,
    ini: ['persistent_connection.command_timeout'],
    doc: "Seconds to wait for a network device's response to one command.",
  },
  persistentConnectTimeout: {
    type: 'int',
    default: 30,
    ini: ['persistent_connection.connect_timeout'],
    doc: 'Seconds to wait for the login to a network device, and then for its first prompt.',
  },
  persistentBufferReadTimeout: {
    type: 'str',
    ini: ['persistent_connection.buffer_read_timeout'],
    doc: 'Seconds for which a network device must be silent after every prompt. Unset, only doubtful prompts are waited on.',
  },
  networkCliRetries: {
    type: 'int',
    default: 3,
    ini: ['persistent_connection.network_cli_retries'],
    doc: 'How many more times a failed connection to a network device is tried.',
  },
  hostKeyAutoAdd: {
    type: 'bool',
    default: false,
    env: ['ANSIBLE_PARAMIKO_HOST_KEY_AUTO_ADD', 'ANSIBLE_LIBSSH_HOST_KEY_AUTO_ADD', 'ANSIBLE_HOST_KEY_AUTO_ADD'],
    ini: ['libssh_connection.host_key_auto_add', 'paramiko_connection.host_key_auto_add'],
    doc: "A network device's key is added to known_hosts if that has none for it.",
  },
  networkProxyCommand: {
    type: 'str',
    env: ['ANSIBLE_PARAMIKO_PROXY_COMMAND', 'ANSIBLE_LIBSSH_PROXY_COMMAND'],
    ini: ['paramiko_connection.proxy_command', 'libssh_connection.proxy_command'],
    doc: 'The ProxyCommand through which `network_cli` reaches a device.',
  },
  networkImportModules: {
    type: 'bool',
    default: true,
    ini: ['ansible_network.import_modules'],
    doc: "A vendor's action runs its module in its own process.",
  },
  networkGroupModules: {
    type: 'list',
    default:
      'aireos aruba asa bigip ce dellos10 dellos6 dellos9 enos eos exos ios iosxr ironware junos netconf nxos onyx slxos sros voss vyos'.split(
        ' ',
      ),
    doc: 'A module whose name starts with one of these and `_` is run by the action of that name in its collection.',
  },
  terminalPlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/terminal', '/usr/share/ansible/plugins/terminal'],
    name: 'DEFAULT_TERMINAL_PLUGIN_PATH',
    doc: 'Where terminal plugins are looked for.',
  },
} as const satisfies SettingSpecs;
