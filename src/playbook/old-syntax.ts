import type { Report, Span } from '../diagnostics/diagnostic.ts';
import { parseBoolean } from '../values/boolean.ts';
import { isDict, isList, type Value } from '../values/value.ts';
import type { Fields } from './fields.ts';

type Rewrite = (value: Value) => [string, Value][];

const renamed =
  (name: string): Rewrite =>
  (value) => [[name, value]];
const becomeBy =
  (method: string): Rewrite =>
  (value) => [
    ['become', value],
    ['become_method', method],
  ];

/** Keywords that Ansible has removed, and today's way to say each. */
const OLD_KEYWORDS: Record<string, Rewrite> = {
  sudo: becomeBy('sudo'),
  sudo_user: renamed('become_user'),
  sudo_exe: renamed('become_exe'),
  sudo_flags: renamed('become_flags'),
  su: becomeBy('su'),
  su_user: renamed('become_user'),
  always_run: (value) => (parseBoolean(value) ? [['check_mode', false]] : []),
  first_available_file: renamed('with_first_found'),
};

const REWRITES = Object.entries(OLD_KEYWORDS);

export function reportOldSyntax(report: Report, what: string, instead: string, span: Span | undefined): void {
  const summary = `${what} is no longer accepted by Ansible`;
  report({ severity: 'deprecation', code: 'old-syntax', summary, span, hint: `use ${instead}` });
}

/** Rewrites what older Ansible accepted into what it means today, with a warning for each. */
export function modernise(fields: Fields, report: Report): Fields {
  let current = fields;
  for (const [old, rewrite] of REWRITES) {
    if (!fields.has(old)) continue;
    const entries = rewrite(fields.get(old) ?? null).filter(([name]) => !fields.has(name));
    const instead = entries.map(([name]) => `"${name}"`).join(' and ') || "today's keywords";
    reportOldSyntax(report, `"${old}"`, instead, fields.keySpan(old));
    current = current.with([[old, undefined], ...entries]);
  }
  const vars = fields.get('vars');
  if (isList(vars) && vars.every(isDict)) {
    reportOldSyntax(report, 'a list under "vars"', 'one mapping', fields.keySpan('vars'));
    current = current.with([['vars', new Map(vars.flatMap((entry) => [...entry]))]]);
  }
  return current;
}
