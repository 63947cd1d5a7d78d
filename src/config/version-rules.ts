// Every way in which a run depends on the version of ansible-core that it follows. No other file compares versions.

import type { Problem, Span } from '../diagnostics/diagnostic.ts';
import type { Settings } from './settings.ts';

/** Each rule, and the minor version of ansible-core 2 that ended it. */
const ENDED_BY = {
  /** Templates give text, and the rest of src/template/old. */
  oldTemplates: 19,
  /** Unless `jinja2_native` is set, set_fact stores yes, no, true and false as booleans. */
  setFactReadsBooleans: 19,
  /** In a template file, the `ansible_managed` setting hides a variable of that name. */
  managedSettingWins: 19,
  /** Under `no_log`, a loop's items are labelled None, and a line for the whole loop follows them. */
  oldHiddenLoops: 19,
  /** A fact cache's file holds the bare facts, and its name does not mark the format. */
  bareCacheFiles: 19,
  /** `setup` gathers the facts of a host whose `ansible_network_os` has no fact module. */
  setupForAnyPlatform: 19,
  /** `stat` gives no `disk_usage_bytes`. */
  noDiskUsage: 21,
} as const;

export type VersionRule = keyof typeof ENDED_BY;

/** Those of Jinja's filters that Ansible does not replace, which once had no name under `ansible.builtin`. */
const JINJA_FILTERS = `abs attr batch capitalize center count d default dictsort e escape filesizeformat first float
forceescape format indent int items join last length list lower map pprint reject rejectattr replace reverse
round safe select selectattr slice sort string striptags sum title tojson trim truncate upper urlencode urlize
wordcount wordwrap xmlattr`;

/** Keywords, meta actions, result fields, filters, tests and `filter(option)`, and the minor version that brought each. */
const BROUGHT_BY = new Map<string, number>([
  ['break_when', 18],
  ['end_role', 18],
  ['timedout', 18],
  ['vaulted_file', 18],
  ...JINJA_FILTERS.split(/\s/).map((name) => [`ansible.builtin.${name}`, 18] as const),
  ['b64decode(urlsafe)', 19],
  ['b64encode(urlsafe)', 19],
]);

export const follows = (settings: Settings, rule: VersionRule): boolean => isBefore(settings, ENDED_BY[rule]);

export function lacks(settings: Settings, name: string): boolean {
  const minor = BROUGHT_BY.get(name);
  return minor !== undefined && isBefore(settings, minor);
}

export const newerThanVersion = ({ ansibleVersion }: Settings, name: string, span: Span | undefined): Problem => ({
  code: 'newer-than-version',
  summary: `${name} is newer than ansible-core ${ansibleVersion}, which this run follows`,
  span,
  hint: 'to use it, set a later ansible_version',
});

function isBefore({ ansibleVersion }: Settings, release: number): boolean {
  const [major = 0, minor = 0] = ansibleVersion.split('.', 2).map(Number);
  return major < 2 || (major === 2 && minor < release);
}
