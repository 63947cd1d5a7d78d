import type { CallContext } from 'fettle/plugin';

/** Some of Ansible's filters take any keyword and do nothing with it, so roles pass ones that must not fail here. */
export function warnOfIgnored(names: Iterable<string>, context: CallContext): void {
  for (const name of names) context.warn('ignored-argument', `the argument '${name}' has no effect on this filter`);
}
