import type { OptionSpecs, Parsed } from '../../plugin/options/spec.ts';

const selinuxPart = (part: string) =>
  ({
    type: 'str',
    doc: `The ${part} in its SELinux label, or _default for the policy's. Only where SELinux is on.`,
  }) as const;

/** The options that every module which leaves a file behind accepts. */
export const fileOptions = {
  mode: { type: 'raw', doc: 'Permissions, in octal ("0644") or symbolic ("u=rw,go=r") form.' },
  owner: { type: 'str', doc: 'Name or id of the user who owns it.' },
  group: { type: 'str', doc: 'Name or id of the group that owns it.' },
  attributes: { type: 'str', aliases: ['attr'], doc: 'Flags for chattr, after +, - or = (the default).' },
  seuser: selinuxPart('user'),
  serole: selinuxPart('role'),
  setype: selinuxPart('type'),
  selevel: selinuxPart('level'),
  unsafe_writes: {
    type: 'bool',
    doc: "Overwrite in place a file that cannot be replaced atomically, such as one mounted into a container. The default is the host's ANSIBLE_UNSAFE_WRITES, or else false.",
  },
} as const satisfies OptionSpecs;

/** The option `backup`, which `planWrite` obeys. */
export const backupOption = {
  backup: { type: 'bool', default: false, doc: 'Keep the old content beside the file, under a name with the time.' },
} as const satisfies OptionSpecs;

/** The option `validate`, which `planWrite` obeys. */
export const validateOption = {
  validate: { type: 'str', doc: 'A command that must accept the new content first. %s stands for its path.' },
} as const satisfies OptionSpecs;

/** What is left out stays as it is. */
export type FileAttributes = Partial<Parsed<typeof fileOptions>>;
