import type { OptionSpecs, Parsed } from 'fettle/internal';
import { type ArgsOf, backupOption, defineOptions, fileOptions, validateOption } from 'fettle/plugin';
import { off, on, unset } from '../../shared/specs.ts';

/** The options of copy that template has too. */
export const installOptions = {
  dest: {
    type: 'path',
    required: true,
    doc: 'Where it goes. A directory, or a path that ends in /, receives it under its own name.',
  },
  force: { ...on('Replace a file that exists. Otherwise it is left wholly alone.'), aliases: ['thirsty'] },
  follow: off('Write through a link at `dest` instead of replacing it.'),
  directory_mode: { type: 'raw', doc: 'The mode of the directories that are created.' },
  ...backupOption,
  ...validateOption,
  ...fileOptions,
  mode: { type: 'raw', doc: `${fileOptions.mode.doc} \`preserve\` takes those of the source.` },
} as const satisfies OptionSpecs;

export type InstallArgs = Parsed<typeof installOptions>;

export const decryptOption = {
  decrypt: on('Decrypt a source that is a vault.'),
} as const satisfies OptionSpecs;

export const options = defineOptions({
  src: { type: 'str', doc: 'A file or directory. A directory that ends in / stands for what it holds.' },
  content: { type: 'raw', doc: 'The text to write, in place of `src`. A list or a mapping is written as JSON.' },
  remote_src: off('`src` is on the host, not on the controller.'),
  local_follow: unset('Copy what links in `src` lead to. The default is true, but false with `remote_src`.'),
  checksum: { type: 'str', doc: 'The SHA-1 that the source must have.' },
  ...decryptOption,
  ...installOptions,
});

export type Args = ArgsOf<typeof options>;
