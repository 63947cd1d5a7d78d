import type { PlainObject } from '../values/plain.ts';
import type { Diff } from './events.ts';

/** A diff as a result holds it, with Ansible's names. */
export function registeredDiff({ beforeHeader, afterHeader, ...sides }: Diff): PlainObject {
  return { ...sides, before_header: beforeHeader, after_header: afterHeader };
}
