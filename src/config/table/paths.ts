import type { SettingSpecs } from '../spec.ts';

export const PATHS = {
  home: {
    type: 'path',
    default: '~/.ansible',
    name: 'ANSIBLE_HOME',
    doc: "The folder that holds the user's roles, collections and plugins.",
  },
  rolesPath: {
    type: 'pathspec',
    default: ['{home}/roles', '/usr/share/ansible/roles', '/etc/ansible/roles'],
    name: 'DEFAULT_ROLES_PATH',
    doc: "Where roles are looked for, after the playbook's roles/ folder.",
  },
  collectionsPath: {
    type: 'pathspec',
    default: ['{home}/collections', '/usr/share/ansible/collections'],
    name: 'COLLECTIONS_PATHS',
    env: ['ANSIBLE_COLLECTIONS_PATHS', 'ANSIBLE_COLLECTIONS_PATH'],
    ini: ['defaults.collections_paths', 'defaults.collections_path'],
    doc: "Where collections are looked for, after the playbook's collections/ folder.",
  },
  library: {
    type: 'pathspec',
    default: ['{home}/plugins/modules', '/usr/share/ansible/plugins/modules'],
    name: 'DEFAULT_MODULE_PATH',
    doc: 'Where modules are looked for.',
  },
  moduleUtils: {
    type: 'pathspec',
    default: ['{home}/plugins/module_utils', '/usr/share/ansible/plugins/module_utils'],
    name: 'DEFAULT_MODULE_UTILS_PATH',
    doc: 'Where the imports of Python modules are looked for.',
  },
  actionPlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/action', '/usr/share/ansible/plugins/action'],
    name: 'DEFAULT_ACTION_PLUGIN_PATH',
    doc: 'Where action plugins are looked for.',
  },
  cachePlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/cache', '/usr/share/ansible/plugins/cache'],
    name: 'DEFAULT_CACHE_PLUGIN_PATH',
    doc: 'Where cache plugins are looked for.',
  },
  callbackPlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/callback', '/usr/share/ansible/plugins/callback'],
    name: 'DEFAULT_CALLBACK_PLUGIN_PATH',
    doc: 'Where callback plugins are looked for.',
  },
  connectionPlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/connection', '/usr/share/ansible/plugins/connection'],
    name: 'DEFAULT_CONNECTION_PLUGIN_PATH',
    doc: 'Where connection plugins are looked for.',
  },
  filterPlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/filter', '/usr/share/ansible/plugins/filter'],
    name: 'DEFAULT_FILTER_PLUGIN_PATH',
    doc: 'Where filter plugins are looked for.',
  },
  inventoryPlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/inventory', '/usr/share/ansible/plugins/inventory'],
    name: 'DEFAULT_INVENTORY_PLUGIN_PATH',
    doc: 'Where inventory plugins are looked for.',
  },
  lookupPlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/lookup', '/usr/share/ansible/plugins/lookup'],
    name: 'DEFAULT_LOOKUP_PLUGIN_PATH',
    doc: 'Where lookup plugins are looked for.',
  },
  strategyPlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/strategy', '/usr/share/ansible/plugins/strategy'],
    name: 'DEFAULT_STRATEGY_PLUGIN_PATH',
    doc: 'Where strategy plugins are looked for.',
  },
  testPlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/test', '/usr/share/ansible/plugins/test'],
    name: 'DEFAULT_TEST_PLUGIN_PATH',
    doc: 'Where test plugins are looked for.',
  },
  varsPlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/vars', '/usr/share/ansible/plugins/vars'],
    name: 'DEFAULT_VARS_PLUGIN_PATH',
    doc: 'Where vars plugins are looked for.',
  },
  becomePlugins: {
    type: 'pathspec',
    default: ['{home}/plugins/become', '/usr/share/ansible/plugins/become'],
    name: 'BECOME_PLUGIN_PATH',
    doc: 'Where become plugins are looked for.',
  },
} as const satisfies SettingSpecs;
