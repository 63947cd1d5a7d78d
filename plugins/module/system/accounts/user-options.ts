import { type ArgsOf, defineOptions } from 'fettle/plugin';
import { off, on, oneOf, presence, unset } from '../../shared/specs.ts';

const otherSystems = (systems: string) => `It applies only to ${systems}, and Ansible ignores it on Linux too.`;

export const DEFAULT_KEY_COMMENT = 'ansible-generated on $HOSTNAME';

export const options = defineOptions({
  name: { type: 'str', required: true, aliases: ['user'], doc: 'The account.' },
  state: presence('Whether it should exist.'),
  uid: { type: 'int', doc: 'Its id.' },
  non_unique: off('Allow an id that another account has.'),
  uid_min: { type: 'int', doc: 'The lowest id to choose for a new account.' },
  uid_max: { type: 'int', doc: 'The highest id to choose for a new account.' },
  system: off("Give a new account an id from the system's range."),
  comment: { type: 'str', doc: 'Its description, the GECOS field.' },
  shell: { type: 'path', doc: 'Its login shell.' },
  group: { type: 'str', doc: 'Its primary group, by name or id.' },
  groups: { type: 'list', elements: 'str', doc: "Its other groups. An empty list or '' takes it out of all of them." },
  append: off('Only add to `groups`, and leave other memberships alone.'),

  home: { type: 'path', doc: 'Its home folder.' },
  create_home: { ...on('Create the home folder when it is missing.'), aliases: ['createhome'] },
  move_home: off('When `home` changes, move the old folder there.'),
  skeleton: { type: 'str', doc: 'The folder to fill a new home from.' },
  umask: { type: 'str', doc: 'The umask for creating the home folder.' },

  password: { type: 'str', secret: true, doc: 'The hash of its password, or `!` or `*` for no password login.' },
  update_password: oneOf(
    ['always', 'on_create'],
    'always',
    'Whether `password` is also set on an account that exists.',
  ),
  password_lock: unset('Lock or unlock the password. Other ways to log in still work.'),
  expires: { type: 'float', doc: 'When the account expires, in seconds since 1970. A negative number means never.' },
  password_expire_min: { type: 'int', doc: 'The fewest days between changes of password.' },
  password_expire_max: { type: 'int', doc: 'The most days between changes of password.' },
  password_expire_warn: { type: 'int', doc: 'Days of warning before the password expires.' },
  password_expire_account_disable: {
    type: 'int',
    doc: "Days from the password's expiry until the account is disabled.",
  },

  generate_ssh_key: unset('Make an SSH key pair for the account, unless it has one.'),
  ssh_key_type: { type: 'str', default: 'rsa', doc: 'The type of the key.' },
  ssh_key_bits: { type: 'int', doc: 'The size of the key.' },
  ssh_key_file: { type: 'path', doc: 'The private key, relative to the home folder. The default is `.ssh/id_<type>`.' },
  ssh_key_comment: { type: 'str', default: DEFAULT_KEY_COMMENT, doc: 'The comment of the key.' },
  ssh_key_passphrase: { type: 'str', secret: true, doc: 'The passphrase of the key.' },

  remove: off('When removing the account, remove its home folder and mail too.'),
  force: off('Remove an account that is in use, or replace an SSH key that exists.'),
  local: off('Look only at /etc/passwd, and change it with the programs of libuser.'),
  seuser: { type: 'str', doc: 'The SELinux user of a new account.' },

  login_class: { type: 'str', doc: 'Its login class.', noEffect: otherSystems('the BSDs') },
  hidden: { type: 'bool', doc: 'Hide it from the login window.', noEffect: otherSystems('macOS') },
  authorization: { type: 'str', doc: 'Its authorizations.', noEffect: otherSystems('Solaris') },
  profile: { type: 'str', doc: 'Its profiles.', noEffect: otherSystems('Solaris') },
  role: { type: 'str', doc: 'Its roles.', noEffect: otherSystems('Solaris') },
});

export type UserArgs = ArgsOf<typeof options>;
