import type { SettingSpecs } from './spec.ts';

export const COLORS = {
  forceColor: {
    type: 'bool',
    default: false,
    name: 'ANSIBLE_FORCE_COLOR',
    doc: 'Colour is used even when output is not a terminal.',
  },
  nocolor: {
    type: 'bool',
    default: false,
    name: 'ANSIBLE_NOCOLOR',
    doc: 'No colour is used, unless `force_color` is set. The same holds when NO_COLOR is set.',
  },
  colorOk: { type: 'str', default: 'green', ini: ['colors.ok'], doc: 'The colour of tasks that changed nothing.' },
  colorChanged: {
    type: 'str',
    default: 'yellow',
    ini: ['colors.changed'],
    doc: 'The colour of tasks that changed something.',
  },
  colorSkip: { type: 'str', default: 'cyan', ini: ['colors.skip'], doc: 'The colour of skipped tasks.' },
  colorError: { type: 'str', default: 'red', ini: ['colors.error'], doc: 'The colour of errors and failed tasks.' },
  colorUnreachable: {
    type: 'str',
    default: 'bright red',
    ini: ['colors.unreachable'],
    doc: 'The colour of unreachable hosts.',
  },
  colorIncluded: { type: 'str', default: 'cyan', ini: ['colors.included'], doc: 'The colour of includes.' },
  colorWarn: { type: 'str', default: 'bright purple', ini: ['colors.warn'], doc: 'The colour of warnings.' },
  colorDeprecate: {
    type: 'str',
    default: 'purple',
    ini: ['colors.deprecate'],
    doc: 'The colour of deprecation warnings.',
  },
  colorVerbose: { type: 'str', default: 'blue', ini: ['colors.verbose'], doc: 'The colour of verbose messages.' },
  colorDebug: { type: 'str', default: 'dark gray', ini: ['colors.debug'], doc: 'The colour of debugging messages.' },
  colorDiffAdd: { type: 'str', default: 'green', ini: ['colors.diff_add'], doc: 'The colour of added lines.' },
  colorDiffRemove: { type: 'str', default: 'red', ini: ['colors.diff_remove'], doc: 'The colour of removed lines.' },
  colorDiffLines: {
    type: 'str',
    default: 'cyan',
    ini: ['colors.diff_lines'],
    doc: 'The colour of line numbers in a diff.',
  },
} as const satisfies SettingSpecs;
