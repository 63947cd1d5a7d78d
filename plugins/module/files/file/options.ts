import { type ArgsOf, defineOptions, fileOptions } from 'fettle/plugin';

const TIME_FORMAT = '%Y%m%d%H%M.%S';

export const options = defineOptions({
  path: { type: 'path', required: true, aliases: ['dest', 'name'], doc: 'The file to manage.' },
  state: {
    type: 'str',
    choices: ['absent', 'directory', 'file', 'hard', 'link', 'touch'],
    doc: 'What the path should be. By default it stays what it is; `file` never creates one.',
  },
  src: { type: 'path', doc: 'What a link leads to.' },
  recurse: { type: 'bool', default: false, doc: 'Give the attributes to everything in a directory too.' },
  force: { type: 'bool', default: false, doc: 'Make a link even if its target is missing or a file is in its place.' },
  follow: { type: 'bool', default: true, doc: 'Set the attributes on what a link leads to, not on the link.' },
  modification_time: { type: 'str', doc: 'A time, `now` or `preserve`. By default `now` for touch, else `preserve`.' },
  modification_time_format: { type: 'str', default: TIME_FORMAT, doc: 'The strptime format of `modification_time`.' },
  access_time: { type: 'str', doc: 'Like `modification_time`, for the time of last access.' },
  access_time_format: { type: 'str', default: TIME_FORMAT, doc: 'The strptime format of `access_time`.' },
  ...fileOptions,
});

export type Args = ArgsOf<typeof options>;
