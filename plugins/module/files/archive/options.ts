import { type ArgsOf, defineOptions, fileOptions } from 'fettle/plugin';
import { off, oneOf } from '../../shared/specs.ts';

export const options = defineOptions({
  path: { type: 'list', elements: 'path', required: true, doc: 'The files, directories or globs on the host to pack.' },
  dest: { type: 'path', doc: 'The file to write. For a single file, by default its name with the format added.' },
  format: oneOf(['bz2', 'gz', 'tar', 'xz', 'zip'], 'gz', 'The compression.'),
  exclude_path: { type: 'list', elements: 'path', default: [], doc: 'Paths or globs to take out of `path`.' },
  exclusion_patterns: { type: 'list', elements: 'path', doc: 'Globs for members to leave out.' },
  force_archive: off('Make a tar archive even of a single file, instead of compressing it.'),
  remove: off('Remove what was packed.'),
  ...fileOptions,
});

export type Args = ArgsOf<typeof options>;
