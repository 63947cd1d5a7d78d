import { type ArgsOf, defineOptions } from 'fettle/plugin';
import { emptyList, off, on, oneOf } from '../../shared/specs.ts';
import { checksumAlgorithmOption } from '../shared/status-fields.ts';

export const options = defineOptions({
  paths: {
    type: 'list',
    elements: 'path',
    required: true,
    aliases: ['name', 'path'],
    doc: 'The directories to search.',
  },
  patterns: { ...emptyList('Globs, one of which a name must match.'), keepsEmptyText: true, aliases: ['pattern'] },
  excludes: { type: 'list', elements: 'str', aliases: ['exclude'], doc: 'Globs that a name must not match.' },
  use_regex: off('`patterns` and `excludes` are regular expressions, matched from the start.'),
  contains: { type: 'str', doc: 'A pattern that the start of some line of a file must match.' },
  read_whole_file: off('Search for `contains` anywhere in the whole text.'),
  encoding: { type: 'str', doc: 'The encoding of the files, for `contains`.' },
  file_type: oneOf(['any', 'directory', 'file', 'link'], 'file', 'The kind to find.'),
  age: {
    type: 'str',
    doc: 'Find files at least this old, in s, m, h, d or w. A negative age, such as -2d, finds files at most that old.',
  },
  age_stamp: oneOf(['atime', 'ctime', 'mtime'], 'mtime', 'Which of the times of a file `age` is compared with.'),
  size: {
    type: 'str',
    doc: 'Find files at least this large, in b, k, m, g or t. A negative size, such as -1m, finds files at most that large.',
  },
  mode: { type: 'raw', doc: 'Permissions to match, as text in octal or symbolic form.' },
  exact_mode: on('Match all of `mode` exactly, and not just any of its bits.'),
  recurse: off('Search the directories below too.'),
  depth: { type: 'int', doc: 'How many levels `recurse` searches.' },
  hidden: off('Also find names that start with a dot.'),
  follow: off('Enter links to directories.'),
  limit: { type: 'int', doc: 'Stop at this many matches.' },
  get_checksum: off('Give the `checksum` of each file.'),
  ...checksumAlgorithmOption,
});

export type Args = ArgsOf<typeof options>;
