import type { SettingSpecs } from './spec.ts';

export const GALAXY = {
  galaxyServer: {
    type: 'str',
    default: 'https://galaxy.ansible.com',
    ini: ['galaxy.server'],
    doc: 'The Galaxy server.',
  },
  galaxyServerList: {
    type: 'list',
    default: [],
    ini: ['galaxy.server_list'],
    doc: 'Servers to use in place of `server`. Each is described by a [galaxy_server.NAME] section.',
  },
  galaxyServerTimeout: {
    type: 'int',
    default: 60,
    ini: ['galaxy.server_timeout'],
    doc: 'Seconds to wait for a server.',
  },
  galaxyIgnoreCerts: {
    type: 'bool',
    default: false,
    env: ['ANSIBLE_GALAXY_IGNORE'],
    ini: ['galaxy.ignore_certs'],
    doc: "Servers' TLS certificates are not checked.",
  },
  galaxyTokenPath: {
    type: 'path',
    default: '{home}/galaxy_token',
    ini: ['galaxy.token_path'],
    doc: 'A YAML file whose `token` is sent to the default server.',
  },
  galaxyGpgKeyring: {
    type: 'path',
    ini: ['galaxy.gpg_keyring'],
    doc: 'fettle cannot check signatures, so it refuses to install collections while this is set.',
  },
  galaxyDisableGpgVerify: {
    type: 'bool',
    default: false,
    ini: ['galaxy.disable_gpg_verify'],
    doc: 'Collections are installed even though `gpg_keyring` is set.',
  },
  galaxyCollectionsPathWarning: {
    type: 'bool',
    default: true,
    ini: ['galaxy.collections_path_warning'],
    doc: 'Warn when installing collections where they will not be found.',
  },
  galaxyRoleSkeleton: { type: 'path', ini: ['galaxy.role_skeleton'], doc: 'The folder that `role init` copies.' },
  galaxyRoleSkeletonIgnore: {
    type: 'list',
    default: ['^.git$', '^.*/.git_keep$'],
    ini: ['galaxy.role_skeleton_ignore'],
    doc: 'Regular expressions for the paths in the skeleton that are not copied.',
  },
  galaxyCollectionSkeleton: {
    type: 'path',
    ini: ['galaxy.collection_skeleton'],
    doc: 'The folder that `collection init` copies.',
  },
  galaxyCollectionSkeletonIgnore: {
    type: 'list',
    default: ['^.git$', '^.*/.git_keep$'],
    ini: ['galaxy.collection_skeleton_ignore'],
    doc: 'Regular expressions for the paths in the skeleton that are not copied.',
  },
} as const satisfies SettingSpecs;
