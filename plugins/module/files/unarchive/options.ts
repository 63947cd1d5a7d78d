import { type ArgsOf, defineOptions, fileOptions } from 'fettle/plugin';
import { decryptOption } from '../copy/options.ts';

export const options = defineOptions(
  {
    src: { type: 'str', required: true, doc: 'A tar or zip archive. With `remote_src` it may be a URL.' },
    dest: { type: 'path', required: true, doc: 'The directory to unpack it in, which must exist.' },
    remote_src: { type: 'bool', default: false, doc: '`src` is on the host, not on the controller.' },
    copy: { type: 'bool', default: true, doc: 'The opposite of `remote_src`, in older playbooks.' },
    creates: { type: 'path', doc: 'Skip the task if this path exists.' },
    include: { type: 'list', elements: 'str', default: [], doc: 'Unpack only these members.' },
    exclude: { type: 'list', elements: 'str', default: [], doc: 'Leave out the members that match these globs.' },
    extra_opts: { type: 'list', elements: 'str', default: [], doc: 'More arguments for tar or unzip.' },
    keep_newer: { type: 'bool', default: false, doc: 'Keep files that are newer than those in the archive.' },
    list_files: { type: 'bool', default: false, doc: 'Give the names of the members as `files`.' },
    validate_certs: { type: 'bool', default: true, doc: 'Check the certificate of an https `src`.' },
    io_buffer_size: {
      type: 'int',
      default: 65536,
      noEffect: 'The host reads the files itself.',
      doc: 'A buffer size.',
    },
    ...decryptOption,
    ...fileOptions,
    unsafe_writes: { ...fileOptions.unsafe_writes, noEffect: 'tar and unzip write the files.' },
  },
  {
    mutuallyExclusive: [
      ['copy', 'remote_src'],
      ['include', 'exclude'],
    ],
  },
);

export type Args = ArgsOf<typeof options>;
